"""The semantics of the boundary between tensors and memory. `docs/bufferization.md` states it for users.

Tensors are values, and memory changes only through memref ops, calls and materializations.

- `to_tensor`, and a load of a mutable global, give the elements that the memory holds when the op runs. The result
  is *backed* by that memory: a bufferizer implements it as a view, which the next write or free invalidates.
- `materialize_in_destination` stores its source to the memory that its destination *names*. A tensor names the
  memory of the `to_tensor` or writable argument that it derives from through views, destinations and control flow.
- `to_buffer` returns the memory that a view names, and otherwise a private buffer, which is freed after its last use.

On tensors, `transforms.encoding.pinning` keeps the ops that a later bufferizer relies on in their positions. The
bufferizer makes named memory explicit, copies a backed tensor that outlives its memory's contents, and frees the
buffers that leave their block.
"""

from dataclasses import dataclass

from eqsat.analysis.aliases import AliasGraph, EdgeKind
from eqsat.dialects import control, effects
from eqsat.dialects.definition import Effects, select_op_names
from eqsat.dialects.storage import ALLOCATIONS
from eqsat.ir.operation import Op, Value, create_op, walk
from eqsat.ir.types import is_memref, is_tensor
from eqsat.mlir.interfaces import Effect, get_memory_effects

TO_TENSOR = "bufferization.to_tensor"
TO_BUFFER = "bufferization.to_buffer"
MATERIALIZE = "bufferization.materialize_in_destination"
DEALLOC_TENSOR = "bufferization.dealloc_tensor"
BUFFER_USERS = frozenset({TO_BUFFER, MATERIALIZE, DEALLOC_TENSOR})
"""The ops that act on the buffer of their last operand, and not only on its value."""
RESOLVED = "eqsat.resolved"
"""Marks a to_buffer or a materialization that names no memory, whatever its operand is rewritten to."""
GLOBAL_LOADS = select_op_names(lambda op: op.effects is Effects.LOAD_GLOBAL)
_GLOBAL_STORES = select_op_names(lambda op: op.effects is Effects.STORE_GLOBAL)
_NON_ACCESSING = select_op_names(
    lambda op: op.effects in (Effects.NO_ACCESS, Effects.TERMINATOR) or op.loop or op.branch
)


@dataclass(frozen=True)
class Memory:
    """The storage that a memref or a global may denote."""

    roots: frozenset[Value | str] | None
    """The memrefs that are not derived from another, and the symbols of globals. None is any storage."""
    is_restrict: bool = False


ANY_MEMORY = Memory(None)


def may_alias(first: Memory, second: Memory) -> bool:
    if first.roots is None or second.roots is None or not first.roots.isdisjoint(second.roots):
        return True
    if first.is_restrict and second.is_restrict:
        return False
    return any(_may_be_same_storage(one, other) for one in first.roots for other in second.roots)


def _may_be_same_storage(first: Value | str, second: Value | str) -> bool:
    def is_local(root: Value | str) -> bool:
        op = root.op if isinstance(root, Value) else None
        return op is not None and (op.name in ALLOCATIONS or RESOLVED in op.attributes)

    def is_opaque(root: Value | str) -> bool:
        return isinstance(root, Value) and root.op is not None and not is_local(root)

    if is_opaque(first) or is_opaque(second):
        return True
    # Arguments may alias each other and globals.
    return not (is_local(first) or is_local(second) or (isinstance(first, str) and isinstance(second, str)))


