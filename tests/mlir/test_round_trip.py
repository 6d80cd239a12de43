"""Any valid MLIR goes in, and what eqsat does not understand comes out intact."""

import codecs
import re
import subprocess
import sys

import pytest
from iree.compiler import ir

import eqsat
from eqsat.check import check
from eqsat.mlir import Document, Printing, to_text

UNREGISTERED = eqsat.Options(allow_unregistered_dialect=True)
PLUS_ZERO = """
func.func @main(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %y = arith.addi %x, %zero : i32
  return %y : i32
}
"""


def optimize_to_text(text, printing=None):
    return eqsat.optimize(text, UNREGISTERED).text(printing)


def print_input(text):
    """Return `text` as MLIR prints it."""
    document = Document(text, allow_unregistered=True)
    return to_text(document._module, Printing())


def appear_in_order(text, *words):
    positions = [text.index(word) for word in words]
    return positions == sorted(positions)


NOTHING_TO_IMPROVE = {
    "empty": "// Only a comment.",
    "declarations": "module @m attributes {demo.a = [1, {b}]} { func.func private @f(tensor<?xf32> {demo.c}) -> i1 }",
    "unranked": """
func.func @f(%x: tensor<*xf32>) -> (tensor<*xf32>, index) {
  %y = math.exp %x : tensor<*xf32>
  %r = tensor.rank %y : tensor<*xf32>
  return %y, %r : tensor<*xf32>, index
}""",
    "encoded": """
func.func @f(%x: tensor<4xf32, #demo.e<"(">>) -> (tensor<2xf32, #demo.e<"(">>, tensor<3xf32, "other">) {
  %y = tensor.extract_slice %x[1] [2] [1] : tensor<4xf32, #demo.e<"(">> to tensor<2xf32, #demo.e<"(">>
  %e = tensor.empty() : tensor<3xf32, "other">
  return %y, %e : tensor<2xf32, #demo.e<"(">>, tensor<3xf32, "other">
}""",
    "resources": """
func.func @f() -> (tensor<2xi32>, tensor<2xi32>) {
  %a = arith.constant dense_resource<first> : tensor<2xi32>
  %b = arith.constant dense_resource<second> : tensor<2xi32>
  return %a, %b : tensor<2xi32>, tensor<2xi32>
}
{-# dialect_resources: { builtin: { first: "0x040000000100000002000000", second: "0x040000000300000004000000" } } #-}
""",
    "odd constants": """
func.func @f() -> (tensor<2xcomplex<f32>>, tensor<2xcomplex<f64>>, tensor<2xbf16>, tensor<2xi4>, i128, f32) {
  %a = arith.constant dense<[(1.0, 2.0), (3.0, -0.0)]> : tensor<2xcomplex<f32>>
  %b = arith.constant dense<(1.0, 2.0)> : tensor<2xcomplex<f64>>
  %c = arith.constant dense<[1.5, 2.5]> : tensor<2xbf16>
  %d = arith.constant dense<[7, -8]> : tensor<2xi4>
  %e = arith.constant 170141183460469231731687303715884105727 : i128
  %f = arith.constant 0x7FC00123 : f32
  return %a, %b, %c, %d, %e, %f
      : tensor<2xcomplex<f32>>, tensor<2xcomplex<f64>>, tensor<2xbf16>, tensor<2xi4>, i128, f32
}""",
    "large constants": f"""
func.func @f() -> (tensor<300xi32>, tensor<300xi32>) {{
  %a = arith.constant dense<{list(range(300))}> : tensor<300xi32>
  %b = arith.constant dense<{[*range(299), 0]}> : tensor<300xi32>
  return %a, %b : tensor<300xi32>, tensor<300xi32>
}}""",
    "hidden properties": """
func.func @f(%i: index, %j: index, %n: index) -> (index, index, i32, i32) {
  %a = affine.linearize_index disjoint [%i, %j] by (%n, %n) : index
  %b = affine.linearize_index [%i, %j] by (%n, %n) : index
  %c = "demo.op"(%i) <{mode = 1 : i32}> : (index) -> i32
  %d = "demo.op"(%i) <{mode = 2 : i32}> : (index) -> i32
  return %a, %b, %c, %d : index, index, i32, i32
}""",
    "graph region": """
"demo.graph"() ({
  %a = "demo.node"(%b) : (i32) -> i32
  %b = arith.addi %a, %c : i32
  %c = "demo.node"(%c) : (i32) -> i32
}) : () -> ()""",
    "unknown ops": """
func.func @f(%x: !demo.thing<[1, 2]>) -> i32 {
  %unused:2 = "demo.pair"(%x) {note = "größe", raw = "\\FF"} : (!demo.thing<[1, 2]>) -> (i32, f32)
  %r = "demo.region"() ({
  ^bb0(%a: i32):
    "demo.jump"(%a)[^bb1] : (i32) -> ()
  ^bb1:
    "demo.yield"(%a, %x) : (i32, !demo.thing<[1, 2]>) -> ()
  }, {}) : () -> i32
  return %r : i32
}""",
    "effects": """
func.func private @log(i32)
func.func @f(%m: memref<i32>, %x: i32) -> (i32, i32) {
  %before = memref.load %m[] : memref<i32>
  memref.store %x, %m[] : memref<i32>
  func.call @log(%x) : (i32) -> ()
  func.call @log(%x) : (i32) -> ()
  %after = memref.load %m[] : memref<i32>
  memref.store %before, %m[] : memref<i32>
  return %after, %before : i32, i32
}""",
    "names": 'func.func @"größe \\22 // ("(%x: i32 {demo.s = "日本語\\0A"}) -> i32 { return %x : i32 }',
}


