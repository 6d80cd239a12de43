"""The pipeline from MLIR to MLIR: read, optimise on tensors, bufferize, generate loops, write."""

import gc
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eqsat import mlir
from eqsat.cost import CostModel
from eqsat.cost.site import KernelSummary
from eqsat.dialects import ENode, InternTables, OperationState
from eqsat.driver.cost_loading import load_model, resolve_estimates
from eqsat.driver.observer import Observer
from eqsat.driver.pass_manager import run_order
from eqsat.driver.rule_bisection import run_with_rule_diagnosis
from eqsat.egraph.encoding import Term
from eqsat.egraph.pool import SHARED_POOL, EnginePool
from eqsat.extract.problem import Extraction, Extractor, Problem
from eqsat.frontend import ModelSource, read_document
from eqsat.ir.operation import Op, clone_op, walk
from eqsat.ir.types import Type
from eqsat.kernels.kernel import KernelTable
from eqsat.mlir import Document, Printing
from eqsat.options import Options
from eqsat.report import LazyMetrics, Report
from eqsat.rewrite.library import load_library
from eqsat.support.errors import ErrorCode, InputError
from eqsat.support.search_config import SearchLimits
from eqsat.support.timer import StageTimer
from eqsat.target import Target, resolve_target
from eqsat.transforms.context import CompileContext
from eqsat.transforms.saturation.input_view import IllegalOpPredicate
from eqsat.transforms.saturation.pricing import CostCache

# The bufferizer is imported where it is used, so that a run on tensors starts sooner.
if TYPE_CHECKING:
    from eqsat.driver.evaluate import CostEvaluator

_SCALAR_LOOP_GROUPS = ("loop-order",)
"""With a target, schedules choose the loop order instead."""


@dataclass(frozen=True)
class Result:
    module: Any
    """A verified `iree.compiler.ir.Module`, in the context of the input if that was a module."""
    report: Report
    program: Op = field(repr=False, compare=False)
    """`module` as Python data, for the native backend."""
    source_program: Op = field(repr=False, compare=False)
    """The input as Python data, after any import."""

    def text(self, printing: Printing | None = None) -> str:
        return mlir.to_text(self.module, printing or Printing())

    def bytecode(self) -> bytes:
        return mlir.to_bytecode(self.module)


def optimize(
    source: ModelSource,
    options: Options | None = None,
    *,
    name: str = "<input>",
    first_line: int = 1,
    observer: Observer | None = None,
    on_stage: Callable[[str], None] | None = None,
    context: Any = None,
    engine_pool: EnginePool = SHARED_POOL,
    keep_structured_ops: bool = False,
) -> Result:
    """Optimise `source`, which errors call `name` and number from `first_line`.

    `on_stage` is called with the name of each stage as it starts. `context` is an MLIR context to reuse, such as that
    of an earlier result's module: creating one takes a fifth of a small run. With `keep_structured_ops`, ops are
    selected for the target but no loops are generated, so that a cost model can price the result.
    """

    def run_pipeline(run_options: Options) -> Result:
        timer = StageTimer(on_stage)
        with timer.measure_stage("read"):
            document = read_document(source, run_options, name, first_line, context)
        compile_context = replace(create_context(document, run_options, timer), engine_pool=engine_pool)
        return _optimize_document(document, run_options, compile_context, observer or Observer(), keep_structured_ops)

    if options and options.target and not options.bufferize:
        raise InputError(
            "a target needs bufferize=True, since loops are generated on memrefs", code=ErrorCode.INVALID_OPTION
        )
    with _pause_garbage_collector():
        return run_with_rule_diagnosis(run_pipeline, resolve_cost_model(options))


