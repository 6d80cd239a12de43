"""Moving vectors between registers and flat buffers. No op goes beyond the elements that the scalar loops access."""

from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

from eqsat.ir import attributes
from eqsat.ir.operation import Value
from eqsat.ir.polynomial import Polynomial
from eqsat.ir.types import BOOL, Type, get_element_type
from eqsat.kernels.schedule import TRANSPOSE_BLOCK
from eqsat.transforms.loops.builder import KernelBuilder, Scope, get_vector_type


class Lanes(NamedTuple):
    total: int
    active: Polynomial | None = None
    """In a remainder, the number of leading lanes that stand for iterations, which is at least 1."""


def emit_mask(builder: KernelBuilder, lanes: Lanes) -> Value:
    assert lanes.active
    return builder.emit_pure(
        "vector.create_mask", [builder.emit_index(lanes.active)], get_vector_type(lanes.total, BOOL)
    )


def list_lane_offsets(builder: KernelBuilder, lanes: Lanes) -> list[Polynomial]:
    """Return the iteration of each lane, relative to the first. Inactive lanes repeat the last active one."""
    offsets = [Polynomial.from_constant(lane) for lane in range(lanes.total)]
    if lanes.active is None:
        return offsets
    return [offsets[0], *(builder.emit_minimum(offset, lanes.active - 1) for offset in offsets[1:])]


def load_contiguous(
    builder: KernelBuilder, buffer: Value, address: Polynomial, lanes: Lanes, outermost: Scope
) -> Value:
    element = get_element_type(buffer.type)
    operands, vector_type = [buffer, builder.emit_index(address)], get_vector_type(lanes.total, element)
    if lanes.active is None:
        return builder.emit("vector.load", operands, vector_type, outermost)
    zeros = builder.emit_broadcast(builder.emit_constant(0, element), lanes.total)
    return builder.emit("vector.maskedload", [*operands, emit_mask(builder, lanes), zeros], vector_type, outermost)


def store_contiguous(builder: KernelBuilder, vector: Value, buffer: Value, address: Polynomial, lanes: Lanes) -> None:
    index = builder.emit_index(address)
    if lanes.active is None:
        builder.emit_effect("vector.store", [vector, buffer, index])
    else:
        builder.emit_effect("vector.maskedstore", [buffer, index, emit_mask(builder, lanes), vector])


def load_stride_two(
    builder: KernelBuilder, buffer: Value, address: Polynomial, lanes: Lanes, outermost: Scope
) -> Value:
    """The number of active lanes must be static. The second load ends at the last element, and overlaps the first."""
    active_count = (lanes.active and lanes.active.constant) or lanes.total
    span = 2 * active_count - 1
    if span <= lanes.total:
        first = second = load_contiguous(
            builder, buffer, address, Lanes(lanes.total, Polynomial.from_constant(span)), outermost
        )
    else:
        first = load_contiguous(builder, buffer, address, Lanes(lanes.total), outermost)
        second = load_contiguous(builder, buffer, address + (span - lanes.total), Lanes(lanes.total), outermost)
    offsets = [2 * min(lane, active_count - 1) for lane in range(lanes.total)]
    mask = [offset if offset < lanes.total else offset + 2 * lanes.total - span for offset in offsets]
    return _shuffle(builder, first, second, mask, get_element_type(buffer.type))


def load_transposed(
    builder: KernelBuilder, buffer: Value, addresses: Sequence[Polynomial], outermost: Scope
) -> list[Value]:
    """Return TRANSPOSE_BLOCK vectors, where lane `i` of vector `j` is the element at `addresses[i] + j`."""
    element = get_element_type(buffer.type)
    rows = {
        address: load_contiguous(builder, buffer, address, Lanes(TRANSPOSE_BLOCK), outermost)
        for address in dict.fromkeys(addresses)
    }
    vectors = [
        _concatenate(builder, [rows[address] for address in addresses[first::TRANSPOSE_BLOCK]], element)
        for first in range(TRANSPOSE_BLOCK)
    ]
    return _transpose_blocks(builder, vectors, len(addresses), element)


