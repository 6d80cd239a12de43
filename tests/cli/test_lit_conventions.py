"""The conventions of mlir-opt that lit RUN lines rely on."""

from pathlib import Path

import pytest

DECLARATION = "func.func private @f()"
MODULE = f"module {{\n  {DECLARATION}\n}}\n"
TEXT_AFTER_MARKER = Path(__file__).with_name("inputs") / "text-after-marker.mlir"


@pytest.mark.parametrize("command", ["opt", "explain", "costs", "orders"])
def test_the_default_input_is_stdin(run_command, command):
    status, _, err = run_command(command, stdin=b"not MLIR")
    assert status == 1
    assert err.startswith("<stdin>:1:1: error")


@pytest.mark.parametrize(
    ("flags", "equivalent_flags"),
    [
        ("-mlir-print-op-generic -bufferize", "--mlir-print-op-generic --bufferize"),
        ("-bufferize -out-params -alignment=128 -order all", "--bufferize --out-params --alignment 128"),
        ("-mlir-print-op-generic=true -bufferize=0 -o=-", "--mlir-print-op-generic"),
        ("--mlir-print-op-generic=false", ""),
    ],
)
def test_llvm_spellings_of_flags(run_command, flags, equivalent_flags):
    program = b"""func.func @f() -> tensor<2xi8> {
      %0 = arith.constant dense<[1, 2]> : tensor<2xi8>
      return %0 : tensor<2xi8>
    }"""
    status, expected, _ = run_command("opt", *equivalent_flags.split(), stdin=program)
    assert status == 0
    assert run_command("opt", *flags.split(), stdin=program) == (0, expected, "")


def test_an_unknown_flag_is_not_an_output_path(run_command):
    status, _, err = run_command("opt", "-one-shot-bufferize")
    assert (status, list(Path().iterdir())) == (2, [])
    assert "one-shot-bufferize" in err


def test_a_file_name_after_two_dashes_is_no_flag(run_command):
    Path("-bufferize").write_text(DECLARATION)
    assert run_command("opt", "--", "-bufferize") == (0, MODULE, "")


@pytest.mark.parametrize("flag", ["--split-input-file", "-split-input-file", "--split", "--split-input-file="])
def test_the_argument_after_the_split_flag_is_the_input(run_command, flag):
    assert run_command("opt", flag, TEXT_AFTER_MARKER) == (0, f"{MODULE}// -----\n{MODULE}", "")


def test_custom_markers_are_literal_text(run_command):
    program = f"{DECLARATION}\n// -----\n// (.*)\n{DECLARATION}".encode()
    assert run_command("opt", "-split-input-file=// (.*)", stdin=program).out == f"{MODULE}// -----\n{MODULE}"
    flags = ["--split-input-file=// (.*)", "--output-split-marker=// next"]
    assert run_command("opt", *flags, stdin=program).out == f"{MODULE}// next\n{MODULE}"


@pytest.mark.parametrize("separator", [" // -----\n", "\n// ----- ", "\n// -----// IR Dump //----- //\n"])
def test_a_marker_may_be_anywhere_in_a_line(run_command, separator):
    program = f"{DECLARATION}{separator}{DECLARATION}".encode()
    assert run_command("opt", "--split-input-file", stdin=program) == (0, f"{MODULE}// -----\n{MODULE}", "")


@pytest.mark.parametrize("text", ["\n// ----\n", "\n// ----------\n", "\n// -----0\n", ' attributes {a = "// -----"}'])
def test_text_that_is_no_marker(run_command, text):
    status, out, _ = run_command("opt", "--split-input-file", stdin=(DECLARATION + text).encode())
    assert (status, out.count("module {")) == (0, 1)


def test_errors_after_a_marker_have_the_position_in_the_file(run_command):
    err = run_command("opt", "--split-input-file", stdin=b"\n// ----- bad\n// ----- // comment\n  bad\n").err
    assert [line.split(": ")[0] for line in err.splitlines()] == ["<stdin>:2:10", "<stdin>:4:3"]
