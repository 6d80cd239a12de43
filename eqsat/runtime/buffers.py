"""The memory behind globals and results."""

import ctypes
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqsat.runtime.loader import load_runtime


@dataclass(frozen=True)
class Allocator:
    """Where a program's memory comes from."""

    runtime_symbols: Mapping[str, int]
    free: Callable[[int], None]
    """Frees the `allocation` of a result."""
    copy_array: Callable[[NDArray[Any], int], NDArray[Any]]
    """Returns a writable, contiguous copy of an array, with an alignment in bytes."""


def _copy_aligned(array: NDArray[Any], alignment: int) -> NDArray[Any]:
    storage = np.empty(array.nbytes + alignment, np.uint8)
    copy: NDArray[Any] = np.ndarray(array.shape, array.dtype, storage, -storage.ctypes.data % alignment)
    copy[...] = array
    return copy


@cache
def get_default_allocator() -> Allocator:
    free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("free", ctypes.CDLL(None)))
    return Allocator(load_runtime({}), free, _copy_aligned)


class ResultMemory:
    """The base object of a result array. It frees the allocation when the array and all its views are gone."""

    __slots__ = ("_allocation", "_free")

    def __init__(self, allocation: int, free: Callable[[int], None]) -> None:
        self._allocation, self._free = allocation, free

    def __del__(self) -> None:
        self._free(self._allocation)


# One type serves buffers of any size: ctypes would create a class for each length, and never collect it in time.
_UnboundedBytes = ctypes.c_char * 2**60


def view_memory(address: int, shape: tuple[int, ...], dtype: np.dtype[Any], owner: object) -> NDArray[Any]:
    """Return a writable array over the memory at `address`, which keeps `owner` alive."""
    memory = _UnboundedBytes.from_address(address)
    memory.owner = owner  # type: ignore[attr-defined]
    return np.ndarray(shape, dtype, memory)
