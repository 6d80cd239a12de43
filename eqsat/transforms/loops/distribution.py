"""Dividing a scheduled nest among threads. Only a parallel loop is divided, so no result depends on the division."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from eqsat.cost.site import ScheduleEstimate
from eqsat.kernels.nest import LoopNest

_MIN_CYCLES_PER_THREAD = 30_000
"""Waking a thread costs several microseconds."""
_CHUNKS_PER_THREAD = 4
"""More chunks than threads, so that a thread that is preempted does not hold the others up."""


class Distribution(NamedTuple):
    loop: int
    chunk_count: int
    min_point_count: int
    """A nest with dynamic extents gets at most one more chunk for each so many iterations."""


def choose_distribution(
    nest: LoopNest, selected: ScheduleEstimate, extents: Sequence[int], thread_count: int
) -> Distribution | None:
    """`extents` are those that `selected` was estimated with. None means one thread."""
    schedule = selected.schedule
    if all(loop.extent.constant is not None for loop in nest.loops):
        thread_count = min(thread_count, int(selected.cycles // _MIN_CYCLES_PER_THREAD))
    if thread_count < 2 or not nest.parallel_count:
        return None

    def estimate_efficiency(depth: int) -> float:
        """The share of time that the threads are busy, with a discount for inner loops and for repeated packing."""
        loop = schedule.order[depth]
        tile_count = math.ceil(extents[loop] / schedule.tile[loop])
        if nest.loops[loop].extent.constant is None and depth == 0 and nest.parallel_count > 1:
            tile_count = thread_count - 1  # An outer dynamic loop is often a batch of 1.
        efficiency = tile_count / (math.ceil(tile_count / thread_count) * thread_count)
        return efficiency * 0.95**depth * (0.7 if 0 < schedule.pack_depth <= depth else 1.0)

    loop = schedule.order[max(range(nest.parallel_count), key=estimate_efficiency)]
    if nest.loops[loop].extent.constant is not None and extents[loop] <= schedule.tile[loop]:
        return None
    min_point_count = math.ceil(_MIN_CYCLES_PER_THREAD * math.prod(extents) / selected.cycles)
    return Distribution(loop, thread_count * _CHUNKS_PER_THREAD, min_point_count)
