"""Allocation, globals, loads, stores and copies."""

import math
from collections.abc import Sequence
from dataclasses import replace

from eqsat.backend.builder import Operand
from eqsat.backend.descriptors import (
    NOT_ALLOCATED,
    MemRef,
    compute_row_major_strides,
    create_contiguous,
    emit_address,
    fill_dynamic_sizes,
    get_layout,
)
from eqsat.backend.emitter import Emitter, register_lowering
from eqsat.backend.llvm_types import LlvmType, UnsupportedError, convert_type, get_storage_type
from eqsat.backend.ops.integers import emit_resize
from eqsat.backend.support.allocator import DEFAULT_ALIGNMENT
from eqsat.ir.operation import Op
from eqsat.ir.types import BOOL, MemRefType, Type, get_byte_width

_MAX_STACK_BUFFER_BYTES = 32 * 1024


def get_result_memref_type(op: Op) -> MemRefType:
    if not isinstance(op.result.type, MemRefType):
        raise UnsupportedError(f"a result of type {op.result.type} is not supported")
    return op.result.type


def get_alignment(element: Type) -> int:
    """Return the alignment that accesses assume, which is no more than NumPy guarantees."""
    return get_storage_type(element).width // 8


def emit_from_storage(emitter: Emitter, stored: Operand, element: Type, value_type: LlvmType) -> Operand:
    storage_type = value_type.with_element(get_storage_type(element).element)
    if element is BOOL:
        return emitter.emit(f"icmp ne {storage_type} {stored}, zeroinitializer")
    return emit_resize(emitter, stored, storage_type, value_type, is_signed=False)


def emit_to_storage(emitter: Emitter, value: Operand, element: Type, value_type: LlvmType) -> Operand:
    storage_type = value_type.with_element(get_storage_type(element).element)
    is_signed = element is not BOOL and element.text.startswith(("i", "si"))
    return emit_resize(emitter, value, value_type, storage_type, is_signed=is_signed)


def emit_load(emitter: Emitter, memref: MemRef, indices: Sequence[Operand]) -> Operand:
    element, address = memref.element, emit_address(emitter, memref, indices)
    stored = emitter.emit(f"load {get_storage_type(element)}, ptr {address}, align {get_alignment(element)}")
    return emit_from_storage(emitter, stored, element, convert_type(element))


def emit_store(emitter: Emitter, value: Operand, memref: MemRef, indices: Sequence[Operand]) -> None:
    element, address = memref.element, emit_address(emitter, memref, indices)
    stored = emit_to_storage(emitter, value, element, convert_type(element))
    emitter.emit_void(f"store {get_storage_type(element)} {stored}, ptr {address}, align {get_alignment(element)}")


@register_lowering("memref.load")
def _lower_load(emitter: Emitter, op: Op, memref: MemRef, *indices: Operand) -> Operand:
    return emit_load(emitter, memref, indices)


@register_lowering("memref.store")
def _lower_store(emitter: Emitter, op: Op, value: Operand, memref: MemRef, *indices: Operand) -> None:
    emit_store(emitter, value, memref, indices)


def emit_byte_count(emitter: Emitter, op: Op, element: Type, sizes: Sequence[Operand]) -> Operand:
    """Return the bytes of a contiguous buffer. A negative size, or a product that overflows, fails the call."""
    max_index = 2**63 - 1
    static_bytes = get_byte_width(element) * math.prod(size for size in sizes if isinstance(size, int))
    conditions = [emitter.compare("ule", size, max_index) for size in sizes]
    byte_count: Operand = max(0, min(static_bytes, max_index))
    for size in sizes:
        if not isinstance(size, int):
            # The product saturates, so that a later factor of 0 still gives 0.
            byte_count = emitter.emit(f"call i64 @llvm.smul.fix.sat(i64 {byte_count}, i64 {size}, i32 0)")
    conditions.append(emitter.compare("ult", byte_count, max_index))
    emitter.emit_check(emitter.conjoin(conditions), op, "the size of the buffer is negative or overflows")
    return byte_count


def emit_allocation(
    emitter: Emitter, op: Op, element: Type, sizes: Sequence[Operand], alignment: int = DEFAULT_ALIGNMENT
) -> MemRef:
    byte_count = emit_byte_count(emitter, op, element, sizes)
    block = emitter.emit(f"call ptr @eqsat_allocate(ptr %workspace, i64 {byte_count}, i64 {alignment})")
    amount = f"{byte_count:,} bytes" if isinstance(byte_count, int) else "a buffer of dynamic size"
    emitter.emit_check(emitter.emit(f"icmp ne ptr {block}, null"), op, f"out of memory: failed to allocate {amount}")
    return create_contiguous(emitter, element, block, emitter.emit(f"load ptr, ptr {block}"), sizes)


def has_row_major_layout(emitter: Emitter, memref_type: MemRefType, sizes: Sequence[Operand]) -> bool:
    """Whether a contiguous buffer of `sizes` at offset 0 always satisfies the layout of `memref_type`."""
    layout = get_layout(memref_type)
    if layout is None:
        return True
    actual_fields = [0, *compute_row_major_strides(emitter, sizes)]
    return all(
        stated in (None, actual) for stated, actual in zip((layout.offset, *layout.strides), actual_fields, strict=True)
    )


