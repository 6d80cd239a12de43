"""IREE's `flow.tensor` ops. Each has the dynamic sizes of its tensors as operands, and they must match."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from eqsat.interpret.faults import require_shape
from eqsat.interpret.machine import Machine, register_op
from eqsat.interpret.ops.integers import get_integer_width
from eqsat.interpret.ops.tensors import run_extract, run_insert
from eqsat.interpret.shapes import Slice, group_operands, resolve_shape
from eqsat.interpret.values import Array, create_index
from eqsat.ir.operation import Op
from eqsat.ir.types import Type, get_byte_width, get_element_type
from eqsat.mlir.elements import get_dtype, is_integer, wrap_integers


def _check_sizes(op: Op, operand_index: int, value: Array, sizes: Sequence[Array]) -> Array:
    """Return `value`, the operand at `operand_index`, after checking it against its dynamic size operands `sizes`."""
    require_shape(value.shape, resolve_shape(op.operands[operand_index].type, sizes))
    return value


@register_op("iree_tensor_ext.compute_barrier.start", "iree_tensor_ext.compute_barrier.end")
@register_op("flow.tensor.clone", "flow.tensor.tie_shape", "flow.tensor.transfer", "flow.tensor.barrier")
def _run_identity(machine: Machine, op: Op, source: Array, *sizes: Array) -> Array:
    return _check_sizes(op, 0, source, sizes).rearrange(np.asarray)


def _get_storage_bits(tensor_type: Type) -> int:
    """IREE packs elements of 2 and 4 bits, and i1 under an encoding. It pads others to a power of two of bytes."""
    element = get_element_type(tensor_type)
    is_packed = get_integer_width(element) in (2, 4) or (
        get_integer_width(element) == 1 and "packed_storage" in tensor_type.text
    )
    return get_integer_width(element) if is_packed else 8 * get_byte_width(element)


@register_op("flow.tensor.reshape", "flow.tensor.bitcast", "iree_tensor_ext.bitcast")
def _run_reshape(machine: Machine, op: Op, *operands: Any) -> Array:
    _, source_sizes, result_sizes = group_operands(op, operands)
    source, shape = _check_sizes(op, 0, operands[0], source_sizes), resolve_shape(op.result.type, result_sizes)
    source_element, result_element = get_element_type(op.operands[0].type), get_element_type(op.result.type)
    source_bits, result_bits = _get_storage_bits(op.operands[0].type), _get_storage_bits(op.result.type)
    if source_element is result_element and (source_bits == result_bits or op.name == "flow.tensor.reshape"):
        require_shape([math.prod(source.shape)], [math.prod(shape)])
        return source.reshape(shape)
    require_shape([math.prod(source.shape) * source_bits], [math.prod(shape) * result_bits])
    # Elements are contiguous, low bits first. Padding is written as zeros, and ignored when it is read.
    raw_bytes = np.ascontiguousarray(source.data).reshape(-1, 1).view(np.uint8)
    bits = np.unpackbits(raw_bytes, axis=1, count=get_integer_width(source_element), bitorder="little")
    bits = np.pad(bits, [(0, 0), (0, source_bits - get_integer_width(source_element))]).reshape(-1, result_bits)[
        :, : get_integer_width(result_element)
    ]
    packed = np.zeros((len(bits), get_dtype(result_element).itemsize), np.uint8)
    packed[:, : -(-get_integer_width(result_element) // 8)] = np.packbits(bits, axis=1, bitorder="little")
    data = packed.view(get_dtype(result_element)).reshape(shape)
    undefined_mask = None
    if source.undefined is not None:
        undefined_mask = np.repeat(source.mask, source_bits).reshape(-1, result_bits).any(axis=1).reshape(shape)
    return Array(wrap_integers(data, result_element) if is_integer(result_element) else data, undefined_mask)


def _fill_in_indices(indices: Sequence[Array], tensor: Array) -> Sequence[Array]:
    """Return `indices`, or zeros if there are none, which the verifier accepts."""
    return indices or [create_index(0)] * len(tensor.shape)


@register_op("flow.tensor.load")
def _run_load(machine: Machine, op: Op, *operands: Any) -> Any:
    (source,), sizes, indices = group_operands(op, operands)
    return run_extract(machine, op, _check_sizes(op, 0, source, sizes), *_fill_in_indices(indices, source))


@register_op("flow.tensor.store")
def _run_store(machine: Machine, op: Op, *operands: Any) -> Any:
    (value,), (target,), sizes, indices = group_operands(op, operands)
    return run_insert(machine, op, value, _check_sizes(op, 1, target, sizes), *_fill_in_indices(indices, target))


@register_op("flow.tensor.slice")
def _run_slice(machine: Machine, op: Op, *operands: Any) -> Array:
    (source,), source_sizes, starts, lengths, result_sizes = group_operands(op, operands)
    slice_ = Slice(list(map(int, starts)), list(map(int, lengths)), [1] * len(starts))
    key = slice_.to_numpy_index(_check_sizes(op, 0, source, source_sizes).shape)
    require_shape(slice_.sizes, resolve_shape(op.result.type, result_sizes))
    part: Array = source.rearrange(lambda data: data[key])
    return part


@register_op("flow.tensor.update")
def _run_update(machine: Machine, op: Op, *operands: Any) -> Array:
    (target,), sizes, starts, (part,), part_sizes = group_operands(op, operands)
    _check_sizes(op, 1 + len(sizes) + len(starts), part, part_sizes)
    slice_ = Slice(list(map(int, starts)), part.shape, [1] * len(starts))
    return _check_sizes(op, 0, target, sizes).update(slice_.to_numpy_index(target.shape), part)
