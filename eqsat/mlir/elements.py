"""Constants as NumPy arrays."""

import math
import re
from functools import cache, lru_cache
from typing import Any

import numpy as np
from iree.compiler import ir
from numpy.typing import NDArray

from eqsat.ir.attributes import Attribute, Elements
from eqsat.ir.types import BOOL, Shape, Type, get_bit_width, get_byte_width, get_element_type, get_named_type, get_shape
from eqsat.mlir.raw_data import read_dense_bytes, read_resource_bytes

_NUMPY_DTYPES = {"f16": "f2", "f32": "f4", "f64": "f8", "complex<f32>": "c8", "complex<f64>": "c16", "i1": "?"}
_LITERAL = re.compile(r"[-+.\w]+")


class UnreadableError(ValueError):
    """A type that NumPy cannot hold, or a constant whose data is not there."""


@cache
def get_dtype(element: Type) -> np.dtype[Any]:
    """Return the NumPy dtype of `element`. An integer of unusual width is widened, with its sign unless it is `ui`."""
    text = element.text
    if text in _NUMPY_DTYPES:
        return np.dtype(_NUMPY_DTYPES[text])
    if re.fullmatch(r"index|[su]?i[1-9]\d*", text) and get_byte_width(element) <= 8:
        return np.dtype(f"{'u' if text[0] == 'u' else 'i'}{get_byte_width(element)}")
    if match := re.fullmatch(r"bf16|f(\d)(E\w+)", text):
        import ml_dtypes

        name = f"float{match[1]}_{match[2].lower()}" if match[1] else "bfloat16"
        if hasattr(ml_dtypes, name):
            scalar: type[np.generic] = getattr(ml_dtypes, name)
            return np.dtype(scalar)
    raise UnreadableError(f"values of type {text} are not supported")


@cache
def split_shaped_type(value_type: Type) -> tuple[Shape, Type]:
    """Return the shape and the element of any type, vectors included."""
    if match := re.fullmatch(r"vector<((?:\d+x)*)([a-z].*)>", value_type.text):
        return tuple(map(int, match[1].split("x")[:-1])), get_named_type(match[2])
    return get_shape(value_type), get_element_type(value_type)


def is_integer(element: Type) -> bool:
    return get_dtype(element).kind in "biu"


def wrap_integers(integers: Any, element: Type) -> NDArray[Any]:
    """Return the low bits of any integers, as values of `element`."""
    data = np.asarray(integers)
    if element is BOOL:
        return np.asarray(data.astype(np.uint8) & 1, bool)
    dtype = get_dtype(element)
    unused_bits = 8 * dtype.itemsize - (get_bit_width(element) or 0)
    data = data.astype(dtype, copy=False)
    return np.asarray(data << unused_bits >> unused_bits) if unused_bits else data


def to_array(attribute: Attribute, value_type: Type) -> NDArray[Any]:
    """Return the value of a constant of type `value_type`. The array may be shared, and must not be changed."""
    elements = attribute.value
    if isinstance(elements, Elements):
        if attribute.text.startswith("dense<"):
            return _parse_text_cached(attribute.text, elements.type)
        return _read_handle(elements.handle(), elements.type)
    if isinstance(elements, int | float):
        return _parse_text_cached(attribute.text, value_type)
    raise UnreadableError(f"the constant {attribute.text[:80]} has no data that can be read")


def _read_handle(handle: Any, value_type: Type) -> NDArray[Any]:
    if not isinstance(handle, ir.DenseElementsAttr):
        blob = read_resource_bytes(handle)
        if blob is None:
            raise UnreadableError(f"the data of {handle} is not in the file")
        return _decode_bytes(blob, value_type)
    # Only some element types have a buffer view, and reading a complex element by index aborts the process.
    shape, element = split_shaped_type(value_type)
    if element.text in ("f16", "f32", "f64", "i1", "i8", "i16", "i32", "i64"):
        return np.array(memoryview(handle), get_dtype(element)).reshape(shape)
    if handle.is_splat:
        return _parse_text(str(handle), value_type)
    return _decode_bytes(
        read_dense_bytes(handle, math.prod(shape) * -(-(get_bit_width(element) or 0) // 8)), value_type
    )


def _decode_bytes(raw: bytes | memoryview, value_type: Type) -> NDArray[Any]:
    shape, element = split_shaped_type(value_type)
    dtype, count = get_dtype(element), math.prod(shape)
    octets = np.frombuffer(raw, np.uint8)
    if element is BOOL and len(raw) == -(-count // 8) != count:
        octets = np.unpackbits(octets, count=count, bitorder="little")
    stored_bytes = -(-(get_bit_width(element) or 0) // 8)
    if octets.size != count * stored_bytes:
        raise UnreadableError(f"a constant of type {value_type} has {len(raw)} bytes of data")
    if stored_bytes != dtype.itemsize:
        octets = np.pad(octets.reshape(count, stored_bytes), [(0, 0), (0, dtype.itemsize - stored_bytes)])
    data = octets.view(dtype).reshape(shape)
    return wrap_integers(data, element) if is_integer(element) else data


def _parse_text(text: str, value_type: Type) -> NDArray[Any]:
    shape, element = split_shaped_type(value_type)
    literals = text.partition(" : ")[0].removeprefix("dense<").removesuffix(">")
    if literals.startswith('"'):
        return _decode_bytes(bytes.fromhex(literals[3:-1]), value_type)
    literal_texts, dtype = _LITERAL.findall(literals), get_dtype(element)
    if is_integer(element):
        numbers = [int(literal == "true" if literal.isalpha() else literal) % 2**64 for literal in literal_texts]
        data = wrap_integers(np.array(numbers, np.uint64), element)
    else:
        part = np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype
        data = np.array([_parse_float(literal, part) for literal in literal_texts], part).view(dtype)
    return np.broadcast_to(data.reshape(()), shape) if data.size == 1 and shape else data.reshape(shape)


_parse_text_cached = lru_cache(maxsize=4096)(_parse_text)


def _parse_float(literal: str, dtype: np.dtype[Any]) -> NDArray[Any]:
    if literal.startswith("0x"):
        return np.array(int(literal, 16), f"u{dtype.itemsize}").view(dtype)
    return np.array(float(literal)).astype(dtype)
