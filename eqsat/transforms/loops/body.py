"""Emitting the body of a loop nest for the points of one tile, each value once and as far outside as it can run."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from eqsat.ir.attributes import Attribute
from eqsat.ir.operation import Op, Value, clone_op, create_op, find_captured_values
from eqsat.ir.polynomial import Polynomial
from eqsat.ir.types import BOOL, INDEX
from eqsat.kernels.nest import Access, LoopNest, Node, is_vector_element
from eqsat.kernels.schedule import TRANSPOSE_BLOCK, AccessPattern, Schedule, classify_access, find_transposed_loop
from eqsat.transforms.loops import vectors
from eqsat.transforms.loops.builder import KernelBuilder, Scope, find_innermost, get_vector_type
from eqsat.transforms.loops.tiling import Point, Tile
from eqsat.transforms.loops.vectors import Lanes


class Panel(NamedTuple):
    """A scratch buffer with the values of one node. `address` is in terms of the loop variables."""

    access: Access
    scope: Scope
    """The scope that fills it."""


class _Emitted(NamedTuple):
    values: Sequence[Value]
    scope: Scope


class BodyEmitter:
    def __init__(self, nest: LoopNest, schedule: Schedule, builder: KernelBuilder, tiles: Sequence[Tile]) -> None:
        """`tiles` is updated by the caller, as it enters and leaves loops."""
        self._nest, self._schedule, self._builder = nest, schedule, builder
        self._outermost = builder.current
        self._emitted: dict[Hashable, _Emitted] = {}
        self._tiles = tiles
        self.panels: dict[Node, Panel] = {}

    def bind(self, node: Node, point: Point, value: Value) -> None:
        self._emitted[self._get_key(node, point)] = _Emitted([value], self._builder.get_scope(value))

    def emit_value(self, value: Value, point: Point) -> Value:
        """Return `value` at `point`: a vector if `point` has lanes, and otherwise a scalar."""
        node = self._nest.definitions.get(value)
        if node:
            value = self.emit_node(node, point).values[node.results.index(value)]
        if point.lanes and not (node and self._schedule.vector_loop in node.loops):
            return self._builder.emit_broadcast(value, point.lanes.total)
        return value

    def emit_node(self, node: Node, point: Point) -> _Emitted:
        if self._schedule.vector_loop not in node.loops:
            point = Point(point.indices)
        key = self._get_key(node, point)
        emitted = self._emitted.get(key)
        if emitted is None or not emitted.scope.is_open:
            emitted = self._emitted[key] = self._emit_definition(node, point)
        return emitted

    def _get_key(self, node: Node, point: Point) -> Hashable:
        return node, point.lanes, *(point.indices[loop] for loop in node.loops)

    def _emit_definition(self, node: Node, point: Point) -> _Emitted:
        builder, definition = self._builder, node.definition
        assert definition is not None
        outermost = builder.current if self._nest.is_sequential else self._outermost
        outermost = find_innermost([outermost, *(self.emit_node(guard, point).scope for guard in node.guards)])
        if point.lanes and node in self.panels:
            access, scope = self.panels[node]
            address = self.get_address(access.address, point)
            value = vectors.load_contiguous(builder, access.buffer, address, Lanes(point.lanes.total), scope)
        elif isinstance(definition, Access):
            value = self.emit_load(definition, point, outermost, node)
        elif isinstance(definition, Polynomial):
            value = self._emit_index(definition, point, node)
        else:
            return self._emit_op(definition, point, outermost, node)
        return _Emitted([value], builder.get_scope(value))

    def _emit_index(self, index: Polynomial, point: Point, node: Node) -> Value:
        builder = self._builder
        first = builder.emit_index(self.get_address(index, point))
        if not point.lanes:
            return first
        if self._nest.get_static_strides(index)[self._schedule.vector_loop] != 1:
            return self._emit_per_lane(node, point).values[0]
        vector_type = get_vector_type(point.lanes.total, INDEX)
        offsets = builder.emit_pure("vector.step", (), vector_type)
        return builder.emit_pure("arith.addi", [builder.emit_broadcast(first, point.lanes.total), offsets], vector_type)

    def _emit_op(self, op: Op, point: Point, outermost: Scope, node: Node) -> _Emitted:
        builder, lanes = self._builder, point.lanes
        if lanes and op.name == "cf.assert":
            emitted = create_op(op.name, [self._emit_all_true(op.operands[0], point, lanes)], (), op.attributes)
            emitted.location = op.location
            return _Emitted((), builder.append(emitted, outermost))
        if lanes and not node.is_speculatable:
            return self._emit_per_lane(node, point)
        used_values = [*op.operands, *(find_captured_values(op) if op.regions else ())]
        replacements = {value: self.emit_value(value, point) for value in used_values}
        captured = list(replacements.values())
        emitted = clone_op(op, replacements)
        if lanes:
            for result in emitted.results:
                result.type = get_vector_type(lanes.total, result.type)
        return _Emitted(emitted.results, builder.append(emitted, outermost, captured))

    def _emit_all_true(self, condition: Value, point: Point, lanes: Lanes) -> Value:
        builder, conditions = self._builder, self.emit_value(condition, point)
        if lanes.active:
            trues = builder.emit_broadcast(builder.emit_constant(1, BOOL), lanes.total)
            operands = [vectors.emit_mask(builder, lanes), conditions, trues]
            conditions = builder.emit_pure("arith.select", operands, conditions.type)
        return builder.emit_pure("vector.reduction", [conditions], BOOL, {"kind": Attribute("#vector.kind<and>")})

    def _list_lane_points(self, point: Point) -> list[Point]:
        assert point.lanes
        loop, first = self._schedule.vector_loop, Point(point.indices)
        offsets = vectors.list_lane_offsets(self._builder, point.lanes)
        return [first.move(loop, point.indices[loop] + offset) for offset in offsets]

    def _emit_per_lane(self, node: Node, point: Point) -> _Emitted:
        per_lane = [self.emit_node(node, lane_point) for lane_point in self._list_lane_points(point)]
        values = [
            # Only an op that is computed per lane itself can use a result with no vector type.
            self._emit_from_elements(elements) if is_vector_element(elements[0].type) else elements[0]
            for elements in zip(*(emitted.values for emitted in per_lane), strict=True)
        ]
        return _Emitted(values, find_innermost(emitted.scope for emitted in per_lane))

    def _emit_from_elements(self, elements: Sequence[Value]) -> Value:
        return self._builder.emit_pure(
            "vector.from_elements", elements, get_vector_type(len(elements), elements[0].type)
        )

    def get_address(self, address: Polynomial, point: Point) -> Polynomial:
        """Return `address` at the first lane of `point`, in terms of values that have been emitted."""
        nest = self._nest
        replacements = {loop.variable: index for loop, index in zip(nest.loops, point.indices, strict=True)}
        for symbol in address.symbols if nest.body_symbols else ():
            if symbol in nest.body_symbols:
                value = self.emit_value(nest.body_symbols[symbol], Point(point.indices))
                replacements[symbol] = self._builder.to_polynomial(value)
        return address.substitute(replacements)

    def _list_lane_addresses(self, access: Access, point: Point) -> list[Polynomial]:
        return [self.get_address(access.address, lane_point) for lane_point in self._list_lane_points(point)]

    def _classify(self, access: Access) -> AccessPattern:
        return classify_access(self._nest, access, self._schedule, tuple(tile.size for tile in self._tiles))

    def _list_block_points(self, access: Access, point: Point) -> list[Point]:
        """Return the points of the block that is transposed with `point`. The last block overlaps its predecessor."""
        loop = find_transposed_loop(self._nest, access, self._schedule, tuple(tile.size for tile in self._tiles))
        assert loop is not None
        tile = self._tiles[loop]
        offset = (point.indices[loop] - tile.start).constant
        assert offset is not None
        first = min(offset - offset % TRANSPOSE_BLOCK, tile.size - TRANSPOSE_BLOCK)
        return [point.move(loop, tile.start + first + step) for step in range(TRANSPOSE_BLOCK)]

    def emit_load(self, access: Access, point: Point, outermost: Scope, node: Node | None = None) -> Value:
        """With `node`, the other vectors of a transposed block are kept for their own points."""
        builder, lanes, element = self._builder, point.lanes, access.element
        if not lanes:
            address = builder.emit_index(self.get_address(access.address, point))
            return builder.emit("memref.load", [access.buffer, address], element, outermost)
        pattern = self._classify(access)
        if pattern is AccessPattern.CONTIGUOUS:
            return vectors.load_contiguous(
                builder, access.buffer, self.get_address(access.address, point), lanes, outermost
            )
        if pattern is AccessPattern.STRIDE_TWO and (lanes.active is None or lanes.active.constant):
            return vectors.load_stride_two(
                builder, access.buffer, self.get_address(access.address, point), lanes, outermost
            )
        # A block has elements of points whose guards have not run yet.
        if pattern is AccessPattern.TRANSPOSED and not (node and node.guards):
            points = self._list_block_points(access, point)
            block = vectors.load_transposed(
                builder, access.buffer, self._list_lane_addresses(access, points[0]), outermost
            )
            if node:
                for block_point, vector in zip(points, block, strict=True):
                    self.bind(node, block_point, vector)
            return block[points.index(point)]
        if node:
            return self._emit_per_lane(node, point).values[0]
        return self._emit_from_elements(
            [self.emit_load(access, lane_point, outermost) for lane_point in self._list_lane_points(point)]
        )

    def emit_stores(self, access: Access, values: Mapping[Point, Value]) -> None:
        builder, pattern = self._builder, self._classify(access)
        stored: set[Point] = set()
        for point, value in values.items():
            if point in stored:
                continue
            address = self.get_address(access.address, point)
            if not point.lanes:
                builder.emit_effect("memref.store", [value, access.buffer, builder.emit_index(address)])
            elif pattern is AccessPattern.CONTIGUOUS:
                vectors.store_contiguous(builder, value, access.buffer, address, point.lanes)
            elif pattern is AccessPattern.TRANSPOSED:
                points = self._list_block_points(access, point)
                addresses = self._list_lane_addresses(access, points[0])
                vectors.store_transposed(
                    builder, [values[block_point] for block_point in points], access.buffer, addresses
                )
                stored.update(points)
            else:
                vectors.store_per_lane(builder, value, access.buffer, self._list_lane_addresses(access, point))
