"""The interpreter and compiled code agree bit for bit."""

import itertools
import lzma
import os
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest

from benchmarks.native import compile_program, list_missing_tools, run_upstream_pipeline
from eqsat.check.compare import find_difference
from eqsat.interpret import Array
from eqsat.ir.types import get_named_type
from eqsat.mlir.elements import get_dtype
from tests.interpret.generated import Generator
from tests.interpret.support import run_main

pytestmark = pytest.mark.skipif(bool(list_missing_tools()), reason=f"needs {', '.join(list_missing_tools())}")

MODELS = Path(__file__).parents[2] / "benchmarks" / "models"
ALL_MODELS = sorted(path.name.removesuffix(".mlir.xz") for path in MODELS.glob("*.mlir.xz"))
THOROUGH = bool(os.environ.get("EQSAT_THOROUGH"))


def assert_agreement(text, arguments=None, names=None):
    executable = compile_program(text)
    arguments = executable.signature.sample_arguments(1) if arguments is None else arguments
    native, interpreted = executable.run(arguments), run_main(text, *arguments, strict=False)
    pairs = zip(names or itertools.count(), interpreted.results, map(Array, native.results), strict=False)
    assert [problem for pair in pairs if (problem := find_difference(*pair))] == []
    assert all(not value.mask.all() for value in interpreted.results)
    return native, interpreted


@pytest.mark.parametrize("seed", range(20 if THOROUGH else 2))
def test_generated_programs(seed):
    assert_agreement(Generator(seed).generate_program(32))


@pytest.mark.parametrize("seed", range(100, 110 if THOROUGH else 101))
def test_generated_programs_on_memrefs_and_their_counts(seed):
    native, interpreted = assert_agreement(run_upstream_pipeline(Generator(seed).generate_program(24), "plain").text)
    assert astuple(interpreted.memory) == astuple(native.counts)
    assert bool(interpreted.ownership_faults) == bool(native.faults)


@pytest.mark.parametrize("name", ALL_MODELS if THOROUGH else ["bert", "jax_mlp_train"])
def test_models(name):
    assert_agreement(lzma.decompress((MODELS / f"{name}.mlir.xz").read_bytes()).decode())


def assert_scalar_agreement(element, values, bodies):
    """Each body computes `%r` from every pair `%x`, `%y` of the values."""
    pairs = np.array(list(itertools.product(values, repeat=2)), get_dtype(get_named_type(element)))
    source, lines = f"tensor<{len(pairs)}x{element}>", []
    result_types = [f"tensor<{len(pairs)}x{result}>" for result in bodies.values()]
    for number, (body, result) in enumerate(bodies.items()):
        lines.append(f"""%e{number} = tensor.empty() : {result_types[number]}
            %v{number} = linalg.map ins(%a, %b : {source}, {source}) outs(%e{number} : {result_types[number]})
            (%x: {element}, %y: {element}, %unused: {result}) {{ {body}\n linalg.yield %r : {result} }}""")
    returned = f"return {', '.join(f'%v{number}' for number in range(len(result_types)))} : {', '.join(result_types)}"
    text = (
        f"func.func @main(%a: {source}, %b: {source}) -> ({', '.join(result_types)}) {{ {' '.join(lines)} {returned} }}"
    )
    assert_agreement(text, list(pairs.T), bodies)


