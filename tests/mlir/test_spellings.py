"""Text of MLIR 22 and of MLIR 24 is read, and the output has the spellings of one of them."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from iree.compiler import ir

import eqsat
from eqsat.ir.operation import walk
from eqsat.mlir import Document, Printing, to_text
from eqsat.mlir.bindings import enter_context
from eqsat.mlir.elements import to_array
from eqsat.mlir.versions import CLAUSE_SYNTAX, NAMED_OP_KINDS
from eqsat.support.errors import InputError

SPELLINGS = Path(__file__).with_name("spellings")
TENSOR = "tensor<4xf32>"
SHARED_CONTEXT = Document("").context
needs_mlir_22 = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")


def convert(source, **printing):
    document = Document(source, "in.mlir", allow_unregistered=True)
    return to_text(document.write(document.program), Printing(**printing))


def run_mlir_22(text, *flags):
    command = ["mlir-opt-22", "--allow-unregistered-dialect", *flags]
    process = subprocess.run(command, input=text, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


def assert_mlir_24_parses(text):
    with enter_context(ir.Context()):
        assert ir.Module.parse(text).operation.verify()


def wrap_in_function(body):
    return f"func.func @main(%t: {TENSOR}, %x: f32, %m: memref<4xf32>, %i: index) {{\n{body}\nreturn\n}}"


def format_unary(op):
    return f"{op} ins(%t : {TENSOR}) outs(%t : {TENSOR}) -> {TENSOR}"


@needs_mlir_22
@pytest.mark.parametrize("name", ["ops", "tosa"])
@pytest.mark.parametrize("generic_input", [False, True])
@pytest.mark.parametrize("generic_output", [False, True])
def test_mlir_22_reads_the_output_as_it_reads_the_input(name, generic_input, generic_output):
    text = (SPELLINGS / f"{name}.mlir").read_text()
    source = run_mlir_22(text, "--mlir-print-op-generic") if generic_input else text
    assert run_mlir_22(convert(source, generic=generic_output)) == run_mlir_22(text)


@pytest.mark.parametrize("name", ["ops", "tosa"])
@pytest.mark.parametrize("generic", [False, True])
def test_text_for_mlir_24_converts_back(name, generic):
    text = (SPELLINGS / f"{name}.mlir").read_text().replace("linalg.add", "linalg.elementwise <add>")
    upgraded = convert(text, mlir_version=24, generic=generic)
    assert_mlir_24_parses(upgraded)
    assert convert(upgraded, mlir_version=22) == convert(text, mlir_version=22)


def test_the_sample_has_every_upstream_op_with_clauses():
    names = {op.name for op in walk(Document((SPELLINGS / "ops.mlir").read_bytes()).program)}
    untested = {name for name in CLAUSE_SYNTAX if not name.startswith("iree_")} - names
    assert untested == {"math.isfinite", "math.isnormal"}


@pytest.mark.parametrize(
    ("body", "version"),
    [
        ("", 22),
        ("%a = memref.alloc() {alignment = 8} : memref<f32>", 22),
        ("%alignment = arith.constant 1 : index\n%a = memref.alloc(%alignment) : memref<?xf32>", 22),
        ("// %a = memref.alloc() alignment = 8 : memref<f32>", 22),
        (format_unary("%a = linalg.exp"), 22),
        (format_unary("%a = linalg.elementwise kind=#linalg.elementwise_kind<exp>"), 22),
        (format_unary("%a = linalg.elementwise <exp>"), 24),
        (format_unary("%a = linalg.elementwise kind=#linalg.elementwise_kind<sin>"), 24),
        ("%a = memref.alloc() alignment = 8 : memref<f32>", 24),
        ("%a = memref.load %m[%i] nontemporal(true) : memref<4xf32>", 24),
        (f"%a = bufferization.alloc_tensor() <{{memory_space = 1}}> : {TENSOR}", 24),
        (f"%a = tosa.reverse %t axis(0) : ({TENSOR}) -> {TENSOR}", 24),
        ('%a = "index.cmp"(%i, %i) <{pred = #index.cmp_predicate<ult>}> : (index, index) -> i1', 24),
        ('%a = arith.constant dense<"0x010001"> : tensor<3xi1>', 24),
        ("%a = arith.addf %x, %x upward : f32", 24),
        ("%a = tensor.empty() : tensor<4xf8E5M3FNU>", 24),
    ],
)
def test_the_output_has_the_version_that_the_input_needs(body, version):
    # The op that shows the version has a generic form, which both versions read alike.
    probe = '"memref.global"() <{sym_name = "g", type = memref<f32>, alignment = 16}> : () -> ()\n'
    output = eqsat.optimize(probe + wrap_in_function(body)).text()
    assert {22: "{alignment = 16 : i64}", 24: "> alignment = 16"}[version] in output


def test_a_module_object_gives_mlir_22_when_possible():
    with enter_context(ir.Context()):
        module = ir.Module.parse("memref.global @g : memref<f32> alignment = 16")
    assert "{alignment = 16 : i64}" in eqsat.optimize(module).text()


def test_bytecode_of_a_result_keeps_its_version_and_named_ops():
    named = Document(wrap_in_function(format_unary("%a = linalg.exp")))
    assert "linalg.exp ins" in convert(eqsat.mlir.to_bytecode(named.write(named.program)))
    assert "> alignment = 16" in convert(eqsat.optimize("memref.global @g : memref<f32> alignment = 16").bytecode())


@pytest.mark.parametrize(
    ("body", "feature"),
    [
        ("%a = arith.addf %x, %x upward : f32", "the property 'roundingmode' of arith.addf"),
        ("%a = arith.flush_denormals %x : f32", "arith.flush_denormals"),
        (format_unary("%a = linalg.elementwise <sin>"), "linalg.elementwise of kind sin"),
        ("%a = tensor.empty() : tensor<4xf8E5M3FNU>", "the type f8E5M3FNU"),
    ],
)
def test_what_mlir_22_lacks_is_an_error_for_mlir_22(body, feature):
    with pytest.raises(InputError) as raised:
        convert(wrap_in_function(body), mlir_version=22)
    assert str(raised.value) == f"in.mlir:2:6: error: MLIR 22 does not have {feature}; use --mlir-version 24"


def test_other_versions_are_refused():
    with pytest.raises(InputError, match="mlir_version must be 22, 24 or None, not 23"):
        Printing(mlir_version=23)


@needs_mlir_22
@pytest.mark.parametrize("element", ["f32", "i32", "i1", "complex<f32>"])
def test_named_ops_have_the_bodies_that_mlir_22_gives_them(element):
    supported = {
        "f32": set(NAMED_OP_KINDS) - {"linalg.div_unsigned"},
        "i32": {f"linalg.{name}" for name in ("add", "sub", "mul", "div", "div_unsigned", "max", "min", "select")},
        "i1": {"linalg.add", "linalg.mul", "linalg.select"},
        "complex<f32>": {"linalg.add", "linalg.sub", "linalg.mul", "linalg.div"},
    }[element]
    binary = {f"linalg.{name}" for name in ("add", "sub", "mul", "div", "div_unsigned", "max", "min", "powf")}
    type_ = f"memref<2x?x{element}>"
    lines = []
    for name in sorted(supported):
        operands = [("%c", "memref<2x?xi1>")] if name == "linalg.select" else []
        operands += [("%m", type_)] * (2 if name in binary or operands else 1)
        values, types = zip(*operands, strict=True)
        lines.append(f"{name} ins({', '.join(values)} : {', '.join(types)}) outs(%m : {type_})")
    text = f"func.func @main(%m: {type_}, %c: memref<2x?xi1>) {{\n{'\n'.join(lines)}\nreturn\n}}"
    expected = run_mlir_22(text, "--mlir-print-op-generic")
    assert convert(text, generic=True).strip() == expected.strip()
    assert convert(expected).strip() == run_mlir_22(text).strip()


def test_a_named_op_and_an_elementwise_op_stay_what_they_were():
    text = wrap_in_function(
        format_unary("%a = linalg.exp") + format_unary("\n%b = linalg.elementwise kind=#linalg.elementwise_kind<exp>")
    )
    output = convert(text, debug_info=True)
    assert output.count("= linalg.exp ins") == output.count("kind=#linalg.elementwise_kind<exp> ins") == 1
    assert "eqsat" not in output + convert(text, debug_info=True, mlir_version=24)
    assert convert(text, mlir_version=24).count("linalg.elementwise <exp> ins") == 2


def test_forbidding_a_named_op_generalizes_it():
    text = f"func.func @main(%t: {TENSOR}) -> {TENSOR} {{ {format_unary('%a = linalg.exp')} return %a : {TENSOR} }}"
    assert "linalg.exp" in eqsat.optimize(text).text()
    output = eqsat.optimize(text, eqsat.Options(forbid=("linalg.exp",))).text()
    assert "linalg.generic" in output and "linalg.exp" not in output


@pytest.mark.parametrize(("name", "matches"), [("linalg.exp", True), ("linalg.elementwise", False)])
def test_a_rule_sees_a_named_op_by_its_name(tmp_path, name, matches):
    rules = tmp_path / "probe.egg"
    rules.write_text(f'(rule ((= e (Linalg t k operands)) (= (kernel-name k) "{name}")) ((union e e)) :name "probe")')
    text = f"func.func @main(%t: {TENSOR}) -> {TENSOR} {{ {format_unary('%a = linalg.exp')} return %a : {TENSOR} }}"
    report = eqsat.optimize(text, eqsat.Options(rules=(rules,))).report
    assert bool(report.matches.get("probe")) == matches


def test_layout_comments_and_aliases_do_not_matter():
    plain = """
    memref.global @g : memref<4xf32> = dense<1.0> {alignment = 64 : i64, z}
    func.func @main(%t: tensor<2x2xf32>) {
      %a = memref.alloc() {a = {alignment = 2}, alignment = 8 : i64} : memref<f32>
      %b = linalg.exp ins(%t : tensor<2x2xf32>) outs(%t : tensor<2x2xf32>) -> tensor<2x2xf32>
      func.call @main(%t) {no_inline} : (tensor<2x2xf32>) -> ()
      return
    }"""
    unusual = """\ufeff!e = f32 !t = tensor<2 x 2 x !e> !u = !t
    memref.global @g : memref<4xf32>=dense<1.0> // {
      {z, "alignment"
       = 64}
    func.func @main(%t: !u) {
      %a = memref.alloc // : {
        ( ) {alignment = // 4, "
          8
          , a = {alignment = 2}}: memref<f32>
      %b = "linalg.exp" (%t, // )
        %t) ({ ^bb0(%x: f32, %y: f32): %e = math.exp %x : f32 linalg.yield %e : f32 })
        {operandSegmentSizes = array<i32: 1, 1>} : (!u, !u) -> !u
      call @main(%t){no_inline = unit}:(!t) -> ()
      return
    }""".replace("\n", "\r\n")
    assert convert(unusual) == convert(plain)


@pytest.mark.parametrize(
    ("old", "canonical"),
    [
        ("%a = math.exp %x {fastmath = #arith.fastmath<nnan>} : f32", "%a = math.exp %x fastmath<nnan> : f32"),
        (
            f'%a = bufferization.to_tensor %m {{"restrict", b = {{restrict}}, writable}} : memref<4xf32> to {TENSOR}',
            f"%a = bufferization.to_tensor %m restrict writable {{b = {{restrict}}}} : memref<4xf32> to {TENSOR}",
        ),
    ],
)
def test_any_property_may_be_in_the_attribute_dictionary(old, canonical):
    assert convert(wrap_in_function(old)) == convert(wrap_in_function(canonical))


def test_a_property_of_the_wrong_type_in_the_attribute_dictionary_is_an_error():
    with pytest.raises(InputError, match=r"in.mlir:2:18: .*'fastmath'"):
        convert(wrap_in_function("%a = math.exp %x {fastmath = 1} : f32"))


def test_iree_ops_with_clauses_are_printed_in_the_generic_form_for_mlir_22():
    text = "util.global private @g {inlining_policy = #util.inline.never} = 1 : i32"
    output = convert(text)
    assert '"util.global"() {' in output
    assert convert(output, mlir_version=24) == convert(text, mlir_version=24)
    assert "<inlining_policy = #util.inline.never>" in convert(text, mlir_version=24)


@pytest.mark.parametrize("version", [22, 24])
@pytest.mark.parametrize("generic", [False, True])
def test_strings_and_names_are_never_altered(version, generic):
    strings = [
        "linalg.add ins( linalg.elementwise <add> indexing_maps = [] kind=#linalg.elementwise_kind<add>",
        "memref.alloc() {alignment = 8} alignment = 8 : #index<cmp_predicate eq> #index.cmp_predicate<eq>",
        r"dense<\220x0F\22> : tensor<8xi1> {-# external_resources: {} #-} // vector.scan <a> reduction_dim = 0 {",
    ]
    attributes = ", ".join(f's{index} = "{string}"' for index, string in enumerate(strings))
    attributes += ", memref.load, vector.load = 1, call, m = affine_map<(call) -> (call)>"
    text = f"func.func private @linalg.add() attributes {{{attributes}}}"
    output = convert(text, mlir_version=version, generic=generic)
    assert all(f'"{string}"' in output for string in strings)
    assert "memref.load, " in output and "vector.load = 1 : i64" in output
    assert ('sym_name = "linalg.add"' if generic else "@linalg.add()") in output


def test_positions_are_those_of_the_file():
    line = f"{format_unary('%a = linalg.exp')} %b = memref.alloc() {{alignment = 8}} : memref<f32> %c = math.exp %x"
    ops = Document(wrap_in_function(f"{line} : f32"), "in.mlir", first_line=10).program.body.ops[0].body.ops
    columns = [line.index(name) + 1 for name in ("linalg.exp", "memref.alloc", "math.exp")]
    assert [op.format_location() for op in ops[:3]] == [f"in.mlir:11:{column}" for column in columns]
    with pytest.raises(InputError, match=f"in.mlir:2:{line.index('%x') + 1}: error: use of value '%x'"):
        convert(wrap_in_function(f"{line} : f64"))


@pytest.mark.parametrize("length", range(0, 400, 7))
def test_truncated_text_is_an_input_error(length):
    text = """!m = tensor<9xi1> memref.global @g : memref<9xi1> = dense<"0x0101"> {alignment = 8}
    func.func @f(%t: !m) { %0 = "linalg.add"(%t, %t, %t) <{operandSegmentSizes = array<i32: 2, 1>}> ({
    ^b(%a: i1, %b: i1, %c: i1): linalg.yield %a : i1 }) : (!m, !m, !m) -> !m
    %1 = tosa.reverse %t {axis = 0 : i32} : (!m) -> !m %2 = arith.constant sparse<[0], "0x01"> : !m return }"""
    with pytest.raises(InputError, match="error"):
        Document(f"module {{ }} {text[:length]} }} {{-# external_resources:", context=SHARED_CONTEXT)


def read_constant(text):
    op = next(op for op in walk(Document(text).program) if op.name in ("arith.constant", "memref.global"))
    attribute = op.attributes.get("value") or op.attributes["initial_value"]
    return to_array(attribute, attribute.value.type)


@pytest.mark.parametrize("shape", [(2,), (8,), (9,), (128,), (3, 7, 13)])
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    "template",
    [
        '%0 = arith.constant dense<"0x{digits}"> : tensor<{sizes}xi1>',
        '!b = i1\n!mask = vector<{sizes} x !b>\n%0 = arith.constant dense < "0x{digits}" >\n: !mask',
        'memref.global "private" constant @"a: b" : memref<{sizes}xi1> = dense<"0x{digits}">',
    ],
)
def test_hexadecimal_booleans_of_both_versions_are_read(shape, packed, template):
    mask = np.random.default_rng(1).random(shape) < 0.5
    mask.flat[:2] = True, False
    data = np.packbits(mask, bitorder="little") if packed else mask
    text = template.format(digits=data.tobytes().hex(), sizes="x".join(map(str, shape)))
    np.testing.assert_array_equal(read_constant(text), mask)
    output = convert(text, mlir_version=22)
    assert '"0x' not in output
    np.testing.assert_array_equal(read_constant(output), mask)


@needs_mlir_22
def test_a_boolean_mask_passes_between_mlir_22_and_eqsat():
    mask = np.arange(128) % 3 == 0
    values = ", ".join(map(str, mask.astype(int)))
    indices = [[index] for index in range(128)]
    text = run_mlir_22(f"""
    func.func @main() -> tensor<128xi1> {{
      %mask = arith.constant dense<[{values}]> : tensor<128xi1>
      return %mask : tensor<128xi1>
    }}
    func.func private @sparse() attributes {{a.b = sparse<{indices}, [{values}]> : tensor<200xi1>}}
    """)
    assert text.count('"0x49922449922449922449922449922449"') == 2
    np.testing.assert_array_equal(read_constant(text), mask)
    assert run_mlir_22(eqsat.optimize(text).text()) == text
    assert '"0x49922449922449922449922449922449"' in run_mlir_22(
        eqsat.optimize(text, eqsat.Options(bufferize=True)).text()
    )


def test_conversion_works_across_the_printers_chunks():
    data = np.random.default_rng(0).bytes(2**20).hex().upper()
    constant = f'dense<"0x{data}">'
    text = "\n".join(
        f"memref.global @g{index} : memref<{2**20}xi8> = {constant} {{alignment = 8}}" for index in range(3)
    )
    assert convert(text).count(f"{constant} {{alignment = 8 : i64}}\n") == 3
