"""Checking and converting the arguments of a call."""

import ctypes
from collections.abc import Sized
from contextlib import suppress
from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from eqsat.backend.signature import Access, Signature
from eqsat.ir.types import DYNAMIC
from eqsat.runtime.array_check import ArrayCheck
from eqsat.support.errors import ArgumentError, InternalError

_DLPACK_TYPE_CODES = {
    "bfloat16": 4,
    "float8_e3m4": 7,
    "float8_e4m3": 8,
    "float8_e4m3b11fnuz": 9,
    "float8_e4m3fn": 10,
    "float8_e4m3fnuz": 11,
    "float8_e5m2": 12,
    "float8_e5m2fnuz": 13,
    "float8_e8m0fnu": 14,
}


@cache
def _register_dlpack_dtypes() -> None:
    for name, type_code in _DLPACK_TYPE_CODES.items():
        dtype = np.dtype(getattr(ml_dtypes, name))
        with suppress(ValueError):  # Another library has registered the type code.
            np.dtypes.register_dlpack_dtype((type_code, 8 * dtype.itemsize), dtype)


class ArgumentBinder:
    """Fills the buffer descriptors of a call."""

    def __init__(self, signature: Signature) -> None:
        self._signature, self._array_check = signature, ArrayCheck(signature)

    def check_count(self, arguments: Sized) -> None:
        if len(arguments) != len(self._signature.arguments):
            name, expected_count = self._signature.function_name, len(self._signature.arguments)
            plural = "" if expected_count == 1 else "s"
            raise ArgumentError(f"@{name} takes {expected_count} argument{plural}, but got {len(arguments)}")

    def bind(self, arguments: tuple[Any, ...], descriptors: ctypes.Array[ctypes.c_int64]) -> tuple[NDArray[Any], ...]:
        """Return the arrays that `descriptors` now points to: `arguments`, or conversions of them."""
        self.check_count(arguments)
        rejected_indices = self._array_check.find_rejected(arguments, descriptors)
        if not rejected_indices:
            return arguments
        arrays = list(arguments)
        for index in rejected_indices:
            arrays[index] = self._make_bindable(index, convert_argument(self._signature, index, arguments[index]))
        converted = tuple(arrays)
        if rejected_indices := self._array_check.find_rejected(converted, descriptors):
            raise InternalError(f"{self._signature.describe_argument(rejected_indices[0])} could not be converted")
        return converted

    def _make_bindable(self, index: int, array: NDArray[Any]) -> NDArray[Any]:
        parameter, flags = self._signature.arguments[index], array.flags
        is_writable_enough = flags.writeable or parameter.access is Access.READ
        if not (flags.c_contiguous and flags.aligned and array.dtype.isnative and is_writable_enough):
            array = array.astype(parameter.dtype, order="C")
        # Equal dtypes need not be one object, and the native check compares addresses.
        return array.view(parameter.dtype)


def convert_argument(signature: Signature, index: int, argument: Any) -> NDArray[Any]:
    """Return `argument` as an array, without copying. Raise `ArgumentError` unless its dtype and shape are right."""
    parameter = signature.arguments[index]

    def create_error(problem: str) -> ArgumentError:
        expectation = f"{signature.describe_argument(index)} must be {parameter.format_type()}"
        return ArgumentError(f"{expectation}, but {problem}")

    if isinstance(argument, np.ma.MaskedArray) and np.ma.is_masked(argument):
        raise create_error("it has masked elements")
    if isinstance(argument, np.ndarray | np.generic):
        array = np.asarray(argument)
    elif isinstance(argument, int | float | complex):
        # As in NumPy, a Python number takes the dtype of its context if that is of the same or a wider kind.
        kind_order = [bool, int, float, complex]
        accepted_kinds = kind_order[: {"b": 1, "i": 2, "u": 2, "c": 4}.get(parameter.dtype.kind, 3)]
        if not any(isinstance(argument, kind) for kind in accepted_kinds):
            raise create_error(f"it is the {type(argument).__name__} {argument}")
        try:
            array = np.array(argument, parameter.dtype)
        except OverflowError, TypeError:
            raise create_error(f"{argument} is out of its range") from None
    elif hasattr(argument, "__dlpack__"):
        _register_dlpack_dtypes()
        # PyTorch exports a lazily negated tensor without the negation.
        exported = argument.resolve_neg() if hasattr(argument, "resolve_neg") else argument
        try:
            array = np.from_dlpack(exported)
        except (BufferError, RuntimeError, TypeError, ValueError) as error:
            raise create_error(f"it cannot be read through DLPack: {error}") from None
    else:
        raise create_error(f"it is of type {type(argument).__name__}, and not a NumPy array or a DLPack tensor")

    if array.dtype != parameter.dtype and (array.dtype.isnative or array.dtype.newbyteorder() != parameter.dtype):
        raise create_error(f"its dtype is {array.dtype.name}")
    if array.shape != parameter.shape:
        size_pairs = zip(parameter.shape, array.shape, strict=False)
        if array.ndim != len(parameter.shape) or any(expected not in (DYNAMIC, size) for expected, size in size_pairs):
            raise create_error(f"its shape is {list(array.shape)}")
    return array
