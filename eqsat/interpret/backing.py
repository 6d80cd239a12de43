"""Tensors that are backed by mutable memory: the results of `bufferization.to_tensor`, and views of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eqsat.interpret.memory import Buffer, Memory
from eqsat.interpret.values import Array, Data
from eqsat.ir.types import Shape, get_byte_width

STALE_READ = "a tensor is read after the memory behind it was written"
"""The tensor keeps its elements. But One-Shot Bufferize would read the new ones, so no rewrite may introduce this."""


@dataclass(frozen=True)
class Backing:
    """Where the elements of a tensor are stored."""

    memory: Memory
    buffer: Buffer
    indices: Data
    """For each element of the tensor, its row-major index in `buffer`."""
    writable: bool
    version: int | None
    """The version of the allocation that holds the tensor. None if this is only the tensor's future destination."""

    @property
    def key(self) -> Any:
        return np.unravel_index(self.indices, self.buffer.shape) if self.buffer.shape else ()

    @property
    def addresses(self) -> Data:
        return np.broadcast_to(self.buffer.addresses(self.key), self.indices.shape)

    def write(self, value: Array) -> None:
        if self.indices.size:
            self.buffer.write(value if self.buffer.shape else value.reshape(()), self.key)

    def find_view(self) -> Buffer | None:
        """Return a strided view of these elements, if there is one."""
        shape, width = self.indices.shape, get_byte_width(self.buffer.element)
        if shape == self.buffer.shape and (self.indices.ravel() == np.arange(self.indices.size)).all():
            return self.buffer
        if not self.indices.size:
            return self.buffer.create_view(shape, [1] * len(shape))
        offsets = (self.addresses - self.buffer.base) // width
        strides = [int(np.diff(offsets, axis=axis).flat[0]) if size > 1 else 1 for axis, size in enumerate(shape)]
        view = self.buffer.create_view(shape, strides, int(offsets.flat[0]))
        return view if np.all(view.addresses(np.indices(shape, sparse=True)) == self.addresses) else None


class BackedTensor(Array):
    """A snapshot of memory. Reading it after that memory has changed is recorded in `Memory.faults`."""

    __slots__ = ("_snapshot", "backing")

    def __init__(self, snapshot: Array, backing: Backing) -> None:
        self._snapshot, self.backing = snapshot, backing

    def __getattr__(self, name: str) -> Any:
        """Provide `data` and `undefined`, and record a stale read."""
        return getattr(self.read(), name)

    @property
    def shape(self) -> Shape:
        return self._snapshot.shape

    def read(self) -> Array:
        backing, allocation = self.backing, self.backing.buffer.allocation
        if backing.version is not None and backing.indices.size:
            if not allocation.alive:
                backing.memory.record_fault("a tensor is read after the memory behind it was freed")
            elif allocation.version != backing.version:
                backing.memory.record_fault(STALE_READ)
        return self._snapshot

    def create_view(self, transform: Callable[[Data], Data]) -> Array:
        indices = np.asarray(transform(self.backing.indices))
        return BackedTensor(self._snapshot.rearrange(transform), replace(self.backing, indices=indices))

    def update(self, key: Any, part: Array) -> Array:
        return self.overwrite(self.read().update(key, part))

    def overwrite(self, result: Array) -> Array:
        # A read-only destination is copied first.
        return BackedTensor(result, replace(self.backing, version=None)) if self.backing.writable else result


def create_backed_tensor(memory: Memory, buffer: Buffer, *, writable: bool) -> BackedTensor:
    indices = np.arange(math.prod(buffer.shape)).reshape(buffer.shape)
    return BackedTensor(buffer.read(), Backing(memory, buffer, indices, writable, buffer.allocation.version))
