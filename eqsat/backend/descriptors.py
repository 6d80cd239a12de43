"""Memref descriptors, and the flattening of any value into LLVM scalars for calls and block arguments."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from eqsat.backend.builder import FunctionBuilder, Operand
from eqsat.backend.llvm_types import UnsupportedError, convert_type, get_storage_type
from eqsat.backend.support.allocator import DONATED_BLOCK, NOT_ALLOCATED_BLOCK
from eqsat.ir.types import DYNAMIC, MemRefType, StridedLayout, Type, UnrankedType, is_memref

MAX_UNRANKED_RANK = 16
NOT_ALLOCATED, DONATED = (f"inttoptr (i64 {block} to ptr)" for block in (NOT_ALLOCATED_BLOCK, DONATED_BLOCK))
"""Values of `MemRef.block` for memory that the call has not allocated."""


@dataclass(frozen=True)
class MemRef:
    """A memref value. Its fields are separate registers or constants, and the offset and strides count elements."""

    element: Type
    block: Operand
    """The allocator's record of the buffer."""
    base: Operand
    offset: Operand
    sizes: Sequence[Operand]
    strides: Sequence[Operand]
    dynamic_rank: Operand | None = None
    """Set for an unranked memref, whose `sizes` and `strides` are padded with 1 to `MAX_UNRANKED_RANK` entries."""


type NativeValue = Operand | MemRef


def compute_row_major_strides(builder: FunctionBuilder, sizes: Sequence[Operand]) -> list[Operand]:
    strides: list[Operand] = [1] * len(sizes)
    for axis in reversed(range(len(sizes) - 1)):
        strides[axis] = builder.multiply(strides[axis + 1], sizes[axis + 1])
    return strides


def create_contiguous(
    builder: FunctionBuilder, element: Type, block: Operand, base: Operand, sizes: Sequence[Operand]
) -> MemRef:
    return MemRef(element, block, base, 0, sizes, compute_row_major_strides(builder, sizes))


def get_layout(memref_type: MemRefType) -> StridedLayout | None:
    if isinstance(memref_type.layout, str):
        raise UnsupportedError(f"the layout of {memref_type} is not strided")
    return memref_type.layout


def fill_dynamic_sizes(shape: Sequence[int], dynamic_sizes: Iterable[Operand]) -> list[Operand]:
    remaining = iter(dynamic_sizes)
    return [next(remaining) if size == DYNAMIC else size for size in shape]


def emit_address(builder: FunctionBuilder, memref: MemRef, indices: Sequence[Operand] = ()) -> Operand:
    """Return the address of the element at `indices`. Missing trailing indices are 0."""
    address, storage_type = memref.base, get_storage_type(memref.element)
    # One step for each term lets LLVM hoist the steps of the outer dimensions out of inner loops.
    for term in [memref.offset, *map(builder.multiply, indices, memref.strides, strict=False)]:
        if term != 0:
            address = builder.emit(f"getelementptr {storage_type}, ptr {address}, i64 {term}")
    return address


@cache
def _get_field_types(value_type: Type) -> tuple[str, ...]:
    if not is_memref(value_type):
        return (str(convert_type(value_type)),)
    if isinstance(value_type, UnrankedType):
        return ("ptr", "ptr", *["i64"] * (2 + 2 * MAX_UNRANKED_RANK))
    if not isinstance(value_type, MemRefType):
        raise UnsupportedError(f"values of type {value_type} are not supported")
    return ("ptr", "ptr", *["i64"] * _list_static_fields(value_type).count(None))


@cache
def _list_static_fields(memref_type: MemRefType) -> tuple[int | None, ...]:
    """Return the sizes, followed by the offset and strides of a strided layout. None marks a dynamic field."""
    layout = get_layout(memref_type)
    sizes = tuple(None if size == DYNAMIC else size for size in memref_type.shape)
    return (*sizes, layout.offset, *layout.strides) if layout else sizes


def flatten_types(value_types: Iterable[Type]) -> list[str]:
    return [field_type for value_type in value_types for field_type in _get_field_types(value_type)]


def flatten_values(value_types: Iterable[Type], values: Iterable[NativeValue]) -> list[Operand]:
    """Return the fields of `values` that their types do not determine."""
    fields: list[Operand] = []
    for value_type, value in zip(value_types, values, strict=True):
        if not isinstance(value, MemRef):
            fields.append(value)
            continue
        fields += [value.block, value.base]
        all_fields = [*value.sizes, value.offset, *value.strides]
        if isinstance(value_type, MemRefType):
            static_fields = _list_static_fields(value_type)
            fields += [field for field, static in zip(all_fields, static_fields, strict=False) if static is None]
        else:
            assert value.dynamic_rank is not None
            fields += [value.dynamic_rank, *all_fields]
    return fields


def unflatten_values(
    builder: FunctionBuilder, value_types: Iterable[Type], fields: Iterable[Operand]
) -> list[NativeValue]:
    """The inverse of `flatten_values`."""
    remaining = iter(fields)
    return [_unflatten_value(builder, value_type, remaining) for value_type in value_types]


def _unflatten_value(builder: FunctionBuilder, value_type: Type, fields: Iterator[Operand]) -> NativeValue:
    if not isinstance(value_type, MemRefType | UnrankedType):
        return next(fields)
    block, base = next(fields), next(fields)
    if isinstance(value_type, MemRefType):
        dynamic_rank, rank, static_fields = None, value_type.rank, _list_static_fields(value_type)
    else:
        dynamic_rank, rank, static_fields = next(fields), MAX_UNRANKED_RANK, (None,) * (1 + 2 * MAX_UNRANKED_RANK)
    values = [next(fields) if static is None else static for static in static_fields]
    if len(values) == rank:
        return create_contiguous(builder, value_type.element, block, base, values)
    return MemRef(value_type.element, block, base, values[rank], values[:rank], values[rank + 1 :], dynamic_rank)
