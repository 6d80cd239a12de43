import re
import shutil
import subprocess
from pathlib import Path

import pytest

from eqsat.check import Status, check, measure
from eqsat.cli import main as run_command
from eqsat.interpret import MemoryCounts
from eqsat.mlir import Document
from eqsat.support.errors import InputError
from tests.interpret.support import create_module

ROOT = Path(__file__).parents[2]
PROGRAMS = sorted(
    path for directory in ("core", "reported") for path in (ROOT / "tests/programs" / directory).glob("*.mlir")
)
RETURN_EMPTY_TENSORS = ("constant-dims-become-static", "empty-becomes-allocation")
MANUAL = (ROOT / "docs/checking.md").read_text()
T, M, D = "tensor<2xi32>", "memref<2xi32>", "tensor<?x?xf32>"
IDENTITY = create_module(f"(%a: {T}) -> {T}", f"return %a : {T}")
EMPTY = create_module(f"(%a: {T}) -> {T}", f"%e = tensor.empty() : {T}\n return %e : {T}")
COPYING = f"%m = memref.alloc() : {M}\n memref.copy %a, %m : {M} to {M}\n"
BUFFERIZED = create_module(f"(%a: {M}) -> {M}", f"{COPYING} return %m : {M}")


def assert_verdict(before, after, status, message="", **options):
    verdict = check(before, after, **options)
    assert (verdict.status, bool(verdict)) == (status, status is Status.AGREES), verdict
    assert message in verdict.message


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_a_program_agrees_with_itself(path):
    status = Status.NOTHING_COMPARED if path.stem in RETURN_EMPTY_TENSORS else Status.AGREES
    assert_verdict(path.read_text(), path.read_text(), status, allow_unregistered=True)


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
@pytest.mark.parametrize("name", ["splat-pack-keeps-pad-value", "loop-carried-shape-shrinks"])
def test_detects_upstream_miscompilations(name):
    path = ROOT / "tests/programs/reported" / f"{name}.mlir"
    after = subprocess.run(["mlir-opt-22", "--canonicalize", path], capture_output=True, check=True).stdout
    assert_verdict(path.read_text(), after, Status.DIFFERS)


def test_refinement_is_not_symmetric():
    half = f"%e = tensor.empty() : {T} %x = tensor.extract %a[%c0] : {T} %r = tensor.insert %x into %e[%c0] : {T}"
    assert_verdict(create_module(f"(%a: {T}) -> {T}", f"{half} return %r : {T}"), IDENTITY, Status.AGREES)
    assert_verdict(EMPTY, IDENTITY, Status.NOTHING_COMPARED)
    assert_verdict(IDENTITY, EMPTY, Status.DIFFERS, "undefined after")


MATMUL = f"%p = linalg.matmul ins(%a, %b : {D}, {D}) outs(%c : {D}) -> {D}\n"
MATRICES = f"(%a: {D}, %b: {D}, %c: {D}) -> index"
SIZE = f"%n = tensor.dim %a, %c0 : {D}\n"
UNSOUND_REWRITES = {
    "two ? taken as equal": (
        MATRICES,
        f"{MATMUL} %r = tensor.dim %p, %c0 : {D}",
        f"%r = tensor.dim %b, %c0 : {D}",
    ),
    "size 0 forgotten": (
        MATRICES,
        f"{MATMUL}{SIZE} %r = arith.maxsi %n, %c1 : index",
        f"%r = tensor.dim %a, %c0 : {D}",
    ),
    "division regrouped": (
        "(%a: i32, %b: i32, %c: i32) -> i32",
        "%p = arith.muli %a, %b : i32 %r = arith.divsi %p, %c : i32",
        "%q = arith.divsi %b, %c : i32 %r = arith.muli %a, %q : i32",
    ),
    "overflow forgotten": (
        "(%a: tensor<8xi32>) -> tensor<8xi32>",
        "%k = arith.constant dense<2> : tensor<8xi32> %p = arith.muli %a, %k : tensor<8xi32> "
        "%r = arith.divsi %p, %k : tensor<8xi32>",
        "%r = arith.ori %a, %a : tensor<8xi32>",
    ),
    "sign forgotten": ("(%a: index) -> index", "%r = arith.divsi %a, %c2 : index", "%r = arith.shrui %a, %c1 : index"),
    "negative zero forgotten": (
        "(%a: tensor<8xf32>) -> tensor<8xf32>",
        "%z = arith.constant dense<0.0> : tensor<8xf32> %r = arith.addf %a, %z : tensor<8xf32>",
        "%r = tensor.cast %a : tensor<8xf32> to tensor<8xf32>",
    ),
    "floats reassociated": (
        "(%a: f32, %b: f32, %c: f32) -> f32",
        "%s = arith.addf %a, %b : f32 %r = arith.addf %s, %c : f32",
        "%s = arith.addf %b, %c : f32 %r = arith.addf %a, %s : f32",
    ),
}


@pytest.mark.parametrize("name", UNSOUND_REWRITES)
@pytest.mark.parametrize("seed", range(3))
def test_sampled_inputs_expose_an_unsound_rewrite(name, seed):
    signature, *bodies = UNSOUND_REWRITES[name]
    before, after = (create_module(signature, f"{body}\n return %r : {signature.split('-> ')[1]}") for body in bodies)
    assert_verdict(before, after, Status.DIFFERS, seed=seed)


