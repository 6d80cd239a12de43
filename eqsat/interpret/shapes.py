"""Shapes, slices and indices, which tensors and memrefs have in common."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eqsat.interpret.faults import UnsupportedError, require, require_shape
from eqsat.interpret.values import Array, Data, validate_shape
from eqsat.ir.attributes import DYNAMIC_ENTRY
from eqsat.ir.operation import Op
from eqsat.ir.types import DYNAMIC, Shape, ShapedType, Type


def require_ranked(type_: Type) -> ShapedType:
    if not isinstance(type_, ShapedType):
        raise UnsupportedError(f"values of type {type_} are not supported here")
    return type_


def resolve_shape(type_: Type, dynamic: Iterable[Array]) -> Shape:
    """Return the shape of `type_`, with the values `dynamic` for its dynamic sizes."""
    sizes = iter(dynamic)
    return validate_shape(int(next(sizes)) if size == DYNAMIC else size for size in require_ranked(type_).shape)


def resolve_entries(op: Op, name: str, dynamic: Iterator[Array]) -> list[int]:
    """Return the list attribute `name`, such as `static_sizes`, with the next values of `dynamic` for its dynamic
    entries.
    """
    return [int(next(dynamic)) if entry == DYNAMIC_ENTRY else entry for entry in op.get(name, ())]


def group_operands(op: Op, operands: Iterable[Any]) -> list[list[Any]]:
    """Split `operands` as the attribute `operandSegmentSizes` of `op` says."""
    remaining = iter(operands)
    return [[next(remaining) for _ in range(size)] for size in op.get("operandSegmentSizes")]


def get_reassociation(op: Op) -> list[list[int]]:
    return [[axis.value for axis in group.value] for group in op.get("reassociation")]


def compute_collapsed_shape(op: Op, shape: Sequence[int]) -> Shape:
    groups = get_reassociation(op)
    if not groups:
        require_shape(shape, [1] * len(shape))
    return tuple(math.prod(shape[axis] for axis in group) for group in groups)


def compute_expanded_shape(op: Op, shape: Shape, dynamic: Iterable[Array]) -> Shape:
    sizes = validate_shape(resolve_entries(op, "static_output_shape", iter(dynamic)))
    require_shape(shape, compute_collapsed_shape(op, sizes))
    return sizes


def read_shape_operand(sizes: Array, source_shape: Shape) -> Shape:
    """Return the shape operand `sizes` of a reshape, which must have as many elements as `source_shape`."""
    shape = validate_shape(map(int, sizes.require_defined("the new shape")))
    require_shape([math.prod(source_shape)], [math.prod(shape)])
    return shape


def resolve_indices(indices: Sequence[Array], shape: Shape) -> tuple[Data, ...]:
    """Return the NumPy index of one element for each lane. It must be within `shape`."""
    key = tuple(index.require_defined("an index") for index in indices)
    for axis_indices, size in zip(key, shape, strict=True):
        is_in_bounds = (
            0 <= axis_indices < size if axis_indices.ndim == 0 else ((axis_indices >= 0) & (axis_indices < size)).all()
        )
        require(is_in_bounds, f"an index is out of bounds for the sizes {list(shape)}")
    return key


def create_index_grid(sizes: Sequence[int]) -> list[Data]:
    """Return the indices of each axis, shaped to broadcast against the others."""
    return list(np.indices(sizes, np.int64, sparse=True))


@dataclass(frozen=True)
class Slice:
    """The offsets, sizes and strides of a slice."""

    offsets: Sequence[int]
    sizes: Sequence[int]
    strides: Sequence[int]

    @staticmethod
    def from_op(op: Op, dynamic: Iterable[Array]) -> Slice:
        remaining = iter(dynamic)
        return Slice(*(resolve_entries(op, f"static_{name}", remaining) for name in ("offsets", "sizes", "strides")))

    def check_bounds(self, shape: Shape) -> None:
        validate_shape(self.sizes)
        for offset, size, stride, extent in zip(self.offsets, self.sizes, self.strides, shape, strict=True):
            last = offset + (size - 1) * stride
            is_in_bounds = 0 <= offset < extent and 0 <= last < extent if size else 0 <= offset <= extent
            require(
                is_in_bounds, f"{size} elements from {offset} in steps of {stride} are out of bounds for size {extent}"
            )

    def to_numpy_index(self, shape: Shape) -> Any:
        """Return the NumPy index of the slice in an array of `shape`."""
        self.check_bounds(shape)
        axes = list(zip(self.offsets, self.sizes, self.strides, strict=True))
        if min(self.strides, default=1) > 0:
            return tuple(slice(offset, offset + size * stride, stride) for offset, size, stride in axes)
        return np.ix_(*(offset + stride * np.arange(size) for offset, size, stride in axes))


def find_retained_axes(op: Op, type_: Type) -> list[int]:
    """Return the axes of the slice of `op` that remain in the rank-reduced type `type_`."""
    reduced_shape, retained = require_ranked(type_).shape, list[int]()
    sizes = op.get("static_sizes")
    for axis, size in enumerate(sizes):
        must_keep = size != 1 or len(sizes) - axis == len(reduced_shape) - len(retained)
        if must_keep or reduced_shape[len(retained) : len(retained) + 1] == (1,):
            retained.append(axis)
    return retained