@register_lowering("memref.alloc", "memref.alloca")
def _lower_allocation(emitter: Emitter, op: Op, *operands: Operand) -> MemRef:
    memref_type = get_result_memref_type(op)
    element, sizes = memref_type.element, fill_dynamic_sizes(memref_type.shape, operands)
    if len(operands) > op.get("operandSegmentSizes")[0] or not has_row_major_layout(emitter, memref_type, sizes):
        raise UnsupportedError(f"an allocation with the layout of {memref_type} is not supported")
    alignment = max(op.get("alignment") or 1, DEFAULT_ALIGNMENT)
    if op.name == "memref.alloca" and memref_type.static and not emitter.is_in_unstructured_region:
        byte_count = math.prod(memref_type.shape) * get_byte_width(element)
        if max(byte_count, alignment) <= _MAX_STACK_BUFFER_BYTES:
            base = emitter.emit_entry_alloca(f"[{byte_count} x i8]", alignment)
            return create_contiguous(emitter, element, NOT_ALLOCATED, base, sizes)
    # Any other `alloca` could overflow the stack. The runtime frees it when the call ends.
    return emit_allocation(emitter, op, element, sizes, alignment)


@register_lowering("memref.dealloc")
def _lower_deallocation(emitter: Emitter, op: Op, memref: MemRef) -> None:
    emitter.emit_void(f"call void @eqsat_free(ptr %workspace, ptr {memref.block})")


@register_lowering("memref.get_global")
def _lower_global(emitter: Emitter, op: Op) -> MemRef:
    memref_type, definition = get_result_memref_type(op), emitter.module.symbols[op.get("name")]
    if "initial_value" not in definition.attributes:
        raise UnsupportedError(f"the global {op.attributes['name']} is external")
    if not has_row_major_layout(emitter, memref_type, memref_type.shape):
        raise UnsupportedError(f"a global with the layout of {memref_type} is not supported")
    names = emitter.module.global_names
    name = names.setdefault(definition, f"eqsat_global_{len(names)}")
    return create_contiguous(emitter, memref_type.element, NOT_ALLOCATED, f"@{name}", memref_type.shape)


def emit_copy(emitter: Emitter, source: MemRef, target: MemRef) -> None:
    """Copy the innermost dimensions that are contiguous in both memrefs by `memmove`, and loop over the others."""
    sizes, outer_rank = source.sizes, len(source.sizes)
    run_length: Operand = 1
    row_major_strides = compute_row_major_strides(emitter, sizes)
    while outer_rank:
        axis = outer_rank - 1
        if sizes[axis] != 1 and not source.strides[axis] == target.strides[axis] == row_major_strides[axis]:
            break
        outer_rank, run_length = axis, emitter.multiply(run_length, sizes[axis])
    byte_count = emitter.multiply(run_length, get_byte_width(source.element))

    def emit_run(indices: Sequence[Operand], _: Sequence[Operand]) -> Sequence[Operand]:
        target_address, source_address = emit_address(emitter, target, indices), emit_address(emitter, source, indices)
        arguments = f"ptr {target_address}, ptr {source_address}, i64 {byte_count}, i1 false"
        emitter.emit_void(f"call void @llvm.memmove({arguments})")
        return ()

    emitter.emit_loop_nest([(0, size, 1) for size in sizes[:outer_rank]], emit_run)


def emit_clone(emitter: Emitter, op: Op, source: MemRef) -> MemRef:
    """Return a contiguous copy of `source` in a new buffer."""
    clone = emit_allocation(emitter, op, source.element, source.sizes)
    emit_copy(emitter, source, clone)
    return replace(clone, dynamic_rank=source.dynamic_rank)


@register_lowering("memref.copy")
def _lower_copy(emitter: Emitter, op: Op, source: MemRef, target: MemRef) -> None:
    # The zip ends early if only one memref is ranked, and then the other's remaining sizes must be padding.
    rank = min(len(source.sizes), len(target.sizes))
    size_pairs = [*zip(source.sizes, target.sizes, strict=False)]
    size_pairs += [(size, 1) for size in (*source.sizes[rank:], *target.sizes[rank:])]
    are_equal = emitter.conjoin([emitter.compare("eq", *pair) for pair in size_pairs])
    emitter.emit_check(are_equal, op, "the source and the target of 'memref.copy' have different sizes")
    emit_copy(emitter, replace(source, sizes=source.sizes[:rank]), target)


@register_lowering("bufferization.clone")
def _lower_clone(emitter: Emitter, op: Op, source: MemRef) -> MemRef:
    if isinstance(op.result.type, MemRefType) and not has_row_major_layout(emitter, op.result.type, source.sizes):
        raise UnsupportedError(f"an allocation with the layout of {op.result.type} is not supported")
    return emit_clone(emitter, op, source)
