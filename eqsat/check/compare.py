"""Checking that one value refines another."""

import math
from dataclasses import dataclass

import numpy as np

from eqsat.interpret import Array
from eqsat.interpret.values import Data
from eqsat.support.errors import ErrorCode, InputError


@dataclass(frozen=True)
class Tolerance:
    """A finite float passes if `|after - before| <= atol + rtol * |before|`. If both are 0, the bits must be equal."""

    rtol: float = 0.0
    atol: float = 0.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (isinstance(value, int | float) and 0 <= value < math.inf):
                raise InputError(
                    f"{name} must be a finite non-negative number, but is {value!r}", code=ErrorCode.INVALID_OPTION
                )

    @property
    def is_exact(self) -> bool:
        return not (self.rtol or self.atol)


EXACT = Tolerance()


def compare_bits(first: Data, second: Data) -> Data:
    """Return the mask of the elements that have equal bits, or are both NaN."""
    first, second = np.asarray(first), np.asarray(second)
    if first.dtype.kind == "c":
        return compare_bits(first.real, second.real) & compare_bits(first.imag, second.imag)
    bits = f"u{first.dtype.itemsize}"
    with np.errstate(invalid="ignore"):
        return (first.view(bits) == second.view(bits)) | ((first != first) & (second != second))


def _compare_within(expected: Data, actual: Data, tolerance: Tolerance) -> Data:
    """Return the mask of the elements that pass. The parts of a complex number are compared separately."""
    expected, actual = np.asarray(expected), np.asarray(actual)
    if tolerance.is_exact or expected.dtype.kind in "biu":
        return compare_bits(expected, actual)
    if expected.dtype.kind == "c":
        real = _compare_within(expected.real, actual.real, tolerance)
        return real & _compare_within(expected.imag, actual.imag, tolerance)
    with np.errstate(all="ignore"):
        wide_actual, wide_expected = actual.astype(np.float64), expected.astype(np.float64)
        return np.isclose(wide_actual, wide_expected, tolerance.rtol, tolerance.atol, equal_nan=True)


def find_difference(name: str, expected: Array, actual: Array, tolerance: Tolerance = EXACT) -> str | None:
    """Describe the first element that `expected` defines and `actual` does not match. `name` names the value."""
    if expected.shape != actual.shape:
        return f"{name} has the sizes {list(expected.shape)} before and {list(actual.shape)} after"
    mismatches = ~_compare_within(expected.data, actual.data, tolerance)
    if actual.undefined is not None:
        mismatches = mismatches | actual.undefined
    if expected.undefined is not None:
        mismatches = mismatches & ~expected.undefined
    if not mismatches.any():
        return None
    index = tuple(map(int, np.unravel_index(np.argmax(mismatches), expected.shape)))
    actual_element = "undefined" if actual.mask[index] else actual.data[index]
    location = f"{name} at {list(index)}" if index else name
    count = f" ({np.count_nonzero(mismatches)} of {mismatches.size} elements differ)" if index else ""
    return f"{location} is {expected.data[index]!s} before and {actual_element!s} after{count}"
