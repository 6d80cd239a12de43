"""Which tensors and memrefs may denote the same storage: through views, destinations, control flow and calls."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from eqsat.dialects import control
from eqsat.dialects.definition import Effects, get_definition
from eqsat.dialects.storage import TENSOR_VIEWS, get_destination
from eqsat.ir.operation import Block, Op, Value, get_blocks, walk
from eqsat.ir.types import is_memref, is_tensor


class EdgeKind(Enum):
    VIEW = auto()
    DESTINATION = auto()
    """The target is a new version of the source."""
    FORWARD = auto()
    """Control flow or a select passes the source on unchanged."""
    CALL = auto()


class Edge(NamedTuple):
    source: Value
    target: Value
    kind: EdgeKind
    op: Op


def is_shaped(value: Value) -> bool:
    return is_tensor(value.type) or is_memref(value.type)


class AliasGraph:
    """The flow-insensitive alias edges of the ops inside `root`. Tensors and memrefs are never connected."""

    def __init__(self, root: Op) -> None:
        self.incoming: dict[Value, list[Edge]] = defaultdict(list)
        self.outgoing: dict[Value, list[Edge]] = defaultdict(list)
        self.users: dict[Value, list[Op]] = defaultdict(list)
        self.block_of: dict[Op, Block] = {}
        self.owner_of: dict[Block, Op] = {}
        self.callee_of: dict[Op, Op] = {}
        """For each call of a function that has a body, that function."""
        for op in walk(root):
            for block in get_blocks(op):
                self.owner_of[block] = op
                self.block_of.update(dict.fromkeys(block.ops, block))
                self._resolve_calls(block)
            for operand in filter(is_shaped, op.operands):
                self.users[operand].append(op)
            for source, target, kind in self._list_edges(op):
                if is_shaped(source) and is_shaped(target) and is_tensor(source.type) == is_tensor(target.type):
                    edge = Edge(source, target, kind, op)
                    self.outgoing[source].append(edge)
                    self.incoming[target].append(edge)

    def find_sources(self, values: Iterable[Value], without: EdgeKind | None = None) -> dict[Value, None]:
        """Return `values` and every value that reaches one of them, on edges other than `without`."""
        return _traverse(values, self.incoming, without)

    def find_aliases(self, values: Iterable[Value], without: EdgeKind | None = None) -> dict[Value, None]:
        """Return `values` and every value that one of them reaches, on edges other than `without`."""
        return _traverse(values, self.outgoing, without)

    def list_ancestors(self, op: Op) -> Iterator[Op]:
        """Yield `op` and the ops that enclose it, innermost first."""
        yield op
        while op in self.block_of:
            op = self.owner_of[self.block_of[op]]
            yield op

    def _resolve_calls(self, block: Block) -> None:
        functions = {op.get("sym_name"): op for op in block.ops if op.name in control.FUNCTIONS}
        if not functions:
            return
        for op in (inner for outer in block.ops for inner in walk(outer)):
            if op.name in control.CALLS:
                callee = functions.get(op.get("callee"))
                self.callee_of.pop(op, None)  # The innermost symbol table is visited last.
                if callee and callee.regions[0]:
                    self.callee_of[op] = callee

    def _list_edges(self, op: Op) -> Iterator[tuple[Value, Value, EdgeKind]]:
        if callee := self.callee_of.get(op):
            transfers = [(op.operands, callee.body.arguments)]
            transfers += [(terminator.operands, op.results) for terminator in control.list_exits(callee)]
            kind = EdgeKind.CALL
        else:
            transfers, kind = control.list_transfers(op), EdgeKind.FORWARD
        for sources, targets in transfers:
            yield from ((source, target, kind) for source, target in zip(sources, targets, strict=True))
        if transfers:
            return
        if op.name in TENSOR_VIEWS:
            yield op.operands[0], op.result, EdgeKind.VIEW
        for result in op.results:
            if is_tensor(result.type) and (destination := get_destination(result)):
                yield destination, result, EdgeKind.DESTINATION
        definition = get_definition(op.name)
        if not definition.is_function and definition.effects not in (Effects.ALLOCATE, Effects.REALLOCATE):
            # Any memref that another op defines may be a view of any memref that it receives.
            sources = [*op.operands, *(value for terminator in control.list_exits(op) for value in terminator.operands)]
            targets = [
                *op.results,
                *(value for block in (*get_blocks(op), *op.successors) for value in block.arguments),
            ]
            for source in (value for value in sources if is_memref(value.type)):
                yield from ((source, target, EdgeKind.VIEW) for target in targets)


def _traverse(
    values: Iterable[Value], edges: Mapping[Value, list[Edge]], without: EdgeKind | None
) -> dict[Value, None]:
    visited = dict.fromkeys(values)
    worklist = list(visited)
    while worklist:
        for edge in edges.get(worklist.pop(), ()):
            for value in (edge.source, edge.target):
                if edge.kind is not without and value not in visited:
                    visited[value] = None
                    worklist.append(value)
    return visited
