"""Types. They are interned, so build them with the functions here and compare them with `is` or `==`."""

import math
import re
from dataclasses import dataclass
from functools import cache

DYNAMIC = -1
"""A size that is known only at run time."""

type Shape = tuple[int, ...]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Type:
    """Any type, by its MLIR spelling. The subclasses are the types whose parameters eqsat reads."""

    text: str

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class ShapedType(Type):
    shape: Shape
    element: Type

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def static(self) -> bool:
        return DYNAMIC not in self.shape


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class TensorType(ShapedType):
    encoding: str

    def with_shape(self, shape: Shape) -> TensorType:
        return get_tensor_type(shape, self.element, self.encoding)


@dataclass(frozen=True, slots=True)
class StridedLayout:
    """A memref layout. None is a stride or offset that is known only at run time."""

    strides: tuple[int | None, ...]
    offset: int | None

    def __str__(self) -> str:
        strides = ", ".join("?" if stride is None else str(stride) for stride in self.strides)
        offset = "" if self.offset == 0 else f", offset: {'?' if self.offset is None else self.offset}"
        return f"strided<[{strides}]{offset}>"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class MemRefType(ShapedType):
    layout: StridedLayout | str | None
    """None is the identity layout, and a string is a layout that is not written with strides."""
    space: str


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class UnrankedType(Type):
    element: Type
    is_tensor: bool


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class FunctionType(Type):
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class ResultsType(Type):
    """The results of one op, taken together. It exists only inside the e-graph."""

    members: tuple[Type, ...]


@cache
def get_named_type(text: str) -> Type:
    """Return a scalar type, or any other type that has no class of its own here."""
    return Type(text)


def get_tensor_type(shape: Shape, element: Type, encoding: str = "") -> TensorType:
    return _intern_tensor_type(shape, element, encoding)


def get_memref_type(
    shape: Shape, element: Type, layout: StridedLayout | str | None = None, space: str = ""
) -> MemRefType:
    return _intern_memref_type(shape, element, layout, space)


@cache
def _intern_tensor_type(shape: Shape, element: Type, encoding: str) -> TensorType:
    return TensorType(_format_shaped_type("tensor", shape, element, encoding), shape, element, encoding)


@cache
def _intern_memref_type(shape: Shape, element: Type, layout: StridedLayout | str | None, space: str) -> MemRefType:
    return MemRefType(
        _format_shaped_type("memref", shape, element, str(layout or ""), space), shape, element, layout, space
    )


@cache
def get_unranked_type(element: Type, is_tensor: bool, /) -> UnrankedType:
    return UnrankedType(f"{'tensor' if is_tensor else 'memref'}<*x{element}>", element, is_tensor)


@cache
def get_function_type(inputs: tuple[Type, ...], results: tuple[Type, ...], /) -> FunctionType:
    return FunctionType(f"({', '.join(map(str, inputs))}) -> ({', '.join(map(str, results))})", inputs, results)


@cache
def pack_result_types(members: tuple[Type, ...], /) -> Type:
    """Return one type for all results of an op. For a single result it is that result's type."""
    return members[0] if len(members) == 1 else ResultsType(f"({', '.join(map(str, members))})", members)


def unpack_result_types(value_type: Type) -> tuple[Type, ...]:
    """The inverse of `results`."""
    return value_type.members if isinstance(value_type, ResultsType) else (value_type,)


def _format_shaped_type(keyword: str, shape: Shape, element: Type, *extras: str) -> str:
    sizes = "".join("?x" if size == DYNAMIC else f"{size}x" for size in shape)
    return f"{keyword}<{', '.join([f'{sizes}{element}', *filter(None, extras)])}>"


INDEX = get_named_type("index")
BOOL = get_named_type("i1")
I64 = get_named_type("i64")


def is_tensor(value_type: Type) -> bool:
    """Return whether `value_type` is a ranked or an unranked tensor."""
    return isinstance(value_type, TensorType) or (isinstance(value_type, UnrankedType) and value_type.is_tensor)


def is_memref(value_type: Type) -> bool:
    """Return whether `value_type` is a ranked or an unranked memref. Some unranked ones have no class here."""
    return value_type.text.startswith("memref<")


def get_static_size(size: int) -> int | None:
    return None if size == DYNAMIC else size


def get_shape(value_type: Type) -> Shape:
    """Return the shape of a ranked type, and the empty shape for any other."""
    return value_type.shape if isinstance(value_type, ShapedType) else ()


def get_element_type(value_type: Type) -> Type:
    """Return the element type of a shaped type, and any other type itself."""
    return value_type.element if isinstance(value_type, ShapedType | UnrankedType) else value_type


@cache
def get_bit_width(value_type: Type) -> int | None:
    """Return the width in bits of an integer, index, float or complex type, and None for any other."""
    if value_type is INDEX:
        return 64
    match = re.fullmatch(r"(complex<)?(?:[su]?i|[bt]?f)(\d+)(?:E\w+)?>?", value_type.text)
    return int(match[2]) * (2 if match[1] else 1) if match else None


@cache
def get_byte_width(value_type: Type) -> int:
    """Return the bytes that one element takes in a memref, as LLVM lays it out; 8 for an opaque type."""
    count, part_bytes = _split_layout(value_type)
    return count * part_bytes


@cache
def get_alignment(element: Type) -> int:
    """Return a byte alignment that satisfies LLVM's loads and stores of `element`."""
    return _split_layout(element)[1]


def _split_layout(element: Type) -> tuple[int, int]:
    """Return how many LLVM scalars or one-dimensional vectors make up `element`, and the bytes of each."""
    count, bits = 1, get_bit_width(element) or 64
    if element.text.startswith("complex<"):
        count, bits = 2, bits // 2
    elif vector := re.fullmatch(r"vector<((?:\d+x)*)(\w+)>", element.text):
        *outer_sizes, lane_count = map(int, vector[1].split("x")[:-1] or [1])
        count, bits = math.prod(outer_sizes), lane_count * (get_bit_width(get_named_type(vector[2])) or 64)
    return count, 1 << math.ceil(math.log2(max(8, bits) / 8))
