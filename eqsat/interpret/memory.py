"""Allocations, memrefs as strided views of them, and memory statistics."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np

from eqsat.interpret.faults import LimitError, UndefinedBehaviourError, UnsupportedError, require, require_shape
from eqsat.interpret.limits import MAX_BYTES
from eqsat.interpret.values import Array, Data, normalize_mask, validate_shape
from eqsat.ir.types import MemRefType, Shape, StridedLayout, Type, get_byte_width, get_element_type
from eqsat.mlir.elements import get_dtype

_TAG_DTYPES = {1: "u1", 2: "u2", 4: "u4", 8: "u8", 16: "c16"}
_BYTES_PER_BYTE = 2
"""The data and its tag."""


@dataclass(frozen=True)
class MemoryCounts:
    """Stack memory and mutable globals count as allocations that live to the end. Arguments do not count."""

    allocations: int = 0
    allocated: int = 0
    peak: int = 0
    copied: int = 0


class Origin(Enum):
    HEAP = "a heap buffer"
    STACK = "a stack buffer"
    GLOBAL = "a global"
    ARGUMENT = "an argument"
    TENSOR = "the buffer of a tensor"
    READ_ONLY_TENSOR = "the buffer of a read-only tensor"
    """It behaves as a private copy. A bufferizer may omit that copy, so a write to it is recorded as a fault."""


class Allocation:
    """Each byte has a tag: the element type that it was last written under, or 0 if it is undefined."""

    def __init__(self, size: int, origin: Origin, address: int) -> None:
        self.size, self.origin, self.address = size, origin, address
        self.data = np.zeros(size, np.uint8)
        self.tags = np.zeros(size, np.uint8)
        self.alive = True
        self.writable = True
        self.returned_as_tensor = False
        self.version = 0
        """The number of writes."""
        self.is_materialization_target = False
        self.tensor_accesses: set[tuple[int, bool]] = set()
        """For each op that converts it to a tensor: `Buffer.argument` of its operand, and whether it has `restrict`."""
        self.is_aliased = False
        """Whether two arguments of the entry function view it."""
        self._tags_by_type: dict[Type, Data] = {}

    def get_tag(self, element: Type) -> Data:
        """Return the tags of all the bytes of one `element`, as one number."""
        if element not in self._tags_by_type:
            width = get_byte_width(element)
            self._tags_by_type[element] = np.full(width, len(self._tags_by_type) + 1, np.uint8).view(
                _TAG_DTYPES[width]
            )[0]
        return self._tags_by_type[element]


def compute_row_major_strides(shape: Sequence[int]) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(frozen=True, eq=False)
class Buffer:
    """The value of a memref: a strided view of `allocation`."""

    allocation: Allocation
    element: Type
    shape: Shape
    strides: Shape
    offset: int = 0
    base: int = 0
    """The byte of the allocation that `offset` counts elements from."""
    read_only: bool = False
    argument: int = 0
    """Distinguishes the views of two arguments that alias."""

    @property
    def size_in_bytes(self) -> int:
        return math.prod(self.shape) * get_byte_width(self.element)

    def _view_storage(self, storage: Data, dtype: Any) -> Data:
        """Return a NumPy view of `storage` with the sizes and strides of this buffer."""
        width = get_byte_width(self.element)
        if 0 in self.shape:
            return np.empty(self.shape, dtype)
        self.check_alive()
        start = self.base + self.offset * width
        spans = [(size - 1) * stride * width for size, stride in zip(self.shape, self.strides, strict=True)]
        low, high = sum(min(span, 0) for span in spans), sum(max(span, 0) for span in spans)
        require(start + low >= 0 and start + high + width <= storage.size, "an access is outside its allocation")
        return np.ndarray(self.shape, dtype, storage, start, [stride * width for stride in self.strides])

    @cached_property
    def _data(self) -> Data:
        return self._view_storage(self.allocation.data, get_dtype(self.element))

    @cached_property
    def _tags(self) -> Data:
        return self._view_storage(self.allocation.tags, _TAG_DTYPES[get_byte_width(self.element)])

    def check_alive(self) -> None:
        if not self.allocation.alive:
            raise UndefinedBehaviourError(f"{self.allocation.origin.value} is used after it is freed")

    def read(self, key: Any = ...) -> Array:
        self.check_alive()
        return Array(
            np.array(self._data[key]), normalize_mask(self._tags[key] != self.allocation.get_tag(self.element))
        )

    def write(self, value: Array, key: Any = ...) -> None:
        self.check_alive()
        if 0 not in self.shape:
            if self.read_only or not self.allocation.writable:
                raise UndefinedBehaviourError(f"{self.allocation.origin.value} is written, and it is read-only")
            self.allocation.version += 1
        tag = self.allocation.get_tag(self.element)
        self._data[key] = value.data
        self._tags[key] = tag if value.undefined is None else np.where(value.undefined, 0, tag)

    def addresses(self, key: Sequence[Data]) -> Data:
        """Return the byte offset in the allocation of each element that `key` indexes."""
        elements = self.offset + sum(index * stride for index, stride in zip(key, self.strides, strict=True))
        return self.base + elements * get_byte_width(self.element)

    def overlaps(self, other: Buffer) -> bool:
        if self.allocation is not other.allocation or not np.may_share_memory(self._tags, other._tags):
            return False
        coverage = np.zeros(self.allocation.size, np.uint8)
        self._view_storage(coverage, self._tags.dtype)[...] = self.allocation.get_tag(self.element)
        return bool(other._view_storage(coverage, other._tags.dtype).any())

    @property
    def may_overlap_itself(self) -> bool:
        span = 0
        for stride, size in sorted(zip(map(abs, self.strides), self.shape, strict=True)):
            if size > 1 and stride <= span:
                return 0 not in self.shape
            span += stride * (size - 1)
        return False

    def has_layout(self, strides: Sequence[int | None], offset: int | None) -> bool:
        """Return whether the buffer has `strides` and `offset`.

        None matches anything, as does the stride of a unit dimension.
        """
        axes = zip(self.shape, self.strides, strides, strict=True)
        matches = offset in (None, self.offset) and all(
            size == 1 or expected in (None, actual) for size, actual, expected in axes
        )
        return matches or 0 in self.shape

    def matches_type(self, type_: Type) -> bool:
        if not isinstance(type_, MemRefType):
            return True
        layout = get_layout(type_)
        return (
            self.has_layout(layout.strides, layout.offset)
            if layout
            else self.has_layout(compute_row_major_strides(self.shape), 0)
        )

    def create_view(self, shape: Sequence[int], strides: Sequence[int], offset: int | None = None) -> Buffer:
        start = self.offset if offset is None else offset
        return replace(self, shape=validate_shape(shape), strides=tuple(strides), offset=start)


def get_layout(type_: Type) -> StridedLayout | None:
    layout = type_.layout if isinstance(type_, MemRefType) else None
    if isinstance(layout, str):
        raise UnsupportedError(f"the layout {layout} is not supported")
    return layout


def read_contents(value: Array | Buffer) -> Array:
    """Return the current elements of a tensor or a memref."""
    return value.read()


@dataclass
class Memory:
    heap: set[Allocation] = field(default_factory=set)
    """The live heap allocations."""
    counts: MemoryCounts = MemoryCounts()
    faults: dict[str, None] = field(default_factory=dict)
    """An ordered set of the faults that do not stop a run."""
    _live_bytes: int = 0
    _reserved_bytes: int = 0
    _next_address: int = 4096

    def record_fault(self, message: str) -> None:
        self.faults[message] = None

    def reserve(self, byte_count: int) -> None:
        """Account for memory that the interpreter itself uses. A negative `byte_count` releases it."""
        self._reserved_bytes += byte_count
        if self._reserved_bytes > MAX_BYTES:
            raise LimitError(f"the run is over the limit of {MAX_BYTES:,} bytes")

    def allocate(self, type_: Type, shape: Shape, origin: Origin, *, counted: bool = True, padding: int = 0) -> Buffer:
        """Return an undefined buffer with the layout of `type_`. `padding` is added to dynamic offsets and strides."""
        element, layout = get_element_type(type_), get_layout(type_)
        strides, offset, extent = list(compute_row_major_strides(shape)), 0, math.prod(shape)
        if layout:
            offset, extent = padding if layout.offset is None else layout.offset, 1
            for axis in reversed(range(len(shape))):
                static_stride = layout.strides[axis]
                # A static outer stride leaves no room for padding.
                can_pad = all(stride is None for stride in layout.strides[:axis])
                strides[axis] = extent + padding * can_pad if static_stride is None else static_stride
                extent += max(shape[axis] - 1, 0) * abs(strides[axis])
        validate_shape([offset + extent])
        allocation = self._create_allocation((offset + extent) * get_dtype(element).itemsize, origin)
        if origin is Origin.HEAP:
            self.heap.add(allocation)
        if counted:
            self._live_bytes += allocation.size
            old = self.counts
            allocated, peak = old.allocated + allocation.size, max(old.peak, self._live_bytes)
            self.counts = MemoryCounts(old.allocations + 1, allocated, peak, old.copied)
        return Buffer(allocation, element, shape, tuple(strides), offset)

    def _create_allocation(self, size: int, origin: Origin) -> Allocation:
        self.reserve(_BYTES_PER_BYTE * size)
        allocation = Allocation(size, origin, self._next_address)
        self._next_address += (size // 4096 + 1) * 4096
        return allocation

    def alias_arguments(self, first: Buffer, second: Buffer, shift: int) -> tuple[Buffer, Buffer]:
        """Move two arguments into one allocation, with `second` starting `shift` elements after `first`."""
        base = shift * get_byte_width(second.element)
        shared = self._create_allocation(max(first.allocation.size, base + second.allocation.size), Origin.ARGUMENT)
        shared.is_aliased = True
        views = replace(first, allocation=shared), replace(second, allocation=shared, base=base, argument=1)
        for view, buffer in zip(views, (first, second), strict=True):
            view.write(buffer.read())
        return views

    def allocate_copy(
        self, value: Array, type_: Type, origin: Origin, *, writable: bool, counted: bool = False, padding: int = 0
    ) -> Buffer:
        """Return a new buffer that is initialized with `value`."""
        buffer = self.allocate(type_, value.shape, origin, counted=counted, padding=padding)
        buffer.write(value)
        buffer.allocation.writable = writable
        return buffer

    def free(self, allocation: Allocation) -> None:
        is_tensor = allocation.origin in (Origin.TENSOR, Origin.READ_ONLY_TENSOR)
        require(is_tensor or allocation.origin is Origin.HEAP, f"{allocation.origin.value} is freed")
        require(allocation.alive, "a buffer is freed twice")
        self.release(allocation)
        if is_tensor:
            self.record_fault(f"{allocation.origin.value} is freed")
        else:
            self.heap.remove(allocation)
            self._live_bytes -= allocation.size

    def release(self, allocation: Allocation) -> None:
        """End the lifetime of a heap or stack allocation."""
        allocation.alive = False
        self.reserve(-_BYTES_PER_BYTE * allocation.size)

    def copy(self, source: Buffer, target: Buffer) -> None:
        require_shape(source.shape, target.shape)
        is_self_copy = source.base == target.base and source.has_layout(target.strides, target.offset)
        require(is_self_copy or not source.overlaps(target), "the source and the target of a copy overlap")
        target.write(source.read())
        self.count_copy(target)

    def count_copy(self, target: Buffer) -> None:
        self.counts = replace(self.counts, copied=self.counts.copied + target.size_in_bytes)


def store_result(result: Array, target: Array | Buffer, source: Array | Buffer) -> Array | None:
    """Store `result` in the destination `target` of an op that cannot run in place. Return the op's result, if any."""
    if not isinstance(target, Buffer):
        return target.overwrite(result)
    require(not (isinstance(source, Buffer) and source.overlaps(target)), "the source and the destination overlap")
    target.write(result)
    return None


def load_elements(source: Array | Buffer, key: Any) -> Array:
    """Return the elements of `source` at the NumPy index `key`."""
    return source.read(key) if isinstance(source, Buffer) else source.rearrange(lambda data: data[key])
