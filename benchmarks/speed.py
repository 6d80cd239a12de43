"""Time whole processes against other tools, and report whether each target is met."""

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import eqsat
from benchmarks import native, synthetic
from benchmarks.corpus import load_model
from benchmarks.processes import Usage, measure_process
from benchmarks.spellings import convert_text
from eqsat.check import check
from eqsat.fuzz.plan import Plan

_SCRIPTS = Path(sysconfig.get_path("scripts"))
_EQSAT, _XDSL = _SCRIPTS / "eqsat", _SCRIPTS / "xdsl-opt"
_XDSL_ROUND_TRIP = "eqsat-create-eclasses,eqsat-add-costs{default=1},eqsat-extract"
_IMPORTS = "import iree.compiler.ir, egglog.bindings"
_PARSE_AND_PRINT = """
import sys
from iree.compiler import ir
with ir.Context(), open(sys.argv[1], "rb") as file:
    ir.Module.parse(file.read()).operation.print(file=sys.stdout.buffer, binary=True)
"""
_SHORT_RUN_COUNT = 5
_PIECE_COUNT = 100
_FUZZED_GROUP, _FUZZED_EXAMPLES, _ORDER_COUNT = "empties", 2, 8


class ResultRow(NamedTuple):
    work: str
    measured: str
    peer: str = ""
    target: str = ""
    is_target_met: bool | None = None


@dataclass(frozen=True)
class Harness:
    directory: Path
    cpu: bool
    ops: int
    megabytes: int

    def write_input(self, text: str) -> Path:
        """Write `text` to the input file, which the next call overwrites, and return its path."""
        path = self.directory / "input.mlir"
        path.write_text(text)
        return path

    def time_command(self, *command: object, runs: int = 1) -> Usage:
        """Return the usage of the fastest of `runs` runs."""
        usages = (measure_process(command) for _ in range(runs))
        return min(usage._replace(seconds=usage.cpu_seconds) if self.cpu else usage for usage in usages)

    def time_call(self, function: Callable[[], object]) -> float:
        """Return the seconds of a warm call, after imports and rule compilation."""
        clock = time.process_time if self.cpu else time.perf_counter
        function()
        start = clock()
        function()
        return clock() - start


def _format_usage(usage: Usage) -> str:
    return f"{usage.seconds:.2f} s, {usage.megabytes:.0f} MB"


def measure_llama(harness: Harness, *, plain: bool = False) -> Iterator[ResultRow]:
    text, work = load_model("llama_80"), "opt --bufferize on llama_80"
    usage = harness.time_command(_EQSAT, "opt", "--bufferize", harness.write_input(text))
    pipeline, max_ratio = ("plain", 0.1) if plain else ("fuse-all", 4)
    before = os.times().children_user
    wall = native.run_upstream_pipeline(text, pipeline).compile_seconds
    peer = os.times().children_user - before if harness.cpu else wall
    ratio = usage.seconds / peer
    yield ResultRow(
        work,
        f"{usage.seconds:.2f} s",
        f"{pipeline}: {peer:.2f} s",
        f"{ratio:.2f}x, at most {max_ratio}x",
        ratio <= max_ratio,
    )
    yield ResultRow(work, f"{usage.megabytes:.0f} MB", "", "under 1500 MB", usage.megabytes < 1500)


def measure_xdsl(harness: Harness) -> Iterator[ResultRow]:
    for name in ("resnet18", "convnext", "unet", "lstm_unrolled"):
        path = harness.write_input(load_model(name))
        usage, generic = harness.time_command(_EQSAT, "opt", path), harness.directory / "generic.mlir"
        if not _XDSL.exists():
            yield ResultRow(f"opt on {name}", _format_usage(usage), "xDSL: install the `bench` extra")
            continue
        generic.write_text(convert_text(path.read_text(), 22, generic=True))
        peer = harness.time_command(_XDSL, "--allow-unregistered-dialect", "-p", _XDSL_ROUND_TRIP, generic)
        yield ResultRow(
            f"opt on {name}",
            _format_usage(usage),
            f"xDSL: {_format_usage(peer)}",
            "faster",
            usage.seconds < peer.seconds,
        )


def measure_start_up(harness: Harness) -> Iterator[ResultRow]:
    usage = harness.time_command(_EQSAT, "opt", harness.write_input(synthetic.generate_chain(8)), runs=_SHORT_RUN_COUNT)
    peer = harness.time_command(sys.executable, "-c", _IMPORTS, runs=_SHORT_RUN_COUNT)
    overhead = usage.seconds - peer.seconds
    yield ResultRow(
        "opt on ten ops",
        _format_usage(usage),
        f"imports: {_format_usage(peer)}",
        f"{overhead:+.2f} s, at most 0.3",
        overhead <= 0.3,
    )
    for flag in ("--help", "--version"):
        imports = subprocess.run([sys.executable, "-X", "importtime", _EQSAT, flag], capture_output=True).stderr
        is_light = b"iree.compiler" not in imports and b"egglog" not in imports
        yield ResultRow(
            flag,
            _format_usage(harness.time_command(_EQSAT, flag, runs=_SHORT_RUN_COUNT)),
            "",
            "imports neither",
            is_light,
        )


