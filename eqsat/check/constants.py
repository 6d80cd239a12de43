"""The numeric constants of programs. Behaviour often changes at them, so inputs are sampled at and next to them."""

import contextlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from eqsat.ir.affine import AffineMap
from eqsat.ir.attributes import DYNAMIC_ENTRY, Attribute, Elements
from eqsat.ir.operation import Op, walk
from eqsat.ir.types import DYNAMIC, ShapedType
from eqsat.mlir.elements import UnreadableError, to_array

type Number = int | float

_VALUE_ATTRIBUTES = ("value", "initial_value", "cases", "case_values", "map", "static")
"""Prefixes of the names of attributes that hold values, and not axes or enumerators."""


@dataclass(frozen=True)
class Constants:
    numbers: tuple[Number, ...]
    """Finite numbers. Those that occur in only some of the programs come first."""

    @property
    def integers(self) -> list[int]:
        """The distinct `numbers`, truncated to integers."""
        return list(dict.fromkeys(map(int, self.numbers)))


def collect_constants(*programs: Op) -> Constants:
    """Return the constants of `programs`, followed by the static sizes of their types."""
    literals = [dict.fromkeys(filter(math.isfinite, _find_literals(program))) for program in programs]
    numbers = [number for program_literals in literals for number in program_literals]
    numbers.sort(key=lambda number: all(number in program_literals for program_literals in literals))
    types = {result.type for program in programs for op in walk(program) for result in op.results}
    sizes = {size for result_type in types if isinstance(result_type, ShapedType) for size in result_type.shape}
    return Constants(tuple(dict.fromkeys([*numbers, *sorted(sizes - {DYNAMIC})])))


def _find_literals(program: Op) -> Iterator[Number]:
    attributes = (
        attribute
        for op in walk(program)
        for name, attribute in op.attributes.items()
        if name.startswith(_VALUE_ATTRIBUTES)
    )
    for attribute in dict.fromkeys(attributes):
        yield from _read_numbers(attribute)


def _read_numbers(attribute: Attribute) -> Iterator[Number]:
    match attribute.value:
        case bool():
            pass
        case int() | float() as number:
            yield number
        case tuple() as entries:
            for entry in entries:
                if isinstance(entry, Attribute):
                    yield from _read_numbers(entry)
                elif entry != DYNAMIC_ENTRY:
                    yield entry
        case AffineMap():
            yield from map(int, re.findall(r"\b\d+", attribute.text))
        case Elements(splat=Attribute() as splat):
            yield from _read_numbers(splat)
        # A large constant has a handle for its text. It holds weights, not thresholds.
        case Elements() as elements if attribute.text.startswith("dense<"):
            with contextlib.suppress(UnreadableError):
                data = to_array(attribute, elements.type)
                if data.dtype.kind not in "bc":
                    yield from data.ravel().tolist()
