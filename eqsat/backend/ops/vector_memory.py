"""Vector loads, stores, gathers, scatters and transfers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eqsat.backend.builder import Operand
from eqsat.backend.descriptors import MemRef, emit_address
from eqsat.backend.emitter import Emitter, register_lowering
from eqsat.backend.llvm_types import LlvmType, UnsupportedError, convert_type, get_storage_type
from eqsat.backend.ops.integers import emit_resize
from eqsat.backend.ops.memory import emit_from_storage, emit_to_storage, get_alignment
from eqsat.backend.ops.operands import group_operands
from eqsat.backend.ops.vectors import emit_bound_mask, emit_shuffle, emit_splat, get_lane_numbers
from eqsat.ir.operation import Op, Value
from eqsat.mlir.elements import split_shaped_type


class _VectorAccess:
    """The addresses of the lanes of `vector`: consecutive from one pointer, or else a vector of pointers."""

    def __init__(self, emitter: Emitter, vector: Value, memref: MemRef, indices: Sequence[Operand]) -> None:
        self.emitter, self.memref = emitter, memref
        self.shape, element = split_shaped_type(vector.type)
        if element is not memref.element:
            raise UnsupportedError(f"an access of {vector.type} to elements of {memref.element} is not supported")
        self.value_type = convert_type(vector.type)
        self.storage_type = self.value_type.with_element(get_storage_type(element).element)
        self.offset_type, self.mask_type = self.value_type.with_element("i64"), self.value_type.with_element("i1")
        self.pointer_type, self.pointer = LlvmType("ptr"), emit_address(emitter, memref, indices)

    def add_lane_offsets(self, offsets: Operand, offset_type: LlvmType, stride: Operand) -> None:
        emitter = self.emitter
        if stride != 1:
            offsets = emit_resize(emitter, offsets, offset_type, self.offset_type, is_signed=True)
            offset_type = self.offset_type
            offsets = emitter.emit(f"mul {offset_type} {offsets}, {emit_splat(emitter, stride, offset_type)}")
        base = f"{self.pointer_type} {self.pointer}"
        self.pointer = emitter.emit(f"getelementptr {self.storage_type.element}, {base}, {offset_type} {offsets}")
        self.pointer_type = self.value_type.with_element("ptr")

    def map_axes(self, memref_axes: Sequence[int | None] | None = None) -> None:
        """Make each axis of the vector step along its entry in `memref_axes`: by default, the trailing axes."""
        rank = len(self.memref.sizes)
        axes = range(rank - len(self.shape), rank) if memref_axes is None else memref_axes
        strides = [0 if axis is None or axis < 0 else self.memref.strides[axis] for axis in axes]
        row_major_strides = [int(np.prod(self.shape[axis + 1 :])) for axis in range(len(self.shape))]
        layouts = zip(self.shape, strides, row_major_strides, strict=True)
        if any(size != 1 and stride != expected for size, stride, expected in layouts):
            for coordinates, stride in zip(np.indices(self.shape), strides, strict=True):
                self.add_lane_offsets(self.offset_type.format_array(coordinates), self.offset_type, stride)

    def emit_load(self, mask: Operand | None = None, pass_through: Operand = "zeroinitializer") -> Operand:
        emitter, element, storage_type = self.emitter, self.memref.element, self.storage_type
        if mask is None and self.pointer_type.lane_count is None:
            stored = emitter.emit(f"load {storage_type}, ptr {self.pointer}, align {get_alignment(element)}")
        else:
            name = "load" if self.pointer_type.lane_count is None else "gather"
            fallback = f"{storage_type} {emit_to_storage(emitter, pass_through, element, self.value_type)}"
            stored = emitter.emit(f"call {storage_type} @llvm.masked.{name}({self._format_address(mask)}, {fallback})")
        return emit_from_storage(emitter, stored, element, self.value_type)

    def emit_store(self, value: Operand, mask: Operand | None = None) -> None:
        emitter, element = self.emitter, self.memref.element
        stored = f"{self.storage_type} {emit_to_storage(emitter, value, element, self.value_type)}"
        if mask is None and self.pointer_type.lane_count is None:
            emitter.emit_void(f"store {stored}, ptr {self.pointer}, align {get_alignment(element)}")
        else:
            name = "store" if self.pointer_type.lane_count is None else "scatter"
            emitter.emit_void(f"call void @llvm.masked.{name}({stored}, {self._format_address(mask)})")

    def _format_address(self, mask: Operand | None) -> str:
        pointer = f"{self.pointer_type} align {get_alignment(self.memref.element)} {self.pointer}"
        return f"{pointer}, {self.mask_type} {self.mask_type.format_splat(1) if mask is None else mask}"


@register_lowering("vector.load", "vector.maskedload")
def _lower_load(emitter: Emitter, op: Op, memref: MemRef, *operands: Operand) -> Operand:
    rank = len(memref.sizes)
    access = _VectorAccess(emitter, op.result, memref, operands[:rank])
    access.map_axes()
    return access.emit_load(*operands[rank:])


@register_lowering("vector.store")
def _lower_store(emitter: Emitter, op: Op, value: Operand, memref: MemRef, *indices: Operand) -> None:
    access = _VectorAccess(emitter, op.operands[0], memref, indices)
    access.map_axes()
    access.emit_store(value)


@register_lowering("vector.maskedstore")
def _lower_masked_store(emitter: Emitter, op: Op, memref: MemRef, *operands: Operand) -> None:
    *indices, mask, value = operands
    access = _VectorAccess(emitter, op.operands[-1], memref, indices)
    access.map_axes()
    access.emit_store(value, mask)


@register_lowering("vector.gather", "vector.scatter")
def _lower_indexed_access(emitter: Emitter, op: Op, memref: MemRef, *operands: Operand) -> Operand | None:
    *indices, offsets, mask, value = operands
    access = _VectorAccess(emitter, op.operands[-1], memref, indices)
    access.add_lane_offsets(offsets, convert_type(op.operands[-3].type), memref.strides[-1] if memref.strides else 1)
    if op.name == "vector.gather":
        return access.emit_load(mask, value)
    access.emit_store(value, mask)
    return None


def _emit_transfer(emitter: Emitter, op: Op, mask_operand: Value | None) -> Operand | None:
    """Emit a transfer_read or transfer_write, under its own mask or else under `mask_operand`."""
    is_read = op.name == "vector.transfer_read"
    groups = group_operands(op, emitter.get_values(op.operands))
    (memref,), indices, (value,) = groups[:3] if is_read else (groups[1], groups[2], groups[0])
    access = _VectorAccess(emitter, op.result if is_read else op.operands[0], memref, indices)
    memref_axes = op.get("permutation_map").positions
    access.map_axes(memref_axes)

    masks, coordinates = [], np.indices(access.shape)
    if mask_operand := next(iter(op.get_operand_groups()[3]), mask_operand):
        # The mask has the memref's order of axes, and lacks the axes that are broadcast.
        vector_axes = [memref_axes.index(axis) for axis in sorted(set(memref_axes) - {None})]
        lanes = get_lane_numbers(mask_operand)[tuple(coordinates[vector_axes])]
        lanes = np.broadcast_to(lanes, access.shape or (1,))
        masks.append(emit_shuffle(emitter, convert_type(mask_operand.type), lanes, emitter.values[mask_operand]))
    for axis_coordinates, axis, in_bounds in zip(coordinates, memref_axes, op.get("in_bounds"), strict=True):
        if axis is not None and not in_bounds.value:
            masks.append(
                emit_bound_mask(emitter, axis_coordinates, emitter.subtract(memref.sizes[axis], indices[axis]))
            )
    mask = masks.pop() if masks else None
    for other_mask in masks:
        mask = emitter.emit(f"and {access.mask_type} {mask}, {other_mask}")
    if is_read:
        return access.emit_load(mask, emit_splat(emitter, value, access.value_type))
    access.emit_store(value, mask)
    return None


@register_lowering("vector.transfer_read", "vector.transfer_write")
def _lower_transfer(emitter: Emitter, op: Op, *operands: Any) -> Operand | None:
    return _emit_transfer(emitter, op, None)


@register_lowering("vector.mask")
def _lower_masked_transfer(emitter: Emitter, op: Op, mask: Operand, *pass_through: Operand) -> Operand | None:
    if pass_through or not op.body.ops[0].name.startswith("vector.transfer_"):
        raise UnsupportedError("only a transfer can be masked, and with no pass-through value")
    return _emit_transfer(emitter, op.body.ops[0], op.operands[0])