def store_transposed(
    builder: KernelBuilder, vectors: Sequence[Value], buffer: Value, addresses: Sequence[Polynomial]
) -> None:
    """The inverse of `load_transposed`."""
    element = get_element_type(buffer.type)
    transposed = _transpose_blocks(builder, vectors, len(addresses), element)
    for lane, address in list_stored_lanes(addresses):
        block, position = divmod(lane, TRANSPOSE_BLOCK)
        mask = range(block * TRANSPOSE_BLOCK, (block + 1) * TRANSPOSE_BLOCK)
        row = _shuffle(builder, transposed[position], transposed[position], mask, element)
        store_contiguous(builder, row, buffer, address, Lanes(TRANSPOSE_BLOCK))


def store_per_lane(builder: KernelBuilder, vector: Value, buffer: Value, addresses: Sequence[Polynomial]) -> None:
    for lane, address in list_stored_lanes(addresses):
        element = _extract_lane(builder, vector, lane, get_element_type(buffer.type))
        builder.emit_effect("memref.store", [element, buffer, builder.emit_index(address)])


def list_stored_lanes(addresses: Sequence[Polynomial]) -> list[tuple[int, Polynomial]]:
    """In descending order, so that an inactive lane, which has the address of the last active one, is overwritten."""
    return [(addresses.index(address), address) for address in reversed(dict.fromkeys(addresses))]


def reduce_lanes(builder: KernelBuilder, combiner: str, vector: Value, lane_count: int, element: Type) -> Value:
    """Combine the halves of `vector` with the op `combiner` until one lane is left. `lane_count` is a power of two."""
    while lane_count > 1:
        lane_count //= 2
        halves = [
            _shuffle(builder, vector, vector, range(start, start + lane_count), element) for start in (0, lane_count)
        ]
        vector = builder.emit_pure(combiner, halves, halves[0].type)
    return _extract_lane(builder, vector, 0, element)


def _extract_lane(builder: KernelBuilder, vector: Value, lane: int, element: Type) -> Value:
    return builder.emit_pure(
        "vector.extract", [vector], element, {"static_position": attributes.create_integer_array([lane])}
    )


def _shuffle(builder: KernelBuilder, left: Value, right: Value, mask: Sequence[int], element: Type) -> Value:
    op_attributes = {"mask": attributes.create_integer_array(mask)}
    return builder.emit_pure("vector.shuffle", [left, right], get_vector_type(len(mask), element), op_attributes)


def _concatenate(builder: KernelBuilder, rows: list[Value], element: Type) -> Value:
    parts = [(row, TRANSPOSE_BLOCK) for row in rows]
    while len(parts) > 1:
        merged = []
        for pair in batched(parts, 2, strict=False):
            lane_count = sum(count for _, count in pair)
            merged.append((_shuffle(builder, pair[0][0], pair[-1][0], range(lane_count), element), lane_count))
        parts = merged
    return parts[0][0]


def _transpose_blocks(builder: KernelBuilder, vectors: Sequence[Value], lane_count: int, element: Type) -> list[Value]:
    """Transpose each 4x4 block of four vectors in two rounds of shuffles, none of which crosses a block."""

    def shuffle_blocks(left: Value, right: Value, pattern: tuple[int, ...]) -> Value:
        mask = [
            start + (lane if lane < TRANSPOSE_BLOCK else lane - TRANSPOSE_BLOCK + lane_count)
            for start in range(0, lane_count, TRANSPOSE_BLOCK)
            for lane in pattern
        ]
        return _shuffle(builder, left, right, mask, element)

    first, second, third, fourth = vectors
    return [
        shuffle_blocks(shuffle_blocks(first, second, interleave), shuffle_blocks(third, fourth, interleave), select)
        for interleave in ((0, 4, 1, 5), (2, 6, 3, 7))
        for select in ((0, 1, 4, 5), (2, 3, 6, 7))
    ]