@pytest.mark.parametrize("bits", [1, 8, 64, *([16, 32] if THOROUGH else [])])
def test_integer_ops(bits):
    type_, limit = f"i{bits}", 2 ** (bits - 1)
    binary = "addi subi muli andi ori xori maxsi minsi maxui minui shli shrsi shrui"
    bodies = {f"%r = arith.{name} %x, %y : {type_}": type_ for name in binary.split()}
    for name in ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"):
        bodies[f"%r = arith.cmpi {name}, %x, %y : {type_}"] = "i1"
    for name, result in [("sitofp", "f32"), ("uitofp", "f64"), ("index_cast", "index"), ("index_castui", "index")]:
        bodies[f"%r = arith.{name} %x : {type_} to {result}"] = result
    if bits < 64:
        bodies |= {f"%r = arith.{name} %x : {type_} to i64": "i64" for name in ("extsi", "extui")}
    if bits > 1:
        safe_divisor = f"""%zero = arith.constant 0 : {type_} %minus = arith.constant -1 : {type_}
            %is0 = arith.cmpi eq, %y, %zero : {type_} %is1 = arith.cmpi eq, %y, %minus : {type_}
            %bad = arith.ori %is0, %is1 : i1 %three = arith.constant 3 : {type_}
            %d = arith.select %bad, %three, %y : {type_}"""
        for name in ("divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"):
            bodies[f"{safe_divisor} %r = arith.{name} %x, %d : {type_}"] = type_
        bodies |= {f"%r = math.{name} %x : {type_}": type_ for name in ("absi", "ctlz", "cttz", "ctpop")}
        both = f"%r = arith.subi %h, %l : {type_}"
        bodies |= {f"%l, %h = arith.mul{sign}i_extended %x, %y : {type_} {both}": type_ for sign in "su"}
        carry = f"%l, %c = arith.addui_extended %x, %y : {type_}, i1 %h = arith.extui %c : i1 to {type_}"
        bodies[f"{carry} {both}"] = type_
        narrow = f"%p = arith.trunci %x : {type_} to i5 %q = arith.trunci %y : {type_} to i5"
        for name, sign in itertools.product(("muli", "maxui", "shrsi"), "su"):
            bodies[f"{narrow} %s = arith.{name} %p, %q : i5 %r = arith.ext{sign}i %s : i5 to {type_}"] = type_
    values = [0, 1] if bits == 1 else [0, 1, -1, 2, 3, -3, 7, -8, 100, limit - 1, -limit, 1 - limit]
    assert_scalar_agreement(type_, values, bodies)


@pytest.mark.parametrize("bits", [16, 32, *([64] if THOROUGH else [])])
def test_float_ops(bits):
    type_ = f"f{bits}"
    binary = "arith.addf arith.subf arith.mulf arith.divf arith.remf math.powf math.atan2"
    unary = "absf ceil floor round roundeven trunc sqrt rsqrt exp exp2 log log2 log10 sin cos tan tanh erf atan"
    bodies = {f"%r = {name} %x, %y : {type_}": type_ for name in binary.split()}
    bodies |= {f"%r = math.{name} %x : {type_}": type_ for name in unary.split()}
    for name in "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split():  # noqa: SIM905
        bodies[f"%r = arith.cmpf {name}, %x, %y : {type_}"] = "i1"
    bodies |= {f"%r = arith.fpto{sign}i %x : {type_} to i8": "i8" for sign in "su"}
    # Upstream's expansion of these does not order the two zeros as MLIR specifies. Adding +0 hides the sign.
    for name in ("maximumf", "minimumf", "maxnumf", "minnumf"):
        unsigned = f"%zero = arith.constant 0.0 : {type_} %r = arith.addf %m, %zero : {type_}"
        bodies[f"%m = arith.{name} %x, %y : {type_} {unsigned}"] = type_
    bodies[f"%r = arith.bitcast %x : {type_} to i{bits}"] = f"i{bits}"
    if bits > 16:
        bodies[f"%r = math.fma %x, %y, %x : {type_}"] = type_
        bodies[f"%r = arith.truncf %x : {type_} to f16"] = "f16"
        for power in (-2, 0, 3, 7):
            bodies[f"%n = arith.constant {power} : i32 %r = math.fpowi %x, %n : {type_}, i32"] = type_
    values = [0.0, -0.0, 1.0, -1.0, 0.1, 0.5, 2.5, -3.7, 200.25, 1e-6, np.inf, -np.inf, np.nan]
    assert_scalar_agreement(type_, values, bodies)
