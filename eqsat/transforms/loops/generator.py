"""The loops of one nest under one schedule, from the outside in: thread chunks, cache blocks, and parallel loops."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from eqsat.ir.operation import Value
from eqsat.ir.polynomial import ONE, ZERO, Polynomial
from eqsat.ir.types import INDEX
from eqsat.kernels.nest import LoopNest, Node
from eqsat.kernels.schedule import Schedule
from eqsat.transforms.loops.accumulation import TileEmitter
from eqsat.transforms.loops.body import BodyEmitter
from eqsat.transforms.loops.builder import KernelBuilder
from eqsat.transforms.loops.distribution import Distribution
from eqsat.transforms.loops.packing import Packer
from eqsat.transforms.loops.tiling import Tiler


def emit_unless_empty(nest: LoopNest, builder: KernelBuilder, build: Callable[[], None]) -> None:
    """Invariant loads and divisions are hoisted, which is safe only if every loop of `nest` runs."""
    dynamic_extents = [loop.extent for loop in nest.loops if loop.extent.constant is None]
    if any(loop.extent == ZERO for loop in nest.loops):
        return
    if dynamic_extents:
        conditions = [builder.emit_comparison("sgt", extent, ZERO) for extent in dynamic_extents]
        builder.emit_if(builder.emit_conjunction(conditions), build)
    else:
        build()


def generate_nest(
    nest: LoopNest,
    schedule: Schedule,
    builder: KernelBuilder,
    packed_constants: Mapping[Node, Value],
    distribution: Distribution | None,
) -> None:
    """No loop of `nest` may be empty. `packed_constants` has a buffer for each of `find_constant_nodes`."""
    tiler = Tiler(nest, schedule, builder)
    if distribution is None:
        _ChunkEmitter(nest, schedule, builder, tiler, packed_constants).emit_chunk()
        return
    extent, step = nest.loops[distribution.loop].extent, schedule.tile[distribution.loop]
    tile_count = builder.emit_quotient(extent + (step - 1), step)
    chunk_count = builder.emit_minimum(tile_count, ONE * distribution.chunk_count)
    point_count = math.prod((loop.extent for loop in nest.loops), start=ONE)
    if point_count.constant is None:
        chunk_count = builder.emit_minimum(
            chunk_count, builder.emit_quotient(point_count, distribution.min_point_count) + 1
        )

    def emit_boundary(chunk: Polynomial) -> Polynomial:
        operands = [builder.emit_index(chunk * tile_count), builder.emit_index(chunk_count)]
        return builder.to_polynomial(builder.emit_pure("arith.divui", operands, INDEX)) * step

    def emit_chunk(chunk: Polynomial) -> None:
        tiler.bounds[distribution.loop] = emit_boundary(chunk), emit_boundary(chunk + 1)
        _ChunkEmitter(nest, schedule, builder, tiler, packed_constants).emit_chunk()

    builder.emit_forall(chunk_count, emit_chunk)


class _ChunkEmitter:
    def __init__(
        self,
        nest: LoopNest,
        schedule: Schedule,
        builder: KernelBuilder,
        tiler: Tiler,
        packed_constants: Mapping[Node, Value],
    ) -> None:
        self._nest, self._schedule, self._builder, self._tiler = nest, schedule, builder, tiler
        body = BodyEmitter(nest, schedule, builder, tiler.tiles)
        self._packer = Packer(nest, schedule, builder, tiler, body, packed_constants)
        self._tile_emitter = TileEmitter(nest, schedule, builder, tiler, body)

    def emit_chunk(self) -> None:
        self._emit_block_loops(self._schedule.list_blocked_loops())
        self._packer.free_panels()

    def _emit_block_loops(self, loops: Sequence[int]) -> None:
        if not loops:
            self._emit_parallel_loops(0, ())
            return
        builder, loop, bounds = self._builder, loops[0], self._tiler.bounds
        extent, block_size = self._nest.loops[loop].extent, self._schedule.block[loop]
        chunk = bounds.get(loop)

        def build_block(start: Polynomial, carried: Sequence[Value]) -> Sequence[Value]:
            bounds[loop] = start, builder.emit_minimum(start + block_size, chunk[1]) if chunk else start + block_size
            self._emit_block_loops(loops[1:])
            return ()

        builder.emit_for(*(chunk or (ZERO, extent)), block_size, (), build_block)

    def _emit_parallel_loops(self, depth: int, carried: Sequence[Value]) -> Sequence[Value]:
        self._packer.prepare_depth(depth)
        if depth == self._nest.parallel_count:
            self._tile_emitter.emit_tile()
            return ()
        return self._tiler.emit_loop(self._schedule.order[depth], partial(self._emit_parallel_loops, depth + 1))
