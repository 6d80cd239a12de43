"""A structured op on memrefs as a perfect loop nest over flat buffers: what a schedule is chosen for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from eqsat.ir.operation import Op, Value
from eqsat.ir.polynomial import Polynomial
from eqsat.ir.types import BOOL, INDEX, Type, get_byte_width, get_element_type

_VECTOR_ELEMENTS = frozenset({"i1", "i8", "i16", "i32", "i64", "index", "f16", "bf16", "f32", "f64"})
EXACT_COMBINERS = frozenset(
    f"arith.{name}"
    for name in ("addi", "muli", "andi", "ori", "xori", "maxsi", "maxui", "minsi", "minui", "maximumf", "minimumf")
)
ROUNDING_COMBINERS = frozenset({"arith.addf", "arith.mulf"})
_NARROWEST_FLOAT_BYTES = 4
"""Narrower floats are computed as f32."""


class Loop(NamedTuple):
    """Counts from 0 to `extent`."""

    variable: int
    """The symbol of its induction variable."""
    extent: Polynomial


class Access(NamedTuple):
    """The element at `address` of the contiguous rank-1 memref `buffer`."""

    buffer: Value
    address: Polynomial

    @property
    def element(self) -> Type:
        return get_element_type(self.buffer.type)


@dataclass(eq=False)
class Node:
    """One computation of the loop body."""

    results: Sequence[Value]
    definition: Op | Access | Polynomial | None
    """A scalar op, a load, an index, or None for the running value of a reduction."""
    operands: Sequence[Node]
    loops: frozenset[int]
    """The positions of the loops along which the results vary."""
    guards: Sequence[Node] = ()
    """The assertions that must hold before the node runs."""
    is_speculatable: bool = False
    """Whether it is an arith or math op that is defined for all operands, so that unused vector lanes are harmless."""


class Output(NamedTuple):
    access: Access
    yielded: Value
    accumulator: Node | None
    """None if the nest has no reduction."""
    initial: Value | None
    """The scalar that every accumulator starts from. None means the element in memory."""
    combiner: str | None = None
    """The commutative op that alone updates the accumulator, if it is associative up to rounding."""


@dataclass(frozen=True, eq=False)
class LoopNest:
    """The parallel loops come first, and may run in any order. The others must keep their order."""

    loops: Sequence[Loop]
    parallel_count: int
    nodes: Sequence[Node]
    """In execution order. A value that no node defines is an argument of the kernel or a constant."""
    statements: Sequence[Node]
    """The nodes that run, in this order, even if no output uses them."""
    outputs: Sequence[Output]
    body_symbols: Mapping[int, Value]
    """The symbols of addresses that stand for values of the body."""
    is_sequential: bool
    """Whether an iteration may observe the memory writes of another. Then no loop is parallel and no load moves."""
    constant_buffers: set[Value] = field(default_factory=set)
    """The buffers whose contents are known at compile time in every call."""

    @cached_property
    def definitions(self) -> dict[Value, Node]:
        return {result: node for node in self.nodes for result in node.results}

    @cached_property
    def accesses(self) -> list[Access]:
        """The loads, followed by the outputs."""
        loads = [node.definition for node in self.nodes if isinstance(node.definition, Access)]
        return loads + [output.access for output in self.outputs]

    @cached_property
    def carried_nodes(self) -> set[Node]:
        """The accumulators, and the nodes that depend on one."""
        carried: set[Node] = set()
        for node in self.nodes:
            if node.definition is None or not carried.isdisjoint(node.operands):
                carried.add(node)
        return carried

    @property
    def is_associative(self) -> bool:
        """Whether every output has a combiner that gives the same bits in any order."""
        return all(output.combiner in EXACT_COMBINERS for output in self.outputs)

    @property
    def reduction_loops(self) -> range:
        return range(self.parallel_count, len(self.loops))

    @cached_property
    def _stride_cache(self) -> dict[Polynomial, list[Polynomial | None]]:
        return {}

    def get_strides(self, address: Polynomial) -> list[Polynomial | None]:
        """Return the change of `address` for one step of each loop, or None where that change is not uniform."""
        if address not in self._stride_cache:
            body_values = [self.body_symbols[symbol] for symbol in address.symbols if symbol in self.body_symbols]
            irregular_loops = {loop for value in body_values for loop in self.definitions[value].loops}
            self._stride_cache[address] = [
                None if position in irregular_loops else address.get_coefficient(loop.variable)
                for position, loop in enumerate(self.loops)
            ]
        return self._stride_cache[address]

    def get_static_strides(self, address: Polynomial) -> list[int | None]:
        return [stride.constant if stride else None for stride in self.get_strides(address)]

    def is_vectorizable(self, loop: int) -> bool:
        """Whether the iterations of `loop` can be vector lanes. For a reduction loop, that reassociates it."""
        if not all(is_vector_element(output.access.element) for output in self.outputs):
            return False
        if loop >= self.parallel_count:
            return loop == len(self.loops) - 1 and all(output.combiner for output in self.outputs)
        # An op without a vector form is computed for each lane from scalar operands, which an accumulator lacks.
        return all(
            node.is_speculatable or node.definition is None or node not in self.carried_nodes
            for node in self.nodes
            if loop in node.loops
        )

    @cached_property
    def element_bytes(self) -> int:
        """The element width that determines the number of lanes in a vector register."""
        memory_types = [access.element for access in self.accesses]
        value_types = memory_types + [result.type for node in self.nodes for result in node.results]
        float_widths = [get_byte_width(element) for element in value_types if "f" in element.text]
        if float_widths:
            return max(_NARROWEST_FLOAT_BYTES, *float_widths)
        return max(
            get_byte_width(element)
            for element in value_types
            if element in memory_types or element not in (INDEX, BOOL)
        )


def is_vector_element(element: Type) -> bool:
    return element.text in _VECTOR_ELEMENTS


def walk_dependencies(roots: Iterable[Node], boundary: Iterable[Node] = ()) -> Iterator[Node]:
    """Yield `roots` and their transitive operands and guards once each, without entering the nodes of `boundary`."""
    worklist, visited = list(roots), set(boundary)
    while worklist:
        node = worklist.pop()
        if node not in visited:
            visited.add(node)
            yield node
            worklist += [*node.operands, *node.guards]


def can_coalesce(outer: Loop, inner: Loop, polynomials: Iterable[Polynomial]) -> bool:
    """Whether each of `polynomials` depends on the two loops only through `outer * inner.extent + inner`."""
    for polynomial in polynomials:
        outer_stride = polynomial.get_coefficient(outer.variable)
        inner_stride = polynomial.get_coefficient(inner.variable)
        if inner_stride is None or outer.variable in inner_stride.symbols:
            return False
        if outer_stride != inner_stride * inner.extent:
            return False
    return True


def list_polynomials(definitions: Iterable[Op | Access | Polynomial | None]) -> list[Polynomial]:
    """Return the addresses and indices among `definitions`."""
    unwrapped = (definition.address if isinstance(definition, Access) else definition for definition in definitions)
    return [definition for definition in unwrapped if isinstance(definition, Polynomial)]
