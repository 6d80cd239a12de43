"""The schedule stage: outline the structured ops, select a schedule for each distinct one, and generate its loops."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from eqsat.cost.site import KernelSummary
from eqsat.egraph.engine import RuleStatistics
from eqsat.ir.operation import Op, Value, walk
from eqsat.ir.polynomial import Polynomial
from eqsat.kernels.nest import Node
from eqsat.kernels.schedule import Schedule, find_constant_nodes, find_violation
from eqsat.support.errors import UnsoundRuleError
from eqsat.target import Target
from eqsat.transforms.context import CompileContext
from eqsat.transforms.loops.distribution import choose_distribution
from eqsat.transforms.loops.fast_math import relax_nest
from eqsat.transforms.loops.functions import KernelFunction
from eqsat.transforms.loops.generator import emit_unless_empty, generate_nest
from eqsat.transforms.loops.outlining import Outliner, remove_aliasing_marks
from eqsat.transforms.loops.selection import Version, run_schedule_rules, select_versions


class GeneratedLoops(NamedTuple):
    kernels: tuple[KernelSummary, ...]
    statistics: RuleStatistics


def generate_loops(
    program: Op, target: Target, thread_count: int, context: CompileContext, *, fast_math: bool
) -> GeneratedLoops:
    """Rewrite the bufferized `program` in place."""
    with context.timer.measure_stage("schedule"):
        outliners = [Outliner(op, context) for op in walk(program) if op.name == "builtin.module"]
        kernels = [(outliner, kernel) for outliner in outliners for kernel in outliner.outline_module()]
        all_offers, statistics = run_schedule_rules(
            [kernel.nest for _, kernel in kernels], target, context, fast_math=fast_math
        )
    summaries = []
    for (outliner, kernel), offers in zip(kernels, all_offers, strict=True):
        with context.timer.measure_stage("schedule"):
            _check_schedules(kernel, offers.schedules, fast_math)
            if offers.fused_nodes or offers.reciprocal_nodes:
                kernel.nest = relax_nest(kernel.nest, kernel.builder, offers.fused_nodes, offers.reciprocal_nodes)
            versions = select_versions(kernel.nest, offers.schedules, kernel.site, target, context.cost_cache)
        schedule = versions[-1].selected.schedule
        summaries.append(_summarize_kernel(kernel, schedule))
        with context.timer.measure_stage("generate loops"):
            constant_nodes = find_constant_nodes(kernel.nest, schedule)
            packed = {node: outliner.constants.pack_parameter(kernel, node, schedule) for node in constant_nodes}
            emit_unless_empty(
                kernel.nest, kernel.builder, partial(_emit_versions, kernel, versions, packed, thread_count)
            )
            kernel.finish()
    for outliner in outliners:
        outliner.constants.update_module()
    remove_aliasing_marks(program)
    return GeneratedLoops(tuple(summaries), statistics)


def _check_schedules(kernel: KernelFunction, schedules: Sequence[Schedule], may_reassociate: bool) -> None:
    for schedule in schedules:
        if violation := find_violation(kernel.nest, schedule, may_reassociate=may_reassociate):
            message = f"a rule offers the illegal {schedule} for {kernel.site.name}: {violation}"
            raise UnsoundRuleError(message, kernel.function.get_source_location())


def _emit_versions(
    kernel: KernelFunction, versions: Sequence[Version], packed_constants: Mapping[Node, Value], thread_count: int
) -> None:
    nest, builder, (selected, extents, condition) = kernel.nest, kernel.builder, versions[0]
    distribution = choose_distribution(nest, selected, extents, thread_count)
    generate = partial(generate_nest, nest, selected.schedule, builder, packed_constants, distribution)
    if condition is None:
        generate()
        return
    loop, max_extent = condition
    is_small = builder.emit_comparison("sle", nest.loops[loop].extent, Polynomial.from_constant(max_extent))
    builder.emit_if(is_small, generate, partial(_emit_versions, kernel, versions[1:], packed_constants, thread_count))


def _summarize_kernel(kernel: KernelFunction, schedule: Schedule) -> KernelSummary:
    nest, extents = kernel.nest, tuple(loop.extent.constant for loop in kernel.nest.loops)
    operation_count = byte_count = None
    if None not in extents:
        operation_count = sum(
            math.prod(extents[loop] or 0 for loop in node.loops) * (2 if node.definition.name == "math.fma" else 1)
            for node in nest.nodes
            if isinstance(node.definition, Op)
        )
        byte_count = int(sum(operand.bytes for operand in kernel.site.operands))
    name, location = kernel.function.get("sym_name"), kernel.function.format_location()
    return KernelSummary(name, kernel.site.name, location, extents, schedule, operation_count, byte_count)
