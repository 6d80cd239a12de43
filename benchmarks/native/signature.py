"""The signature of `@main`, as NumPy dtypes and shapes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmarks.native.module import WRITABLE, Module
from benchmarks.native.toolchain import NativeError
from eqsat.ir import types

type Array = NDArray[Any]

_DTYPES = {
    "i1": "bool",
    "index": "int64",
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
}
_SAMPLED_DYNAMIC_SIZE = 4


@dataclass(frozen=True)
class ValueSpec:
    """An argument or a result."""

    element: str
    shape: types.Shape | None
    """None for a scalar, which is passed by value."""

    @classmethod
    def from_type(cls, type_: types.Type) -> Self:
        element = types.get_element_type(type_).text
        # ctypes has no half-precision scalar.
        if element not in _DTYPES or isinstance(type_, types.UnrankedType) or type_.text == "f16":
            raise NativeError(f"@main cannot be called from NumPy: it takes or returns {type_}")
        return cls(element, type_.shape if isinstance(type_, types.ShapedType) else None)

    @property
    def dtype(self) -> str:
        return _DTYPES[self.element]

    def matches_shape(self, array: Array) -> bool:
        shape = self.shape or ()
        return array.ndim == len(shape) and all(
            size in (types.DYNAMIC, actual) for size, actual in zip(shape, array.shape, strict=True)
        )

    def sample_value(self, rng: np.random.Generator) -> Array:
        shape = [_SAMPLED_DYNAMIC_SIZE if size == types.DYNAMIC else size for size in self.shape or ()]
        if self.element.startswith("i"):
            # Integers are offsets, sizes, masks and token numbers: only small ones stay in bounds.
            low, high = (1, 3) if self.element == "index" else (0, 1)
            values: Array = rng.integers(low, high, shape, endpoint=True)
        elif len(shape) >= 2:
            # Weights are scaled by their fan-in, so that a deep network stays finite.
            values = rng.standard_normal(shape) / math.sqrt(math.prod(shape[1:]) or 1)
        else:
            # A vector may be a variance or a divisor.
            values = rng.uniform(0.5, 1, shape)
        return np.asarray(values, self.dtype)


@dataclass(frozen=True)
class Signature:
    inputs: tuple[ValueSpec, ...]
    results: tuple[ValueSpec, ...]
    writable: tuple[bool, ...]
    """For each input, whether the caller donates it with `bufferization.writable = true`."""

    @classmethod
    def from_module(cls, module: Module) -> Self:
        writable = tuple(
            WRITABLE in names and bool(names[WRITABLE].value) for names in module.list_argument_attributes()
        )
        return cls(
            tuple(map(ValueSpec.from_type, module.main_type.inputs)),
            tuple(map(ValueSpec.from_type, module.main_type.results)),
            writable,
        )

    def sample_arguments(self, seed: int) -> list[Array]:
        rng = np.random.default_rng(seed)
        return [spec.sample_value(rng) for spec in self.inputs]

    def convert_arguments(self, arguments: Sequence[ArrayLike]) -> list[Array]:
        """Return `arguments` as arrays. Shapes are checked, since native code would read out of bounds."""
        if len(arguments) != len(self.inputs):
            raise NativeError(f"@main takes {len(self.inputs)} arguments, not {len(arguments)}")
        arrays = [np.asarray(actual, spec.dtype) for actual, spec in zip(arguments, self.inputs, strict=True)]
        for index, (array, spec) in enumerate(zip(arrays, self.inputs, strict=True)):
            if not spec.matches_shape(array):
                raise NativeError(f"argument {index} of @main has shape {spec.shape or ()}, not {array.shape}")
        return arrays
