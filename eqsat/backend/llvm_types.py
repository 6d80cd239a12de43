"""The LLVM types and constants of scalars and vectors."""

import math
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqsat.backend.builder import Operand
from eqsat.ir.types import Type, get_bit_width, get_byte_width
from eqsat.mlir.elements import get_dtype, split_shaped_type

_NATIVE_FLOATS = {"f32": "float", "f64": "double"}
_COMPLEX_PARTS = {"complex<f32>": "float", "complex<f64>": "double"}


class UnsupportedError(Exception):
    """An op or a type with no native form. The translator adds the op's name and location to the message."""


@dataclass(frozen=True)
class LlvmType:
    """A scalar, or a vector of `lane_count` elements."""

    element: str
    lane_count: int | None = None

    def __str__(self) -> str:
        return self.element if self.lane_count is None else f"<{self.lane_count} x {self.element}>"

    @property
    def width(self) -> int:
        """The number of bits in an element."""
        return {"float": 32, "double": 64}.get(self.element) or int(self.element[1:])

    def with_element(self, element: str) -> LlvmType:
        return LlvmType(element, self.lane_count)

    def format_splat(self, bits: int) -> Operand:
        """Return the constant whose every element has the bit pattern `bits`."""
        is_integer = self.element.startswith("i")
        scalar: Operand = bits if is_integer else f"bitcast (i{self.width} {bits} to {self.element})"
        return scalar if self.lane_count is None else f"splat ({self.element} {scalar})"

    def format_float(self, value: float) -> Operand:
        byte_count = self.width // 8
        return self.format_splat(int(np.array(value, f"f{byte_count}").view(f"i{byte_count}")))

    def format_array(self, array: NDArray[Any]) -> Operand:
        """Return the constant that has the bit patterns of the elements of `array`, in row-major order."""
        bits = np.ascontiguousarray(array).reshape(-1).view(f"i{array.itemsize}").tolist()
        if len(set(bits)) == 1:
            return self.format_splat(bits[0])
        scalar_type = LlvmType(self.element)
        return f"<{', '.join(f'{self.element} {scalar_type.format_splat(lane)}' for lane in bits)}>"


@cache
def convert_type(value_type: Type) -> LlvmType:
    """Vectors of any rank are flattened. Floats narrower than f32 are integers, and a complex number has two lanes."""
    shape, element = split_shaped_type(value_type)
    if value_type.text in _COMPLEX_PARTS:
        return LlvmType(_COMPLEX_PARTS[value_type.text], 2)
    is_vector = value_type.text.startswith("vector<")
    if is_vector or element is value_type:
        lane_count = math.prod(shape) if is_vector else None
        if element.text in _NATIVE_FLOATS:
            return LlvmType(_NATIVE_FLOATS[element.text], lane_count)
        if re.fullmatch(r"index|[su]?i[1-9]\d*|b?f16|f\dE\w+", element.text):
            return LlvmType(f"i{get_bit_width(element)}", lane_count)
    raise UnsupportedError(f"values of type {value_type} are not supported")


@cache
def get_storage_type(element: Type) -> LlvmType:
    """Return the type of `element` in a buffer. The layout is NumPy's: i1 and other odd widths fill whole bytes."""
    get_dtype(element)  # Raises for an element that has no memory layout.
    value_type = convert_type(element)
    return LlvmType(f"i{8 * get_byte_width(element)}") if value_type.element.startswith("i") else value_type
