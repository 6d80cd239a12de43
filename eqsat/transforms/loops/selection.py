"""Running the schedule rules on loop nests, and selecting among their results with the cost model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from eqsat.cost.schedules import ScheduleEstimator
from eqsat.cost.site import ScheduleEstimate, Site
from eqsat.egraph.encoding import Term
from eqsat.egraph.engine import RuleStatistics
from eqsat.egraph.graph import EGraph
from eqsat.egraph.runner import Runner
from eqsat.ir.types import DYNAMIC
from eqsat.kernels.nest import LoopNest, Node
from eqsat.kernels.schedule import Schedule, find_constant_nodes
from eqsat.target import Target
from eqsat.transforms.context import FAST_MATH_GROUP, SCHEDULE_GROUPS, CompileContext
from eqsat.transforms.loops.fast_math import describe_relaxable_nodes
from eqsat.transforms.saturation.pricing import CostCache

_MAX_STATIC_SIZE = 2**40
_DYNAMIC_SIZE_FACTOR = 6
_SMALL_EXTENT = 2
_MIN_SPEEDUP = 1.25
"""Of a second version of a kernel, which must repay its compile time."""


class Version(NamedTuple):
    """One of the schedules that a kernel chooses between at run time."""

    selected: ScheduleEstimate
    extents: Sequence[int]
    """Those that the schedule was estimated with."""
    condition: tuple[int, int] | None = None
    """A loop and its largest extent for this version. None for the last version."""


@dataclass
class Offers:
    """What the rules offer for one nest."""

    schedules: list[Schedule] = field(default_factory=list)
    fused_nodes: set[int] = field(default_factory=set)
    reciprocal_nodes: set[int] = field(default_factory=set)


def run_schedule_rules(
    nests: Sequence[LoopNest], target: Target, context: CompileContext, *, fast_math: bool
) -> tuple[list[Offers], RuleStatistics]:
    facts = [
        Term("vector-register-count", (target.vector_register_count,)),
        Term("cache-bytes", (target.l1_cache_bytes, target.l2_cache_bytes)),
    ]
    if "fma" in target.required_features:
        facts.append(Term("target-has-fma", ()))
    for number, nest in enumerate(nests):
        facts += _describe_nest(number, nest, target)
        if fast_math:
            facts += describe_relaxable_nodes(number, nest)
    enabled_groups = [group for group in SCHEDULE_GROUPS if fast_math or group != FAST_MATH_GROUP]
    # A user's rule may name a nest that does not exist.
    offers = defaultdict[int, Offers](Offers)
    with context.engine_pool.acquire(context.library) as engine:
        graph = EGraph(engine, context.tables)
        graph.add_facts(facts)
        Runner(graph, step_limit=context.budget.steps).run(
            [group for group in context.library.groups if group in enabled_groups]
        )
        snapshot = graph.take_snapshot()
        for number, *fields in sorted(snapshot.read_rows("has-schedule")):
            offers[number].schedules.append(Schedule(*fields))
        if fast_math:
            for number, position in snapshot.read_rows("fused-node"):
                offers[number].fused_nodes.add(position)
            for number, position in snapshot.read_rows("reciprocal-node"):
                offers[number].reciprocal_nodes.add(position)
    return [offers[number] for number in range(len(nests))], engine.statistics


def _describe_nest(number: int, nest: LoopNest, target: Target) -> list[Term]:
    extents = tuple(_encode_size(loop.extent.constant) for loop in nest.loops)
    facts = [Term("loop-nest", (number, extents, nest.parallel_count))]
    for access in nest.accesses:
        strides = nest.get_static_strides(access.address)
        facts.append(Term("access-strides", (number, tuple(map(_encode_size, strides)))))
    lane_count = max(1, target.vector_bytes // nest.element_bytes)
    facts.append(Term("nest-element-bytes", (number, nest.element_bytes)))
    for loop in filter(nest.is_vectorizable, range(len(nest.loops))):
        if loop < nest.parallel_count:
            facts.append(Term("vectorizable-loop", (number, loop, lane_count)))
        else:
            facts.append(Term("splittable-reduction", (number, loop, lane_count, nest.is_associative)))
    return facts


def _encode_size(size: int | None) -> int:
    """A negative or huge stride or extent counts as dynamic, which keeps the arithmetic of the rules within i64."""
    return size if size is not None and 0 <= size < _MAX_STATIC_SIZE else DYNAMIC


def select_versions(
    nest: LoopNest,
    schedules: Sequence[Schedule],
    site: Site,
    target: Target,
    cost_cache: CostCache,
) -> list[Version]:
    """Return the cheapest of `schedules` for the op at `site`, after any that is much cheaper for a small extent."""

    def select_cheapest(estimator: ScheduleEstimator, candidates: Sequence[Schedule]) -> ScheduleEstimate:
        return min(
            map(estimator.estimate, candidates),
            key=lambda estimate: (cost_cache.compute_site_cost([replace(site, schedule=estimate)]), estimate.cycles),
        )

    # A schedule that suits large sizes loses little on medium ones, but not the other way round.
    dynamic_size = cost_cache.estimates.dynamic_size * _DYNAMIC_SIZE_FACTOR + 1
    estimator = ScheduleEstimator(nest, target, dynamic_size)
    general = Version(select_cheapest(estimator, schedules), estimator.extents)
    dynamic_loops = [position for position, loop in enumerate(nest.loops) if loop.extent.constant is None]
    if len(dynamic_loops) != 1 or not nest.reduction_loops:
        return [general]
    estimator = ScheduleEstimator(nest, target, dynamic_size, {dynamic_loops[0]: _SMALL_EXTENT})
    layout = _describe_constant_layout(nest, general.selected.schedule)
    candidates = [schedule for schedule in schedules if _describe_constant_layout(nest, schedule) == layout]
    small = Version(select_cheapest(estimator, candidates), estimator.extents, (dynamic_loops[0], 2 * _SMALL_EXTENT))
    is_worthwhile = small.selected.cycles * _MIN_SPEEDUP < estimator.estimate(general.selected.schedule).cycles
    return [small, general] if is_worthwhile else [general]


def _describe_constant_layout(nest: LoopNest, schedule: Schedule) -> list[tuple[Node, int, int]]:
    """The versions of a kernel share one copy of each constant."""
    vector_loop = schedule.vector_loop
    return [(node, vector_loop, schedule.tile[vector_loop]) for node in find_constant_nodes(nest, schedule)]
