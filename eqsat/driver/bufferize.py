"""Runs the stages of bufferization and memory planning, one function at a time."""

from dataclasses import dataclass

from eqsat.analysis.memory import TO_BUFFER
from eqsat.dialects import ENode, OperationState, control, effects, get_definition
from eqsat.dialects.definition import ViewKind
from eqsat.dialects.storage import MEMREF_VIEWS
from eqsat.driver.cost_loading import load_model
from eqsat.driver.observer import Observer
from eqsat.egraph.engine import RuleStatistics
from eqsat.extract.greedy import extract_greedy
from eqsat.extract.problem import Extraction, Problem
from eqsat.ir import types
from eqsat.ir.operation import Op
from eqsat.ir.types import DYNAMIC, INDEX, Type, get_element_type, get_shape, is_tensor
from eqsat.options import Options
from eqsat.target import DEFAULT_TARGET
from eqsat.transforms.bufferize import ops  # noqa: F401
from eqsat.transforms.bufferize.actions import emit_regions
from eqsat.transforms.bufferize.builder import Builder, Globals
from eqsat.transforms.bufferize.destinations import resolve_destinations
from eqsat.transforms.bufferize.enumeration import enumerate_strategies
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.functions import analyze_functions, convert_signature
from eqsat.transforms.bufferize.ops.interface import has_interface
from eqsat.transforms.bufferize.prepare import DEVICE_OPS, prepare_program
from eqsat.transforms.bufferize.selection import StrategySelectionProblem
from eqsat.transforms.bufferize.type_checks import check_types
from eqsat.transforms.bufferize.verifier import verify_plan
from eqsat.transforms.context import CompileContext
from eqsat.transforms.elaboration.ops import remove_dead_ops
from eqsat.transforms.memory.ownership import insert_ownership_deallocations
from eqsat.transforms.memory.planning import MemoryPlanner
from eqsat.transforms.memory.prices import MemoryPrices
from eqsat.transforms.memory.schedule import schedule_plan

_REMOVABLE_MEMREF_OPS = (MEMREF_VIEWS - {"memref.view", "memref.reshape"}) | {
    "memref.dim",
    "memref.get_global",
    "arith.select",
    TO_BUFFER,
}


@dataclass(frozen=True)
class BufferizationResult:
    program: Op
    gap: float | None
    """An upper bound on how much cheaper the optimal strategies are, if the extractor proves one."""
    statistics: RuleStatistics


def is_bufferizable(node: ENode, op_state: OperationState, operand_types: list[Type]) -> bool:
    """Return False if extraction should prefer any decomposition to the op of `node`."""
    if node.constructor in ("Linalg", "Fill"):
        return True
    if not any(map(is_tensor, (*operand_types, *types.unpack_result_types(node.type)))):
        return True
    name = op_state.name
    if name == "arith.select":
        return not is_tensor(operand_types[0])
    if name == "tensor.reshape" and DYNAMIC in get_shape(node.type) and DYNAMIC in get_shape(operand_types[0]):
        return get_element_type(operand_types[1]) is INDEX  # Otherwise the sizes would pass through a buffer.
    if get_definition(name).view is ViewKind.BITCAST:
        return False  # It would become a loop, which unlike a linalg.generic is not fused.
    return name in DEVICE_OPS or has_interface(name)


def bufferize(
    program: Op, context: CompileContext, options: Options, *, reuse: bool = True, observer: Observer | None = None
) -> BufferizationResult:
    """Convert `program` in place. If `reuse` is false, no allocation is shared or hoisted."""
    observer = observer or Observer()
    with context.timer.measure_stage("offer forms"):
        program.regions = resolve_destinations(program).regions
        prepare_program(program, keep_device_ops=options.allow_unknown_ops)
        functions = analyze_functions(program, options, context.limits)
        check_types(functions, context.tables.document)
        statistics = enumerate_strategies(program, functions, context)
        observer.on_strategies_enumerated(statistics)
    target = context.cost_cache.target or DEFAULT_TARGET
    globals_by_module = {function.module: Globals(function.module) for function in functions}
    prices = MemoryPrices(load_model(options.cost), context.cost_cache)
    gaps = []
    for function in functions:
        with context.timer.measure_stage("choose forms"):
            problem = StrategySelectionProblem(function, context.cost_cache)
            extraction = _extract(problem.problem, context)
            observer.on_strategies_selected(function, problem, extraction.selection)
            plan, analysis = problem.build_plan(extraction.selection)
            function.returned_arguments |= plan.returned_arguments
            gaps.append(extraction.gap)
        with context.timer.measure_stage("plan memory"):
            schedule_plan(plan, analysis.dependences, prices, context.limits)
            verify_plan(plan)
            memory_planner = MemoryPlanner(plan, prices, target, options.alignment, context.limits)
            if reuse:
                memory_planner.optimize_allocations()
            memory_planner.insert_deallocations()
        with context.timer.measure_stage("emit buffers"):
            builder = Builder(globals_by_module[function.module], options.alignment, target)
            function.op.regions = emit_regions(plan.root, builder)
            if unfreed_memrefs := [*function.unfreed_memrefs, *plan.unfreed_memrefs]:
                insert_ownership_deallocations(function.op, unfreed_memrefs, builder)
    with context.timer.measure_stage("emit buffers"):
        for module, module_globals in globals_by_module.items():
            module.body.ops = module_globals.ops + module.body.ops
        for function in functions:
            _finalize_function(function)
    has_bound = context.extractor and None not in gaps
    return BufferizationResult(program, sum(filter(None, gaps)) if has_bound else None, statistics)


def _extract(problem: Problem, context: CompileContext) -> Extraction:
    extraction = extract_greedy(problem, context.limits)
    if context.extractor is None:
        return extraction
    problem.initial_selection = list(extraction.selection.values())
    return context.extractor(problem)


def _finalize_function(function: FunctionState) -> None:
    if function.op.name not in control.FUNCTIONS:
        return
    if not function.options.keep_signatures:
        convert_signature(function)
    remove_dead_ops(function.op, lambda op: op.name in _REMOVABLE_MEMREF_OPS or effects.is_memory_effect_free(op))
