"""Ops, blocks and values. They compare by identity."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, filterfalse
from typing import Any

from eqsat.ir.affine import AffineMap
from eqsat.ir.attributes import DYNAMIC_ENTRY, Attributes
from eqsat.ir.types import Type
from eqsat.support.errors import UNKNOWN_LOCATION, SourceLocation


@dataclass(slots=True, eq=False)
class Value:
    type: Type
    op: Op | None = field(default=None, repr=False)
    """The op that defines it; None for a block argument."""
    location: object = field(default=None, repr=False)
    """Of a block argument."""


@dataclass(slots=True, eq=False)
class Block:
    arguments: list[Value] = field(default_factory=list)
    ops: list[Op] = field(default_factory=list)


type Region = list[Block]


@dataclass(slots=True, eq=False)
class Op:
    name: str
    operands: list[Value]
    results: list[Value]
    attributes: Attributes
    """Shared between ops, so replace it and never change it."""
    regions: Sequence[Region] = field(default=(), repr=False)
    successors: Sequence[Block] = field(default=(), repr=False)
    location: object = field(default=None, repr=False)
    """The bindings' own location."""
    maps: tuple[AffineMap, ...] | None = None
    """The indexing maps of a structured linalg op, named or generic."""
    original: Any = field(default=None, repr=False)
    """The bindings' own op, if it may have properties that `attributes` does not show. It is written as a clone."""

    @property
    def result(self) -> Value:
        (result,) = self.results
        return result

    @property
    def body(self) -> Block:
        return self.regions[0][0]

    def get(self, name: str, default: Any = None) -> Any:
        """Return the Python value of the attribute `name`, or `default` if the op has none."""
        attribute = self.attributes.get(name)
        return default if attribute is None else attribute.value

    def get_operand_groups(self) -> list[list[Value]]:
        """Return the operands, split by `operandSegmentSizes`."""
        operands = iter(self.operands)
        return [[next(operands) for _ in range(size)] for size in self.get("operandSegmentSizes")]

    def get_mixed_values(self, name: str, dynamic: Iterable[Value]) -> list[int | Value]:
        """Return the array attribute `name`, such as `static_sizes`, with `dynamic` at its dynamic entries."""
        operands = iter(dynamic)
        return [next(operands) if entry == DYNAMIC_ENTRY else entry for entry in self.get(name)]

    def get_source_location(self) -> SourceLocation:
        """Return the file position of the op, or its name if it has none, as for an ONNX node."""
        if position := parse_location(self.location):
            return position
        name = re.search(r'"(.+?)"', str(self.location))
        return SourceLocation(name[1]) if name else UNKNOWN_LOCATION

    def format_location(self) -> str:
        """Return `file:line:column`, for messages."""
        return str(self.get_source_location())


def parse_location(location: object) -> SourceLocation | None:
    """Return the first file, line and column that a location names."""
    match = re.search(r'"((?:[^"\\]|\\.)*)":(\d+):(\d+)', str(location))
    if not match:
        return None
    name = re.sub(rb"\\([0-9A-F]{2})", lambda code: bytes.fromhex(code[1].decode()), match[1].encode())
    return SourceLocation(name.decode(errors="replace"), int(match[2]), int(match[3]))


def create_op(
    name: str,
    operands: Iterable[Value] = (),
    types: Iterable[Type] = (),
    attributes: Attributes | None = None,
    regions: Sequence[Region] = (),
    location: object = None,
) -> Op:
    op = Op(name, list(operands), [], attributes or {}, regions, (), location)
    op.results = [Value(result_type, op) for result_type in types]
    return op


def recreate_op(
    op: Op, operands: Iterable[Value], regions: Sequence[Region], types: Iterable[Type] | None = None
) -> Op:
    """Return an op like `op` with the given operands, regions and result types. Its results are new values."""
    result_types = [result.type for result in op.results] if types is None else types
    new_op = create_op(op.name, operands, result_types, op.attributes, regions, op.location)
    new_op.successors, new_op.maps, new_op.original = op.successors, op.maps, op.original
    return new_op


def get_blocks(op: Op) -> Iterable[Block]:
    return op.regions[0] if len(op.regions) == 1 else chain.from_iterable(op.regions)


def walk(op: Op) -> Iterator[Op]:
    """Yield `op` and all nested ops in pre-order."""
    worklist = [op]
    while worklist:
        current = worklist.pop()
        yield current
        if current.regions:
            for region in reversed(current.regions):
                for block in reversed(region):
                    worklist += block.ops[::-1]


def find_captured_values(op: Op) -> list[Value]:
    """Return the values that the regions of `op` use but do not define, in order of first use."""
    defined: list[Value] = []
    used: list[Value] = []
    for nested in walk(op):
        if nested.regions:
            for block in get_blocks(nested):
                defined += block.arguments
        if nested is not op:
            defined += nested.results
            used += nested.operands
    return list(dict.fromkeys(filterfalse(set(defined).__contains__, used)))


def clone_op(op: Op, value_map: dict[Value, Value]) -> Op:
    """Return a deep copy of `op` with its operands mapped by `value_map`, to which the new values are added."""
    regions = _clone_regions(op, value_map) if op.regions else []
    new_op = recreate_op(op, [value_map.get(value, value) for value in op.operands], regions)
    value_map.update(zip(op.results, new_op.results, strict=True))
    return new_op


def _clone_regions(op: Op, value_map: dict[Value, Value]) -> list[Region]:
    copies = {
        block: Block([Value(argument.type, None, argument.location) for argument in block.arguments])
        for block in get_blocks(op)
    }
    for block, copy in copies.items():
        value_map.update(zip(block.arguments, copy.arguments, strict=True))
    for block, copy in copies.items():
        copy.ops = [clone_op(nested, value_map) for nested in block.ops]
    for copy in copies.values():
        for nested in copy.ops:
            # A block may use a value that a block later in the text defines.
            nested.operands = [value_map.get(value, value) for value in nested.operands]
            nested.successors = [copies[successor] for successor in nested.successors]
    return [[copies[block] for block in region] for region in op.regions]