class MemoryAnalysis:
    """Answers which memory the ops of `program` access, if any tensor in it meets memory."""

    def __init__(self, program: Op) -> None:
        self.boundary_ops = list(filter(_is_boundary, walk(program)))
        if not self.boundary_ops:
            program = create_op("builtin.module")
        self.graph = AliasGraph(program)
        self._roots: dict[Value, frozenset[Value | str]] = {}
        self._accesses: dict[Op, tuple[list[Memory], list[Memory]]] = {}
        declarations = [op for op in walk(program) if op.name in ("ml_program.global", "util.global")]
        mutable = {op.get("sym_name") for op in declarations if "is_mutable" in op.attributes}
        self._immutable_globals = {op.get("sym_name") for op in declarations} - mutable
        self._pure_functions = set(self.graph.callee_of.values())
        while impure := [
            function
            for function in self._pure_functions
            if any(any(self._get_own_accesses(op)) for op in walk(function) if op is not function)
        ]:
            self._pure_functions.difference_update(impure)

    def get_memory(self, memref: Value, user: Op) -> Memory:
        if memref not in self._roots:
            roots = (
                value
                for value in self.graph.find_sources([memref], EdgeKind.CALL)
                # The result of a call may be any buffer, and not only one of its operands.
                if (value.op and value.op.name in control.CALLS)
                or all(edge.kind is EdgeKind.CALL for edge in self.graph.incoming.get(value, ()))
            )
            self._roots[memref] = frozenset(
                root.op.get("name") if root.op and root.op.name == "memref.get_global" else root for root in roots
            )
        return Memory(self._roots[memref], "restrict" in user.attributes)

    def get_backing_memory(self, op: Op) -> Memory | None:
        """Return the mutable memory of which the tensor results of `op` may be views."""
        if op.name in BUFFER_USERS or not _is_boundary(op):
            return None
        if op.name == TO_TENSOR:
            return self.get_memory(op.operands[0], op)
        if op.name in GLOBAL_LOADS:
            return None if op.get("global") in self._immutable_globals else _get_global_memory(op)
        return ANY_MEMORY

    def may_write(self, op: Op, memory: Memory) -> bool:
        """Return whether `op` or a nested op may write or free `memory`."""
        return any(may_alias(memory, written) for written in self._get_accesses(op)[1])

    def may_read(self, op: Op, memory: Memory) -> bool:
        return any(may_alias(memory, read) for read in self._get_accesses(op)[0])

    def _get_accesses(self, op: Op) -> tuple[list[Memory], list[Memory]]:
        if op not in self._accesses:
            accesses = [self._get_own_accesses(inner) for inner in walk(op)]
            self._accesses[op] = (
                list({memory for reads, _ in accesses for memory in reads}),
                list({memory for _, writes in accesses for memory in writes}),
            )
        return self._accesses[op]

    def _get_own_accesses(self, op: Op) -> tuple[list[Memory], list[Memory]]:
        """Return the memory that `op` reads and writes, without its regions."""
        if op.name in _NON_ACCESSING:
            return [], []
        if self.graph.callee_of.get(op) in self._pure_functions:
            return [], []
        if op.name in GLOBAL_LOADS:
            return [_get_global_memory(op)], []
        if op.name in _GLOBAL_STORES:
            return [], [_get_global_memory(op)]
        operands = [self.get_memory(value, op) for value in op.operands if is_memref(value.type)]
        if op.name == TO_TENSOR:
            return operands, []
        if op.name == MATERIALIZE:
            # A tensor destination may name any memory until `transforms/bufferize/destinations.py` has resolved it.
            return [], operands if operands or RESOLVED in op.attributes else [ANY_MEMORY]
        if op.name.startswith(("linalg.", "tensor.")) or effects.is_memory_effect_free(op):
            return operands, operands
        declared = None if op.original is None else get_memory_effects(op.original)
        if declared is None:
            return [ANY_MEMORY], [ANY_MEMORY]
        if op.name in ALLOCATIONS:
            return operands, []
        accessed = operands or [ANY_MEMORY]
        return accessed if Effect.READ in declared else [], accessed if declared & {Effect.WRITE, Effect.FREE} else []


def _is_boundary(op: Op) -> bool:
    """Return whether `op` converts between tensors and memory, or may do so."""
    if op.name in BUFFER_USERS:
        return True
    reads_memory = op.name in GLOBAL_LOADS or (not op.regions and any(is_memref(value.type) for value in op.operands))
    return reads_memory and any(is_tensor(result.type) for result in op.results)


def _get_global_memory(op: Op) -> Memory:
    symbol = op.get("global")
    return Memory(frozenset([symbol])) if isinstance(symbol, str) else ANY_MEMORY
