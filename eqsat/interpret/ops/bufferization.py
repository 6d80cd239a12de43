"""The ops of the bufferization dialect, which convert between tensors and buffers."""

from dataclasses import replace
from typing import Any

import numpy as np

from eqsat.interpret import shapes
from eqsat.interpret.backing import BackedTensor, Backing, create_backed_tensor
from eqsat.interpret.faults import require, require_shape
from eqsat.interpret.machine import Machine, register_op
from eqsat.interpret.memory import Buffer, Origin, read_contents
from eqsat.interpret.values import Array, create_undefined
from eqsat.ir.operation import Op
from eqsat.ir.types import get_element_type


def _record_tensor_access(op: Op, buffer: Buffer) -> None:
    """Check `restrict`: no other op may give tensors access to the memory. Views of one memref are tolerated."""
    accesses = buffer.allocation.tensor_accesses
    accesses.add((buffer.argument, "restrict" in op.attributes))
    has_two_sources = len({argument for argument, _ in accesses}) > 1
    require(not (has_two_sources and any(restrict for _, restrict in accesses)), "a restrict memref has an alias")


@register_op("bufferization.to_tensor")
def _run_to_tensor(machine: Machine, op: Op, source: Buffer) -> Array:
    _record_tensor_access(op, source)
    return create_backed_tensor(machine.memory, source, writable="writable" in op.attributes)


@register_op("bufferization.to_buffer")
def _run_to_buffer(machine: Machine, op: Op, source: Array) -> Buffer:
    """Return the memory that backs `source` if its layout and writability allow, and otherwise a private buffer."""
    read_only, value = "read_only" in op.attributes, source.read()
    if isinstance(source, BackedTensor) and source.backing.version is not None:
        view = source.backing.find_view() if read_only or source.backing.writable else None
        if view and view.matches_type(op.result.type):
            return replace(view, read_only=view.read_only or read_only)
    buffer = machine.memory.allocate_copy(value, op.result.type, Origin.TENSOR, writable=not read_only)
    producer = op.operands[0].op
    if (producer is not None and producer.name == "arith.constant") or source in machine.read_only_tensors:
        machine.read_only_copies[buffer.allocation] = buffer.allocation.version
        buffer.allocation.origin = Origin.READ_ONLY_TENSOR
    return buffer


@register_op("bufferization.alloc_tensor")
def _run_alloc_tensor(machine: Machine, op: Op, *operands: Array) -> Array:
    sizes, copied, _ = shapes.group_operands(op, operands)
    if copied:
        return read_contents(copied[0]).rearrange(np.asarray)
    return create_undefined(shapes.resolve_shape(op.result.type, sizes), get_element_type(op.result.type))


@register_op("bufferization.dealloc_tensor")
def _run_dealloc_tensor(machine: Machine, op: Op, source: Array) -> None:
    """A tensor is a value: there is nothing to free."""


@register_op("bufferization.materialize_in_destination")
def _run_materialize(machine: Machine, op: Op, source: Array, target: Array | Buffer) -> Array | None:
    """Write `source` to `target`, or to the memory that the tensor `target` names."""
    require_shape(source.shape, target.shape)
    value = source.read()
    if isinstance(target, Buffer):
        _record_tensor_access(op, target)
        target = create_backed_tensor(machine.memory, target, writable=True)
    if not isinstance(target, BackedTensor):
        return value
    backing = target.backing
    require(backing.writable, "the destination is a read-only tensor")
    if _overlaps_partly(source, backing):
        machine.memory.record_fault("the source of a materialization overlaps its destination")
    backing.write(value)
    allocation = backing.buffer.allocation
    allocation.is_materialization_target = True
    return BackedTensor(value, replace(backing, version=allocation.version)) if op.results else None


def _overlaps_partly(source: Array, target: Backing) -> bool:
    if not isinstance(source, BackedTensor) or source.backing.version is None or 0 in source.shape:
        return False
    if source.backing.buffer.allocation is not target.buffer.allocation:
        return False
    read, written = source.backing.addresses, target.addresses
    return not np.array_equal(read, written) and bool(np.isin(read, written).any())


@register_op("bufferization.clone")
def _run_clone(machine: Machine, op: Op, source: Buffer) -> Buffer:
    clone = machine.memory.allocate(op.result.type, source.shape, Origin.HEAP)
    machine.memory.copy(source, clone)
    return clone


@register_op("bufferization.dealloc")
def _run_dealloc(machine: Machine, op: Op, *operands: Any) -> list[Array]:
    buffers, conditions, retained = shapes.group_operands(op, operands)
    owned = [buffer.allocation for buffer, condition in zip(buffers, conditions, strict=True) if int(condition)]
    retained_allocations = [buffer.allocation for buffer in retained]
    for allocation in dict.fromkeys(owned):
        if allocation not in retained_allocations:
            machine.memory.free(allocation)
    return [Array(np.bool_(allocation in owned)) for allocation in retained_allocations]
