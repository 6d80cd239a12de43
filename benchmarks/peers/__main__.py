"""Run models through `eqsat.compile` and IREE on one thread, compare their results, and print a Markdown table.

Each figure is compared with the IREE configuration that is best at it. The exit status is 1 if a result differs.
"""

import argparse
import statistics
import sys
from dataclasses import dataclass

import eqsat
from benchmarks.corpus import COMPILE_TIME_ONLY, SUITES, list_model_names, load_model
from benchmarks.peers.accuracy import MAX_RELATIVE_ERROR, compute_relative_error
from benchmarks.peers.iree_peer import CONFIGURATIONS, build_with_iree
from benchmarks.peers.timing import measure_cpu_seconds, measure_run_seconds
from eqsat.runtime.sampling import sample_arguments

_DYNAMIC_SIZE = 4


@dataclass(frozen=True)
class Comparison:
    """Each pair has eqsat's figure, then the peer's."""

    run_seconds: tuple[float, float]
    fast_math_seconds: tuple[float, float]
    compile_seconds: tuple[float, float]
    peak_bytes: tuple[float, float] | None
    """None if sizes are dynamic, since both compilers then only estimate it."""
    relative_error: float


def compare_with_iree(text: str) -> Comparison:
    executable, compile_seconds = measure_cpu_seconds(lambda: eqsat.compile(text, eqsat.Options(threads=1)))
    fast_math_executable = eqsat.compile(text, eqsat.Options(threads=1, fast_math=True))
    arguments = tuple(sample_arguments(executable.signature, (), {}, _DYNAMIC_SIZE, seed=0).values())
    builds = {name: build_with_iree(text, flags, arguments) for name, flags in CONFIGURATIONS.items()}
    builds = {name: build for name, build in builds.items() if build}
    if not builds:
        raise SystemExit("error: IREE cannot compile the model")
    expected = next(iter(builds.values())).results
    error = compute_relative_error([*executable.run(arguments), *fast_math_executable.run(arguments)], expected * 2)
    calls = {"exact": lambda: executable(*arguments), "fast math": lambda: fast_math_executable(*arguments)}
    seconds = measure_run_seconds(calls | {name: build.call for name, build in builds.items()})
    peer_seconds = min(seconds[name] for name in builds)
    memory = executable.report.memory
    is_static = all(size >= 0 for parameter in executable.signature.arguments for size in parameter.shape)
    return Comparison(
        (seconds["exact"], peer_seconds),
        (seconds["fast math"], peer_seconds),
        (compile_seconds, min(build.compile_seconds for build in builds.values())),
        (memory.peak, min(build.peak_bytes for build in builds.values())) if is_static else None,
        error,
    )


def format_pair(pair: tuple[float, float] | None, scale: float, digits: int) -> str:
    if pair is None:
        return " | |"
    return f"{pair[0] * scale:,.{digits}f} | {pair[1] * scale:,.{digits}f} | {pair[0] / pair[1]:.2f}x"


def format_mean(pairs: list[tuple[float, float] | None]) -> str:
    ratios = [pair[0] / pair[1] for pair in pairs if pair]
    return f" | | **{statistics.geometric_mean(ratios):.2f}x**" if ratios else " | |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="names in benchmarks/models, or .mlir files (default: all)")
    names = parser.parse_args().models
    groups = {"given": names} if names else {suite or "small": list_model_names(suite) for suite in SUITES}
    headings = ("Run, ms", "With fast math, ms", "Compile, s", "Peak, MB")
    print(f"| Model | {' | '.join(f'{heading} | IREE | Ratio' for heading in headings)} | Difference |")
    print("|---|" + "--:|" * 13)
    all_rows: list[Comparison] = []

    def print_means(label: str, rows: list[Comparison]) -> None:
        columns = zip(
            *((row.run_seconds, row.fast_math_seconds, row.compile_seconds, row.peak_bytes) for row in rows),
            strict=True,
        )
        print(f"| **{label}** | {' | '.join(format_mean(list(column)) for column in columns)} | |")

    for group, members in groups.items():
        rows = []
        for name in members:
            if name != COMPILE_TIME_ONLY or names:
                row = compare_with_iree(load_model(name))
                cells = [format_pair(seconds, 1e3, 2) for seconds in (row.run_seconds, row.fast_math_seconds)]
                cells += [format_pair(row.compile_seconds, 1, 1)]
                cells += [format_pair(row.peak_bytes, 1e-6, 2), f"{row.relative_error:.0e}"]
                print(f"| {name} | {' | '.join(cells)} |", flush=True)
                rows.append(row)
        print_means(f"Mean, {group}", rows)
        all_rows += rows
    if len(groups) > 1:
        print_means("Mean, all", all_rows)
    return int(not all(row.relative_error <= MAX_RELATIVE_ERROR for row in all_rows))


if __name__ == "__main__":
    sys.exit(main())
