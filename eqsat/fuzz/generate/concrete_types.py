"""Types together with the sizes that they have at run time."""

import math
from collections.abc import Iterable
from typing import NamedTuple

BIT_WIDTHS = {"f32": 32, "i32": 32, "index": 64, "i1": 1, "i8": 8, "i64": 64, "f16": 16, "f64": 64}


class ConcreteType(NamedTuple):
    element: str
    is_tensor: bool = False
    shape: tuple[int, ...] = ()
    dynamic: tuple[bool, ...] = ()
    """For each dimension, whether it is dynamic in the type."""
    encoding: str = ""
    is_unranked: bool = False
    memref: str = ""
    """The text of a memref type. The other fields then give its element and sizes."""

    def __str__(self) -> str:
        if self.memref:
            return self.memref
        if self.is_unranked:
            return f"tensor<*x{self.element}>"
        sizes = "".join("?x" if is_dynamic else f"{size}x" for size, is_dynamic in self.dimensions)
        encoding = self.encoding and f", {self.encoding}"
        return f"tensor<{sizes}{self.element}{encoding}>" if self.is_tensor else self.element

    @property
    def dimensions(self) -> list[tuple[int, bool]]:
        return list(zip(self.shape, self.dynamic, strict=True))

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def count(self) -> int:  # type: ignore[override]
        return math.prod(self.shape)

    @property
    def scalar(self) -> ConcreteType:
        return ConcreteType(self.element)

    @property
    def is_float(self) -> bool:
        return self.element[0] == "f"

    def with_element(self, element: str) -> ConcreteType:
        return self._replace(element=element)

    def with_shape(self, dimensions: Iterable[tuple[int, bool]]) -> ConcreteType:
        pairs = list(dimensions)
        shape, is_dynamic = tuple(size for size, _ in pairs), tuple(flag for _, flag in pairs)
        return ConcreteType(self.element, True, shape, is_dynamic, self.encoding, self.is_unranked)

    def with_size(self, axis: int, size: int, is_dynamic: bool) -> ConcreteType:
        return self.with_shape(
            (size, is_dynamic) if index == axis else old for index, old in enumerate(self.dimensions)
        )

    def with_dynamic(self, is_dynamic: bool = True) -> ConcreteType:
        return self.with_shape((size, is_dynamic) for size in self.shape)

    def with_larger_sizes(self) -> ConcreteType:
        """Return the same MLIR type, with each dynamic size larger by 1 at run time."""
        return self.with_shape((size + is_dynamic, is_dynamic) for size, is_dynamic in self.dimensions)

    def without_rank(self) -> ConcreteType:
        return self.with_dynamic()._replace(encoding="", is_unranked=True)

    def as_memref(self, layout: str = "") -> ConcreteType:
        text = str(self._replace(encoding=layout)).replace("tensor", "memref", 1)
        return self._replace(is_tensor=False, memref=text)

    def has_same_elements(self, other: ConcreteType) -> bool:
        """Return whether this is a tensor with the element type and the encoding of `other`."""
        return self.is_tensor and self.element == other.element and self.encoding == other.encoding


INDEX, BOOL, VECTOR = ConcreteType("index"), ConcreteType("i1"), ConcreteType("vector<2xi32>")


class GeneratedValue(NamedTuple):
    """An SSA value."""

    name: str
    type: ConcreteType
    bounds: tuple[int, int] | None = None
    """The minimum and maximum run-time values of an integer, if the generator relies on them."""

    def __str__(self) -> str:
        return self.name


def format_list(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def format_types(values: Iterable[GeneratedValue]) -> str:
    return format_list(value.type for value in values)


def format_typed_values(values: list[GeneratedValue]) -> str:
    return f"{format_list(values)} : {format_types(values)}"


def format_arguments(arguments: Iterable[GeneratedValue]) -> str:
    return format_list(f"{argument}: {argument.type}" for argument in arguments)
