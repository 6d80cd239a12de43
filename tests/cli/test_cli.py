"""End-to-end tests of `eqsat opt` and `eqsat rules`: streams, files, flags, exit statuses and I/O errors."""

import errno
import io
import json
import os
import re
import signal
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import eqsat
from eqsat import limits
from eqsat.cli import progress
from tests import manuals

COMMAND = [sys.executable, "-m", "eqsat"]
REPORTED = Path(__file__).parents[1] / "programs" / "reported"
VALID_PROGRAM = """func.func @main(%x: i32) -> (i32, tensor<3xi32>) {
  %zero = arith.constant 0 : i32
  %y = arith.addi %x, %zero : i32
  %t = arith.constant dense<[4, 5, 6]> : tensor<3xi32>
  return %y, %t : i32, tensor<3xi32>
}
"""
INVALID_PROGRAM = "func.func @main() {\n  retrun\n}\n"
SEPARATOR = "// -----\n"


@pytest.fixture
def run(run_command):
    """Runs a command line in this process, in a directory that holds good.mlir and bad.mlir."""
    Path("good.mlir").write_text(VALID_PROGRAM)
    Path("bad.mlir").write_text(INVALID_PROGRAM)
    return run_command


@pytest.fixture(scope="module")
def expected():
    text = eqsat.optimize(VALID_PROGRAM).text()
    assert "arith.addi" not in text
    return text


def list_files():
    return sorted(path.name for path in Path().iterdir())


def test_file_and_stdin_are_written_to_stdout_without_diagnostics(run, expected):
    assert run("opt", "good.mlir") == run("opt", "-", stdin=VALID_PROGRAM.encode()) == (0, expected, "")


def test_bytecode_round_trip(run, expected):
    assert run("opt", "good.mlir", "--emit-bytecode", "-o", "a.mlirbc") == (0, "", "")
    assert Path("a.mlirbc").read_bytes().startswith(b"ML\xefR")
    assert run("opt", "a.mlirbc", "--split-input-file") == (0, expected, "")


@pytest.mark.parametrize(
    ("flags", "expected_text"),
    [
        (["--mlir-print-op-generic"], '"func.return"('),
        (["--mlir-print-debuginfo"], 'loc("good.mlir":4:8)'),
        (["--mlir-elide-elementsattrs-if-larger", "2"], "__elided__"),
        (["--mlir-elide-elementsattrs-if-larger=3"], "[4, 5, 6]"),
        (["--bufferize", "--alignment", "128"], "alignment = 128"),
    ],
)
def test_printing_flags(run, flags, expected_text):
    assert expected_text in run("opt", "good.mlir", *flags).out


@pytest.mark.parametrize(
    ("flags", "op_name"),
    [([], "linalg.exp"), (["--mlir-version=22"], "linalg.exp"), (["--mlir-version=24"], "linalg.elementwise")],
)
def test_the_mlir_version_selects_the_spelling(run, flags, op_name):
    program = b"""func.func @f(%x: memref<4xf32>, %y: memref<4xf32>) {
      linalg.exp ins(%x : memref<4xf32>) outs(%y : memref<4xf32>)
      return
    }"""
    assert f"{op_name} " in run("opt", *flags, stdin=program).out


def test_an_unregistered_dialect_needs_its_flag(run):
    text = b'"demo.op"() : () -> ()'
    assert run("opt", "-", stdin=text).status == 1
    assert '"demo.op"' in run("opt", "-", "--allow-unregistered-dialect", stdin=text).out


def test_report_file(run):
    run("opt", "good.mlir", "--report", "r.json")
    report = json.loads(Path("r.json").read_text())
    assert report["cost_after"] < report["cost_before"]
    assert (report["lower_bound"], report["stop_reason"]) == (None, "saturated")


