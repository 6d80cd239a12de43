"""Pairs of programs that differ only on rare inputs, or outside the results of one call."""

import resource
import subprocess
import sys
from pathlib import Path

import pytest

from eqsat.check import Status, check
from eqsat.cli import main as run_command

PAIRS = sorted(Path(__file__).with_name("false_passes").glob("*.before.mlir"))


def assert_differs(template, before, after, message=""):
    """`template` has `HOLE` where the programs differ. Each must agree with itself."""
    first, second = (template.replace("HOLE", filling) for filling in (before, after))
    assert check(first, first, trials=2)
    verdict = check(first, second)
    assert verdict.status is Status.DIFFERS, verdict
    assert message in verdict.message


@pytest.mark.parametrize("before", PAIRS, ids=lambda path: path.name)
def test_saved_pair_does_not_pass(before, capsys):
    assert run_command(["check", str(before), str(before).replace(".before.", ".after.")]) == 1
    expected = "nothing was compared" if before.name.startswith("nothing") else " before and "
    assert expected in capsys.readouterr().out


@pytest.mark.parametrize("value_type", ["i16", "i64", "index", "tensor<3xi32>", "tensor<?x?xi32>"])
@pytest.mark.parametrize("threshold", [1000, -12345])
def test_integer_threshold(value_type, threshold):
    is_tensor, element = "tensor" in value_type, "i32" if "tensor" in value_type else value_type
    body = f"%k = arith.constant {threshold} : {element} %c = arith.cmpi HOLE, %x, %k : {element}"
    body += " %r = arith.extui %c : i1 to i8"
    result_type = value_type.replace(element, "i8")
    if is_tensor:
        body = f"""%r2 = linalg.map ins(%a : {value_type}) outs(%out : {result_type}) (%x: i32, %old: i8) {{
            {body} linalg.yield %r : i8 }} return %r2 : {result_type}"""
        template = f"func.func @f(%a: {value_type}, %out: {result_type}) -> {result_type} {{ {body} }}"
    else:
        template = f"func.func @f(%unused: f32, %x: {value_type}) -> i8 {{ {body} return %r : i8 }}"
    assert_differs(template, "slt", "sle")


SCALAR_PAIRS = {
    "float threshold": (
        "f32",
        "%k = arith.constant 6.25 : f32 %c = arith.cmpf HOLE, %x, %k : f32 SELECT",
        "olt",
        "ole",
    ),
    "offset threshold": (
        "i32",
        """%a = arith.constant 77 : i32 %k = arith.constant 5000 : i32 %s = arith.addi %x, %a : i32
        %c = arith.cmpi HOLE, %s, %k : i32 SELECT""",
        "sgt",
        "sge",
    ),
    "constant only in AFTER": (
        "i32",
        "HOLE",
        "%r = arith.ori %x, %x : i32",
        "%k = arith.constant 0 : i32 %n = arith.constant 91357 : i32 %c = arith.cmpi ne, %x, %n : i32 SELECT",
    ),
    **{
        f"{name} of {element}": (
            element,
            "HOLE",
            f"%k = arith.constant 1.0 : {element} %r = arith.mulf %x, %k : {element}",
            f"%k = arith.constant {factor} : {element} %p = arith.mulf %x, %k : {element} "
            f"%r = arith.divf %p, %k : {element}",
        )
        for element in ("bf16", "f32", "f64")
        for name, factor in (("overflow", "2.0"), ("underflow", "0.5"))
    },
    "ties": ("f32", "%r = math.HOLE %x : f32", "round", "roundeven"),
    "narrowing": (
        "i64",
        "HOLE",
        "%r = arith.ori %x, %x : i64",
        "%n = arith.trunci %x : i64 to i32 %r = arith.extsi %n : i32 to i64",
    ),
}


@pytest.mark.parametrize("name", SCALAR_PAIRS)
def test_scalar_boundary(name):
    element, body, before, after = SCALAR_PAIRS[name]
    select = (
        f"%z = arith.constant {'0.0' if 'f' in element else '0'} : {element} %r = arith.select %c, %x, %z : {element}"
    )
    template = f"func.func @f(%x: {element}) -> {element} {{ {body} return %r : {element} }}"
    assert_differs(template.replace("SELECT", select), before, after.replace("SELECT", select))


