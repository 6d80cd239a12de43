"""Measure `eqsat opt --bufferize` and upstream's six pipelines side by side, natively compiled.

Each metric is compared with the upstream pipeline that is best at that metric on that model.
Native builds are cached in the output directory, so a second run compiles only the programs that have changed.
The exit status is 1 if any program has a fault.
"""

import argparse
import importlib.util
import json
import math
import multiprocessing
import statistics
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed, wait
from dataclasses import asdict, dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

import eqsat
from benchmarks import native
from benchmarks.corpus import COMPILE_TIME_ONLY, list_model_names, load_model
from benchmarks.native.toolchain import run_tool
from eqsat.support.errors import EqsatError

EQSAT = "eqsat"
VARIANTS = {
    EQSAT: (),
    "no fusion": ("--without", "fusion"),
    "no in-place choice": ("--without", "in-place"),
    "separate passes": ("--order", "passes"),
}
"""The extra flags of `eqsat opt --bufferize`. All but the first are the ablation."""

_METRICS = {"allocated": "Bytes allocated", "copied": "Bytes copied", "peak": "Peak bytes", "seconds": "Run time"}

type Bufferizer = Callable[[str], native.Bufferized]
type CostFunction = Callable[[str], float]


@dataclass(frozen=True)
class Measurement:
    metrics: Mapping[str, float] = field(default_factory=dict)
    """Empty for a faulty program, which is excluded from comparisons."""
    fault: str = ""
    compile_seconds: float | None = None
    latency: float | None = None
    """The prediction of the `latency` cost model."""


type Row = Mapping[str, Measurement]
"""One model's measurements, by variant or pipeline."""


def run_eqsat(text: str, flags: Sequence[str]) -> native.Bufferized:
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory, "model.mlir")
        source.write_text(text)
        started = time.perf_counter()
        output = run_tool("eqsat opt", [sys.executable, "-m", "eqsat", "opt", "--bufferize", *flags, source])
        return native.Bufferized(output.decode(), time.perf_counter() - started)


def predict_latency(text: str) -> float:
    return eqsat.price(text, cost="latency")


def measure_model(
    text: str, variants: Mapping[str, Bufferizer], compute_cost: CostFunction, pool: Executor, cache_directory: Path
) -> Row:
    """Build everything in `pool`, then run each program with the machine otherwise idle."""
    bufferizers = dict(variants) | {
        name: partial(native.run_upstream_pipeline, pipeline=name) for name in native.PIPELINES
    }
    reference = pool.submit(native.Reference.from_program, text, timed=True)
    outputs = {name: pool.submit(bufferize, text) for name, bufferize in bufferizers.items()}
    builds, predictions = {}, {}
    for output in as_completed(outputs.values()):
        # Pipelines often produce identical text, and then share one build and one timing.
        if not output.exception() and (program := output.result().text) not in builds:
            builds[program] = pool.submit(
                native.compile_program, program, optimize=True, cache_directory=cache_directory
            )
            predictions[program] = pool.submit(compute_cost, program)
    wait(builds.values())
    wait(predictions.values())

    evaluate, row = cache(reference.result().evaluate_compiled), {}
    for name, output in outputs.items():
        try:
            bufferized = output.result()
            evaluation = evaluate(builds[bufferized.text].result())
        except EqsatError as error:
            row[name] = Measurement(fault=f"{native.Fault.DOES_NOT_COMPILE}: {error}")
            continue
        if evaluation.faults or evaluation.counts is None or evaluation.seconds is None:
            fault = ", ".join(evaluation.faults) or "is still on tensors"
            row[name] = Measurement(fault=f"{fault}: {evaluation.problem}".removesuffix(": "))
            continue
        metrics = {**asdict(evaluation.counts), "seconds": evaluation.seconds}
        try:
            row[name] = Measurement(metrics, "", bufferized.compile_seconds, predictions[bufferized.text].result())
        except EqsatError as error:
            row[name] = Measurement(metrics, f"cost model failed: {error}", bufferized.compile_seconds)
    return row


def pair_with_best_upstream(rows: Mapping[str, Row], variant: str, metric: str) -> dict[str, tuple[float, float]]:
    """Return the value of `variant` and the best upstream value, for each model that has both."""
    pairs = {}
    for model, row in rows.items():
        upstream_values = [row[name].metrics[metric] for name in native.PIPELINES if row[name].metrics]
        if upstream_values and row[variant].metrics:
            pairs[model] = row[variant].metrics[metric], min(upstream_values)
    return pairs


def compute_ratio(value: float, best: float) -> float:
    if best == 0:
        return math.inf if value else 1.0
    return value / best


def aggregate_ratios(rows: Mapping[str, Row], variant: str, metric: str) -> float | None:
    """The geometric mean of the ratios. Copies are summed instead, because many models need none."""
    pairs = pair_with_best_upstream(rows, variant, metric).values()
    if not pairs:
        return None
    if metric == "copied":
        return compute_ratio(*map(sum, zip(*pairs, strict=True)))
    ratios = [compute_ratio(*pair) for pair in pairs]
    return statistics.geometric_mean(ratios) if all(ratios) else 0.0


def compute_rank_correlation(measurements: Iterable[Measurement]) -> float | None:
    """Return Spearman's correlation of predicted and measured time, or None if either is constant."""
    # A program that several pipelines share counts once.
    points = dict.fromkeys(
        (sample.latency, sample.metrics["seconds"]) for sample in measurements if sample.latency is not None
    )
    try:
        return statistics.correlation([x for x, _ in points], [y for _, y in points], method="ranked")
    except statistics.StatisticsError:
        return None


