"""Grouping of an op's translated operands according to its attributes."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from eqsat.backend.builder import Operand
from eqsat.ir.attributes import DYNAMIC_ENTRY
from eqsat.ir.operation import Op


def group_operands(op: Op, operands: Iterable[Any]) -> list[list[Any]]:
    remaining = iter(operands)
    return [list(islice(remaining, size)) for size in op.get("operandSegmentSizes")]


def get_mixed_list(op: Op, attribute_name: str, dynamic_values: Iterator[Operand]) -> list[Operand]:
    """Return a list such as `static_sizes`, with each dynamic entry taken from `dynamic_values`."""
    return [next(dynamic_values) if entry == DYNAMIC_ENTRY else entry for entry in op.get(attribute_name)]
