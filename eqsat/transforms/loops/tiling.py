"""Covering the loops of a nest with tiles and remainders, and listing the points of the current tile."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from eqsat.ir.operation import Value
from eqsat.ir.polynomial import ZERO, Polynomial
from eqsat.kernels.nest import LoopNest
from eqsat.kernels.schedule import Schedule, list_dynamic_tile_sizes
from eqsat.transforms.loops.builder import KernelBuilder
from eqsat.transforms.loops.vectors import Lanes

type BodyBuilder = Callable[[Sequence[Value]], Sequence[Value]]
"""Takes the values that a loop carries, and returns their next values."""

type Bounds = tuple[Polynomial, Polynomial]
"""A start and a stop that restrict a loop. Both are multiples of its tile size, and the stop may exceed its extent."""


class Point(NamedTuple):
    """One iteration of the nest, or with `lanes` one vector of iterations along the vector loop."""

    indices: tuple[Polynomial, ...]
    lanes: Lanes | None = None

    def move(self, loop: int, index: Polynomial) -> Point:
        return Point((*self.indices[:loop], index, *self.indices[loop + 1 :]), self.lanes)


class Tile(NamedTuple):
    """The iterations of one loop that the body being emitted covers."""

    start: Polynomial = ZERO
    size: int = 1
    active_lanes: Polynomial | None = None
    """Of the last vector, in a remainder of the vector loop."""


class Tiler:
    def __init__(self, nest: LoopNest, schedule: Schedule, builder: KernelBuilder) -> None:
        self._nest, self._schedule, self._builder = nest, schedule, builder
        self.tiles = [Tile()] * len(nest.loops)
        self.bounds: dict[int, Bounds] = {}
        """The current cache block or thread chunk of the loops that have one."""

    def emit_loop(self, loop: int, build_body: BodyBuilder, carried: Sequence[Value] = ()) -> Sequence[Value]:
        """Emit `loop` as the schedule tiles it."""
        extent, tile_size = self._nest.loops[loop].extent, self._schedule.tile[loop]
        return self.emit_range(loop, extent, self.bounds.get(loop), tile_size, build_body, carried)

    def emit_range(
        self,
        loop: int,
        extent: Polynomial,
        bounds: Bounds | None,
        tile_size: int,
        build_body: BodyBuilder,
        carried: Sequence[Value] = (),
    ) -> Sequence[Value]:
        """Cover the part of `extent` within `bounds` with tiles of `tile_size`, and the remainder with smaller ones."""
        builder = self._builder
        unit = self._schedule.lane_count if loop == self._schedule.vector_loop else 1

        def emit_segment(
            start: Polynomial, stop: Polynomial, size: int, active_lanes: Polynomial | None = None
        ) -> None:
            nonlocal carried

            def build_tile(index: Polynomial, values: Sequence[Value]) -> Sequence[Value]:
                is_dynamic = active_lanes is not None and active_lanes.constant is None
                # Derived from the induction variable, so that no masked access is hoisted out of an empty remainder.
                self.tiles[loop] = Tile(index, size, extent - index if is_dynamic else active_lanes)
                return build_body(values)

            if start == stop:
                return
            if bounds:
                start, stop = builder.emit_maximum(start, bounds[0]), builder.emit_minimum(stop, bounds[1])
            carried = builder.emit_for(start, stop, size, carried, build_tile)

        start = builder.emit_quotient(extent, tile_size) * tile_size
        emit_segment(ZERO, start, tile_size)
        if extent.constant is not None:
            remainder = extent.constant % tile_size
            active_lanes = Polynomial.from_constant(remainder % unit) if remainder % unit else None
            emit_segment(start, extent, math.ceil(remainder / unit) * unit, active_lanes)
        else:
            for size in list_dynamic_tile_sizes(self._nest, self._schedule, loop, tile_size)[1:]:
                stop = start + builder.emit_quotient(extent - start, size) * size
                emit_segment(start, stop, size)
                start = stop
            emit_segment(start, extent, unit, extent - start)
        self.tiles[loop] = Tile()
        return carried

    def list_points(self, loops: Sequence[int], origin: Point | None = None) -> list[Point]:
        """Return `origin` moved to each point of the current tile along `loops`. The vector loop varies fastest."""
        vector_loop, lane_count = self._schedule.vector_loop, self._schedule.lane_count
        points = [origin or Point(tuple(tile.start for tile in self.tiles))]
        for loop in loops:
            start, size, _ = self.tiles[loop]
            if loop != vector_loop:
                points = [point.move(loop, start + step) for point in points for step in range(size)]
        if vector_loop not in loops:
            return points
        start, size, active_lanes = self.tiles[vector_loop]
        lanes = [Lanes(lane_count)] * (size // lane_count - 1) + [Lanes(lane_count, active_lanes)]
        return [
            Point(point.move(vector_loop, start + position * lane_count).indices, vector_lanes)
            for point in points
            for position, vector_lanes in enumerate(lanes)
        ]
