"""Cost-guided saturation. Each iteration applies rules and extracts, and the extraction decides what grows next.

A small e-graph is saturated exhaustively. For a large one this is a local search, in which rules rewrite only the
selected kernels and rejected e-nodes are pruned. `SearchConfig` has the thresholds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from eqsat.egraph.graph import EGraph
from eqsat.egraph.runner import Runner, RunResult, StopReason
from eqsat.egraph.scheduler import MatchLimitScheduler, TransitiveRuleLimit
from eqsat.egraph.snapshot import Snapshot
from eqsat.extract.greedy import extract_greedy
from eqsat.support.search_config import Budget, SearchLimits
from eqsat.support.timer import StageTimer
from eqsat.transforms.saturation.candidates import PrunedENodes, TensorSelection
from eqsat.transforms.saturation.problem import TensorProblem
from eqsat.transforms.saturation.pruning import find_pruned_enodes, find_unselected_kernel_users, list_selected_kernels

type ProblemFactory = Callable[[Snapshot, PrunedENodes], TensorProblem]

_BUDGET_FIELDS = {
    StopReason.ITERATION_LIMIT: "iterations",
    StopReason.NODE_LIMIT: "nodes",
    StopReason.TIMEOUT: "timeout",
}


@dataclass(frozen=True)
class Iteration:
    nodes: int
    cost: float
    """The lowest so far."""


@dataclass(frozen=True)
class SaturationResult:
    problem: TensorProblem
    """That of the iteration with the cheapest selection."""
    selection: TensorSelection
    input_cost: float
    stop_reason: StopReason
    iterations: tuple[Iteration, ...]
    unsaturated_rules: tuple[str, ...] = ()
    """The user rules that were still matching when a limit was reached."""


def saturate(
    egraph: EGraph,
    phases: Sequence[Sequence[str]],
    create_problem: ProblemFactory,
    budget: Budget,
    limits: SearchLimits,
    timer: StageTimer,
    *,
    restore_pruned: bool = False,
) -> SaturationResult:
    """Apply the rule groups of each of `phases` until they add nothing, and return the cheapest selection found.

    If `restore_pruned` is true, the returned problem includes the e-nodes that were pruned on the way.
    """
    return _Saturator(egraph, phases, create_problem, budget, limits, timer).run(restore_pruned)


class _Solution(NamedTuple):
    score: tuple[int, float]
    """The number of illegal ops, then the cost with tie-breaks."""
    problem: TensorProblem
    selection: TensorSelection


class _Saturator:
    def __init__(
        self,
        egraph: EGraph,
        phases: Sequence[Sequence[str]],
        create_problem: ProblemFactory,
        budget: Budget,
        limits: SearchLimits,
        timer: StageTimer,
    ) -> None:
        self._egraph, self._create_problem = egraph, create_problem
        self._budget, self._limits, self._timer = budget, limits, timer
        self._groups, *self._later_phases = phases
        self._max_iterations = budget.iterations * len(phases)
        self._iterations: list[Iteration] = []
        self._input_cost = 0.0
        self._selection: TensorSelection = {}
        """That of the latest extraction."""
        self._pruned_enodes: PrunedENodes = {}

        node_count = egraph.count_nodes()
        node_limit = budget.compute_node_limit(node_count)
        self._match_limit = MatchLimitScheduler(egraph.engine, node_limit, limits)
        schedulers = [self._match_limit, TransitiveRuleLimit(egraph, node_count, limits)]
        self._runner = Runner(egraph, budget.steps, node_limit, schedulers, [self._check_timeout, self._update_mode])

        self._is_guided = node_count > budget.unguided_nodes
        """Whether rules rewrite only the active kernels."""
        self._follows_extraction = False
        """Whether the e-graph is guided, and its active kernels are those of an extraction."""
        if self._is_guided:
            limits.record("unguided_nodes")
            egraph.set_active_kernels(egraph.kernels, extracted=False)
        else:
            egraph.enable_exhaustive_mode()

    def run(self, restore_pruned: bool) -> SaturationResult:
        best, stop_reason = self._run_iterations()
        problem, selection = best.problem, best.selection
        if restore_pruned and self._pruned_enodes:
            problem = self._create_problem(self._egraph.take_snapshot(), {})
            problem.start_from(selection)
            selection = extract_greedy(problem.problem, self._limits, improve=False).selection
        if self._match_limit.disabled_rules and not stop_reason.is_limit:
            stop_reason = StopReason.RULE_LIMIT
        if stop_reason in _BUDGET_FIELDS:
            self._limits.record(_BUDGET_FIELDS[stop_reason])
        unsaturated = tuple(self._match_limit.list_unsaturated_rules()) if stop_reason.is_limit else ()
        return SaturationResult(problem, selection, self._input_cost, stop_reason, tuple(self._iterations), unsaturated)

    def _run_iterations(self) -> tuple[_Solution, StopReason]:
        best: _Solution | None = None
        while True:
            changed, stop_reason = self._apply_rules()
            if best and not changed:
                return best, stop_reason
            previous_size = len(self._selection)
            latest = self._extract()
            previous_cost = self._iterations[-1].cost if self._iterations else self._input_cost
            saving = previous_cost - latest.problem.compute_cost(latest.selection)
            if best is None or latest.score <= best.score:
                best = latest
            self._iterations.append(Iteration(self._egraph.count_nodes(), best.problem.compute_cost(best.selection)))
            if stop_reason.is_limit:
                return best, stop_reason
            if len(self._iterations) >= self._max_iterations:
                return best, StopReason.ITERATION_LIMIT
            if self._follows_extraction and not self._later_phases and self._has_converged(saving, previous_size):
                return best, StopReason.STALLED
            if self._limits.is_exceeded("subsume_threshold", len(latest.selection)):
                self._subsume_unselected(latest)
            self._activate_selected_kernels()

    def _apply_rules(self) -> RunResult:
        """Run the steps of one iteration. If they change nothing, try the selected kernels, then the later phases."""
        must_extract = not self._iterations
        while True:
            changed, stop_reason = self._runner.run(self._groups)
            if stop_reason is StopReason.ITERATION_LIMIT:
                self._limits.record("steps")  # This ends the iteration, but not the saturation.
            if stop_reason in (StopReason.ITERATION_LIMIT, StopReason.SATURATED):
                stop_reason = StopReason.STALLED if self._is_guided else StopReason.SATURATED
            if changed or must_extract:
                return RunResult(True, stop_reason)
            if self._activate_selected_kernels() and self._runner.run_step(self._groups):
                must_extract = True
            elif self._later_phases and not stop_reason.is_limit:
                self._groups = self._later_phases.pop(0)
            else:
                return RunResult(False, stop_reason)

    def _extract(self) -> _Solution:
        with self._timer.measure_stage("extract"):
            problem = self._create_problem(self._egraph.take_snapshot(), self._pruned_enodes)
            if self._selection:
                problem.start_from(self._selection)
            else:
                problem.start_from_input()
                self._input_cost = problem.compute_input_cost()
            extraction = extract_greedy(problem.problem, self._limits)
            self._selection = extraction.selection
            must_prune = self._limits.is_exceeded("prune_threshold", len(self._selection))
            self._pruned_enodes = find_pruned_enodes(problem, extraction) if must_prune else {}
        illegal_count = sum(candidate.is_illegal for candidate in self._selection.values())
        return _Solution((illegal_count, extraction.cost), problem, self._selection)

    def _has_converged(self, saving: float, previous_size: int) -> bool:
        """Return whether the last iteration, whose selection had `previous_size` e-nodes before, saved too little."""
        config, size = self._limits.config, len(self._selection)
        # Beside large matrix products the last fusions save little cost, but each removes an e-node and its buffer.
        use_relative_threshold = (
            size > config.relative_saving_threshold and previous_size - size < config.min_relative_saving * size
        )
        min_fraction = config.min_relative_saving if use_relative_threshold else config.min_saving / size
        if not 0 <= saving < self._iterations[-1].cost * min_fraction:
            return False
        self._limits.record("min_relative_saving" if use_relative_threshold else "min_saving")
        return True

    def _subsume_unselected(self, solution: _Solution) -> None:
        enodes = find_unselected_kernel_users(solution.problem, solution.selection)
        if self._egraph.subsume_enodes(solution.problem.snapshot, enodes, self._limits.config.max_naming_depth):
            self._limits.record("max_naming_depth")

    def _activate_selected_kernels(self) -> bool:
        """Return whether that changed any fact."""
        self._follows_extraction = self._is_guided
        return self._egraph.set_active_kernels(list_selected_kernels(self._selection), keep_others=not self._is_guided)

    def _check_timeout(self, node_count: int) -> StopReason | None:
        return StopReason.TIMEOUT if self._timer.get_remaining_seconds(self._budget.timeout) == 0 else None

    def _update_mode(self, node_count: int) -> None:
        # Requests count too: many may give one e-node, and each costs more time than an e-node.
        if not self._is_guided and max(node_count, self._egraph.request_count) > self._budget.unguided_nodes:
            self._is_guided = True
            self._limits.record("unguided_nodes")
            self._egraph.disable_exhaustive_mode()
