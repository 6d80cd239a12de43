"""Measure the quality of extraction on the models.

python -m benchmarks.extraction [--only bounds|guidance|memory] [MODEL ...]
"""

import argparse
import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace

import eqsat
from benchmarks.corpus import list_model_names, load_model
from benchmarks.native import compile_program
from benchmarks.native.executable import NO_POISON
from eqsat.driver.observer import Observer
from eqsat.extract.problem import Extraction, Problem
from eqsat.support.tables import Cell, Table
from eqsat.transforms.context import CompileContext

_MAX_EXCESS_PERCENT = 2
_GUIDANCE_MODELS = ("mlp", "jax_mlp_train", "resnet18", "unet", "convnext", "llama_decode", "bert")


class _BoundObserver(Observer):
    """Records the greedy cost, the exact extractor's cost and the lower bound of each extraction problem."""

    def __init__(self) -> None:
        self.tensors: list[tuple[float, float, float]] = []
        self.buffers: list[tuple[float, float, float]] = []
        self._current_stage = self.tensors

    def configure_context(self, context: CompileContext) -> CompileContext:
        def extract(problem: Problem) -> Extraction:
            greedy = problem.cost_offset + sum(candidate.cost for candidate in problem.initial_selection)
            extraction = context.extractor(problem)
            self._current_stage.append((greedy, extraction.cost, extraction.lower_bound))
            return extraction

        return replace(context, extractor=extract)

    def on_strategies_enumerated(self, statistics: object) -> None:
        self._current_stage = self.buffers


def measure_bounds(models: Sequence[str], cost: str) -> bool:
    """Compare the greedy cost with the lower bound, in the first round's e-graph and among the buffer strategies."""
    rows: list[list[Cell]] = []
    for name in models:
        observer = _BoundObserver()
        options = eqsat.Options(bufferize=True, extractor="exact", cost=cost)
        seconds = eqsat.optimize(load_model(name), options, observer=observer).report.seconds
        stages = (observer.tensors[0], tuple(map(sum, zip(*observer.buffers, strict=True))))
        metrics = [
            value
            for greedy, _, bound in stages
            for value in (greedy, bound, _to_excess_percent(_compute_ratio(greedy, bound)))
        ]
        closed = "yes" if all(exact == bound for _, exact, bound in observer.tensors + observer.buffers) else "no"
        rows.append([name, *metrics, closed, seconds["extract"] + seconds["choose forms"], seconds["solve"]])
    means = [_to_excess_percent(statistics.geometric_mean(1 + row[column] / 100 for row in rows)) for column in (3, 6)]
    columns = ["model", "tensors: greedy", "bound", "% over", "buffers: greedy", "bound", "% over", "gap closed"]
    _print_table(
        [*columns, "greedy s", "exact s"],
        [*rows, ["geometric mean", None, None, means[0], None, None, means[1], None, None, None]],
    )
    return max(means) <= _MAX_EXCESS_PERCENT


def measure_guidance(models: Sequence[str], cost: str) -> bool:
    """Compare guided with unguided saturation, whose node limit is the final size of the guided run."""
    rows: list[list[Cell]] = []
    for name in models:
        text = load_model(name)
        guided = eqsat.optimize(text, eqsat.Options(cost=cost)).report
        nodes = max(iteration.nodes for iteration in guided.iterations)
        unguided_budget = eqsat.Budget(nodes=nodes, unguided_nodes=sys.maxsize)
        unguided_report = eqsat.optimize(text, eqsat.Options(cost=cost, budget=unguided_budget)).report
        reached = max(iteration.nodes for iteration in unguided_report.iterations)
        costs = (guided.cost_before, guided.cost_after, unguided_report.cost_after)
        rows.append([name, nodes, reached, *costs, _compute_ratio(guided.cost_after, unguided_report.cost_after)])
    mean = statistics.geometric_mean(row[-1] for row in rows)
    _print_table(
        ["model", "node budget", "unguided nodes", "input", "guided", "unguided", "guided / unguided"],
        [*rows, ["geometric mean", *[None] * 5, mean]],
    )
    return mean < 1


def measure_memory(models: Sequence[str], cost: str) -> bool:
    """Compare `report.memory` with the counts of the compiled program."""
    rows: list[list[Cell]] = []
    for name in models:
        result = eqsat.optimize(load_model(name), eqsat.Options(bufferize=True, cost=cost))
        reported = result.report.memory
        if not reported.estimated:
            program = compile_program(result.text())
            measured = program.run_calls([(program.signature.sample_arguments(0), NO_POISON)])[0].counts
            metrics = (reported.allocations, reported.allocated, reported.copied, reported.peak)
            is_equal = metrics == (measured.allocs, measured.allocated, measured.copied, measured.peak)
            rows.append([name, *metrics, "equal" if is_equal else str(measured)])
    _print_table(["model", "allocations", "allocated", "copied", "peak", "the compiled program's"], rows)
    return all(row[-1] == "equal" for row in rows)


def _compute_ratio(cost: float, other: float) -> float:
    """Adding 1 keeps tie-breaks from dominating the ratio of two zero-cost programs."""
    return (cost + 1) / (other + 1)


def _to_excess_percent(ratio: float) -> float:
    return round(100 * (ratio - 1), 3)


def _print_table(columns: list[str], rows: list[list[Cell]]) -> None:
    print(Table(columns, rows).format_text(), flush=True)


def main() -> int:
    experiments: dict[str, Callable[[Sequence[str], str], bool]] = {
        "bounds": measure_bounds,
        "guidance": measure_guidance,
        "memory": measure_memory,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", metavar="MODEL", help="(default: all; for guidance, seven)")
    parser.add_argument(
        "--only", choices=experiments, help="(default: bounds and guidance; memory needs the native tools)"
    )
    parser.add_argument("--cost", default="balanced", metavar="NAME|FILE")
    arguments = parser.parse_args()
    targets_met = True
    for experiment in [arguments.only] if arguments.only else ["bounds", "guidance"]:
        targets_met &= experiments[experiment](
            arguments.models or (_GUIDANCE_MODELS if experiment == "guidance" else list_model_names()), arguments.cost
        )
    return 0 if targets_met else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except eqsat.EqsatError as error:
        sys.exit(str(error))
