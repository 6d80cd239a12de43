"""The sizes and strides of memrefs as polynomials, their flat views, and run-time tests for overlap."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from eqsat.ir import attributes, types
from eqsat.ir.attributes import DYNAMIC_ENTRY
from eqsat.ir.operation import Value, create_op
from eqsat.ir.polynomial import ONE, ZERO, Polynomial
from eqsat.ir.types import BOOL, DYNAMIC, INDEX, MemRefType, StridedLayout, get_byte_width, get_element_type
from eqsat.transforms.loops.builder import KernelBuilder


class Geometry(NamedTuple):
    """In elements, relative to the base pointer of a memref."""

    offset: Polynomial
    sizes: Sequence[Polynomial]
    strides: Sequence[Polynomial]

    def get_address(self, indices: Sequence[Polynomial]) -> Polynomial:
        return sum((index * stride for index, stride in zip(indices, self.strides, strict=True)), self.offset)


def is_strided_memref(value: Value) -> bool:
    return isinstance(value.type, MemRefType) and not isinstance(value.type.layout, str)


def emit_size(builder: KernelBuilder, memref: Value, dimension: int) -> Polynomial:
    size = types.get_shape(memref.type)[dimension]
    if size != DYNAMIC:
        return Polynomial.from_constant(size)
    return builder.to_polynomial(builder.emit_pure("memref.dim", [memref, builder.emit_constant(dimension)], INDEX))


def emit_geometry(
    builder: KernelBuilder, memref: Value, known_sizes: Mapping[int, Polynomial] | None = None
) -> Geometry:
    """`known_sizes` replaces the sizes of some dimensions, so that memrefs of equal shape get equal strides."""
    memref_type = memref.type
    assert isinstance(memref_type, MemRefType)
    rank, layout = memref_type.rank, memref_type.layout
    sizes = [(known_sizes or {}).get(dimension) or emit_size(builder, memref, dimension) for dimension in range(rank)]
    if not isinstance(layout, StridedLayout):
        return Geometry(ZERO, sizes, [math.prod(sizes[dimension + 1 :], start=ONE) for dimension in range(rank)])
    base_type = types.get_memref_type((), memref_type.element, None, memref_type.space)
    metadata = create_op("memref.extract_strided_metadata", [memref], [base_type, *[INDEX] * (1 + 2 * rank)])
    builder.append(metadata, builder.root)
    dynamic_values = [metadata.results[1], *metadata.results[2 + rank :]]
    offset, *strides = (
        builder.to_polynomial(dynamic_value) if static_value is None else Polynomial.from_constant(static_value)
        for static_value, dynamic_value in zip((layout.offset, *layout.strides), dynamic_values, strict=True)
    )
    return Geometry(offset, sizes, strides)


def _emit_address_range(builder: KernelBuilder, memref: Value, geometry: Geometry) -> tuple[Polynomial, Polynomial]:
    """Return the lowest address, and one more than the highest. A stride may be negative."""
    if getattr(memref.type, "layout", None) is None:
        return ZERO, math.prod(geometry.sizes, start=ONE)
    start, stop = geometry.offset, geometry.offset + 1
    for size, stride in zip(geometry.sizes, geometry.strides, strict=True):
        start += builder.emit_minimum((size - 1) * stride, ZERO)
        stop += builder.emit_maximum((size - 1) * stride, ZERO)
    return start, stop


def emit_flat_view(builder: KernelBuilder, memref: Value, geometry: Geometry) -> Value:
    """Return a contiguous rank-1 view that starts at the base pointer of `memref` and ends at its last element."""
    assert isinstance(memref.type, MemRefType)
    _, size = _emit_address_range(builder, memref, geometry)
    dynamic_sizes = [] if size.constant else [builder.emit_index(size)]
    op_attributes = {
        "static_offsets": attributes.create_integer_array([0]),
        "static_sizes": attributes.create_integer_array([size.constant or DYNAMIC_ENTRY]),
        "static_strides": attributes.create_integer_array([1]),
        **attributes.create_segment_sizes(1, 0, len(dynamic_sizes), 0),
    }
    view_type = types.get_memref_type((size.constant or DYNAMIC,), memref.type.element, None, memref.type.space)
    return builder.emit_pure("memref.reinterpret_cast", [memref, *dynamic_sizes], view_type, op_attributes)


def emit_disjointness_test(builder: KernelBuilder, written: Sequence[Value], read: Sequence[Value]) -> Value:
    """Return an i1 that is true only if no element of `written` has two indices, or is part of another memref."""
    conditions = [builder.emit_constant(1, BOOL)]
    byte_ranges: list[tuple[Polynomial, Polynomial]] = []
    for position, memref in enumerate([*written, *read]):
        geometry = emit_geometry(builder, memref)
        base = builder.to_polynomial(builder.emit_pure("memref.extract_aligned_pointer_as_index", [memref], INDEX))
        start, stop = (
            base + address * get_byte_width(get_element_type(memref.type))
            for address in _emit_address_range(builder, memref, geometry)
        )
        for written_start, written_stop in byte_ranges:
            is_before = builder.emit_comparison("sle", stop, written_start)
            is_after = builder.emit_comparison("sge", start, written_stop)
            conditions.append(builder.emit_pure("arith.ori", [is_before, is_after], BOOL))
        if position < len(written):
            byte_ranges.append((start, stop))
            row_size = ONE
            for size, stride in zip(reversed(geometry.sizes), reversed(geometry.strides), strict=True):
                if stride != row_size:
                    conditions.append(builder.emit_comparison("sge", stride, row_size))
                row_size = size * stride
    return builder.emit_conjunction(conditions)
