"""The child process that loads a compiled program and calls it: `python caller.py LIBRARY REPLY < JOB`.

The job and the reply are pickles of plain data. This script imports nothing of the project, so that it starts quickly.
"""

import ctypes
import pickle
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

type Layout = tuple[str, int | None]
"""A dtype, and a rank unless the value is a scalar."""

_COUNTER_NAMES = ("allocs", "allocated", "peak", "copied", "bad_frees", "leaks")


def _create_struct(**fields: Any) -> Any:
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


def _get_c_type(dtype: str, rank: int | None) -> Any:
    """Return the ctypes type of a scalar or a memref descriptor in MLIR's C interface."""
    if rank is None:
        # Only the lowest bit of an i1 is specified, so it cannot be read as C's bool.
        return ctypes.c_uint8 if dtype == "bool" else np.ctypeslib.as_ctypes_type(np.dtype(dtype))
    address, number = ctypes.c_size_t, ctypes.c_int64
    return _create_struct(allocated=address, aligned=address, offset=number, sizes=number * rank, strides=number * rank)


def _convert_to_c(array: Any, layout: Layout) -> Any:
    if layout[1] is None:
        return _get_c_type(*layout)(array.item())
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return ctypes.byref(_get_c_type(*layout)(array.ctypes.data, array.ctypes.data, 0, array.shape, strides))


def _convert_from_c(value: Any, layout: Layout) -> Any:
    dtype, rank = np.dtype(layout[0]), layout[1]
    if rank is None:
        return np.array(value & 1 if dtype.kind == "b" else value, dtype)
    if not all(value.sizes):
        return np.zeros(tuple(value.sizes), dtype)

    class View:
        def __init__(self) -> None:
            self.__array_interface__ = {
                "version": 3,
                "typestr": dtype.str,
                "data": (value.aligned + value.offset * dtype.itemsize, True),
                "shape": tuple(value.sizes),
                "strides": tuple(stride * dtype.itemsize for stride in value.strides),
            }

    return np.array(View(), order="C")


def _invoke_main(main: Any, arguments: list[Any], results: list[Layout]) -> tuple[list[Any], float]:
    """Return the results and the seconds. A single scalar is the return value, and other results fill a struct."""
    packed = _create_struct(**{f"result{index}": _get_c_type(*layout) for index, layout in enumerate(results)})()
    returns_scalar = len(results) == 1 and results[0][1] is None
    main.restype = _get_c_type(*results[0]) if returns_scalar else None
    if results and not returns_scalar:
        arguments = [ctypes.byref(packed), *arguments]
    started = time.perf_counter()
    returned = main(*arguments)
    seconds = time.perf_counter() - started
    return [returned] if returns_scalar else [getattr(packed, name) for name, _ in packed._fields_], seconds


def _run_call(library: Any, job: dict[str, Any], originals: list[Any], poison_byte: int) -> dict[str, Any]:
    arrays = [original.copy(order="C") for original in originals]
    library.heap_begin(poison_byte)
    arguments = list(map(_convert_to_c, arrays, job["inputs"], strict=False))
    values, seconds = _invoke_main(library._mlir_ciface_main, arguments, job["results"])
    results = list(map(_convert_from_c, values, job["results"], strict=False))

    # The caller frees each result once, unless it is a donated argument.
    donated_addresses = {array.ctypes.data for array, writable in zip(arrays, job["writable"], strict=True) if writable}
    buffers = [value.allocated for value in values if isinstance(value, ctypes.Structure)]
    library.heap_release.restype = ctypes.c_bool
    borrowed = sum(
        not library.heap_release(ctypes.c_void_p(address)) for address in buffers if address not in donated_addresses
    )
    counters = (ctypes.c_int64 * len(_COUNTER_NAMES))()
    library.heap_end(counters)
    overwritten = sum(
        not writable and array.tobytes() != original.tobytes()
        for array, original, writable in zip(arrays, originals, job["writable"], strict=True)
    )
    observed = {"results": results, "seconds": seconds, "borrowed": borrowed, "overwritten": overwritten}
    return observed | dict(zip(_COUNTER_NAMES, counters, strict=True))


def _run_job(library_path: str, reply_path: str) -> None:
    """The reply goes to a file because the program may print."""
    library, job = ctypes.CDLL(library_path), pickle.load(sys.stdin.buffer)
    Path(reply_path).write_bytes(pickle.dumps([_run_call(library, job, *call) for call in job["calls"]]))


if __name__ == "__main__":
    _run_job(*sys.argv[1:])
