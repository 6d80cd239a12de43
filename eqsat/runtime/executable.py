"""A compiled program that is loaded into this process."""

import ctypes
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from eqsat.backend.entry import get_descriptor_length
from eqsat.backend.profiling import PROFILE_SYMBOL
from eqsat.backend.program import NativeProgram
from eqsat.backend.signature import Access
from eqsat.backend.support.allocator import BufferField
from eqsat.runtime.arguments import ArgumentBinder, convert_argument
from eqsat.runtime.buffers import Allocator, ResultMemory, get_default_allocator, view_memory
from eqsat.runtime.loader import load_objects
from eqsat.support.errors import ArgumentError, ExecutionError

if TYPE_CHECKING:
    from eqsat.report import Report

_RUN_PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)


class LoadedProgram:
    """Call it with one array for each argument. It returns an array, or a tuple unless there is exactly one result."""

    def __init__(self, program: NativeProgram, allocator: Allocator | None = None) -> None:
        self.signature = signature = program.signature
        self._allocator = allocator = allocator or get_default_allocator()
        global_arrays = {data.symbol: allocator.copy_array(data.contents, data.alignment) for data in program.globals}
        self.global_bytes = sum(array.nbytes for array in global_arrays.values())
        self.profile_table = global_arrays.get(PROFILE_SYMBOL)
        imports = {symbol: array.ctypes.data for symbol, array in global_arrays.items()}
        run_name, release_name = (f"{program.symbol_prefix}_{suffix}" for suffix in ("run", "release_memory"))
        library = load_objects(
            [program.object_code], [run_name, release_name], imports | dict(allocator.runtime_symbols)
        )
        self._run = _RUN_PROTOTYPE(library[run_name])
        release_memory = ctypes.CFUNCTYPE(None)(library[release_name])
        weakref.finalize(self, _unload, release_memory, library, global_arrays).atexit = False

        self._binder = ArgumentBinder(signature)
        self._descriptor_length = get_descriptor_length(signature)
        self._argument_descriptors_type = ctypes.c_int64 * (len(signature.arguments) * self._descriptor_length)
        self._result_descriptors_type = ctypes.c_int64 * (len(signature.results) * self._descriptor_length)
        self._donated_indices, self._memref_indices = (
            [index for index, parameter in enumerate(signature.arguments) if parameter.access is access]
            for access in (Access.DONATED, Access.READ_WRITE)
        )
        # Calls share the mutable globals, so they must not overlap.
        has_state = any(data.is_mutable for data in program.globals)
        self._state_lock: AbstractContextManager[Any] = threading.Lock() if has_state else nullcontext()

    def __call__(self, /, *arguments: Any, **named_arguments: Any) -> Any:
        if named_arguments:
            arguments = self._order_arguments(arguments, named_arguments)
        results = self.run(arguments)
        return results[0] if len(results) == 1 else results

    def run(self, arguments: Sequence[Any]) -> tuple[NDArray[Any], ...]:
        """Like a call, but the result is always a tuple."""
        descriptors, result_descriptors = self._argument_descriptors_type(), self._result_descriptors_type()
        arrays = self._binder.bind(tuple(arguments), descriptors)
        donated_arrays = self._separate_donations(arrays, descriptors) if self._donated_indices else {}
        with self._state_lock:
            error_message = self._run(descriptors, result_descriptors)
        if error_message is not None:
            raise ExecutionError(error_message.decode(errors="replace"))
        results = self._wrap_results(result_descriptors[:], donated_arrays)
        for index in self._memref_indices:
            self._write_back(index, arguments[index], arrays[index])
        return results

    def _order_arguments(self, positional: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        signature, first_index = self.signature, len(positional)
        expected_names = [parameter.name for parameter in signature.arguments[first_index:]]
        for name in named:
            if name not in expected_names:
                raise ArgumentError(f"@{signature.function_name} has no remaining argument named {name!r}")
        for index, expected_name in enumerate(expected_names, first_index):
            if expected_name not in named:
                raise ArgumentError(f"{signature.describe_argument(index)} is missing")
        return (*positional, *(named[name] for name in expected_names if name is not None))

    def _separate_donations(self, arrays: tuple[NDArray[Any], ...], descriptors: Any) -> dict[int, NDArray[Any]]:
        """Rebind each donated argument that overlaps another one to a copy. Return the donated arrays by address."""
        addresses, donated_arrays = descriptors[BufferField.DATA :: self._descriptor_length], {}
        overlapping_indices = _find_overlapping(addresses, [array.nbytes for array in arrays])
        for index in self._donated_indices:
            array, address = arrays[index], addresses[index]
            if index in overlapping_indices:
                array = array.copy()
                address = descriptors[index * self._descriptor_length + BufferField.DATA] = array.ctypes.data
            if array.size:
                donated_arrays[address] = array
        return donated_arrays

    def _wrap_results(self, words: list[int], donated_arrays: dict[int, NDArray[Any]]) -> tuple[NDArray[Any], ...]:
        results, start = [], 0
        for parameter in self.signature.results:
            data, allocation, *sizes = words[start : start + self._descriptor_length]
            start += self._descriptor_length
            # A result without an allocation lies in a donated array, though not always at its start.
            owner = (
                ResultMemory(allocation, self._allocator.free)
                if allocation
                else donated_arrays.get(data, donated_arrays)
            )
            results.append(view_memory(data, tuple(sizes[: len(parameter.shape)]), parameter.dtype, owner))
        return tuple(results)

    def _write_back(self, index: int, argument: Any, bound_array: NDArray[Any]) -> None:
        """Make the program's writes to a memref argument visible, if the program was given a copy of it."""
        if bound_array is argument:
            return
        array = convert_argument(self.signature, index, argument)
        if (
            np.may_share_memory(array, bound_array)
            or array.astype(bound_array.dtype).tobytes() == bound_array.tobytes()
        ):
            return
        if not array.flags.writeable:
            raise ArgumentError(f"{self.signature.describe_argument(index)} is written to, but it is read-only")
        array[...] = bound_array


def _find_overlapping(addresses: Sequence[int], byte_counts: Sequence[int]) -> set[int]:
    """Return the indices of the non-empty ranges that overlap another range."""
    overlapping_indices, furthest_end, furthest_index = set[int](), 0, 0
    for index in sorted(range(len(addresses)), key=addresses.__getitem__):
        start, end = addresses[index], addresses[index] + byte_counts[index]
        if start < min(end, furthest_end):
            overlapping_indices |= {index, furthest_index}
        if end > furthest_end:
            furthest_end, furthest_index = end, index
    return overlapping_indices


def _unload(release_memory: Callable[[], None], *resources: object) -> None:
    """The finalizer holds the last references to `resources`, so they outlive `release_memory`."""
    release_memory()


class Executable(LoadedProgram):
    """The result of `eqsat.compile`. `report` describes the optimisation, and `signature` the arguments and results.

    Call it with one NumPy array or DLPack tensor for each argument, from any number of threads.
    """

    def __init__(self, program: NativeProgram, report: Report) -> None:
        super().__init__(program)
        self.report = report
