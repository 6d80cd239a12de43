"""The vector dialect, on fixed-size vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eqsat.interpret.faults import UnsupportedError, require
from eqsat.interpret.machine import Machine, register_op
from eqsat.interpret.memory import Buffer, load_elements
from eqsat.interpret.shapes import create_index_grid, group_operands
from eqsat.interpret.values import Array, Data, join_arrays, normalize_mask
from eqsat.ir.operation import Op
from eqsat.ir.types import BOOL, INDEX, Shape, Type, get_element_type
from eqsat.mlir.elements import split_shaped_type


def _get_vector_shape(vector: Type, element: Type) -> Shape:
    shape, vector_element = split_shaped_type(vector)
    if vector_element is not element or vector_element is vector:
        raise UnsupportedError(f"a transfer between {vector} and elements of {element} is not supported")
    return shape


def _locate_lanes(
    op: Op, shape: Shape, sizes: Shape, starts: Sequence[Array], mask: Sequence[Array]
) -> tuple[Data, Any]:
    """Return the mask of the lanes that a transfer accesses, and their NumPy index in the tensor or memref."""
    axes = op.get("permutation_map").positions
    if mask and list(axes) != list(range(len(sizes) - len(shape), len(sizes))):
        raise UnsupportedError("a masked transfer that permutes or broadcasts is not supported")
    key: list[Data] = [int(start) for start in starts]
    active = np.broadcast_to(mask[0].require_defined("the mask") if mask else True, shape)
    for axis, lane, in_bounds in zip(axes, create_index_grid(shape), op.get("in_bounds"), strict=True):
        if axis is not None:
            key[axis] = key[axis] + lane
            active = active & (in_bounds.value | (key[axis] < sizes[axis]))
    active_key = tuple(np.broadcast_to(axis_indices, shape)[active] for axis_indices in key)
    is_in_bounds = all(
        ((axis_indices >= 0) & (axis_indices < size)).all()
        for axis_indices, size in zip(active_key, sizes, strict=True)
    )
    require(is_in_bounds, "the transfer is out of bounds")
    return active, active_key


@register_op("vector.transfer_read")
def _run_transfer_read(machine: Machine, op: Op, *operands: Any, masks: Sequence[Array] = ()) -> Array:
    (source,), starts, (padding,), mask = group_operands(op, operands)
    shape = _get_vector_shape(op.result.type, get_element_type(op.operands[0].type))
    active, key = _locate_lanes(op, shape, source.shape, starts, mask or masks)
    vector: Array = padding.broadcast(shape).update(active, load_elements(source, key))
    return vector


@register_op("vector.transfer_write")
def _run_transfer_write(machine: Machine, op: Op, *operands: Any, masks: Sequence[Array] = ()) -> Any:
    (vector,), (target,), starts, mask = group_operands(op, operands)
    shape = _get_vector_shape(op.operands[0].type, get_element_type(op.operands[1].type))
    active, key = _locate_lanes(op, shape, target.shape, starts, mask or masks)
    active_elements = vector.rearrange(lambda data: np.asarray(data)[active]) if key else vector
    return target.write(active_elements, key) if isinstance(target, Buffer) else target.update(key, active_elements)


@register_op("vector.mask")
def _run_mask(machine: Machine, op: Op, mask: Array, *passthru: Array) -> Any:
    """A mask around a transfer acts like a mask operand of that transfer."""
    inner = op.body.ops[0]
    transfer = {"vector.transfer_read": _run_transfer_read, "vector.transfer_write": _run_transfer_write}.get(
        inner.name
    )
    if transfer is None or passthru:
        raise UnsupportedError("only a transfer can be masked, and with no pass-through value")
    return transfer(machine, inner, *(machine.frame.values[operand] for operand in inner.operands), masks=[mask])


@register_op("vector.create_mask", "vector.constant_mask")
def _run_create_mask(machine: Machine, op: Op, *operands: Array) -> Array:
    shape = _get_vector_shape(op.result.type, BOOL)
    # A mask of rank 0 has one bound too.
    bounds = [int(operand) for operand in operands] or op.get("mask_dim_sizes")
    active = np.ones(shape, bool)
    for lane, bound in zip(create_index_grid(shape) if shape else [0], bounds, strict=True):
        active &= lane < bound
    return Array(active)


@register_op("vector.broadcast")
def _run_broadcast(machine: Machine, op: Op, source: Array) -> Array:
    return source.broadcast(_get_vector_shape(op.result.type, split_shaped_type(op.operands[0].type)[1]))


@register_op("vector.shape_cast")
def _run_shape_cast(machine: Machine, op: Op, source: Array) -> Array:
    return source.reshape(_get_vector_shape(op.result.type, split_shaped_type(op.operands[0].type)[1]))


def _list_addresses(memref: Buffer, indices: Sequence[Array], active: Data) -> tuple[Data, ...]:
    """Return the index of each active lane of a rank-1 vector that starts at `indices` along the last dimension."""
    if active.ndim != 1 or not indices:
        raise UnsupportedError("only a vector of rank 1 can be loaded from or stored to a memref of rank 1 or more")
    *outer, last = map(int, indices)
    key: tuple[Data, ...] = (*outer, last + np.flatnonzero(active))
    is_in_bounds = all(
        np.all((axis_indices >= 0) & (axis_indices < size))
        for axis_indices, size in zip(key, memref.shape, strict=True)
    )
    require(is_in_bounds or not active.any(), "a lane of the vector is out of bounds")
    return key if active.any() else (key[-1],) * len(key)


@register_op("vector.load")
def _run_load(machine: Machine, op: Op, source: Buffer, *indices: Array) -> Array:
    return source.read(
        _list_addresses(source, indices, np.ones(_get_vector_shape(op.result.type, source.element), bool))
    )


@register_op("vector.store")
def _run_store(machine: Machine, op: Op, vector: Array, target: Buffer, *indices: Array) -> None:
    target.write(
        vector, _list_addresses(target, indices, np.ones(_get_vector_shape(op.operands[0].type, target.element), bool))
    )


@register_op("vector.maskedload")
def _run_masked_load(machine: Machine, op: Op, source: Buffer, *operands: Array) -> Array:
    *indices, mask, passthru = operands
    active = mask.require_defined("the mask")
    return passthru.update(active, source.read(_list_addresses(source, indices, active)))


@register_op("vector.maskedstore")
def _run_masked_store(machine: Machine, op: Op, target: Buffer, *operands: Array) -> None:
    *indices, mask, vector = operands
    active = mask.require_defined("the mask")
    target.write(vector.rearrange(lambda data: data[active]), _list_addresses(target, indices, active))


@register_op("vector.shuffle")
def _run_shuffle(machine: Machine, op: Op, left: Array, right: Array) -> Array:
    mask = list(op.get("mask"))
    if min(mask) < 0 or not left.shape:
        raise UnsupportedError("a shuffle with a poison index, or of vectors of rank 0, is not supported")
    return join_arrays([left, right], lambda parts: np.concatenate(parts)[mask])


@register_op("vector.extract")
def _run_extract(machine: Machine, op: Op, source: Array, *dynamic: Array) -> Array:
    position = op.get("static_position")
    if dynamic or min(position, default=0) < 0:
        raise UnsupportedError("an extraction at a dynamic or poison position is not supported")
    return source.rearrange(lambda data: data[position])


@register_op("vector.from_elements")
def _run_from_elements(machine: Machine, op: Op, *elements: Array) -> Array:
    return join_arrays(elements, np.stack).reshape(split_shaped_type(op.result.type)[0])


@register_op("vector.step")
def _run_step(machine: Machine, op: Op) -> Array:
    return Array(np.arange(*_get_vector_shape(op.result.type, INDEX)))


@register_op("vector.reduction")
def _run_reduce(machine: Machine, op: Op, source: Array, *accumulator: Array) -> Array:
    if accumulator or op.result.type is not BOOL or op.attributes["kind"].text != "#vector.kind<and>":
        raise UnsupportedError("of the reductions of a vector, only the conjunction of i1 is supported")
    return Array(source.data.all(), normalize_mask(source.mask.any()))
