"""Properties, resources and older bytecode are read correctly or refused."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import eqsat
from eqsat.ir.operation import walk
from eqsat.mlir import Document, Printing
from eqsat.support.errors import InputError

DIRECTORY = Path(__file__).parent
TENSOR = "tensor<2x4x8xf32>"
ATTENTION = {
    "generic": '"tm_tensor.attention"(%q, %q, %q, %init) <{operandSegmentSizes = array<i32: 3, 1>, scale = 0.25}>'
    f" : ({TENSOR}, {TENSOR}, {TENSOR}, {TENSOR})",
    "custom": f"tm_tensor.attention <scale = 0.25> ins(%q, %q, %q : {TENSOR}, {TENSOR}, {TENSOR})"
    f" outs(%init : {TENSOR})",
}
RESOURCES = 'external_resources: { my_tool: { setting: "linalg.add ins #-}", blob: "0x0800000001" } }'
WITH_RESOURCES = f"""
func.func @main(%i: index, %j: index) -> (i1, tensor<1xi8>) {{
  %less = index.cmp ult(%i, %j)
  %weights = arith.constant dense_resource<weights> : tensor<1xi8>
  return %less, %weights : i1, tensor<1xi8>
}}
{{-# dialect_resources: {{ builtin: {{ weights: "0x0100000007" }} }}, {RESOURCES} #-}}
"""
needs_mlir_22 = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")


@pytest.mark.parametrize("form", ATTENTION)
def test_attention_keeps_its_scale(form):
    text = f"""func.func @main(%q: {TENSOR}) -> {TENSOR} {{
      %init = arith.constant dense<0.0> : {TENSOR}
      %0 = {ATTENTION[form]} -> {TENSOR}
      return %0 : {TENSOR}
    }}"""
    assert "tm_tensor.attention <scale = 2.500000e-01>" in eqsat.optimize(text).text()


@pytest.mark.parametrize(
    ("name", "properties"),
    [
        ("arith.addf", "fastmath = #arith.fastmath<none>, rounding = 1"),
        ("affine.linearize_index", 'disjoint = true,  "rounding"'),
        ("linalg.add", "rounding"),
    ],
)
def test_an_unknown_property_is_an_error(name, properties):
    line = f'"{name}"() <{{{properties}}}> : () -> ()'
    with pytest.raises(InputError) as raised:
        Document(f"\n{line}", "in.mlir")
    column = line.replace('"rounding', "rounding").index("rounding") + 1
    assert str(raised.value) == f"in.mlir:2:{column}: error: '{name}' has no property 'rounding'"


def test_an_unregistered_op_keeps_any_property():
    options = eqsat.Options(allow_unregistered_dialect=True)
    assert "<{anything = 1 : i64}>" in eqsat.optimize('"my.op"() <{anything = 1}> : () -> ()', options).text()


def test_ops_that_differ_in_rounding_mode_stay_distinct():
    modes = ["", "upward", "downward"]
    text = f"""func.func @main(%x: f32, %y: f32) -> (f32, f32, f32) {{
      {"\n".join(f"%r{index} = arith.addf %x, %y {mode} : f32" for index, mode in enumerate(modes))}
      return %r0, %r1, %r2 : f32, f32, f32
    }}"""
    output = eqsat.optimize(text).text()
    assert all(f"arith.addf %arg0, %arg1 {mode}".rstrip() + " : f32" in output for mode in modes)


def test_fusion_keeps_rounding_modes():
    def format_map(result, operand, mode):
        return f"""{result} = linalg.map ins({operand} : {TENSOR}) outs(%empty : {TENSOR}) (%a: f32, %out: f32) {{
          %sum = arith.addf %a, %y {mode} : f32
          linalg.yield %sum : f32
        }}"""

    text = f"""func.func @main(%t: {TENSOR}, %y: f32) -> {TENSOR} {{
      %empty = tensor.empty() : {TENSOR}
      {format_map("%0", "%t", "upward")} {format_map("%1", "%0", "")}
      return %1 : {TENSOR}
    }}"""
    ops = list(walk(Document(eqsat.optimize(text).text()).program))
    assert sum(op.maps is not None for op in ops) == 1
    assert ["roundingmode" in op.attributes for op in ops if op.name == "arith.addf"] == [True, False]


@pytest.mark.parametrize("version", [22, 24])
@pytest.mark.parametrize("bufferize", [False, True])
def test_external_resources_are_kept(version, bufferize):
    output = eqsat.optimize(WITH_RESOURCES, eqsat.Options(bufferize=bufferize)).text(Printing(mlir_version=version))
    assert output.count(RESOURCES) == 1
    assert '"0x0100000007"' in output
    assert eqsat.optimize(output).text().count(RESOURCES) == 1


@needs_mlir_22
def test_mlir_22_reads_the_external_resources():
    def reprint(text):
        return subprocess.run(["mlir-opt-22"], input=text, capture_output=True, text=True, check=True).stdout

    assert reprint(eqsat.optimize(WITH_RESOURCES).text(Printing(debug_info=True))).endswith(
        reprint(WITH_RESOURCES).partition("{-#")[2]
    )


def test_bytecode_keeps_external_resources():
    def run_iree_opt(data, *flags):
        command = [sys.executable, "-m", "iree.compiler.tools.scripts.iree_opt", "--allow-unregistered-dialect", *flags]
        return subprocess.run(command, input=data, capture_output=True, check=True).stdout

    bytecode = eqsat.optimize(WITH_RESOURCES).bytecode()
    assert b'setting: "linalg.add ins #-}"' in run_iree_opt(bytecode)
    assert "index.cmp ult" in eqsat.optimize(bytecode).text()
    foreign = run_iree_opt(f"func.func private @f()\n{{-# {RESOURCES} #-}}".encode(), "--emit-bytecode")
    assert 'setting: "linalg.add ins #-}"' in eqsat.optimize(foreign).text()


def test_bytecode_of_iree_3_11_is_refused_with_a_command():
    """`make check-migration` runs the command."""
    with pytest.raises(
        InputError, match=r"written by MLIR23.0.0git.*\n.*iree-base-compiler==3.11.0.* > old.mlirbc.mlir$"
    ):
        Document((DIRECTORY / "stored-3.11.mlirbc").read_bytes(), "old.mlirbc")


@needs_mlir_22
def test_the_command_converts_bytecode_of_mlir_22(tmp_path):
    source, bytecode = DIRECTORY / "stored.mlir", tmp_path / "it's old.mlirbc"
    subprocess.run(["mlir-opt-22", source, "--emit-bytecode", "-o", bytecode], check=True)
    with pytest.raises(InputError, match="written by MLIR22") as raised:
        Document(bytecode.read_bytes(), str(bytecode))
    subprocess.run(str(raised.value).splitlines()[-1], shell=True, check=True)
    converted = Path(f"{bytecode}.mlir").read_bytes()
    assert eqsat.optimize(converted).text() == eqsat.optimize(source.read_bytes()).text()
