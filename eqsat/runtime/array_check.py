"""The fast path of argument checking, a native routine that reads NumPy's array objects directly.

A model has hundreds of arguments, and checking them in Python would take longer than running a small one. The fields
that the routine reads are part of NumPy's C ABI: every extension module has their offsets compiled in.
"""

import ctypes
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
from llvmlite import binding

from eqsat.backend.entry import get_descriptor_length
from eqsat.backend.machine import compile_routines
from eqsat.backend.signature import Access, Signature
from eqsat.backend.support.allocator import BufferField
from eqsat.backend.support.routines import RoutineBuilder, RoutineModule, Word
from eqsat.runtime.loader import keep_until_exit, load_objects

_C_CONTIGUOUS, _ALIGNED, _WRITEABLE = 0x1, 0x100, 0x400


class ArrayField(IntEnum):
    """The words of a `PyArrayObject`, counted from the end of the object header."""

    TYPE, DATA, RANK, SIZES, STRIDES, BASE, DTYPE, FLAGS = range(-1, 7)


class Expectation(IntEnum):
    """What one argument must be. `SHAPE` is the first of the sizes, and a dynamic size is negative."""

    DTYPE, FLAGS, RANK, SHAPE = range(4)


module = RoutineModule()


@module.define
def bind_array(code: RoutineBuilder, python_object: Word, expectation: Word, descriptor: Word) -> Word:
    """Copy the sizes of `python_object` to `descriptor`, and return its data. Return 0 unless it is as expected."""
    array, flags, rank = (
        python_object + object.__basicsize__,
        expectation[Expectation.FLAGS],
        expectation[Expectation.RANK],
    )
    with code.emit_when(array[ArrayField.TYPE].differs_from(id(np.ndarray))):
        code.emit_return(0)
    with code.emit_when(
        array[ArrayField.DTYPE].differs_from(expectation[Expectation.DTYPE])
        | (array[ArrayField.FLAGS] & flags).differs_from(flags)
        | array[ArrayField.RANK].truncate_to_int().differs_from(rank)
    ):
        code.emit_return(0)
    with code.emit_for(rank) as axis:
        size, expected_size = array[ArrayField.SIZES][axis], expectation[axis + Expectation.SHAPE]
        with code.emit_when((expected_size >= 0) & size.differs_from(expected_size)):
            code.emit_return(0)
        descriptor[axis + BufferField.SHAPE] = size
    return array[ArrayField.DATA]


@module.define
def eqsat_bind_arguments(
    code: RoutineBuilder, arguments: Word, expectations: Word, descriptors: Word, count: Word, descriptor_length: Word
) -> Word:
    """Fill `descriptors` from the tuple `arguments`, and return the number of rejected arguments."""
    get_item = code.emit_word(f"add i64 0, {ctypes.cast(ctypes.pythonapi.PyTuple_GetItem, ctypes.c_void_p).value}")
    rejected_count, expectation = code.create_variable(0), code.create_variable(expectations)
    with code.emit_for(count) as index:
        descriptor = descriptors.get_address(index * descriptor_length)
        data = code.call(bind_array, code.call(get_item, arguments, index), expectation.value, descriptor)
        descriptor[BufferField.DATA] = data
        rejected_count.value += data.equals(0)
        expectation.value = expectation.value.get_address(expectation.value[Expectation.RANK] + Expectation.SHAPE)
    return rejected_count.value


@cache
def _load_routine() -> Any:
    library = load_objects([compile_routines(module, binding.get_process_triple())], module.exported_names, {})
    keep_until_exit(library)
    # `PYFUNCTYPE` holds the GIL during the call.
    integer, pointer = ctypes.c_int64, ctypes.c_void_p
    return ctypes.PYFUNCTYPE(integer, ctypes.py_object, pointer, pointer, integer, integer)(
        library[eqsat_bind_arguments]
    )


class ArrayCheck:
    """Accepts the arrays that native code can use as they are, if their dtype is the very object in the signature."""

    def __init__(self, signature: Signature) -> None:
        words = []
        for parameter in signature.arguments:
            flags = _C_CONTIGUOUS | _ALIGNED | (0 if parameter.access is Access.READ else _WRITEABLE)
            words += [id(parameter.dtype), flags, len(parameter.shape), *parameter.shape]
        self._expectations = (ctypes.c_int64 * len(words))(*words)
        self._routine, self._descriptor_length = _load_routine(), get_descriptor_length(signature)

    def find_rejected(self, arguments: tuple[Any, ...], descriptors: ctypes.Array[ctypes.c_int64]) -> list[int]:
        """Fill the descriptors of the accepted `arguments`, and return the indices of the others."""
        if not self._routine(arguments, self._expectations, descriptors, len(arguments), self._descriptor_length):
            return []
        addresses = descriptors[BufferField.DATA :: self._descriptor_length]
        return [index for index, address in enumerate(addresses) if not address]