SIZE_TEMPLATE = """
func.func @f(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>)
    -> (tensor<?x?xf32>, index) {
  %p = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %c0 = arith.constant 0 : index
  %n = tensor.dim %b, %c0 : tensor<?x?xf32>
  HOLE
  return %p, %r : tensor<?x?xf32>, index
}"""


@pytest.mark.parametrize(
    "after",
    [
        "%k = arith.constant 3000 : index %r = arith.minui %n, %k : index",
        "%k = arith.constant 37 : index %e = arith.cmpi eq, %n, %k : index %r = arith.select %e, %c0, %n : index",
        "%byte = arith.index_cast %n : index to i8 %r = arith.index_castui %byte : i8 to index",
        "%r = affine.apply affine_map<(d0) -> (d0 mod 1500)>(%n)",
    ],
)
def test_size_boundary(after):
    assert_differs(SIZE_TEMPLATE, "%r = arith.ori %n, %n : index", after, "result 1")


def test_size_past_16_bits():
    template = """func.func @f(%a: tensor<?xf32>) -> index {
      %c0 = arith.constant 0 : index
      %n = tensor.dim %a, %c0 : tensor<?xf32>
      %narrow = arith.index_cast %n : index to HOLE
      %r = arith.index_castui %narrow : HOLE to index
      return %r : index
    }"""
    assert_differs(template, "i64", "i16")


def test_trip_count_from_an_argument():
    template = """func.func @f(%n: index) -> index {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      HOLE
      %r = scf.for %i = %c0 to %end step %c1 iter_args(%s = %c0) -> index {
        %t = arith.addi %s, %i : index
        scf.yield %t : index
      }
      return %r : index
    }"""
    clamp = "%k = arith.constant 4000 : index %end = arith.minsi %n, %k : index"
    assert_differs(template, "%end = arith.ori %n, %n : index", clamp)


GETTER = """HOLE
func.func @get() -> i32 {
  %m = memref.get_global @g : memref<i32>
  %x = memref.load %m[] : memref<i32>
  return %x : i32
}"""
GLOBAL = "memref.global @g : memref<i32> = dense<1>\n"
TABLE = "memref.global constant @table : memref<i32> = dense<1>\n"
HELPER = "func.func @helper() { return }\n"


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        (HELPER, HELPER.replace("@", "private @"), "does not have the public symbol @helper"),
        (HELPER.replace("@", "private @"), HELPER, "@helper is public only in AFTER"),
        (TABLE, "", "does not have the public symbol @table"),
        (TABLE, TABLE.replace("<1>", "<2>"), "initial value of @table"),
        (TABLE, TABLE.replace("i32", "i64"), "@table has the type"),
        (TABLE, TABLE.replace("constant", ""), "mutable in only one"),
    ],
)
def test_public_symbols(before, after, message):
    assert_differs(GETTER, GLOBAL + before, GLOBAL + after, message)


def test_a_caller_may_write_a_public_global():
    template = GETTER.replace("HOLE", GLOBAL).replace("memref.load %m[] : memref<i32>", "HOLE")
    assert_differs(template, "memref.load %m[] : memref<i32>", "arith.constant 1 : i32")
    private = template.replace("global @g :", 'global "private" @g :', 1)
    assert check(
        private.replace("HOLE", "memref.load %m[] : memref<i32>"), private.replace("HOLE", "arith.constant 1 : i32")
    )


def test_state_passes_between_functions():
    before = """util.global private mutable @g = 0 : i32
    func.func @set(%x: i32) { util.global.store %x, @g : i32 return }
    func.func @get() -> i32 { %x = util.global.load @g : i32 return %x : i32 }"""
    assert check(before, before.replace("@g ", "@renamed "))
    without_store = before.replace("util.global.store %x, @g : i32", "")
    assert "@g is" in check(before, without_store).message
    assert "of a sequence" in check(before, without_store.replace("@g ", "@renamed ")).message


