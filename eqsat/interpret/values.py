"""Scalars, vectors and tensors: NumPy data, and which elements of it are undefined."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from eqsat.interpret.faults import LimitError, require
from eqsat.interpret.limits import element_limit
from eqsat.ir.types import Shape, Type
from eqsat.mlir.elements import get_dtype

type Data = Any
"""A NumPy array or scalar."""


class Array:
    """An immutable value. In a body that runs on many points at once, a scalar has one lane for each point."""

    __slots__ = ("data", "undefined")

    def __init__(self, data: Data, undefined: Data | None = None) -> None:
        self.data = data
        self.undefined = undefined
        """None if every element is defined; otherwise booleans that broadcast to the shape."""

    @property
    def shape(self) -> Shape:
        shape: Shape = self.data.shape
        return shape

    @property
    def mask(self) -> Data:
        """For each element, whether it is undefined."""
        return np.broadcast_to(False if self.undefined is None else self.undefined, self.shape)

    def rearrange(self, transform: Callable[[Data], Data]) -> Array:
        """Return the result of `transform`, a NumPy function that only rearranges elements."""
        return Array(transform(self.data), None if self.undefined is None else normalize_mask(transform(self.mask)))

    def read(self) -> Array:
        """Return the elements, detached from any backing memory."""
        return self

    def create_view(self, transform: Callable[[Data], Data]) -> Array:
        """Like `rearrange`, for an op whose result shares the memory of its source."""
        return self.rearrange(transform)

    def overwrite(self, result: Array) -> Array:
        """Return `result` as the result of an op that has this tensor as its destination."""
        return result

    def reshape(self, shape: Sequence[int]) -> Array:
        return self.create_view(lambda data: data.reshape(shape))

    def broadcast(self, shape: Sequence[int]) -> Array:
        return Array(np.broadcast_to(self.data, validate_shape(shape)), self.undefined)

    def update(self, key: Any, part: Array) -> Array:
        """Return a copy with `part` at the NumPy index `key`."""
        data = np.array(self.data)
        data[key] = part.data
        if self.undefined is None and part.undefined is None:
            return Array(data)
        mask = np.array(self.mask)
        mask[key] = part.mask
        return Array(data, normalize_mask(mask))

    def require_defined(self, role: str) -> Data:
        """Return the data. An undefined element is undefined behaviour, and `role` names the value in the error."""
        require(self.undefined is None or not self.mask.any(), f"{role} is undefined")
        return self.data

    def __int__(self) -> int:
        return int(self.require_defined("a size, an index or a condition"))

    def __repr__(self) -> str:
        return f"Array({self.data!r}, undefined={self.undefined!r})"


def normalize_mask(mask: Data) -> Data | None:
    """Return `mask`, or None if it has no true element."""
    return mask if mask.any() else None


def merge_masks(first: Data | None, second: Data | None) -> Data | None:
    """Return the union of two masks. None is the empty mask."""
    if first is None:
        return second
    return first if second is None else first | second


def join_arrays(parts: Sequence[Array], join: Callable[[list[Data]], Data]) -> Array:
    """Apply `join`, such as `np.stack`, to the data and to the masks of `parts`."""
    defined = all(part.undefined is None for part in parts)
    return Array(join([part.data for part in parts]), None if defined else join([part.mask for part in parts]))


def get_float_limits(dtype: Any) -> Any:
    """`numpy.finfo`, for narrow floats too."""
    import ml_dtypes

    return ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]


def create_index(value: Data) -> Array:
    return Array(np.asarray(value, np.int64))


def validate_shape(sizes: Iterable[int]) -> Shape:
    """Return `sizes` as a shape. They must be non-negative, and within the limit on elements."""
    shape = tuple(sizes)
    require(min(shape, default=0) >= 0, f"the sizes {list(shape)} include a negative one")
    if math.prod(size or 1 for size in shape) > element_limit.get():
        raise LimitError(f"the sizes {list(shape)} are over the limit of {element_limit.get():,} elements")
    return shape


def create_undefined(shape: Sequence[int], element: Type) -> Array:
    return Array(np.zeros((), get_dtype(element)), np.True_).broadcast(shape)
