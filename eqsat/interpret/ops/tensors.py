"""The tensor dialect, and the memref ops with the same semantics."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eqsat.interpret import shapes
from eqsat.interpret.faults import require, require_shape
from eqsat.interpret.machine import Machine, register_op
from eqsat.interpret.ops.loops import evaluate_body
from eqsat.interpret.shapes import Slice
from eqsat.interpret.values import Array, Data, create_index, create_undefined, join_arrays, validate_shape
from eqsat.ir.operation import Op
from eqsat.ir.types import Shape, get_element_type
from eqsat.mlir.elements import split_shaped_type


@register_op("tensor.empty", "flow.tensor.empty", "flow.tensor.alloca")
def _run_empty(machine: Machine, op: Op, *sizes: Array) -> Array:
    return create_undefined(shapes.resolve_shape(op.result.type, sizes), get_element_type(op.result.type))


@register_op("tensor.splat", "flow.tensor.splat")
def _run_splat(machine: Machine, op: Op, value: Array, *sizes: Array) -> Array:
    return value.broadcast(shapes.resolve_shape(op.result.type, sizes))


@register_op("tensor.cast", "memref.cast", "memref.memory_space_cast", "memref.assume_alignment")
@register_op("iree_encoding.set_encoding", "iree_encoding.unset_encoding")
def _run_cast(machine: Machine, op: Op, source: Any, *sizes: Array) -> Any:
    """The machine checks every result against its type."""
    return source


@register_op("tensor.dim", "memref.dim", lanewise=True)
def _run_dim(machine: Machine, op: Op, source: Any, axis: Array) -> Array:
    require(0 <= int(axis) < len(source.shape), f"there is no dimension {int(axis)}")
    return create_index(source.shape[int(axis)])


@register_op("tensor.rank", "memref.rank", lanewise=True)
def _run_rank(machine: Machine, op: Op, source: Any) -> Array:
    return create_index(len(source.shape))


@register_op("tensor.extract", lanewise=True)
def run_extract(machine: Machine, op: Op, source: Array, *indices: Array) -> Array:
    key = shapes.resolve_indices(indices, source.shape)
    return source.rearrange(lambda data: data[key])


@register_op("tensor.insert")
def run_insert(machine: Machine, op: Op, value: Array, target: Array, *indices: Array) -> Array:
    return target.update(shapes.resolve_indices(indices, target.shape), value)


@register_op("tensor.from_elements")
def _run_from_elements(machine: Machine, op: Op, *values: Array) -> Array:
    shape, element = split_shaped_type(op.result.type)
    return join_arrays(values, np.stack).reshape(shape) if values else create_undefined(shape, element)


@register_op("tensor.generate")
def _run_generate(machine: Machine, op: Op, *sizes: Array) -> Array:
    return evaluate_body(machine, op, shapes.resolve_shape(op.result.type, sizes))


@register_op("tensor.extract_slice")
def _run_extract_slice(machine: Machine, op: Op, source: Array, *dynamic: Array) -> Array:
    slice_ = Slice.from_op(op, dynamic)
    key, shape = (
        slice_.to_numpy_index(source.shape),
        [slice_.sizes[axis] for axis in shapes.find_retained_axes(op, op.result.type)],
    )
    return source.create_view(lambda data: data[key].reshape(shape))


def insert_slice(op: Op, part: Array, target: Array, dynamic: Sequence[Array]) -> Array:
    slice_ = Slice.from_op(op, dynamic)
    key = slice_.to_numpy_index(target.shape)
    require_shape(part.shape, [slice_.sizes[axis] for axis in shapes.find_retained_axes(op, op.operands[0].type)])
    return target.update(key, part.reshape(slice_.sizes))


@register_op("tensor.insert_slice")
def _run_insert_slice(machine: Machine, op: Op, part: Array, target: Array, *dynamic: Array) -> Array:
    return insert_slice(op, part, target, dynamic)


@register_op("tensor.collapse_shape")
def _run_collapse_shape(machine: Machine, op: Op, source: Array) -> Array:
    return source.reshape(shapes.compute_collapsed_shape(op, source.shape))


@register_op("tensor.expand_shape")
def _run_expand_shape(machine: Machine, op: Op, source: Array, *dynamic: Array) -> Array:
    return source.reshape(shapes.compute_expanded_shape(op, source.shape, dynamic))


@register_op("tensor.reshape")
def _run_reshape(machine: Machine, op: Op, source: Array, sizes: Array) -> Array:
    return source.reshape(shapes.read_shape_operand(sizes, source.shape))


@register_op("tensor.concat")
def _run_concat(machine: Machine, op: Op, *pieces: Array) -> Array:
    axis, first = op.get("dim"), pieces[0].shape
    for part in pieces[1:]:
        require_shape(part.shape, (*first[:axis], part.shape[axis], *first[axis + 1 :]))
    return join_arrays(pieces, lambda arrays: np.concatenate(arrays, axis))


@register_op("tensor.pad")
def _run_pad(machine: Machine, op: Op, source: Array, *dynamic: Array) -> Array:
    remaining = iter(dynamic)
    low, high = (
        shapes.resolve_entries(op, "static_low", remaining),
        shapes.resolve_entries(op, "static_high", remaining),
    )
    require(min([0, *low, *high]) == 0, "the padding is negative")
    shape = validate_shape(map(sum, zip(low, source.shape, high, strict=True)))
    interior = Slice(low, source.shape, [1] * len(low)).to_numpy_index(shape)
    if shape == source.shape:
        return source.read()
    # Run the body only on the border: it may have undefined behaviour elsewhere.
    on_border = np.ones(shape, bool)
    on_border[interior] = False
    border = np.nonzero(on_border)
    padding = evaluate_body(machine, op, border[0].shape, list(map(create_index, border)))
    return create_undefined(shape, get_element_type(op.result.type)).update(border, padding).update(interior, source)


def _compute_gather_index(axes: Sequence[int], coordinates: Array, shape: Shape) -> tuple[Data, ...]:
    """Return the NumPy index of the slices that a gather or a scatter accesses, including their unit axes."""
    require_shape(coordinates.shape[-1:], [len(axes)])
    key = shapes.create_index_grid([1 if axis in axes else size for axis, size in enumerate(shape)])
    coordinate_data = coordinates.require_defined("a coordinate")
    for column, axis in enumerate(axes):
        values = create_index(coordinate_data[..., column].reshape(*coordinate_data.shape[:-1], *[1] * len(shape)))
        (key[axis],) = shapes.resolve_indices([values], (shape[axis],))
    return np.broadcast_arrays(*key)


def _drop_unit_axes(axes: Sequence[int], full_shape: Shape, source_rank: int, rank: int) -> Shape:
    batch_rank = len(full_shape) - source_rank
    return (
        full_shape
        if rank == len(full_shape)
        else tuple(size for axis, size in enumerate(full_shape) if axis - batch_rank not in axes)
    )


@register_op("tensor.gather")
def _run_gather(machine: Machine, op: Op, source: Array, coordinates: Array) -> Array:
    axes = op.get("gather_dims")
    key = _compute_gather_index(axes, coordinates, source.shape)
    shape = _drop_unit_axes(axes, key[0].shape, len(source.shape), shapes.require_ranked(op.result.type).rank)
    return source.rearrange(lambda data: data[key].reshape(shape))


@register_op("tensor.scatter")
def _run_scatter(machine: Machine, op: Op, source: Array, target: Array, coordinates: Array) -> Array:
    axes = op.get("scatter_dims")
    key = _compute_gather_index(axes, coordinates, target.shape)
    rows = coordinates.data.reshape(-1, len(axes))
    require(len(np.unique(rows, axis=0)) == len(rows), "the coordinates are not unique")
    require_shape(source.shape, _drop_unit_axes(axes, key[0].shape, len(target.shape), len(source.shape)))
    return target.update(key, source.reshape(key[0].shape))