def test_limit_note_names_the_unsaturated_rule(run, expected):
    Path("r.egg").write_text('(relation n (i64)) (rule () ((n 0))) (rule ((n x)) ((n (+ x 1))) :name "count")')
    note = "good.mlir: note: saturation stopped at its iteration-limit; the rule count was still growing\n"
    assert run("opt", "good.mlir", "--rules", "r.egg", "--max-iterations", "1") == (0, expected, note)


def test_rules_lists_the_enabled_rules(run):
    Path("r.egg").write_bytes('\ufeff; Größe.\r\n(rewrite (Index 7) (Index 7) :name "seven")'.encode())
    assert "\nfusion\n" in run("rules").out
    listing = run("rules", "--rules", "r.egg", "--without", "fusion").out
    assert "\nfusion\n" not in listing
    assert listing.split()[-3:] == ["r-rules", "seven", "Größe."]


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "opt good.mlir --keep-signatures",
        "opt good.mlir --bufferize --alignment 48",
        "opt good.mlir --timeout nan",
        "opt good.mlir --mlir-version 23",
        "opt good.mlir --mlir-version 22 --emit-bytecode",
        "opt good.mlir --split-input-file --emit-bytecode",
        "opt good.mlir --mlir-elide-elementsattrs-if-larger 99999999999999999999",
    ],
)
def test_usage_errors(run, arguments):
    status, out, err = run(*arguments.split())
    assert (status, out) == (2, "")
    assert "usage: eqsat" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bad.mlir", "bad.mlir:2:3: error: custom op 'retrun' is unknown"),
        ("missing.mlir", "missing.mlir: error: No such file"),
        (".", ".: error: Is a directory"),
        ("good.mlir --rules missing.egg", "missing.egg: error: No such file"),
        ("good.mlir --without fusoin", "error: there is no rule or group named 'fusoin'; did you mean 'fusion'?"),
        ("good.mlir --report nowhere/r.json", "nowhere/r.json: error: No such file"),
    ],
)
def test_invalid_input_leaves_the_output_file_unchanged(run, arguments, message):
    Path("out.mlir").write_text("old")
    status, out, err = run("opt", *arguments.split(), "-o", "out.mlir")
    assert (status, out, Path("out.mlir").read_text()) == (1, "", "old")
    assert err.startswith(message)


def test_oversized_file_or_stream_is_rejected(run, monkeypatch):
    monkeypatch.setattr(limits, "MAX_INPUT_BYTES", 10)
    for source in ("good.mlir", "/dev/zero"):
        assert run("opt", source) == (1, "", f"{source}: error: the input is over the limit of 10 bytes\n")


def test_the_manual_names_every_flag_and_its_example_runs(run):
    page = (manuals.DOCS / "commands.md").read_text()
    flags = set(re.findall(r"^  (--[\w-]+)", run("opt", "--help").out, re.MULTILINE))
    opt_section = page[page.index("## `eqsat opt`") : page.index("## `eqsat rules`")]
    assert flags == set(re.findall(r"--[a-z][\w-]+", opt_section))
    (example,) = manuals.read_code_blocks("commands.md", "python")
    exec(example, {})


# ---- Split input


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_failing_piece_gives_empty_output(run, expected, newline):
    text = SEPARATOR.join([VALID_PROGRAM, INVALID_PROGRAM, VALID_PROGRAM, INVALID_PROGRAM]).replace("\n", newline)
    status, out, err = run("opt", "-", "--split-input-file", "--report", "r.json", stdin=text.encode())
    assert (status, out.split(SEPARATOR)) == (1, [expected, "", expected, ""])
    assert [line.split(": ")[0] for line in err.splitlines()] == ["<stdin>:9:3", "<stdin>:20:3"]
    assert [report is None for report in json.loads(Path("r.json").read_text())] == [False, True, False, True]