@pytest.mark.parametrize("name", NOTHING_TO_IMPROVE)
def test_a_program_with_nothing_to_improve_comes_out_as_it_is(name):
    text = NOTHING_TO_IMPROVE[name]
    assert optimize_to_text(text) == print_input(text)


def test_bytecode_goes_in_and_comes_out():
    text = NOTHING_TO_IMPROVE["resources"]
    assert optimize_to_text(bytes(eqsat.optimize(text).bytecode())) == optimize_to_text(text)


def test_rules_apply_in_nested_modules_and_in_util_functions():
    util = PLUS_ZERO.replace("func.func @main", "util.func public @other").replace("return", "util.return")
    output = optimize_to_text(f"module @outer {{ module @inner {{ {PLUS_ZERO} }} {util} }}")
    assert "arith" not in output
    assert appear_in_order(output, "module @outer", "module @inner", "func.func @main", "util.func public @other")


def test_rules_apply_in_every_block_and_region():
    text = """
func.func @main(%c: i1, %x: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %low, %high = arith.mului_extended %x, %x : i32
  cf.cond_br %c, ^then, ^join(%low : i32)
^join(%v: i32):
  %w = arith.addi %v, %zero : i32
  return %high, %w : i32, i32
^then:
  %r = scf.execute_region -> i32 {
    %y = arith.addi %high, %zero : i32
    scf.yield %y : i32
  }
  cf.br ^join(%r : i32)
}"""
    output = optimize_to_text(text)
    assert "arith.addi" not in output
    assert output.count("arith.mului_extended") == 1
    assert check(text, output)


def test_what_an_assert_guards_stays_below_it():
    text = """
func.func @main(%t: tensor<?xi32>, %i: index, %n: index, %d: i32, %ok: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %d) -> i32 {
    cf.assert %ok, "in range"
    %x = tensor.extract %t[%i] : tensor<?xi32>
    %q = arith.divsi %x, %d : i32
    %next = arith.addi %sum, %q : i32
    scf.yield %next : i32
  }
  return %r : i32
}"""
    assert appear_in_order(optimize_to_text(text), "scf.for", "cf.assert", "tensor.extract", "arith.divsi")


def create_elementwise_pair(attributes):
    def generic(result, source, op, extra):
        return f"""
  {result} = linalg.generic {{indexing_maps = [#m, #m], iterator_types = ["parallel"]}}
      ins({source} : tensor<64xf32>) outs(%e : tensor<64xf32>) {extra} {{
  ^bb0(%a: f32, %out: f32):
    %b = {op} %a : f32
    linalg.yield %b : f32
  }} -> tensor<64xf32>"""

    return f"""#m = affine_map<(i) -> (i)>
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {{
  %e = tensor.empty() : tensor<64xf32>
  {generic("%y", "%x", "math.absf", attributes)} {generic("%z", "%y", "arith.negf", "")}
  return %z : tensor<64xf32>
}}"""


@pytest.mark.parametrize("bufferize", [False, True])
def test_an_op_with_an_unknown_attribute_keeps_it_and_is_not_fused(bufferize):
    options = eqsat.Options(bufferize=bufferize)
    config = "lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8]]>"
    assert eqsat.optimize(create_elementwise_pair(""), options).text().count("linalg.generic") == 1
    output = eqsat.optimize(create_elementwise_pair(f"attrs = {{{config}}}"), options).text()
    assert output.count("linalg.generic") == 2
    assert "tile_sizes = [[8]]" in output
    assert appear_in_order(output, "lowering_config =", "math.absf")


