"""Runs the optimiser with an observer that records the reasons for its output."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from eqsat import mlir
from eqsat.driver.observer import Observer
from eqsat.driver.pipeline import Result, optimize
from eqsat.driver.rounds import RoundResult
from eqsat.egraph.engine import RuleStatistics
from eqsat.explain.alternatives import EClassSummary, summarize_eclasses
from eqsat.explain.changes import REPRICED, Change, ChangeFinder
from eqsat.explain.derivations import DerivationGraph
from eqsat.explain.lifetimes import Timeline, build_timelines
from eqsat.explain.storage import AllocationExplainer, AllocationRemark
from eqsat.explain.tracing import instrument_library
from eqsat.extract.problem import Selection
from eqsat.frontend import ONNX_PREFIX, ModelSource, read_document
from eqsat.mlir import Document, Printing
from eqsat.mlir.screening import BYTECODE_MAGIC
from eqsat.options import Options
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.selection import StrategySelectionProblem
from eqsat.transforms.context import CompileContext
from eqsat.transforms.saturation.saturate import SaturationResult

_MAX_PRINTED_CONSTANT_ELEMENTS = 16


@dataclass(frozen=True)
class RuleUsage:
    """The field names are keys of `eqsat explain --json`."""

    rule: str
    group: str
    matches: int
    seconds: float
    changes: int
    """The number of changes whose derivation includes the rule."""


@dataclass(frozen=True)
class Explanation:
    name: str
    result: Result
    before: str
    after: str
    """The texts of the input and the output. Large constants are elided where eqsat prints them."""
    tensor_costs: tuple[float, float]
    """The cost before the first round and after the last. The savings of `changes` sum to the difference."""
    changes: tuple[Change, ...]
    """Sorted by descending saving."""
    remaining: tuple[AllocationRemark, ...]
    rules: tuple[RuleUsage, ...]
    timelines: tuple[Timeline, ...]
    egraphs: dict[int, dict[int, EClassSummary]]
    """By round index and e-class, for the first round and each round that has changes."""


def explain_run(
    source: ModelSource, options: Options | None = None, *, name: str = "<input>", egraphs: bool = False
) -> Explanation:
    """Optimise `source` as `optimize` does. If `egraphs` is true, also compute the costs of unselected e-nodes."""
    options = options or Options()
    observer = _ExplanationObserver(egraphs)
    result = optimize(source, options, name=name, observer=observer)
    printing = Printing(elide_larger_than=_MAX_PRINTED_CONSTANT_ELEMENTS)
    input_text = _get_source_text(source)
    if input_text is None:
        document = read_document(source, options, name)
        input_text = mlir.to_text(document.write(document.program), printing)
    return Explanation(
        name,
        result,
        input_text,
        result.text(printing),
        (observer.rounds[0].saturation.input_cost, observer.rounds[-1].cost),
        tuple(sorted(observer.changes, key=lambda change: -change.saved)),
        tuple(observer.remarks),
        observer.compute_rule_usage(),
        build_timelines(Document(result.module, name).program, observer.context.cost_cache.estimates),
        observer.egraphs,
    )


def _get_source_text(source: ModelSource) -> str | None:
    """Return the original text, to which the line numbers of locations refer, or None for a binary input."""
    if isinstance(source, bytes) and not source.startswith((BYTECODE_MAGIC, ONNX_PREFIX)):
        return source.decode("utf-8-sig", errors="replace")
    return source if isinstance(source, str) else None


class _ExplanationObserver(Observer):
    needs_pruned_enodes = True

    def __init__(self, records_egraphs: bool) -> None:
        self._records_egraphs = records_egraphs

    def configure_context(self, context: CompileContext) -> CompileContext:
        with context.engine_pool.acquire(context.library):
            pass  # Compile the original rules first, so that an error quotes the user's text.
        self.context, self._instrumented = context, instrument_library(context.library)
        self.rounds: list[RoundResult] = []
        self.changes: list[Change] = []
        self.remarks: list[AllocationRemark] = []
        self.egraphs: dict[int, dict[int, EClassSummary]] = {}
        self._statistics: list[RuleStatistics] = []
        return replace(context, library=self._instrumented.library)

    def on_saturated(self, saturation: SaturationResult) -> None:
        problem = saturation.problem
        input_enodes = map(problem.resolve_input_enode, range(len(problem.egraph_input.nodes)))
        self._derivations = DerivationGraph(self._instrumented, problem.snapshot, input_enodes)
        self._input_costs = problem.compute_input_costs()

    def on_round_finished(self, result: RoundResult, selection: Selection) -> None:
        problem, round_index = result.saturation.problem, len(self.rounds)
        changes = list(
            ChangeFinder(problem, selection, self._input_costs, self._derivations, round_index).find_changes()
        )
        if self._records_egraphs and (changes or round_index == 0):
            self.egraphs[round_index] = summarize_eclasses(problem, selection)
        if self.rounds and not math.isclose(self.rounds[-1].cost, result.saturation.input_cost):
            difference = self.rounds[-1].cost - result.saturation.input_cost
            changes.append(Change(result.program.format_location(), (REPRICED,), (), (), difference, round_index, None))
        self.changes += changes
        self.rounds.append(result)
        self._statistics.append(result.statistics)

    def on_strategies_enumerated(self, statistics: RuleStatistics) -> None:
        self._statistics.append(statistics)

    def on_strategies_selected(
        self, function: FunctionState, problem: StrategySelectionProblem, selection: Selection
    ) -> None:
        self.remarks += AllocationExplainer(function, problem, selection).list_remarks()

    def compute_rule_usage(self) -> tuple[RuleUsage, ...]:
        match_counts: Counter[str] = Counter()
        seconds: dict[str, float] = defaultdict(float)
        for statistics in self._statistics:
            for name, rule_seconds in statistics.seconds.items():
                match_counts[name] += statistics.matches[name]
                seconds[name] += rule_seconds
        change_counts = Counter(name for change in self.changes for name in change.rules)
        usages = (
            RuleUsage(rule.name, rule.group, match_counts[rule.name], seconds[rule.name], change_counts[rule.name])
            for rule in self.context.library.rewrites
        )
        return tuple(sorted(usages, key=lambda usage: (-usage.changes, -usage.matches)))
