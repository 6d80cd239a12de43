"""A debugging mode in which an out-of-bounds access raises SIGSEGV. Use it in a child process.

Every argument, global and allocation has a mapping of its own, between two inaccessible pages. Buffers that share an
arena are one allocation, so only the ends of the arena are guarded.
"""

import ctypes
import errno
import mmap
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from eqsat.backend.program import NativeProgram
from eqsat.backend.signature import Access
from eqsat.backend.support.allocator import MIN_CACHED_BYTES
from eqsat.runtime.arguments import convert_argument
from eqsat.runtime.buffers import Allocator, ResultMemory, get_default_allocator, view_memory
from eqsat.runtime.executable import LoadedProgram
from eqsat.runtime.loader import keep_until_exit, load_runtime

type GuardedSide = Literal["start", "end"]
"""The side of each buffer that touches an inaccessible page."""

_PROT_NONE = 0
_UNINITIALISED_BYTE = 0xFF
"""Fills new buffers, so that a read of uninitialised floats gives NaN."""
_set_protection = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)(
    ("mprotect", ctypes.CDLL(None))
)


class _GuardedHeap:
    """Replaces `posix_memalign` and `free` in a copy of the runtime. It ignores the alignment."""

    def __init__(self, side: GuardedSide) -> None:
        self._side = side
        self._mappings: dict[int, mmap.mmap] = {}
        self._free_unguarded = get_default_allocator().free
        allocate_prototype = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t)
        callbacks = {
            "posix_memalign": allocate_prototype(self._allocate_into),
            "free": ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._free),
        }
        keep_until_exit(callbacks)
        symbols = load_runtime({name: ctypes.cast(f, ctypes.c_void_p).value or 0 for name, f in callbacks.items()})
        # A cached block could be reused for a smaller buffer, which would not touch the guard page.
        ctypes.c_int64.from_address(symbols[MIN_CACHED_BYTES]).value = 2**63 - 1
        self.allocator = Allocator(symbols, self._free, lambda array, alignment: self.copy_array(array))

    def _allocate(self, byte_count: int) -> int:
        accessible_bytes = byte_count + -byte_count % mmap.PAGESIZE
        mapping = mmap.mmap(-1, accessible_bytes + 2 * mmap.PAGESIZE, mmap.MAP_PRIVATE)
        start = ctypes.addressof(ctypes.c_char.from_buffer(mapping)) + mmap.PAGESIZE
        ctypes.memset(start, _UNINITIALISED_BYTE, accessible_bytes)
        for guard_page in (start - mmap.PAGESIZE, start + accessible_bytes):
            if _set_protection(guard_page, mmap.PAGESIZE, _PROT_NONE):
                raise OSError(errno.ENOMEM, "mprotect failed")
        address = start if self._side == "start" else start + accessible_bytes - byte_count
        self._mappings[address] = mapping
        return address

    def _allocate_into(self, pointer_address: int, alignment: int, byte_count: int) -> int:
        try:
            ctypes.c_void_p.from_address(pointer_address).value = self._allocate(byte_count)
        except OSError, OverflowError:
            return errno.ENOMEM
        return 0

    def _free(self, address: int) -> None:
        if address in self._mappings:
            self._mappings.pop(address).close()
        else:
            self._free_unguarded(address)

    def copy_array(self, array: NDArray[Any], *, is_read_only: bool = False) -> NDArray[Any]:
        address = self._allocate(array.nbytes)
        copy = view_memory(address, array.shape, array.dtype.newbyteorder("="), ResultMemory(address, self._free))
        copy[...] = array
        if is_read_only:
            copy.flags.writeable = False
            _set_protection(address - address % mmap.PAGESIZE, array.nbytes, mmap.PROT_READ)
        return copy


_get_heap = cache(_GuardedHeap)


class GuardedProgram(LoadedProgram):
    """Runs on guarded copies of its arguments. A write to an argument that is only to be read raises SIGSEGV too."""

    def __init__(self, program: NativeProgram, side: GuardedSide) -> None:
        self._heap = _get_heap(side)
        super().__init__(program, self._heap.allocator)

    def run(self, arguments: Sequence[Any]) -> tuple[NDArray[Any], ...]:
        self._binder.check_count(arguments)
        copies = [
            self._heap.copy_array(
                convert_argument(self.signature, index, arguments[index]), is_read_only=parameter.access is Access.READ
            )
            for index, parameter in enumerate(self.signature.arguments)
        ]
        results = super().run(copies)
        for index in self._memref_indices:
            self._write_back(index, arguments[index], copies[index])
        return tuple(np.array(result) for result in results)