def test_locations_survive_and_unnamed_ones_name_the_input():
    text = """func.func @f(%x: f32 loc("argument")) -> f32 {
  %y = math.exp %x : f32 loc(fused["model.py":3:4, "layer"])
  %z = math.sin %y : f32
  return %z : f32
}"""
    output = eqsat.optimize(text, name="a.mlir").text(Printing(debug_info=True))
    aliases = dict(re.findall(r"^(#loc\d*) = loc\((.*)\)$", output, re.MULTILINE))

    def location(op):
        location = aliases[re.search(rf"{op} .* loc\((#loc\d*)\)", output)[1]]
        return re.sub(r"#loc\d*", lambda alias: aliases[alias[0]], location)

    assert location("math.exp") == 'fused["model.py":3:4, "layer"]'
    assert location("math.sin") == '"a.mlir":3:8'
    assert '%arg0: f32 loc("argument")' in output


@pytest.mark.parametrize("bufferize", [False, True])
def test_a_module_that_is_passed_in_stays_as_it_is(bufferize):
    with ir.Context() as context:
        module = ir.Module.parse(create_elementwise_pair(""))
    before = module.operation.get_asm(enable_debug_info=True)
    result = eqsat.optimize(module, eqsat.Options(bufferize=bufferize))
    assert module.operation.get_asm(enable_debug_info=True) == before
    assert result.module.context is context
    assert result.text() == eqsat.optimize(create_elementwise_pair(""), eqsat.Options(bufferize=bufferize)).text()


def test_a_host_program_still_gets_the_bindings_own_classes():
    host = """
import gc, eqsat
from iree.compiler import ir
text = "func.func @f() -> tensor<2xi32> { %c = arith.constant dense<[1, 2]> : tensor<2xi32> return %c : tensor<2xi32> }"
eqsat.optimize(text)
with ir.Context():
    module = ir.Module.parse(text)
    function = module.body.operations[0]
    constant = function.entry_block.operations[0]
    print(type(function).__name__, type(constant).__name__, list(constant.value), gc.isenabled())
"""
    printed = subprocess.run([sys.executable, "-c", host], capture_output=True, text=True)
    assert (printed.stdout, printed.stderr) == ("FuncOp ConstantOp [1, 2] True\n", "")


@pytest.mark.parametrize(
    "save",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.rstrip(),
        lambda data: "// Größe\n".encode("latin-1") + data,
        lambda data: data + b"// no final newline",
    ],
)
def test_file_encoding_does_not_change_the_output(save):
    assert optimize_to_text(save(PLUS_ZERO.encode())) == optimize_to_text(PLUS_ZERO)


PACK = "%p = tensor.{} %x inner_dims_pos = [0] inner_tiles = [2] into %y : tensor<4xf32> -> tensor<2x2xf32>"


@pytest.mark.parametrize("options", [None, UNREGISTERED])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("func.func @f() {\n  retrun\n}", r"^in.mlir:2:3: error: custom op 'retrun' is unknown"),
        ("func.func @f(%x: i32) -> i64 {\n  return %x : i32\n}", r"^in.mlir:2:3: error: type of return operand"),
        (PACK.format("pack"), r"^in.mlir:1:6: error: .*write linalg.pack"),
        (PACK.format("unpack"), r"^in.mlir:1:6: error: .*write linalg.unpack"),
        ('"tensor.pack"() : () -> ()', r"^in.mlir:1:\d+: error: .*write linalg.pack"),
        ("func.func @f() {\n  omp.barrier\n}", r"^in.mlir:2:3: error: .*does not have the omp dialect"),
        (PLUS_ZERO.encode("utf-16"), r"^in.mlir: error: .*UTF-16"),
        (b"\x89PNG\r\n\x1a\n\0\0", r"^in.mlir:1:1: error: unexpected character"),
        (b'"arith.\xff"() : () -> ()', r"^in.mlir.*error"),
        (b"ML\xefR\x0dbroken", r"^in.mlir.*error"),
    ],
)
def test_bad_input_gets_its_location_and_cause(text, message, options):
    with pytest.raises(eqsat.InputError, match=message):
        eqsat.optimize(text, options, name="in.mlir")


def test_an_output_that_does_not_verify_is_an_internal_error():
    document = Document(PLUS_ZERO)
    document.program.body.ops[0].body.ops[-1].operands.clear()
    with pytest.raises(eqsat.InternalError, match="bug in eqsat"):
        document.write(document.program)


@pytest.mark.parametrize("first", ["", "import egglog"])
def test_a_host_program_still_gets_the_whole_of_egglog(first):
    host = f"""
{first}
import eqsat
eqsat.optimize("module {{}}")
import egglog.bindings
print(egglog.bindings.EGraph.__name__, egglog.EGraph().extract(egglog.i64(1) + 2))
"""
    printed = subprocess.run([sys.executable, "-c", host], capture_output=True, text=True)
    assert printed.stdout == "EGraph i64(3)\n", printed.stderr