@contextmanager
def _pause_garbage_collector() -> Iterator[None]:
    """A run creates millions of long-lived objects, and the cyclic collector would take a third of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _optimize_document(
    document: Document, options: Options, context: CompileContext, observer: Observer, keep_structured_ops: bool
) -> Result:
    context = observer.configure_context(context)
    rounds = run_order(document.program, options.order, context, observer)
    saturations = [result.saturation for result in rounds]
    matches = sum((result.statistics.matches for result in rounds), Counter[str]())
    program, gap = rounds[-1].program, rounds[-1].gap
    cost_before, cost_after = saturations[0].input_cost, rounds[-1].cost
    metrics = LazyMetrics(lambda: cost_before, lambda: cost_after)
    target = context.cost_cache.target
    kernels: tuple[KernelSummary, ...] = ()
    if options.bufferize:
        from eqsat.driver.bufferize import bufferize
        from eqsat.transforms.loops import generate_loops, mark_possible_aliasing

        loop_target = None if keep_structured_ops else target
        if loop_target:
            mark_possible_aliasing(program)
        bufferized = bufferize(program, context, options, observer=observer)
        matches += bufferized.statistics.matches
        structured_program = program
        if loop_target:
            program = clone_op(structured_program, {})
            kernels, statistics = generate_loops(
                program, loop_target, options.threads or 1, context, fast_math=options.fast_math
            )
            matches += statistics.matches
        metrics = create_evaluator(document, options).create_metrics(document.program, structured_program, program)
        gap = None if gap is None or bufferized.gap is None else gap + bufferized.gap
    if options.forbid:
        _check_forbidden_ops(program, options)
    with context.timer.measure_stage("write"):
        module = document.write(program)
    stop_reasons = [saturation.stop_reason for saturation in saturations]
    report = Report(
        stop_reason=next((reason for reason in stop_reasons if reason.is_limit), stop_reasons[-1]),
        iterations=tuple(iteration for saturation in saturations for iteration in saturation.iterations),
        seconds=context.timer.seconds,
        matches=dict(matches),
        gap=gap,
        _metrics=metrics,
        growing=tuple(dict.fromkeys(rule for saturation in saturations for rule in saturation.unsaturated_rules)),
        target=target.name if target else None,
        kernels=kernels,
        limits_reached=dict(sorted(context.limits.reached.items())),
    )
    return Result(module, report, program, document.program)


def price(
    source: ModelSource, cost: str | Path | CostModel = "balanced", *, allow_unregistered_dialect: bool = False
) -> float:
    """Return the cost of `source`, on tensors or on memrefs, under the model `cost`, without optimising it."""
    from eqsat.driver.evaluate import compute_program_cost

    document = read_document(source, Options(allow_unregistered_dialect=allow_unregistered_dialect))
    return compute_program_cost(document.program, create_context(document, Options(cost=cost), StageTimer()))


def resolve_cost_model(options: Options | None) -> Options:
    """Return `options` with the cost model loaded, so that a cost file is read only once."""
    options = options or Options()
    return replace(options, cost=load_model(options.cost))


def create_evaluator(document: Document, options: Options) -> CostEvaluator:
    from eqsat.driver.evaluate import CostEvaluator

    return CostEvaluator(options, lambda run_options: create_context(document, run_options, StageTimer()))


def create_context(document: Document, options: Options, timer: StageTimer) -> CompileContext:
    kernels = KernelTable(document.format_hidden_properties)
    model = load_model(options.cost)
    target = _resolve_target(options)
    limits = SearchLimits(options.search)
    facts = [Term("unwanted", (name,)) for name in options.forbid]
    facts.append(Term("bufferizing" if options.bufferize else "layouts-travel", ()))
    return CompileContext(
        cost_cache=CostCache(model, resolve_estimates(model, options), target),
        library=load_library(options.rules, [*options.without, *(_SCALAR_LOOP_GROUPS if target else ())]),
        tables=InternTables(document, kernels, drop_annotations=options.bufferize),
        budget=options.budget,
        limits=limits,
        timer=timer,
        is_illegal_op=_create_illegal_op_predicate(options),
        facts=facts,
        extractor=_create_extractor(options, limits, timer),
    )


def _resolve_target(options: Options) -> Target | None:
    if options.threads is not None and not (isinstance(options.threads, int) and options.threads > 0):
        raise InputError(
            f"threads is {options.threads!r}, and must be a positive integer", code=ErrorCode.INVALID_OPTION
        )
    return None if options.target is None else resolve_target(options.target)


def _create_extractor(options: Options, limits: SearchLimits, timer: StageTimer) -> Extractor | None:
    def solve_exactly(problem: Problem) -> Extraction:
        from eqsat.extract.exact import extract_exact

        with timer.measure_stage("solve"):
            budget = replace(options.budget, timeout=timer.get_remaining_seconds(options.budget.timeout))
            return extract_exact(problem, budget, limits)

    if options.extractor not in ("greedy", "exact"):
        raise InputError(
            f"there is no extractor {options.extractor!r}; there are greedy and exact", code=ErrorCode.INVALID_OPTION
        )
    return solve_exactly if options.extractor == "exact" else None


def _create_illegal_op_predicate(options: Options) -> IllegalOpPredicate | None:
    forbidden_names = frozenset(options.forbid)
    if not (forbidden_names or options.bufferize):
        return None
    from eqsat.driver.bufferize import is_bufferizable

    def is_illegal_op(enode: ENode, op_state: OperationState, operand_types: list[Type]) -> bool:
        if forbidden_names:
            payload_names = (op.name for op in op_state.kernel.steps) if op_state.kernel else ()
            if not forbidden_names.isdisjoint((op_state.name, *op_state.helpers, *payload_names)):
                return True
        return options.bufferize and not is_bufferizable(enode, op_state, operand_types)

    return is_illegal_op


def _check_forbidden_ops(program: Op, options: Options) -> None:
    for op in walk(program):
        if op.name in options.forbid:
            raise InputError(
                f"failed to eliminate '{op.name}' (--forbid {op.name}): "
                "no enabled rule rewrites it to allowed operations",
                op.get_source_location(),
                code=ErrorCode.ILLEGAL_OP,
            )
