"""`eqsat compile` and `eqsat run`."""

import json
import subprocess

import ml_dtypes
import numpy as np
import pytest

from eqsat.backend.header import create_symbol_prefix
from eqsat.cli import main
from tests.manuals import check_page, read_code_blocks

# The first name would end a C string, a comment and a line, and has a trigraph.
ODD_NAME = 'x"*/\\\n??/é'
LOOKUP = r"""
func.func @main(%ids: tensor<?xi32> {eqsat.name = "x\22*/\5C\0A??/é"}, %scale: f64 {eqsat.name = "scale"})
    -> (tensor<?xf64> {eqsat.name = "file"}) {
  %table = arith.constant dense<[0.0, 1.0, 2.0, 3.0]> : tensor<4xf64>
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %count = tensor.dim %ids, %c0 : tensor<?xi32>
  %empty = tensor.empty(%count) : tensor<?xf64>
  %result = linalg.map ins(%ids : tensor<?xi32>) outs(%empty : tensor<?xf64>) (%id: i32, %unused: f64) {
    %index = arith.index_cast %id : i32 to index
    %is_valid = arith.cmpi ult, %index, %c4 : index
    cf.assert %is_valid, "id out of range"
    %entry = tensor.extract %table[%index] : tensor<4xf64>
    %power = math.exp2 %entry : f64
    %scaled = arith.mulf %power, %scale : f64
    linalg.yield %scaled : f64
  }
  return %result : tensor<?xf64>
}"""

CALLER = r"""
#include <stdio.h>
#include <stdlib.h>
#include "my-model.h"

enum { COUNT = 1000001 };
static int32_t ids[COUNT];

int main(void) {
  double scale = 0.5, sum = 0;
  my_model_buffer arguments[MY_MODEL_ARGUMENT_COUNT] = {{ids, NULL, {COUNT}}, {&scale, NULL, {0}}}, result;
  for (int i = 0; i < COUNT; i++) ids[i] = i % 4;
  if (my_model_run(arguments, &result)) return 1;
  for (int64_t i = 0; i < result.shape[0]; i++) sum += ((double *)result.data)[i];
  free(result.allocation);
  ids[COUNT / 2] = 4;
  printf("%.1f|%s|%s|%s", sum, my_model_arguments[0].name, my_model_results[0].dtype, my_model_run(arguments, &result));
  my_model_release_memory();
  return 0;
}"""


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lookup.mlir").write_text(LOOKUP)
    np.save("ids.npy", np.int32([3, 0]))
    np.save("scale.npy", 0.5)
    return tmp_path


def test_a_c_program_calls_the_library(working_directory):
    assert main(["compile", "lookup.mlir", "-o", "my-model.so", "--threads", "2"]) == 0
    (working_directory / "caller.c").write_text(CALLER)
    strict_flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["cc", *strict_flags, "caller.c", "./my-model.so", "-o", "caller"], check=True)
    output = subprocess.run(["./caller"], capture_output=True, check=True, env={}).stdout.decode()
    error = "lookup.mlir:12:5: error: assertion failed: id out of range"
    assert output.split("|") == ["1875000.5", ODD_NAME, "float64", error]


def test_a_library_can_be_built_for_another_cpu(working_directory):
    assert main(["compile", "lookup.mlir", "-o", "a.so", "--target", "avx512", "--report", "report.json"]) == 0
    assert json.loads((working_directory / "report.json").read_text())["target"] == "avx512"
    assert (working_directory / "a.so").read_bytes().startswith(b"\x7fELF")


@pytest.mark.parametrize(
    ("file_name", "prefix"), [("model.so", "model"), ("libnet-2.so.1", "net_2"), ("3d.so", "model_3d"), ("é", "model")]
)
def test_the_symbol_prefix_is_an_identifier(file_name, prefix):
    assert create_symbol_prefix(file_name) == prefix


def test_run_writes_the_results(capsys):
    assert main(["run", "lookup.mlir", "--input", "ids.npy", "--input", "scale.npy", "--output", "out.npz"]) == 0
    assert capsys.readouterr().out == "file: float64[2] 4.0 0.5\n"
    assert np.load("out.npz")["file"].tolist() == [4.0, 0.5]


def test_run_samples_the_arguments_that_are_not_given(capsys, monkeypatch):
    monkeypatch.setattr("eqsat.cli.commands.run._BENCHMARK_SECONDS", 0)
    np.savez("named.npz", scale=0.0)
    assert main(["run", "lookup.mlir", "--input", "named.npz", "--random-inputs", "--shape", "0=3", "--benchmark"]) == 0
    summary, timing = capsys.readouterr().out.splitlines()
    assert summary == "file: float64[3] 0.0 0.0 0.0"
    assert timing.startswith("time: median ")


def test_run_reads_and_writes_bf16_as_raw_bytes(working_directory):
    source = "func.func @main(%a: tensor<2xbf16>) -> tensor<2xbf16> {\nreturn %a : tensor<2xbf16>\n}"
    (working_directory / "identity.mlir").write_text(source)
    np.save("a.npy", np.array([1.5, -2], ml_dtypes.bfloat16))
    assert main(["run", "identity.mlir", "--input", "a.npy", "--output", "out.npz"]) == 0
    assert np.load("out.npz")["result_0"].view(ml_dtypes.bfloat16).tolist() == [1.5, -2]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--input ids.npy", "argument 1 ('scale') of @main, of type float64[], is missing"),
        ("--input ids.npy ids.npy", "ids.npy: error: argument 1 ('scale') of @main must be float64[]"),
        ("--input ids.npy scale.npy scale.npy", "takes 2 argument(s), but --input gives 3"),
        ("--input lookup.mlir", "lookup.mlir: error: cannot read the file as .npy or .npz"),
        ("--input missing.npy", "missing.npy: error: No such file"),
        ("--input bad_ids.npy scale.npy", "assertion failed: id out of range"),
        ("--random-inputs --shape ids=3", "has no random argument 'ids'"),
    ],
)
def test_a_failed_run_names_the_cause_and_keeps_the_output(working_directory, capsys, flags, message):
    np.save("bad_ids.npy", np.int32([-1]))
    (working_directory / "out.npz").write_text("earlier results")
    assert main(["run", "lookup.mlir", "--output", "out.npz", *flags.split()]) == 1
    assert message in capsys.readouterr().err
    assert (working_directory / "out.npz").read_text() == "earlier results"


@pytest.mark.parametrize(
    "command",
    [
        "run lookup.mlir --input ids.npy --output ids.npy",
        "compile lookup.mlir -o lookup.mlir",
        "compile lookup.mlir -o a.h",
    ],
)
def test_an_output_cannot_replace_an_input_or_another_output(command):
    with pytest.raises(SystemExit, match="2"):
        main(command.split())


def test_the_examples_of_the_manual(working_directory, monkeypatch, capsys):
    check_page("native.md", working_directory, monkeypatch, capsys)
    assert main(["compile", "dense.mlir", "-o", "dense.so"]) == 0
    (working_directory / "main.c").write_text(*read_code_blocks("native.md", "c"))
    subprocess.run(["cc", "main.c", "./dense.so"], check=True)
    assert subprocess.run(["./a.out"], capture_output=True, check=True).stdout == b"4\n"
