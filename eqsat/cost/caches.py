"""The cycles that a loop nest loses to cache misses, from the footprints of its loops."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from eqsat.target import Target

LINE_BYTES, PAGE_BYTES = 64, 4096
_SET_COUNT = PAGE_BYTES // LINE_BYTES
# For a miss in L1 and in L2: the cycles of each line, and of each jump between lines that are not adjacent.
_MISS_CYCLES = ((2.0, 1.0), (4.0, 6.0))


class Stream(NamedTuple):
    """One load or store of a nest."""

    element_bytes: int
    byte_strides: tuple[int, ...]
    is_output: bool = False
    tiled_loop: int | None = None
    """A loop whose tile is part of one element, so that the stream moves once for each tile."""


class Level(NamedTuple):
    """One loop of the generated code."""

    loop: int
    covered: int
    """The iterations of `loop` that all trips of this level cover."""
    is_reduction: bool = False
    """Whether it runs inside a register tile, where the outputs are not touched."""


class MissCycles(NamedTuple):
    transfer: float
    """Moving lines, which overlaps with computation."""
    stall: float
    """Waiting for lines that the prefetcher does not predict."""


class _Footprint(NamedTuple):
    line_count: float
    run_count: float
    occupied_bytes: float


def estimate_miss_cycles(
    target: Target, tile: Sequence[int], levels: Sequence[Level], streams: Sequence[Stream]
) -> MissCycles:
    """`levels` is innermost first. A loop loads each line once if the footprint of one trip fits in the cache."""
    covered, trip_counts = list(tile), []
    inputs = [stream for stream in streams if not stream.is_output]
    footprints = [_sum_footprints(inputs if levels and levels[0].is_reduction else streams, covered, tile)]
    for position, level in enumerate(levels, 1):
        trip_counts.append(math.ceil(level.covered / covered[level.loop]))
        covered[level.loop] = level.covered
        is_inside_tile = position < len(levels) and levels[position].is_reduction
        footprints.append(_sum_footprints(inputs if is_inside_tile else streams, covered, tile))
    transfer_cycles = stall_cycles = 0.0
    capacities = (target.l1_cache_bytes, target.l2_cache_bytes)
    for capacity, (line_cycles, run_cycles) in zip(capacities, _MISS_CYCLES, strict=True):
        # A footprint near the capacity is partly evicted, so the levels around it are blended.
        remaining_share = 1.0
        for position, footprint in enumerate(footprints):
            overflow = min(1.0, max(0.0, footprint.occupied_bytes / capacity - 0.75))
            share = remaining_share if position == len(levels) else remaining_share * overflow
            repeat_count = share * math.prod(trip_counts[position:])
            transfer_cycles += repeat_count * footprint.line_count * line_cycles
            stall_cycles += repeat_count * footprint.run_count * run_cycles
            remaining_share -= share
    return MissCycles(transfer_cycles, stall_cycles)


def add_miss_cycles(compute_cycles: float, misses: MissCycles) -> float:
    return max(compute_cycles, misses.transfer) + 0.1 * min(compute_cycles, misses.transfer) + misses.stall


def _sum_footprints(streams: Sequence[Stream], covered: Sequence[int], tile: Sequence[int]) -> _Footprint:
    line_count = run_count = occupied_bytes = 0.0
    for element_bytes, strides, _, tiled_loop in streams:
        sides = list(zip(strides, covered, strict=True))
        if tiled_loop is not None:
            sides[tiled_loop] = (
                strides[tiled_loop] * tile[tiled_loop],
                math.ceil(covered[tiled_loop] / tile[tiled_loop]),
            )
        dimensions = tuple(side for side in sides if side[0] and side[1] > 1)
        footprint = _compute_footprint(element_bytes, dimensions)
        line_count += footprint.line_count
        run_count += footprint.run_count
        occupied_bytes += footprint.occupied_bytes
    return _Footprint(line_count, run_count, occupied_bytes)


@cache
def _compute_footprint(element_bytes: int, dimensions: tuple[tuple[int, int], ...]) -> _Footprint:
    """`dimensions` has the byte stride and the size of each side of a box."""
    sizes: dict[int, int] = {}
    for stride, size in sorted(dimensions):
        sizes[stride] = sizes.get(stride, 1) + size - 1
    run_bytes, run_count, alignment, start_offsets = element_bytes, 1, LINE_BYTES, {0}
    for stride, size in sizes.items():
        if run_count == 1 and stride <= run_bytes + LINE_BYTES:
            run_bytes += (size - 1) * stride
            continue
        run_count, alignment = run_count * size, math.gcd(alignment, stride)
        if len(start_offsets) < _SET_COUNT:
            steps = range(0, min(size, 4 * _SET_COUNT) * stride, stride)
            start_offsets = {
                (offset + step) % PAGE_BYTES // LINE_BYTES * LINE_BYTES for offset in start_offsets for step in steps
            }
    lines_per_run = math.ceil(run_bytes / LINE_BYTES) + (LINE_BYTES - alignment) / LINE_BYTES * min(
        1, run_bytes / LINE_BYTES
    )
    # Runs that start at nearly the same offset in a page compete for the same few cache sets.
    run_offsets = range(0, min(run_bytes, PAGE_BYTES), LINE_BYTES)
    set_count = len({(start + offset) % PAGE_BYTES for start in start_offsets for offset in run_offsets})
    line_count = lines_per_run * run_count
    is_conflicting = line_count > 2 * set_count
    return _Footprint(
        line_count, run_count, line_count * LINE_BYTES * (_SET_COUNT / set_count if is_conflicting else 1)
    )