def test_state_wraps_after_many_calls():
    template = """util.global private mutable @count = 0 : HOLE
    func.func @next() -> i64 {
      %one = arith.constant 1 : HOLE
      %old = util.global.load @count : HOLE
      %new = arith.addi %old, %one : HOLE
      util.global.store %new, @count : HOLE
      %r = arith.extui %new : HOLE to i64
      return %r : i64
    }"""
    assert_differs(template, "i32", "i8", "in call 256")


@pytest.mark.parametrize(("index", "offset"), [("%c0", 0), ("%c1", 1)])
def test_aliasing_arguments(index, offset):
    template = """func.func @f(%a: memref<4xi32>, %b: memref<4xi32>, %x: i32) -> i32 {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      HOLE
      return %r : i32
    }"""
    load, store = f"%r = memref.load %a[{index}] : memref<4xi32>\n", "memref.store %x, %b[%c0] : memref<4xi32>\n"
    assert_differs(template, load + store, store + load, f"aliases argument 0 at an offset of {offset}")
    with_noalias = template.replace("%a: memref<4xi32>", "%a: memref<4xi32> {llvm.noalias}")
    assert check(with_noalias.replace("HOLE", load + store), with_noalias.replace("HOLE", store + load))


def test_dynamic_layout_of_an_argument():
    strided = "memref<4xi32, strided<[?], offset: ?>>"
    template = f"func.func @f(%a: {strided}) -> i32 {{ %c1 = arith.constant 1 : index HOLE return %r : i32 }}"
    cast = f"%b = memref.cast %a : {strided} to memref<4xi32> %r = memref.load %b[%c1] : memref<4xi32>"
    assert_differs(template, f"%r = memref.load %a[%c1] : {strided}", cast, "padded")


def test_one_undefined_function_is_not_hidden_by_another():
    text = PAIRS[0].with_name("nothing-compared.before.mlir").read_text() + GETTER.replace("HOLE", GLOBAL)
    verdict = check(text, text)
    assert (verdict.status, verdict.function) == (Status.NOTHING_COMPARED, "main")


def test_sizes_related_by_products_need_little_memory(tmp_path):
    program = tmp_path / "collapse.mlir"
    program.write_text("""
    func.func @main(%a: tensor<?x7x?x8xf32>, %b: tensor<?x?xf32>, %out: tensor<?x?xf32>) -> tensor<?x?xf32> {
      %m = tensor.collapse_shape %a [[0, 1], [2, 3]] : tensor<?x7x?x8xf32> into tensor<?x?xf32>
      %r = linalg.map { arith.mulf } ins(%m, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%out : tensor<?x?xf32>)
      return %r : tensor<?x?xf32>
    }""")
    process = subprocess.run(
        [sys.executable, "-m", "eqsat", "check", program, program],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31)),
    )
    assert process.returncode == 0, process.stdout + process.stderr
    assert "reached a limit" in process.stdout and "too much memory" not in process.stdout


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%t = tensor.empty() : tensor<100000x100000xf32>", "over the limit of 268,435,456 elements"),
        ("%t = memref.alloca() : memref<268435456xcomplex<f64>>", "over the limit of 4,294,967,296 bytes"),
        (
            """%t = tensor.empty() : tensor<9000x9000xf32>
            %p = linalg.matmul ins(%t, %t : tensor<9000x9000xf32>, tensor<9000x9000xf32>)
                outs(%t : tensor<9000x9000xf32>) -> tensor<9000x9000xf32>""",
            "units of work",
        ),
        ("%r = func.call @f(%x) : (i32) -> i32", "calls nest more than 2,000 deep"),
    ],
)
def test_a_limit_is_named(body, message):
    text = f"func.func @f(%x: i32) -> i32 {{ {body} return %x : i32 }}"
    verdict = check(text, text)
    assert not verdict
    assert message in verdict.message


def test_a_chain_of_500_calls():
    chain = "".join(
        f"func.func private @f{depth}(%x: i32) -> i32 {{ %r = call @f{depth + 1}(%x) : (i32) -> i32\n"
        "return %r : i32 }\n"
        for depth in range(500)
    ).replace("private ", "", 1)
    template = chain + "func.func private @f500(%x: i32) -> i32 { %r = arith.HOLE %x, %x : i32 return %r : i32 }"
    assert_differs(template, "addi", "muli")
