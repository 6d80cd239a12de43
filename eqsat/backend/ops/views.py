"""Ops that compute or query memref descriptors. Those that depend on dynamic sizes check them at run time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from eqsat.backend.builder import Operand
from eqsat.backend.descriptors import (
    MAX_UNRANKED_RANK,
    MemRef,
    NativeValue,
    compute_row_major_strides,
    create_contiguous,
    emit_address,
    fill_dynamic_sizes,
    flatten_values,
    get_layout,
    unflatten_values,
)
from eqsat.backend.emitter import Emitter, register_lowering
from eqsat.backend.llvm_types import LlvmType, UnsupportedError, convert_type
from eqsat.backend.ops.integers import emit_resize
from eqsat.backend.ops.memory import emit_byte_count, emit_load, get_result_memref_type
from eqsat.backend.ops.operands import get_mixed_list
from eqsat.ir.operation import Op
from eqsat.ir.types import DYNAMIC, MemRefType, UnrankedType


def _apply_result_type(emitter: Emitter, op: Op, memref: MemRef) -> NativeValue:
    """Replace each field of `memref` that the result type of `op` determines."""
    return unflatten_values(emitter, [op.result.type], flatten_values([op.result.type], [memref]))[0]


def _get_window(op: Op, dynamic_values: Sequence[Operand]) -> list[list[Operand]]:
    remaining = iter(dynamic_values)
    return [get_mixed_list(op, f"static_{name}", remaining) for name in ("offsets", "sizes", "strides")]


def _get_reassociation(op: Op) -> list[list[int]]:
    return [[axis.value for axis in group.value] for group in op.get("reassociation")]


def _check_equal(emitter: Emitter, op: Op, pairs: Sequence[tuple[Operand, Operand]], message: str) -> None:
    emitter.emit_check(emitter.conjoin([emitter.compare("eq", *pair) for pair in pairs]), op, message)


@register_lowering("memref.subview")
def _lower_subview(emitter: Emitter, op: Op, source: MemRef, *dynamic_values: Operand) -> NativeValue:
    starts, sizes, steps = _get_window(op, dynamic_values)
    offset, conditions = source.offset, []
    for start, size, step, extent, stride in zip(starts, sizes, steps, source.sizes, source.strides, strict=True):
        offset = emitter.add(offset, emitter.multiply(start, stride))
        last = emitter.add(start, emitter.multiply(emitter.add(size, -1), step))
        ends_are_inside = emitter.conjoin([emitter.compare("ult", end, extent) for end in (start, last)])
        is_empty, start_is_valid = emitter.compare("eq", size, 0), emitter.compare("ule", start, extent)
        conditions += [
            emitter.compare("ult", size, 2**63 - 1),
            emitter.emit_select(is_empty, "i1", start_is_valid, ends_are_inside),
        ]
    emitter.emit_check(emitter.conjoin(conditions), op, "the slice is out of bounds")

    # A rank-reducing subview drops axes of static size 1. Their strides never matter, so any choice among them works.
    result_shape, static_sizes = get_result_memref_type(op).shape, op.get("static_sizes")
    kept_axes: list[int] = []
    for axis, static_size in enumerate(static_sizes):
        if static_size != 1 or result_shape[len(kept_axes) : len(kept_axes) + 1] == (1,):
            kept_axes.append(axis)
    strides = [emitter.multiply(source.strides[axis], steps[axis]) for axis in kept_axes]
    view = replace(source, offset=offset, sizes=[sizes[axis] for axis in kept_axes], strides=strides)
    return _apply_result_type(emitter, op, view)


@register_lowering("memref.reinterpret_cast")
def _lower_reinterpret_cast(emitter: Emitter, op: Op, source: MemRef, *dynamic_values: Operand) -> MemRef:
    (offset,), sizes, strides = _get_window(op, dynamic_values)
    return MemRef(source.element, source.block, source.base, offset, sizes, strides)


@register_lowering("memref.view")
def _lower_view(emitter: Emitter, op: Op, source: MemRef, byte_offset: Operand, *dynamic_sizes: Operand) -> MemRef:
    view_type = get_result_memref_type(op)
    sizes = fill_dynamic_sizes(view_type.shape, dynamic_sizes)
    end = emitter.add(byte_offset, emit_byte_count(emitter, op, view_type.element, sizes))
    is_inside = emitter.conjoin([emitter.compare("ule", bound, source.sizes[0]) for bound in (byte_offset, end)])
    emitter.emit_check(is_inside, op, "the view is out of bounds")
    base = emit_address(emitter, source, [byte_offset])
    return create_contiguous(emitter, view_type.element, source.block, base, sizes)


@register_lowering("memref.expand_shape")
def _lower_expand_shape(emitter: Emitter, op: Op, source: MemRef, *dynamic_sizes: Operand) -> NativeValue:
    sizes = get_mixed_list(op, "static_output_shape", iter(dynamic_sizes))
    strides: list[Operand] = [] if source.sizes else [1] * len(sizes)
    size_pairs = []
    for group, source_size, source_stride in zip(_get_reassociation(op), source.sizes, source.strides, strict=True):
        group_sizes = [sizes[axis] for axis in group]
        size_pairs.append((emitter.multiply_all(group_sizes), source_size))
        strides += [emitter.multiply(source_stride, step) for step in compute_row_major_strides(emitter, group_sizes)]
    _check_equal(emitter, op, size_pairs, "the expanded sizes do not multiply to the size of the source")
    return _apply_result_type(emitter, op, replace(source, sizes=sizes, strides=strides))


@register_lowering("memref.collapse_shape")
def _lower_collapse_shape(emitter: Emitter, op: Op, source: MemRef) -> NativeValue:
    groups = _get_reassociation(op)
    if not groups:
        _check_equal(emitter, op, [(size, 1) for size in source.sizes], "a collapsed size is not 1")
    sizes = [emitter.multiply_all(source.sizes[axis] for axis in group) for group in groups]
    strides = []
    for outermost_axis, *inner_axes in groups:
        # The stride of a group is that of its innermost axis whose size is not 1.
        stride = source.strides[outermost_axis]
        for axis in inner_axes:
            stride = emitter.emit_select(
                emitter.compare("eq", source.sizes[axis], 1), "i64", stride, source.strides[axis]
            )
        strides.append(stride)
    return _apply_result_type(emitter, op, replace(source, sizes=sizes, strides=strides))


@register_lowering("memref.reshape")
def _lower_reshape(emitter: Emitter, op: Op, source: MemRef, shape: MemRef) -> MemRef:
    is_unranked, (rank,) = isinstance(op.result.type, UnrankedType), shape.sizes

    def load_size(axis: int) -> Operand:
        size = emit_load(emitter, shape, [axis])
        return emit_resize(emitter, size, convert_type(shape.element), LlvmType("i64"), is_signed=True)

    sizes: list[Operand] = []
    if is_unranked:
        message = f"the rank of an unranked memref is above the limit of {MAX_UNRANKED_RANK}"
        emitter.emit_check(emitter.compare("ule", rank, MAX_UNRANKED_RANK), op, message)
        for axis in range(MAX_UNRANKED_RANK):
            present_block, absent_block = emitter.emit_branch(emitter.compare("ult", axis, rank))
            merge_block, emitter.block = emitter.create_block(["i64"]), absent_block
            emitter.emit_jump(merge_block, [1])
            emitter.block = present_block
            emitter.emit_jump(merge_block, [load_size(axis)])
            emitter.block = merge_block
            sizes += merge_block.parameters
    else:
        static_sizes = get_result_memref_type(op).shape
        sizes = [load_size(axis) if size == DYNAMIC else size for axis, size in enumerate(static_sizes)]
    old_bytes, new_bytes = (emit_byte_count(emitter, op, source.element, shape) for shape in (source.sizes, sizes))
    _check_equal(emitter, op, [(old_bytes, new_bytes)], "the reshape changes the number of elements")
    view = create_contiguous(emitter, source.element, source.block, emit_address(emitter, source), sizes)
    return replace(view, dynamic_rank=rank) if is_unranked else view


@register_lowering("memref.transpose")
def _lower_transpose(emitter: Emitter, op: Op, source: MemRef) -> MemRef:
    axes = op.get("permutation").positions
    return replace(source, sizes=[source.sizes[axis] for axis in axes], strides=[source.strides[axis] for axis in axes])


@register_lowering("memref.cast", "memref.memory_space_cast")
def _lower_cast(emitter: Emitter, op: Op, source: MemRef) -> NativeValue:
    result_type = op.result.type
    if not isinstance(result_type, MemRefType):
        if len(source.sizes) > MAX_UNRANKED_RANK:
            raise UnsupportedError(f"the rank of an unranked memref is limited to {MAX_UNRANKED_RANK}")
        padding = [1] * (MAX_UNRANKED_RANK - len(source.sizes))
        rank = _lower_rank(emitter, op, source)
        return replace(source, sizes=[*source.sizes, *padding], strides=[*source.strides, *padding], dynamic_rank=rank)
    rank = result_type.rank
    if source.dynamic_rank is not None and rank > MAX_UNRANKED_RANK:
        raise UnsupportedError(f"the rank of an unranked memref is limited to {MAX_UNRANKED_RANK}")
    size_pairs = [(_lower_rank(emitter, op, source), rank)]
    size_pairs += [(source.sizes[axis], size) for axis, size in enumerate(result_type.shape) if size != DYNAMIC]
    _check_equal(emitter, op, size_pairs, f"the sizes of the operand do not match {result_type}")
    view = replace(source, sizes=source.sizes[:rank], strides=source.strides[:rank], dynamic_rank=None)
    if get_layout(result_type) is None:
        view = replace(view, base=emit_address(emitter, view))
    return _apply_result_type(emitter, op, view)


@register_lowering("memref.rank")
def _lower_rank(emitter: Emitter, op: Op, memref: MemRef) -> Operand:
    return len(memref.sizes) if memref.dynamic_rank is None else memref.dynamic_rank


@register_lowering("memref.dim")
def _lower_dim(emitter: Emitter, op: Op, memref: MemRef, axis: Operand) -> Operand:
    result: Operand = 0
    for candidate, size in enumerate(memref.sizes):
        result = emitter.emit_select(emitter.compare("eq", axis, candidate), "i64", size, result)
    return result


@register_lowering("memref.extract_strided_metadata")
def _lower_metadata(emitter: Emitter, op: Op, memref: MemRef) -> list[Any]:
    return [replace(memref, offset=0, sizes=(), strides=()), memref.offset, *memref.sizes, *memref.strides]


@register_lowering("memref.extract_aligned_pointer_as_index")
def _lower_pointer(emitter: Emitter, op: Op, memref: MemRef) -> Operand:
    return emitter.emit(f"ptrtoint ptr {memref.base} to i64")