def test_pieces_may_reuse_a_resource_name(run):
    def create_piece(digit):
        return f"""func.func @main() -> tensor<1xi32> {{
          %0 = arith.constant dense_resource<blob> : tensor<1xi32>
          return %0 : tensor<1xi32>
        }}
        {{-# dialect_resources: {{ builtin: {{ blob: "0x040000000{digit}000000" }} }} #-}}\n"""

    texts = [VALID_PROGRAM, create_piece(1), create_piece(2), VALID_PROGRAM, create_piece(3)]
    out = run("opt", "-", "--split-input-file", stdin=SEPARATOR.join(texts).encode()).out
    assert out.split(SEPARATOR) == [eqsat.optimize(text).text() for text in texts]
    assert out.count("dense_resource<blob>") == 3


def test_locations_are_relative_to_the_whole_split_file(run):
    text = f"\ufeff{SEPARATOR}{VALID_PROGRAM}{SEPARATOR}{VALID_PROGRAM}"
    _, first, second = run("opt", "-", "--split-input-file", "--mlir-print-debuginfo", stdin=text.encode()).out.split(
        SEPARATOR
    )
    assert 'loc("<stdin>":5:8)' in first
    assert 'loc("<stdin>":12:8)' in second


def test_output_is_independent_of_hash_seed_and_other_pieces():
    texts = [path.read_text() for path in sorted(REPORTED.glob("*.mlir"))[::4]]
    options = eqsat.Options(bufferize=True, allow_unknown_ops=True, allow_unregistered_dialect=True)
    expected_outputs = [eqsat.optimize(text, options).text() for text in texts]
    command = [
        *COMMAND,
        "opt",
        "-",
        "--split-input-file",
        "--bufferize",
        "--allow-unknown-ops",
        "--allow-unregistered-dialect",
    ]
    for seed, direction in (("1", 1), ("2", -1)):
        source, environment = SEPARATOR.join(texts[::direction]), {**os.environ, "PYTHONHASHSEED": seed}
        process = subprocess.run(command, input=source, env=environment, capture_output=True, text=True, check=True)
        assert process.stdout.split(SEPARATOR) == expected_outputs[::direction]


# ---- Output


@pytest.mark.parametrize("name", ["my größe.mlir", os.fsdecode(b"latin-\xe9.mlir")], ids=["utf-8", "latin-1"])
def test_the_output_may_replace_the_input(run, expected, name):
    Path(name).write_text(VALID_PROGRAM)
    Path(name).chmod(0o640)
    assert run("opt", name, "-o", name) == (0, "", "")
    assert (Path(name).read_text(), stat.S_IMODE(Path(name).stat().st_mode)) == (expected, 0o640)


def test_output_follows_a_symlink(run, expected):
    Path("link").symlink_to("bad.mlir")
    run("opt", "good.mlir", "-o", "link")
    assert Path("link").is_symlink()
    assert Path("bad.mlir").read_text() == expected


def test_the_output_may_be_a_named_pipe(run, expected):
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(Path("pipe").read_text()), daemon=True)
    reader.start()
    assert run("opt", "good.mlir", "-o", "pipe").status == 0
    reader.join(60)
    assert received == [expected]
    assert Path("pipe").is_fifo()


def test_dev_stdout_appends_to_a_redirected_file(tmp_path, expected):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        subprocess.run(
            [*COMMAND, "opt", "-", "-o", "/dev/stdout"], input=VALID_PROGRAM.encode(), stdout=stream, check=True
        )
    assert log.read_text() == "earlier\n" + expected


