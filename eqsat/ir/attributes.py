"""Attributes: their MLIR spelling, with a Python value where they have one."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from eqsat.ir.affine import AffineMap
from eqsat.ir.types import BOOL, I64, Type

DYNAMIC_ENTRY = -(2**63)
"""In attributes like `static_sizes`, the sentinel for an entry that an operand supplies."""


@dataclass(frozen=True, slots=True)
class Attribute:
    """Equal texts are equal attributes. A large constant has a short handle for its text.

    `value` is an int, bool, float, str (of a string or a symbol reference), Type, AffineMap or Elements;
    a tuple of ints for a dense array; a tuple of attributes for an array; a dict of them for a dictionary;
    and None for anything else.
    """

    text: str
    value: Any = field(default=None, compare=False)

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Elements:
    """The value of a `dense` or `dense_resource` attribute."""

    type: Type
    splat: Attribute | None
    handle: Callable[[], Any]
    """Returns the bindings' own attribute, for `eqsat.mlir` to read the data from."""


type Attributes = Mapping[str, Attribute]

UNIT = Attribute("unit")


def create_integer(value: int, value_type: Type = I64) -> Attribute:
    if value_type is BOOL:
        return Attribute("true" if value else "false", bool(value))
    return Attribute(f"{value} : {value_type}", value)


def create_integer_array(values: Iterable[int], width: int = 64) -> Attribute:
    return _create_integer_array(tuple(values), width)


@lru_cache(maxsize=4096)
def _create_integer_array(entries: tuple[int, ...], width: int) -> Attribute:
    return Attribute(f"array<i{width}{': ' if entries else ''}{', '.join(map(str, entries))}>", entries)


def create_segment_sizes(*sizes: int) -> dict[str, Attribute]:
    """Return the `operandSegmentSizes` attribute for operand groups of `sizes`."""
    return {"operandSegmentSizes": create_integer_array(sizes, 32)}


def create_array(items: Iterable[Attribute]) -> Attribute:
    entries = tuple(items)
    return Attribute(f"[{', '.join(item.text for item in entries)}]", entries)


def create_dictionary(entries: Attributes) -> Attribute:
    entry_texts = (
        f"{name if name.isidentifier() and name.isascii() else _quote(name)} = {item}"
        for name, item in sorted(entries.items())
    )
    return Attribute(f"{{{', '.join(entry_texts)}}}", dict(entries))


def create_string(text: str) -> Attribute:
    return Attribute(_quote(text), text)


def create_symbol_ref(name: str) -> Attribute:
    return Attribute(f"@{_quote(name)}", name)


def create_type_attribute(value_type: Type) -> Attribute:
    return Attribute(value_type.text, value_type)


def create_map_attribute(affine_map: AffineMap) -> Attribute:
    return Attribute(str(affine_map), affine_map)


def _quote(text: str) -> str:
    characters = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in text.encode())
    return f'"{"".join(characters)}"'