def test_finds_the_sizes_that_the_program_requires():
    text = create_module(f"(%a: {D}) -> {D}", f"%s = tensor.cast %a : {D} to tensor<37x1300xf32>\n return %a : {D}")
    assert_verdict(text, text, Status.AGREES)


def test_inputs_that_cause_an_infinite_loop_are_skipped():
    body = """%r = scf.while (%i = %n) : (index) -> index {
        %more = arith.cmpi ne, %i, %c0 : index
        scf.condition(%more) %i : index
    } do { ^bb0(%i: index): %j = arith.subi %i, %c2 : index scf.yield %j : index }
    return %r : index"""
    signature = "(%n: index) -> index"
    assert_verdict(
        create_module(signature, body), create_module(signature, "return %c0 : index"), Status.AGREES, trials=4
    )


def test_undefined_behaviour_is_never_a_pass():
    failing = create_module(
        f"(%a: {T}) -> {T}", f'%no = arith.constant false\n cf.assert %no, "never"\n return %a : {T}'
    )
    assert_verdict(failing, failing, Status.NO_VALID_INPUT, "never")
    assert_verdict(IDENTITY, failing, Status.DIFFERS, "never")


def test_an_unknown_op_is_never_a_pass_unless_it_is_opaque():
    def apply_unknown_op(operand):
        return create_module(f"(%a: {T}, %b: {T}) -> {T}", f'%r = "my.op"({operand}) : ({T}) -> {T}\n return %r : {T}')

    options = {"allow_unregistered": True}
    assert_verdict(apply_unknown_op("%a"), apply_unknown_op("%a"), Status.UNSUPPORTED, "my.op", **options)
    assert_verdict(apply_unknown_op("%a"), apply_unknown_op("%a"), Status.AGREES, opaque=["my.op"], **options)
    assert_verdict(apply_unknown_op("%a"), apply_unknown_op("%b"), Status.DIFFERS, opaque=["my.op"], **options)
    assert_verdict("module {}", "module {}", Status.UNSUPPORTED, "no public function")


def test_every_public_function_is_compared():
    before, after = (IDENTITY + program.replace("@main", "@other") for program in (IDENTITY, EMPTY))
    assert check(before, after).function == "other"
    assert_verdict(before, after, Status.AGREES, entry="main")
    assert_verdict(before, IDENTITY, Status.DIFFERS, "does not have")
    assert_verdict(f"module @a {{{before}}} module {{}}", f"module @a {{{after}}} module {{}}", Status.DIFFERS)
    with pytest.raises(InputError, match="no function @missing"):
        check(before, after, entry="missing")


@pytest.mark.parametrize("other", ["tensor<2xi64>", "tensor<3xi32>", 'tensor<2xi32, "tag">', "i32"])
def test_signatures_must_correspond(other):
    assert_verdict(IDENTITY, IDENTITY.replace(T, other), Status.DIFFERS, "signature")


def test_buffers_and_their_counts():
    counts = MemoryCounts(allocations=1, allocated=8, peak=8, copied=8)
    assert check(IDENTITY, BUFFERIZED).memory == measure(Document(BUFFERIZED).program) == counts
    assert_verdict(IDENTITY, BUFFERIZED.replace("return", f"%x = memref.alloc() : {M} return"), Status.DIFFERS, "leak")


def test_only_before_can_donate_an_argument():
    attribute = " {bufferization.writable = true}"
    donated = create_module(f"(%a: {M}{attribute}) -> {M}", f"return %a : {M}")
    assert_verdict(IDENTITY, donated, Status.DIFFERS, "not a buffer of its own")
    assert_verdict(create_module(f"(%a: {T}{attribute}) -> {T}", f"return %a : {T}"), donated, Status.AGREES)


def test_out_parameters():
    before = create_module(f"(%a: {T}) -> ({T}, index)", f"return %a, %c3 : {T}, index")
    signature = f"(%a: {M}, %out: {M} {{bufferize.result}}) -> index"
    assert_verdict(
        before, create_module(signature, f"memref.copy %a, %out : {M} to {M} return %c3 : index"), Status.AGREES
    )
    assert_verdict(before, create_module(signature, "return %c3 : index"), Status.DIFFERS, "undefined after")


def test_final_contents_of_memref_arguments_are_compared():
    signature = f"(%a: {M}, %b: {M})"
    copying = create_module(signature, f"memref.copy %a, %b : {M} to {M}\n return")
    assert_verdict(copying, copying, Status.AGREES)
    assert_verdict(copying, create_module(signature, "return"), Status.DIFFERS, "argument 1")


def test_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("before.mlir").write_text(IDENTITY)
    Path("after.mlir").write_text(create_module(f"(%a: {T}) -> {T}", f"%z = arith.subi %a, %a : {T}\n return %z : {T}"))
    assert run_command(["check", "before.mlir", "before.mlir", "--trials", "3"]) == 0
    assert "agree on 3 inputs" in capsys.readouterr().out
    command, expected_output = re.search(r"```console\n\$ eqsat (.*?)\n(.*?)```", MANUAL, re.DOTALL).groups()
    assert run_command(command.split()) == 1
    assert capsys.readouterr().out == expected_output
    assert run_command(["check", "before.mlir", "missing.mlir"]) == 1
    assert "missing.mlir" in capsys.readouterr().err


def test_the_example_in_the_manual():
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], {})