@pytest.mark.parametrize(
    ("exception", "expected_result"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), (1, "", "bad.mlir: error: No space left on device\n")),
        (KeyboardInterrupt(), (130, "", "")),
    ],
)
def test_write_error_leaves_no_partial_file(run, monkeypatch, exception, expected_result):
    class FailingFile(io.FileIO):
        def write(self, data):
            if self.tell():
                raise exception
            return super().write(data)

    original_open = Path.open
    monkeypatch.setattr(
        Path,
        "open",
        lambda path, mode="r", **keywords: (
            FailingFile(path, mode) if mode == "wb" else original_open(path, mode, **keywords)
        ),
    )
    assert run("opt", "good.mlir", "-o", "bad.mlir") == expected_result
    assert (list_files(), Path("bad.mlir").read_text()) == (["bad.mlir", "good.mlir"], INVALID_PROGRAM)


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_full_stdout_gives_a_single_error_line(monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with open("/dev/full", "w") as full:
        process = subprocess.run(
            [*COMMAND, "opt", "-"], input=VALID_PROGRAM, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (process.returncode, process.stderr) == (1, "eqsat: error: No space left on device\n")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_broken_pipe_exits_without_diagnostics(monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    read_end, write_end = os.pipe()
    os.close(read_end)
    process = subprocess.run(
        [*COMMAND, "opt", "-"], input=VALID_PROGRAM, stdout=write_end, stderr=subprocess.PIPE, text=True
    )
    os.close(write_end)
    assert (process.returncode, process.stderr) == (128 + signal.SIGPIPE, "")


def run_with_redirections(redirections, *arguments):
    command = ["sh", "-c", f'"$@" {redirections}', "sh", *COMMAND, *arguments]
    process = subprocess.run(command, input=VALID_PROGRAM, capture_output=True, text=True)
    return process.returncode, process.stdout, process.stderr


@pytest.mark.parametrize("command", ["opt", "rules"])
def test_writing_to_closed_stdout_is_an_error(command):
    assert run_with_redirections(">&-", command) == (1, "", "eqsat: error: stdout is closed\n")


def test_output_file_is_written_with_all_standard_streams_closed(run, expected):
    assert run_with_redirections("<&- >&- 2>&-", "opt", "good.mlir", "-o", "out.mlir") == (0, "", "")
    assert Path("out.mlir").read_text() == expected


def test_notes_do_not_reach_stdout_if_stderr_is_closed(expected):
    assert run_with_redirections("2>&-", "opt", "--check") == (0, expected, "")


def test_sigint_exits_without_diagnostics(run):
    Path("cost.py").write_text("import signal\ndef cost(site):\n    signal.raise_signal(signal.SIGINT)\n")
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert run("opt", "good.mlir", "--cost", "cost.py", "-o", "out.mlir") == (130, "", "")
    finally:
        signal.signal(signal.SIGINT, handler)
    assert "out.mlir" not in list_files()


# ---- Progress and start-up


def test_a_long_run_shows_its_stage_on_a_terminal_only(run, monkeypatch, expected):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    assert run("opt", "good.mlir").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    _, out, err = run("opt", "-", "--split-input-file", stdin=(VALID_PROGRAM + SEPARATOR + VALID_PROGRAM).encode())
    assert out == expected + SEPARATOR + expected
    assert "piece 2 of 2: read" in err
    assert err.split("\r")[-2].isspace()


@pytest.mark.parametrize(
    ("arguments", "excluded_modules"),
    [
        (["--help"], ["iree", "egglog", "numpy"]),
        (["--version"], ["iree", "egglog", "numpy"]),
        (
            ["opt", "-"],
            [
                "networkx",
                "tqdm",
                "highspy",
                "jinja2",
                "eqsat.transforms.bufferize",
                "eqsat.interpret",
                "eqsat.explain.run",
            ],
        ),
    ],
)
def test_heavy_modules_are_imported_lazily(arguments, excluded_modules):
    script = "import atexit, sys, eqsat.cli; atexit.register(lambda: print(*sys.modules)); sys.exit(eqsat.cli.main())"
    process = subprocess.run(
        [sys.executable, "-c", script, *arguments], input=VALID_PROGRAM, capture_output=True, text=True, check=True
    )
    imported = process.stdout.splitlines()[-1].split()
    assert "eqsat.cli" in imported
    assert [name for name in excluded_modules if name in imported] == []
