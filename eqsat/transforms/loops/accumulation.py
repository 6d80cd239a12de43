"""One register tile: its accumulators, the reduction loops that carry them, and the stores of the results."""

from collections.abc import Sequence
from functools import partial
from itertools import batched

from eqsat.ir.operation import Value
from eqsat.ir.polynomial import ZERO
from eqsat.kernels.nest import LoopNest, Output
from eqsat.kernels.schedule import Schedule
from eqsat.transforms.loops import vectors
from eqsat.transforms.loops.body import BodyEmitter
from eqsat.transforms.loops.builder import KernelBuilder
from eqsat.transforms.loops.tiling import Point, Tiler

# For a combiner that is not idempotent, the value that it leaves any other unchanged with.
_IDENTITIES = {"arith.addf": -0.0, "arith.mulf": 1.0, "arith.addi": 0, "arith.muli": 1, "arith.xori": 0}


class TileEmitter:
    def __init__(
        self, nest: LoopNest, schedule: Schedule, builder: KernelBuilder, tiler: Tiler, body: BodyEmitter
    ) -> None:
        self._nest, self._schedule, self._builder, self._tiler, self._body = nest, schedule, builder, tiler, body
        self._is_split = schedule.vector_loop in nest.reduction_loops
        # A split reduction has one partial result for each vector of the tile of its loop.
        self._partial_count = schedule.get_unroll_factor(schedule.vector_loop) if self._is_split else 1

    def emit_tile(self) -> None:
        nest = self._nest
        points = self._tiler.list_points(range(nest.parallel_count))
        if nest.is_sequential:
            self._emit_reduction_loops(nest.parallel_count, points, ())
            return
        outputs = [output for _ in points for output in nest.outputs]
        initial_values = [
            self._emit_initial_value(output, point) for point in points for output in nest.outputs if output.accumulator
        ]
        if not self._is_split:
            self._emit_stores(points, self._emit_reduction_loops(nest.parallel_count, points, initial_values))
            return
        partial_results = list(map(self._emit_identity, outputs, initial_values, strict=True)) * self._partial_count
        partial_results = list(self._emit_reduction_loops(nest.parallel_count, points, partial_results))
        results = [
            self._emit_combination(output, initial_value, partial_results[position :: len(outputs)])
            for position, (output, initial_value) in enumerate(zip(outputs, initial_values, strict=True))
        ]
        self._emit_stores(points, results)

    def _emit_initial_value(self, output: Output, point: Point) -> Value:
        builder, body = self._builder, self._body
        block = self._tiler.bounds.get(self._nest.parallel_count)
        if output.initial and not block:
            return body.emit_value(output.initial, point)
        stored = body.emit_load(output.access, point, builder.current)
        if not (output.initial and block):
            return stored
        operands = [builder.emit_comparison("eq", block[0], ZERO), body.emit_value(output.initial, point), stored]
        return builder.emit_pure("arith.select", operands, stored.type)

    def _emit_identity(self, output: Output, initial_value: Value) -> Value:
        if output.combiner in _IDENTITIES:
            initial_value = self._builder.emit_constant(_IDENTITIES[output.combiner], initial_value.type)
        return self._builder.emit_broadcast(initial_value, self._schedule.lane_count)

    def _emit_combination(self, output: Output, initial_value: Value, partial_results: Sequence[Value]) -> Value:
        assert output.combiner
        builder, vector = self._builder, partial_results[0]
        for partial_result in partial_results[1:]:
            vector = builder.emit_pure(output.combiner, [vector, partial_result], vector.type)
        total = vectors.reduce_lanes(builder, output.combiner, vector, self._schedule.lane_count, initial_value.type)
        return builder.emit_pure(output.combiner, [initial_value, total], total.type)

    def _emit_stores(self, points: Sequence[Point], values: Sequence[Value]) -> None:
        outputs = self._nest.outputs
        for position, output in enumerate(outputs):
            self._body.emit_stores(output.access, dict(zip(points, values[position :: len(outputs)], strict=True)))

    def _emit_reduction_loops(
        self, loop: int, points: Sequence[Point], accumulators: Sequence[Value]
    ) -> Sequence[Value]:
        """`accumulators` has one value for each partial result, point and output, or none if there is no reduction."""
        nest = self._nest
        if loop < len(nest.loops):
            return self._tiler.emit_loop(loop, partial(self._emit_reduction_loops, loop + 1, points), accumulators)
        steps = list(zip(*(self._tiler.list_points(nest.reduction_loops, point) for point in points), strict=True))
        if nest.is_sequential:
            self._emit_stores(steps[0], self._emit_step(steps[0], ()))
            return ()
        if not self._is_split:
            for step_points in steps:
                accumulators = self._emit_step(step_points, accumulators)
            return accumulators
        partial_results = list(batched(accumulators, len(points) * len(nest.outputs), strict=True))
        for position, step_points in enumerate(steps):
            partial_results[position] = self._emit_split_step(step_points, partial_results[position])
        return [value for values in partial_results for value in values]

    def _emit_split_step(self, points: Sequence[Point], accumulators: Sequence[Value]) -> tuple[Value, ...]:
        """The inactive lanes of a remainder keep their accumulators."""
        results, lanes = self._emit_step(points, accumulators), points[0].lanes
        if not (lanes and lanes.active):
            return tuple(results)
        mask = vectors.emit_mask(self._builder, lanes)
        pairs = zip(results, accumulators, strict=True)
        return tuple(self._builder.emit_pure("arith.select", [mask, new, old], new.type) for new, old in pairs)

    def _emit_step(self, points: Sequence[Point], accumulators: Sequence[Value]) -> list[Value]:
        nest, body, remaining = self._nest, self._body, iter(accumulators)
        results = []
        for point in points:
            for output in nest.outputs:
                if output.accumulator:
                    body.bind(output.accumulator, point, next(remaining))
            for statement in nest.statements:
                body.emit_node(statement, point)
            results += [body.emit_value(output.yielded, point) for output in nest.outputs]
        return results
