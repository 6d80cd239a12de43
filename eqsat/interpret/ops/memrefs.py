"""The memref dialect. Views follow the address arithmetic of compiled code."""

import math
from collections.abc import Sequence
from dataclasses import replace

from eqsat.interpret import shapes
from eqsat.interpret.faults import require
from eqsat.interpret.machine import Machine, register_op
from eqsat.interpret.memory import Buffer, Origin, compute_row_major_strides, get_layout
from eqsat.interpret.shapes import Slice
from eqsat.interpret.values import Array, create_index
from eqsat.ir.operation import Op
from eqsat.ir.types import get_alignment, get_element_type


@register_op("memref.alloc", "memref.alloca")
def _run_alloc(machine: Machine, op: Op, *sizes: Array) -> Buffer:
    origin = Origin.HEAP if op.name == "memref.alloc" else Origin.STACK
    buffer = machine.memory.allocate(op.result.type, shapes.resolve_shape(op.result.type, sizes), origin)
    if origin is Origin.STACK:
        machine.frame.stack.append(buffer.allocation)
    return buffer


@register_op("memref.dealloc")
def _run_dealloc(machine: Machine, op: Op, buffer: Buffer) -> None:
    machine.memory.free(buffer.allocation)


@register_op("memref.copy")
def _run_copy(machine: Machine, op: Op, source: Buffer, target: Buffer) -> None:
    machine.memory.copy(source, target)


@register_op("memref.load", lanewise=True)
def _run_load(machine: Machine, op: Op, source: Buffer, *indices: Array) -> Array:
    return source.read(shapes.resolve_indices(indices, source.shape))


@register_op("memref.store")
def _run_store(machine: Machine, op: Op, value: Array, target: Buffer, *indices: Array) -> None:
    target.write(value, shapes.resolve_indices(indices, target.shape))


@register_op("memref.subview")
def _run_subview(machine: Machine, op: Op, source: Buffer, *dynamic: Array) -> Buffer:
    slice_ = Slice.from_op(op, dynamic)
    slice_.check_bounds(source.shape)
    offset = source.offset + sum(map(math.prod, zip(slice_.offsets, source.strides, strict=True)))
    retained_axes = shapes.find_retained_axes(op, op.result.type)
    strides = [source.strides[axis] * slice_.strides[axis] for axis in retained_axes]
    return source.create_view([slice_.sizes[axis] for axis in retained_axes], strides, offset)


@register_op("memref.reinterpret_cast")
def _run_reinterpret_cast(machine: Machine, op: Op, source: Buffer, *dynamic: Array) -> Buffer:
    slice_ = Slice.from_op(op, dynamic)
    return source.create_view(slice_.sizes, slice_.strides, slice_.offsets[0])


@register_op("memref.view")
def _run_view(machine: Machine, op: Op, source: Buffer, shift: Array, *sizes: Array) -> Buffer:
    element, shape = get_element_type(op.result.type), shapes.resolve_shape(op.result.type, sizes)
    view = replace(
        source.create_view(shape, compute_row_major_strides(shape), 0), element=element, base=source.base + int(shift)
    )
    require(0 <= int(shift) <= source.size_in_bytes - view.size_in_bytes, "the view is out of bounds")
    require(view.base % get_alignment(element) == 0 or 0 in shape, f"byte {view.base} is not aligned for {element}")
    return view


def _expand_strides(strides: Sequence[int], groups: Sequence[Sequence[int]], shape: Sequence[int]) -> list[int]:
    """Return the strides of the axes of `shape`, given the stride of each group of axes when it is collapsed."""
    inner = (compute_row_major_strides([shape[axis] for axis in group]) for group in groups)
    split = [stride * step for stride, steps in zip(strides, inner, strict=True) for step in steps]
    return split or [1] * len(shape)


@register_op("memref.expand_shape")
def _run_expand_shape(machine: Machine, op: Op, source: Buffer, *dynamic: Array) -> Buffer:
    shape = shapes.compute_expanded_shape(op, source.shape, dynamic)
    return source.create_view(shape, _expand_strides(source.strides, shapes.get_reassociation(op), shape))


@register_op("memref.collapse_shape")
def _run_collapse_shape(machine: Machine, op: Op, source: Buffer) -> Buffer:
    groups, static_shape = shapes.get_reassociation(op), shapes.require_ranked(op.operands[0].type).shape
    # Compiled code takes the stride of the innermost axis that is not a unit in the type, even if its size is 1.
    strides = [
        source.strides[max((axis for axis in group if static_shape[axis] != 1), default=group[-1])] for group in groups
    ]
    shape, layout = shapes.compute_collapsed_shape(op, source.shape), get_layout(op.result.type)
    declared_strides = layout.strides if layout else compute_row_major_strides(shape)
    strides = [
        actual if declared is None else declared for actual, declared in zip(strides, declared_strides, strict=True)
    ]
    require(
        source.has_layout(_expand_strides(strides, groups, source.shape), None),
        f"the source does not collapse to {op.result.type}",
    )
    return source.create_view(shape, strides)


@register_op("memref.reshape")
def _run_reshape(machine: Machine, op: Op, source: Buffer, sizes: Buffer) -> Buffer:
    shape = shapes.read_shape_operand(sizes.read(), source.shape)
    require(source.has_layout(compute_row_major_strides(source.shape), None), "the source is not contiguous")
    return source.create_view(shape, compute_row_major_strides(shape))


@register_op("memref.transpose")
def _run_transpose(machine: Machine, op: Op, source: Buffer) -> Buffer:
    axes = op.get("permutation").positions
    return source.create_view([source.shape[axis] for axis in axes], [source.strides[axis] for axis in axes])


@register_op("memref.extract_strided_metadata")
def _run_extract_metadata(machine: Machine, op: Op, source: Buffer) -> list[Buffer | Array]:
    return [source.create_view((), (), 0), *map(create_index, (source.offset, *source.shape, *source.strides))]


@register_op("memref.extract_aligned_pointer_as_index")
def _run_extract_pointer(machine: Machine, op: Op, source: Buffer) -> Array:
    return create_index(source.allocation.address + source.base)