def measure_split_input(harness: Harness) -> Iterator[ResultRow]:
    for ops in (3, 10):
        single, many = (
            harness.time_command(
                _EQSAT,
                "opt",
                "--split-input-file",
                harness.write_input("// -----\n".join([synthetic.generate_chain(ops - 2)] * count)),
            )
            for count in (1, 1 + _PIECE_COUNT)
        )
        milliseconds = 1000 * (many.seconds - single.seconds) / _PIECE_COUNT
        yield ResultRow(
            f"--split-input-file, {ops} ops per piece",
            f"{milliseconds:.0f} ms per piece",
            "",
            "at most 50 ms",
            milliseconds <= 50,
        )


def measure_scaling(shape: str, harness: Harness) -> Iterator[ResultRow]:
    for flags in ((), ("--bufferize",)):
        small, large = (
            harness.time_command(_EQSAT, "opt", *flags, harness.write_input(synthetic.SHAPES[shape](ops)))
            for ops in (harness.ops // 10, harness.ops)
        )
        ratios = large.seconds / small.seconds, large.megabytes / small.megabytes
        work, target = f"{' '.join(['opt', *flags])}: {shape}, {harness.ops} ops", "{:.1f}x and {:.1f}x, at most 12x"
        yield ResultRow(
            work, _format_usage(large), f"a tenth: {_format_usage(small)}", target.format(*ratios), max(ratios) <= 12
        )


def measure_constants(harness: Harness) -> Iterator[ResultRow]:
    text = synthetic.generate_weights(harness.megabytes)
    # The bindings read the spellings of MLIR 24 only.
    peer = harness.time_command(sys.executable, "-c", _PARSE_AND_PRINT, harness.write_input(convert_text(text, 24)))
    path = harness.write_input(text)
    for flags in ((), ("--bufferize",)):
        usage = harness.time_command(_EQSAT, "opt", *flags, path)
        ratios = usage.seconds / peer.seconds, usage.megabytes / peer.megabytes
        work, target = (
            f"{' '.join(['opt', *flags])}: {harness.megabytes} MB of constants",
            "{:.1f}x and {:.1f}x, at most 2x",
        )
        yield ResultRow(
            work, _format_usage(usage), f"parse, print: {_format_usage(peer)}", target.format(*ratios), max(ratios) <= 2
        )


def measure_commands(harness: Harness) -> Iterator[ResultRow]:
    text = synthetic.generate_chain(8)
    path = harness.write_input(text)
    fuzz_arguments = ["--rule", _FUZZED_GROUP, "--examples", _FUZZED_EXAMPLES, "--jobs", 1, "--out", harness.directory]
    work: dict[str, tuple[list[object], Callable[[], object]]] = {
        "opt": ([path], lambda: eqsat.optimize(text).text()),
        "opt --bufferize": ([path], lambda: eqsat.optimize(text, eqsat.Options(bufferize=True)).text()),
        "opt --extractor exact": ([path], lambda: eqsat.optimize(text, eqsat.Options(extractor="exact")).text()),
        "check": ([path, path], lambda: check(text, text)),
        "costs": ([path], lambda: eqsat.compare_costs(text)),
        "orders": (
            [path, "--budget", _ORDER_COUNT, "--jobs", 1],
            lambda: eqsat.compare_orders(text, budget=_ORDER_COUNT),
        ),
        "explain": ([path], lambda: eqsat.explain_run(text)),
        "fuzz": (fuzz_arguments, lambda: eqsat.fuzz_rules(Plan(only=[_FUZZED_GROUP], examples=_FUZZED_EXAMPLES))),
        "rules": ([], eqsat.list_rules),
    }
    for name, (arguments, function) in work.items():
        usage = harness.time_command(_EQSAT, *name.split(), *arguments)
        yield ResultRow(
            f"{name}, small input", _format_usage(usage), f"from Python: {harness.time_call(function):.2f} s"
        )


ROWS: dict[str, Callable[[Harness], Iterator[ResultRow]]] = {
    "llama": measure_llama,
    "xdsl": measure_xdsl,
    "start-up": measure_start_up,
    "pieces": measure_split_input,
    **{shape: partial(measure_scaling, shape) for shape in synthetic.SHAPES},
    "constants": measure_constants,
    "commands": measure_commands,
}
SLOW_ROWS = {"llama-plain": partial(measure_llama, plain=True)}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    rows = ROWS | SLOW_ROWS
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(rows)} (default: all but the last)")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a busy machine")
    parser.add_argument("--ops", type=int, default=3000, help="size of the larger programs (default: %(default)s)")
    parser.add_argument("--megabytes", type=int, default=500, help="size of the constants (default: %(default)s)")
    parsed = parser.parse_args(arguments)
    for name in sorted(set(parsed.rows).difference(rows)):
        parser.error(f"there is no row {name!r}")
    has_failure = False
    print("| Work | eqsat | Reference | Target | Met |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        harness = Harness(Path(directory), parsed.cpu, parsed.ops, parsed.megabytes)
        for name in parsed.rows or ROWS:
            try:
                for *cells, is_target_met in rows[name](harness):
                    has_failure |= is_target_met is False
                    status = {None: "", True: "yes", False: "NO"}[is_target_met]
                    print("|", " | ".join([*map(str, cells), status]), "|", flush=True)
            except subprocess.CalledProcessError as error:
                has_failure = True
                print(f"{name}: {' '.join(error.cmd[2:])} failed:\n{error.stderr[-1000:]}", file=sys.stderr)
    return int(has_failure)


if __name__ == "__main__":
    sys.exit(main())
