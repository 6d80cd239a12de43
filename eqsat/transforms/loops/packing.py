"""Panels: contiguous scratch buffers for the values that the inner parallel loops of a nest reuse."""

from collections.abc import Mapping, Sequence
from functools import partial

from eqsat.ir import attributes, types
from eqsat.ir.operation import Value
from eqsat.ir.polynomial import ONE, Polynomial
from eqsat.ir.types import DYNAMIC
from eqsat.kernels.nest import Access, Loop, LoopNest, Node, can_coalesce, list_polynomials, walk_dependencies
from eqsat.kernels.schedule import TRANSPOSE_BLOCK, Schedule, find_packed_nodes, list_constant_strides
from eqsat.transforms.loops import vectors
from eqsat.transforms.loops.body import BodyEmitter, Panel
from eqsat.transforms.loops.builder import KernelBuilder
from eqsat.transforms.loops.tiling import Bounds, Tiler
from eqsat.transforms.loops.vectors import Lanes

_PANEL_ALIGNMENT = 64


class Packer:
    """Allocates the panels in the current scope of `builder`."""

    def __init__(
        self,
        nest: LoopNest,
        schedule: Schedule,
        builder: KernelBuilder,
        tiler: Tiler,
        body: BodyEmitter,
        packed_constants: Mapping[Node, Value],
    ) -> None:
        self._packed_constants = packed_constants
        self._nest, self._schedule, self._builder, self._tiler, self._body = nest, schedule, builder, tiler, body
        self._buffers = {node: self._allocate_panel(node) for node in find_packed_nodes(nest, schedule)}

    def _list_panel_loops(self, node: Node) -> list[int]:
        return [loop for loop in self._nest.reduction_loops if loop in node.loops]

    def _count_panel_rows(self, node: Node) -> Polynomial:
        """Return the number of reduction steps that the panel of one tile holds."""
        row_count = ONE
        for loop in self._list_panel_loops(node):
            extent, block_size = self._nest.loops[loop].extent, self._schedule.block[loop]
            row_count *= self._builder.emit_minimum(extent, ONE * block_size) if block_size else extent
        return row_count

    def _allocate_panel(self, node: Node) -> Value:
        builder, schedule = self._builder, self._schedule
        widths = schedule.block if schedule.packs_whole_block else schedule.tile
        size = self._count_panel_rows(node) * widths[schedule.vector_loop]
        operands = [] if size.constant else [builder.emit_index(size)]
        op_attributes = {
            "alignment": attributes.create_integer(_PANEL_ALIGNMENT),
            **attributes.create_segment_sizes(len(operands), 0),
        }
        buffer_type = types.get_memref_type((size.constant or DYNAMIC,), node.results[0].type)
        return builder.emit("memref.alloc", operands, buffer_type, builder.current, op_attributes)

    def free_panels(self) -> None:
        for buffer in self._buffers.values():
            self._builder.emit_effect("memref.dealloc", [buffer])

    def prepare_depth(self, depth: int) -> None:
        """Fill the panels that are due inside `depth` loops, and make the body read those of the current tile."""
        schedule = self._schedule
        if schedule.packs_whole_block and depth == schedule.pack_depth - 1:
            self._fill_panels()
        if depth and schedule.order[depth - 1] == schedule.vector_loop:
            self._bind_constants()
        if depth and depth == schedule.pack_depth:
            if not schedule.packs_whole_block:
                self._fill_panels()
                self._bind_constants()
            for node, buffer in self._buffers.items():
                self._body.panels[node] = Panel(Access(buffer, self._get_panel_address(node)), self._builder.current)

    def _get_lane_offset(self) -> Polynomial:
        vector_loop = self._schedule.vector_loop
        return Polynomial.from_symbol(self._nest.loops[vector_loop].variable) - self._tiler.tiles[vector_loop].start

    def _bind_constants(self) -> None:
        """Unbind all other panels."""
        nest, vector_loop = self._nest, self._schedule.vector_loop
        self._body.panels = {}
        for node, buffer in self._packed_constants.items():
            indices = [Polynomial.from_symbol(loop.variable) for loop in nest.loops]
            indices[vector_loop] = self._tiler.tiles[vector_loop].start
            address = self._get_lane_offset()
            for index, stride in zip(indices, list_constant_strides(nest, node, self._schedule), strict=True):
                address += index * stride
            self._body.panels[node] = Panel(Access(buffer, address), self._builder.current)

    def _get_panel_address(self, node: Node) -> Polynomial:
        """Return it for the current tile of the vector loop, in terms of the loop variables."""
        tiler, vector_loop = self._tiler, self._schedule.vector_loop
        address, stride = self._get_lane_offset(), ONE * tiler.tiles[vector_loop].size
        if self._schedule.packs_whole_block:
            address += (tiler.tiles[vector_loop].start - tiler.bounds[vector_loop][0]) * self._count_panel_rows(node)
        for position in reversed(self._list_panel_loops(node)):
            loop, bounds = self._nest.loops[position], tiler.bounds.get(position)
            address += (Polynomial.from_symbol(loop.variable) - (bounds[0] if bounds else 0)) * stride
            stride *= loop.extent
        return address

    def _fill_panels(self) -> None:
        for node, buffer in self._buffers.items():
            self._fill_panel(node, buffer)

    def _fill_panel(self, node: Node, buffer: Value) -> None:
        nest, tiler, body, vector_loop = self._nest, self._tiler, self._body, self._schedule.vector_loop
        polynomials = list_polynomials(dependency.definition for dependency in walk_dependencies([node]))
        # The weights of a convolution are contiguous across its window, which gives longer rows to transpose.
        merged_loops: list[tuple[int, Loop, Bounds | None]] = []
        for position in reversed(self._list_panel_loops(node)):
            loop, bounds = nest.loops[position], tiler.bounds.get(position)
            if merged_loops and can_coalesce(loop, merged_loops[-1][1], polynomials):
                position, inner, _ = merged_loops.pop()
                loop = Loop(inner.variable, loop.extent * inner.extent)
                bounds = bounds and (bounds[0] * inner.extent, bounds[1] * inner.extent)
            merged_loops.append((position, loop, bounds))

        def emit_stores(carried: Sequence[Value]) -> Sequence[Value]:
            self._bind_constants()
            address, lanes = self._get_panel_address(node), Lanes(self._schedule.lane_count)
            for point in tiler.list_points([vector_loop, *(position for position, _, _ in merged_loops)]):
                vector = body.emit_value(node.results[0], point)
                vectors.store_contiguous(self._builder, vector, buffer, body.get_address(address, point), lanes)
            return ()

        def emit_loops(remaining_count: int, carried: Sequence[Value]) -> Sequence[Value]:
            if not remaining_count:
                return (
                    tiler.emit_loop(vector_loop, emit_stores) if self._schedule.packs_whole_block else emit_stores(())
                )
            position, loop, bounds = merged_loops[remaining_count - 1]
            is_contiguous = any(nest.get_static_strides(polynomial)[position] == 1 for polynomial in polynomials)
            tile_size = TRANSPOSE_BLOCK if is_contiguous else 1
            return tiler.emit_range(position, loop.extent, bounds, tile_size, partial(emit_loops, remaining_count - 1))

        emit_loops(len(merged_loops), ())
