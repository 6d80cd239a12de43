"""The dependence graph of a loop body: what each computation uses, varies along and is guarded by."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from eqsat.dialects.arith import get_constant_int
from eqsat.dialects.effects import is_memory_effect_free
from eqsat.ir.operation import Op, Value, find_captured_values, walk
from eqsat.ir.polynomial import Polynomial
from eqsat.kernels.nest import (
    EXACT_COMBINERS,
    ROUNDING_COMBINERS,
    Access,
    Loop,
    Node,
    is_vector_element,
    list_polynomials,
    walk_dependencies,
)

_DIVISIONS = frozenset(
    f"arith.{name}" for name in ("divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui")
)
# MLIR lowers these only on scalars.
_SCALAR_OPS = frozenset({"math.fpowi", "math.ipowi"})


class Computation(NamedTuple):
    """A `Node` before its dependences are known."""

    results: Sequence[Value]
    definition: Op | Access | Polynomial | None
    is_body_load: bool = False
    """Whether it is a load at an index that the body computes, and that an earlier assertion may have checked."""


def create_nodes(
    computations: Sequence[Computation],
    yielded: Sequence[Value],
    loops: Sequence[Loop],
    body_symbols: Mapping[int, Value],
    *,
    is_sequential: bool,
) -> tuple[list[Node], list[Node]]:
    """Return the live nodes, and the statements among them."""
    positions = {loop.variable: position for position, loop in enumerate(loops)}
    nodes: list[Node] = []
    definitions: dict[Value, Node] = {}
    statements: list[Node] = []
    for results, definition, is_body_load in computations:
        symbols = [symbol for polynomial in list_polynomials([definition]) for symbol in polynomial.symbols]
        used_values = [body_symbols[symbol] for symbol in symbols if symbol in body_symbols]
        if isinstance(definition, Op):
            used_values = [*definition.operands, *find_captured_values(definition)]
        operands = [definitions[value] for value in used_values if value in definitions]
        varying_loops = {positions[symbol] for symbol in symbols if symbol in positions}
        if definition is None or is_sequential:
            varying_loops = set(positions.values())
        varying_loops.update(*(operand.loops for operand in operands))
        node = Node(results, definition, operands, frozenset(varying_loops))
        node.is_speculatable = isinstance(definition, Op) and _is_speculatable(definition)
        if is_body_load or (isinstance(definition, Op) and not node.is_speculatable):
            node.guards = tuple(statements[-1:])
        if isinstance(definition, Op) and _is_statement(definition, is_sequential):
            statements.append(node)
        nodes.append(node)
        definitions.update(dict.fromkeys(results, node))
    accumulators = [node for node in nodes if node.definition is None]
    roots = [*statements, *accumulators, *(definitions[value] for value in yielded if value in definitions)]
    live_nodes = set(walk_dependencies(roots))
    nodes = [node for node in nodes if node in live_nodes]
    return nodes, nodes if is_sequential else statements


def find_combiner(
    nodes: Sequence[Node], yielded: Sequence[Value], output_position: int, accumulator: Value
) -> str | None:
    """Return the name of the op that is the only user of `accumulator`, and whose only use is as its next value."""
    next_value = yielded[output_position]
    op = next_value.op
    if op is None or op.name not in EXACT_COMBINERS | ROUNDING_COMBINERS or accumulator not in op.operands:
        return None
    # Partial results could overflow, or round in another direction, where the original ones do not.
    if any(not flags.text.endswith("<none>") for name, flags in op.attributes.items() if name != "fastmath"):
        return None
    uses = [*yielded, *(value for node in nodes for operand in node.operands for value in operand.results)]
    return op.name if uses.count(accumulator) == uses.count(next_value) == 1 else None


def _is_statement(op: Op, is_sequential: bool) -> bool:
    if is_sequential:
        return not is_memory_effect_free(op) or bool(op.regions)
    return any(inner.name == "cf.assert" for inner in walk(op))


def _is_speculatable(op: Op) -> bool:
    if not op.name.startswith(("arith.", "math.")) or op.name in _SCALAR_OPS:
        return False
    if not all(is_vector_element(value.type) for value in (*op.operands, *op.results)):
        return False
    return op.name not in _DIVISIONS or (get_constant_int(op.operands[1]) or 0) > 1
