"""Infers the strides of views as MLIR's verifier does, and also tracks which dimensions are contiguous."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from eqsat.dialects.enodes import Window
from eqsat.ir import types
from eqsat.ir.types import (
    DYNAMIC,
    MemRefType,
    Shape,
    StridedLayout,
    TensorType,
    Type,
    get_element_type,
    get_static_size,
    is_tensor,
)

# Matches an affine map in which every stride, and the offset, is a symbol.
_SYMBOLIC_LAYOUT = re.compile(r"-> \((?=.*(\(|\+ )s\d+|s\d+)((d\d+ \* )?s\d+( \+ )?)+\)>$")

type _StaticInt = int | None
"""None is a dynamic value."""


@dataclass(frozen=True)
class Layout:
    type: Type
    contiguous: tuple[bool, ...] = ()
    """For each dimension but the last, whether its stride is known to be the next one's stride times size.

    MLIR's verifier accepts any dynamic stride in a collapse, so the type alone cannot justify one.
    """

    @property
    def ranked_type(self) -> MemRefType:
        assert isinstance(self.type, MemRefType)
        return self.type

    @property
    def is_identity(self) -> bool:
        """Whether the buffer may be cast to the identity layout. An unranked buffer always has that layout."""
        if not isinstance(self.type, MemRefType) or self.type.layout is None:
            return True
        actual = get_strides(self.type)
        return actual.offset == 0 and actual.strides == _get_identity_strides(self.type.shape) and all(self.contiguous)


def get_layout(memref_type: Type) -> Layout:
    """Return the layout that `memref_type` implies by itself."""
    if not isinstance(memref_type, MemRefType):
        return Layout(memref_type)
    if memref_type.layout is None:
        return Layout(memref_type, (True,) * max(0, memref_type.rank - 1))
    pairs = zip(pairwise(get_strides(memref_type).strides), memref_type.shape[1:], strict=True)
    contiguous = (
        outer is not None and outer == _multiply(inner, get_static_size(size)) for (outer, inner), size in pairs
    )
    return Layout(memref_type, tuple(contiguous))


def get_memory_space(memref_type: Type | None) -> str:
    """Return the memory space as MLIR text. The default one is ""."""
    return memref_type.space if isinstance(memref_type, MemRefType) else ""


def get_identity_type(tensor_type: Type, memory_space: str = "") -> Type:
    """Return the memref type with the identity layout for `tensor_type`. Any other type is returned unchanged."""
    if isinstance(tensor_type, TensorType):
        return types.get_memref_type(tensor_type.shape, tensor_type.element, None, memory_space)
    return types.get_unranked_type(get_element_type(tensor_type), False) if is_tensor(tensor_type) else tensor_type


def get_fully_dynamic_type(tensor_type: Type, memory_space: str = "") -> Type:
    """Return the memref type to which every buffer of `tensor_type` can be cast."""
    if not isinstance(tensor_type, types.ShapedType):
        return get_identity_type(tensor_type)
    layout = StridedLayout((None,) * tensor_type.rank, None)
    return types.get_memref_type(tensor_type.shape, tensor_type.element, layout, memory_space)


def get_strides(memref_type: MemRefType) -> StridedLayout:
    if memref_type.layout is None:
        return StridedLayout(_get_identity_strides(memref_type.shape), 0)
    if isinstance(memref_type.layout, StridedLayout):
        return memref_type.layout
    return StridedLayout((None,) * memref_type.rank, None)


def accepts_identity_layout(memref_type: MemRefType) -> bool:
    """Return whether a buffer with the identity layout can be cast to `memref_type`."""
    if isinstance(memref_type.layout, str) and not _SYMBOLIC_LAYOUT.search(memref_type.layout):
        return False
    required = get_strides(memref_type)
    pairs = zip((required.offset, *required.strides), (0, *_get_identity_strides(memref_type.shape)), strict=True)
    return all(required_entry in (None, identity_entry) for required_entry, identity_entry in pairs)


def infer_subview_layout(source: Layout, window: Window) -> Layout:
    source_type, dims = source.ranked_type, window.retained_dims
    source_strides = get_strides(source_type)
    offsets, steps = (
        [entry if isinstance(entry, int) else None for entry in entries] for entries in (window.offsets, window.strides)
    )
    offset = source_strides.offset
    for start, stride in zip(offsets, source_strides.strides, strict=True):
        skipped = _multiply(start, stride)
        offset = None if offset is None or skipped is None else offset + skipped
    shape = tuple(size if isinstance(size, int) else DYNAMIC for size in window.sizes)
    strides = tuple(_multiply(source_strides.strides[dim], steps[dim]) for dim in dims)
    contiguous = [
        inner == outer + 1
        and source.contiguous[outer]
        and steps[outer] == steps[inner] == 1
        and shape[inner] == source_type.shape[inner] != DYNAMIC
        for outer, inner in pairwise(dims)
    ]
    return _create_layout(source_type, tuple(shape[dim] for dim in dims), StridedLayout(strides, offset), contiguous)


def infer_cast_layout(source: Layout, tensor_type: Type) -> Layout | None:
    """Return the layout after a cast to the shape of `tensor_type`, or None if `source` allows no such cast."""
    memory_space = get_memory_space(source.type)
    if not isinstance(tensor_type, TensorType):
        return get_layout(get_identity_type(tensor_type)) if source.is_identity and not memory_space else None
    if not isinstance(source.type, MemRefType) or source.type.layout is None:
        return get_layout(get_identity_type(tensor_type, memory_space))
    return _create_layout(source.type, tensor_type.shape, get_strides(source.type), source.contiguous)


def infer_expand_layout(source: Layout, group_sizes: Sequence[int], shape: Shape) -> Layout:
    source_type = source.ranked_type
    if _has_identity_map(source_type):
        return _create_layout(source_type, shape, None, [True] * max(0, len(shape) - 1))
    source_strides = get_strides(source_type)
    strides: list[_StaticInt] = [] if group_sizes else [1] * len(shape)
    contiguous = [] if group_sizes else [True] * len(shape)
    for dim, (start, stop) in enumerate(pairwise(accumulate(group_sizes, initial=0))):
        inner_sizes = map(get_static_size, reversed(shape[start + 1 : stop]))
        strides += reversed(list(accumulate([source_strides.strides[dim], *inner_sizes], _multiply)))
        contiguous += [True] * (stop - start - 1) + [dim < len(source.contiguous) and source.contiguous[dim]]
    return _create_layout(source_type, shape, StridedLayout(tuple(strides), source_strides.offset), contiguous[:-1])


def infer_collapse_layout(source: Layout, group_sizes: Sequence[int], shape: Shape) -> Layout | None:
    """Return None if the elements of some reassociation group are not evenly spaced."""
    source_type = source.ranked_type
    if _has_identity_map(source_type):
        return _create_layout(source_type, shape, None, [True] * max(0, len(shape) - 1))
    source_strides, sizes = get_strides(source_type), source_type.shape
    strides: list[_StaticInt] = []
    groups = list(pairwise(accumulate(group_sizes, initial=0)))
    for start, stop in groups:
        non_unit_dims = [dim for dim in range(start, stop) if sizes[dim] != 1] or [start]
        for outer, inner in pairwise(non_unit_dims):
            required_stride = _multiply(source_strides.strides[inner], get_static_size(sizes[inner]))
            has_required_stride = required_stride is not None and required_stride == source_strides.strides[outer]
            if not (has_required_stride or all(source.contiguous[outer:inner])):
                return None
        last = non_unit_dims[-1]
        strides.append(source_strides.strides[last] if sizes[last] != DYNAMIC or last == start else None)
    contiguous = [all(source.contiguous[start : next_stop - 1]) for (start, _), (_, next_stop) in pairwise(groups)]
    return _create_layout(source_type, shape, StridedLayout(tuple(strides), source_strides.offset), contiguous)


def _has_identity_map(memref_type: MemRefType) -> bool:
    """MLIR tests the layout as an affine map. A strided layout can be the identity map only at rank 1."""
    return memref_type.layout in (None, StridedLayout((1,), 0))


def _multiply(left: _StaticInt, right: _StaticInt) -> _StaticInt:
    if 0 in (left, right):
        return 0
    return None if left is None or right is None else left * right


def _get_identity_strides(shape: Shape) -> tuple[_StaticInt, ...]:
    # MLIR infers a dynamic stride outside a dimension of size zero.
    sizes = (size if size > 0 else None for size in reversed(shape[1:]))
    return tuple(accumulate([1, *sizes], _multiply))[::-1] if shape else ()


def _create_layout(
    source_type: MemRefType, shape: Shape, strides: StridedLayout | None, contiguous: Sequence[bool]
) -> Layout:
    view_type = types.get_memref_type(shape, source_type.element, strides, source_type.space)
    pairs = zip(contiguous, get_layout(view_type).contiguous, strict=True)
    return Layout(view_type, tuple(map(any, pairs)))