def summarize(rows: Mapping[str, Row], variants: Sequence[str]) -> dict[str, Any]:
    model_correlations = [
        result for row in rows.values() if (result := compute_rank_correlation(row.values())) is not None
    ]
    return {
        "ratios": {name: {metric: aggregate_ratios(rows, name, metric) for metric in _METRICS} for name in variants},
        "spearman_overall": compute_rank_correlation(sample for row in rows.values() for sample in row.values()),
        "spearman_within_models": statistics.fmean(model_correlations) if model_correlations else None,
        "faults": [
            f"{model}, {name}: {sample.fault}"
            for model, row in rows.items()
            for name, sample in row.items()
            if sample.fault
        ],
    }


def format_markdown(rows: Mapping[str, Row], summary: Mapping[str, Any]) -> str:
    pairs = {metric: pair_with_best_upstream(rows, EQSAT, metric) for metric in _METRICS}
    headings = [heading for title in _METRICS.values() for heading in (title, "Best upstream", "Ratio")]
    models = [
        [model, *(cell for metric in _METRICS for cell in _format_pair(metric, pairs[metric].get(model)))]
        for model in rows
    ]
    totals = [
        [
            name,
            f"{len(pair_with_best_upstream(rows, name, 'peak'))} of {len(rows)}",
            *(_format_number(ratio, "x") for ratio in ratios.values()),
        ]
        for name, ratios in summary["ratios"].items()
    ]
    parts = [
        _format_table(["Model", *headings], models),
        "Ratios to the best upstream pipeline, as geometric means. For bytes copied, the ratio of the sums:",
        _format_table(["Variant", "Models", *_METRICS.values()], totals),
        f"Spearman rank correlation of `latency` with run time: {_format_number(summary['spearman_overall'])} overall, "
        f"{_format_number(summary['spearman_within_models'])} as the mean within a model.",
    ]
    # An indented block shows a tool's stderr as plain text.
    faults = textwrap.indent("\n".join(summary["faults"]), "    ")
    return "\n\n".join([*parts, f"Faults:\n\n{faults}" if faults else "No faults."]) + "\n"


def _format_pair(metric: str, pair: tuple[float, float] | None) -> list[str]:
    if pair is None:
        return ["fault", "", ""]
    amounts = [f"{amount * 1000:.2f} ms" if metric == "seconds" else f"{amount:,}" for amount in pair]
    return [*amounts, _format_number(compute_ratio(*pair), "x")]


def _format_number(value: float | None, unit: str = "") -> str:
    return "n/a" if value is None or math.isinf(value) else f"{value:.2f}{unit}"


def _format_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    separator = ["---", *["--:"] * (len(headings) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, separator, *rows))


def plot_ratios(rows: Mapping[str, Row], variants: Sequence[str], path: Path) -> None:
    from matplotlib.figure import Figure

    canvas = Figure(figsize=(12, 1.6 + len(rows) * (0.2 + 0.1 * len(variants))), layout="constrained")
    panels, thickness = canvas.subplots(1, len(_METRICS), sharey=True), 0.8 / len(variants)
    for panel, (metric, title) in zip(panels, _METRICS.items(), strict=True):
        for index, name in enumerate(variants):
            pairs = pair_with_best_upstream(rows, name, metric)
            ratios = [compute_ratio(*pairs[model]) if model in pairs else math.inf for model in rows]
            positions = [line - 0.4 + (index + 0.5) * thickness for line in range(len(rows))]
            bars = panel.barh(positions, [0 if math.isinf(ratio) else ratio for ratio in ratios], thickness, label=name)
            panel.bar_label(bars, list(map(_format_number, ratios)), fontsize=7, padding=2)
        panel.axvline(1, color="black", linewidth=0.8)
        panel.margins(x=0.15)
        panel.set_title(title)
    panels[0].set_yticks(range(len(rows)), list(rows))
    panels[0].invert_yaxis()
    canvas.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(variants))
    canvas.supxlabel("Ratio to the best upstream pipeline for that model and metric (lower is better)")
    canvas.savefig(path)


def run_comparison(
    models: Sequence[str], variants: Mapping[str, Bufferizer], compute_cost: CostFunction, out_dir: Path
) -> int:
    """Measure `models`, write the reports to `out_dir`, and return the exit status."""
    texts, rows = {model: load_model(model) for model in models}, {}
    cache_directory = out_dir / "compiled"
    cache_directory.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        for model, text in tqdm(texts.items(), unit="model", disable=None):
            rows[model] = measure_model(text, variants, compute_cost, pool, cache_directory)
    summary = summarize(rows, list(variants))
    print(table := format_markdown(rows, summary), end="")
    (out_dir / "headline.md").write_text(table)
    (out_dir / "headline.json").write_text(json.dumps({**summary, "models": rows}, default=asdict, indent=2) + "\n")
    if importlib.util.find_spec("matplotlib"):
        plot_ratios(rows, list(variants), out_dir / "headline.png")
    else:
        print("There is no plot without matplotlib: pip install -e '.[bench]'", file=sys.stderr)
    return 1 if summary["faults"] else 0


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.headline", description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"default: every model but {COMPILE_TIME_ONLY}")
    parser.add_argument("--ablation", action="store_true", help=f"also measure: {', '.join(list(VARIANTS)[1:])}")
    parser.add_argument("--out-dir", type=Path, default=Path("build/benchmarks"), help="default: %(default)s")
    options = parser.parse_args(argv)
    if missing := native.list_missing_tools():
        parser.exit(1, f"error: native compilation needs {', '.join(missing)}\n")
    models = options.models or [name for name in list_model_names() if name != COMPILE_TIME_ONLY]
    variants = {name: partial(run_eqsat, flags=VARIANTS[name]) for name in (VARIANTS if options.ablation else [EQSAT])}
    try:
        return run_comparison(models, variants, predict_latency, options.out_dir)
    except (EqsatError, OSError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    sys.exit(main())
