"""One round on tensors: convert to an e-graph, saturate, extract and elaborate."""

from collections.abc import Sequence
from dataclasses import dataclass

from eqsat.driver.observer import Observer
from eqsat.driver.rule_bisection import diagnose_merge_conflict
from eqsat.egraph.encoding import Term
from eqsat.egraph.engine import MergeConflictError, RuleStatistics
from eqsat.egraph.graph import EGraph
from eqsat.egraph.snapshot import Snapshot
from eqsat.ir.operation import Op
from eqsat.transforms.context import CompileContext
from eqsat.transforms.elaboration import elaborate
from eqsat.transforms.encoding import EGraphInput, convert_to_egraph
from eqsat.transforms.encoding.pinning import find_pinned_ops
from eqsat.transforms.saturation.candidates import PrunedENodes
from eqsat.transforms.saturation.new_matches import exposes_new_matches
from eqsat.transforms.saturation.problem import TensorProblem
from eqsat.transforms.saturation.saturate import SaturationResult, saturate


@dataclass(frozen=True)
class RoundResult:
    program: Op
    cost: float
    gap: float | None
    """An upper bound on `cost` minus the optimum, if the extractor proves one."""
    saturation: SaturationResult
    statistics: RuleStatistics
    needs_another_round: bool
    """Whether `program` may match rules that the e-graph could not."""
    has_illegal_ops: bool


def run_round(
    program: Op, phases: Sequence[Sequence[str]], context: CompileContext, observer: Observer | None = None
) -> RoundResult:
    """Optimise `program` in one e-graph, with the rule groups of each of `phases` in turn."""
    timer, observer = context.timer, observer or Observer()
    with timer.measure_stage("lower"):
        egraph_input = _convert_program(program, context)
    saturation, statistics = _saturate_input(egraph_input, phases, context, observer)
    problem, selection, gap = saturation.problem, saturation.selection, None
    if context.extractor:
        with timer.measure_stage("extract"):
            problem.problem.initial_selection = list(selection.values())
            extraction = context.extractor(problem.problem)
        selection, gap = extraction.selection, extraction.gap
    with timer.measure_stage("emit"):
        new_program = elaborate(problem, selection)
    result = RoundResult(
        new_program,
        problem.compute_cost(selection),
        gap,
        saturation,
        statistics,
        needs_another_round=exposes_new_matches(problem, selection, context.limits),
        has_illegal_ops=any(candidate.is_illegal for candidate in selection.values()),
    )
    observer.on_round_finished(result, selection)
    return result


def _convert_program(program: Op, context: CompileContext) -> EGraphInput:
    if Term("bufferizing", ()) in context.facts:
        from eqsat.transforms.bufferize.destinations import resolve_destinations

        program, pinned_ops = resolve_destinations(program), set()
    else:
        pinned_ops = find_pinned_ops(program)
    return convert_to_egraph(program, context.tables, context.library.pure_ops, pinned=pinned_ops)


def _saturate_input(
    egraph_input: EGraphInput, phases: Sequence[Sequence[str]], context: CompileContext, observer: Observer
) -> tuple[SaturationResult, RuleStatistics]:
    def create_problem(snapshot: Snapshot, pruned_enodes: PrunedENodes) -> TensorProblem:
        return TensorProblem(egraph_input, snapshot, context.cost_cache, context.is_illegal_op, pruned_enodes)

    timer = context.timer
    restore_pruned = context.extractor is not None or observer.needs_pruned_enodes
    with context.engine_pool.acquire(context.library) as engine:
        egraph = EGraph(engine, context.tables)
        try:
            with timer.measure_stage("load"):
                egraph.load(egraph_input.nodes, [*egraph_input.facts, *context.facts])
            with timer.measure_stage("saturate"):
                saturation = saturate(
                    egraph, phases, create_problem, context.budget, context.limits, timer, restore_pruned=restore_pruned
                )
        except MergeConflictError as conflict:
            raise diagnose_merge_conflict(engine, conflict) from None
        observer.on_saturated(saturation)
    return saturation, engine.statistics
