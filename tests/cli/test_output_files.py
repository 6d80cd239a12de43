"""No command overwrites an input, loses one of its outputs, or replaces a file after a failure."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = "func.func private @f()\n"
FAILING_PIECE = Path(__file__).with_name("inputs") / "failing-piece.mlir"


@pytest.fixture(autouse=True)
def create_files(run_command):
    for name in ("in.mlir", "in.ops.mlir", "in.1.mlir"):
        Path(name).write_text(PROGRAM)
    Path("rules.egg").write_text("; No rules.\n")
    Path("cost.toml").write_text("")
    Path("old").write_text("old\n")
    Path("symlink").symlink_to("in.mlir")
    Path("hardlink").hardlink_to("in.mlir")
    Path("dangling").symlink_to("new")


def read_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def run_in_shell(arguments):
    return subprocess.run(["sh", "-c", f'"$0" -m eqsat {arguments}', sys.executable], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("opt in.mlir --report in.mlir", "--report would overwrite the input in.mlir"),
        ("opt in.mlir --report symlink", "--report would overwrite the input in.mlir"),
        ("opt symlink --dump-egraph hardlink", "--dump-egraph would overwrite the input symlink"),
        ("opt in.mlir --rules rules.egg --dump-egglog ./rules.egg", "would overwrite the input rules.egg"),
        ("opt in.mlir --rules rules.egg -o rules.egg", "-o would overwrite the input rules.egg"),
        ("opt in.mlir --cost cost.toml --report cost.toml", "would overwrite the input cost.toml"),
        ("opt in.mlir -o old --report old", "-o and --report name the same file"),
        ("opt in.mlir -o new --report dangling", "-o and --report name the same file"),
        ("explain in.mlir --html in.mlir", "--html would overwrite the input in.mlir"),
        ("costs in.mlir --cost cost.toml --html cost.toml", "--html would overwrite the input cost.toml"),
        ("costs in.mlir in.ops.mlir --out-dir .", "--out-dir would overwrite the input in.ops.mlir"),
        ("costs in.mlir --out-dir new --html new/in.ops.mlir", "--html and --out-dir name the same file"),
        ("orders in.mlir --html hardlink", "--html would overwrite the input in.mlir"),
        ("orders in.mlir in.1.mlir --out-dir .", "--out-dir would overwrite the input in.1.mlir"),
        ("orders in.mlir --out-dir new --html new/in.2.mlir", "--html and --out-dir name the same file"),
    ],
)
def test_conflicting_paths_are_a_usage_error(run_command, arguments, message):
    before = read_files()
    status, out, err = run_command(*arguments.split())
    assert (status, out, read_files()) == (2, "", before)
    assert message in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("opt --report in.mlir < in.mlir", "--report would overwrite the input <stdin>"),
        ("opt /dev/stdin --report in.mlir < in.mlir", "--report would overwrite the input /dev/stdin"),
        ("opt in.mlir --report /dev/fd/3 3>> in.mlir", "--report would overwrite the input in.mlir"),
        ("explain in.mlir --html old >> old", "stdout and --html name the same file"),
    ],
)
def test_conflicts_are_found_through_redirections(arguments, message):
    before = read_files()
    process = run_in_shell(arguments)
    assert (process.returncode, read_files()) == (2, before)
    assert message in process.stderr


def test_outputs_may_share_a_device_or_stdout(run_command):
    assert run_command("opt", "in.mlir", "-o", os.devnull, "--report", os.devnull) == (0, "", "")
    status, out, _ = run_command("opt", "in.mlir", "--report", "-")
    assert status == 0
    assert out.index("cost_after") < out.index("module {")


def test_the_name_of_a_built_in_cost_model_is_no_input(run_command):
    Path("ops").write_text("old\n")
    assert run_command("opt", "in.mlir", "--cost", "ops", "-o", "ops").status == 0


def test_a_failing_piece_replaces_no_file(run_command):
    shutil.copy(FAILING_PIECE, "split.mlir")
    before = read_files()
    status, _, err = run_command("opt", "--split-input-file", "split.mlir", "-o", "split.mlir", "--report", "old")
    assert (status, read_files()) == (1, before)
    assert "split.mlir: note: left unchanged, because the run failed" in err


@pytest.mark.parametrize(
    "arguments",
    [
        "opt in.mlir --report old -o missing/out.mlir",
        "opt in.mlir --report old -o /dev/full",
        "opt in.mlir -o old --dump-egraph .",
        "costs in.mlir old --html cost.toml --cost ops --out-dir .",
        "orders in.mlir old --html cost.toml --out-dir .",
    ],
)
def test_a_failed_run_replaces_no_file(run_command, arguments):
    before = read_files()
    assert (run_command(*arguments.split()).status, read_files()) == (1, before)


@pytest.mark.parametrize("pattern", ["/dev/fd/{}", "/proc/self/fd/{}", "/proc/thread-self/fd/{}"])
@pytest.mark.parametrize("through_symlink", [False, True])
def test_a_descriptor_is_written_at_its_offset(run_command, pattern, through_symlink):
    with open("log", "w", buffering=1) as log:
        log.write("first\n")
        path = pattern.format(log.fileno())
        if through_symlink:
            os.symlink(path, "link")
        assert run_command("opt", "in.mlir", "--report", "link" if through_symlink else path).status == 0
        log.write("last\n")
    first, *report, last = Path("log").read_text().splitlines()
    assert (first, json.loads("".join(report))["stop_reason"], last) == ("first", "saturated", "last")


def test_stderr_and_a_descriptor_of_another_process_are_appended_to():
    with open("log", "w", buffering=1) as log:
        log.write("first\n")
        process = run_in_shell(f"opt in.mlir --report /dev/stderr -o /proc/{os.getpid()}/fd/{log.fileno()} 2>> old")
    assert process.returncode == 0
    assert Path("old").read_text().startswith("old\n{")
    assert Path("log").read_text().startswith("first\nmodule {")
