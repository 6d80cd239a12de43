"""The pure ops that stay in the skeleton, because a later bufferizer gives their tensors a meaning in memory.

Equal values need not be interchangeable there: a copy of a tensor survives a store to the memory that backs the
original, and two equal tensors are two buffers. `analysis/memory.py` defines the semantics.
"""

from eqsat.analysis.aliases import AliasGraph
from eqsat.analysis.memory import BUFFER_USERS, Memory, MemoryAnalysis
from eqsat.dialects import control
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import is_tensor


def find_pinned_ops(program: Op) -> set[Op]:
    """Return the ops that define or use a tensor whose storage is observable."""
    analysis = MemoryAnalysis(program)
    graph, boundary_ops = analysis.graph, analysis.boundary_ops
    exposed = graph.find_sources(
        op.operands[-1] for op in boundary_ops if op.name in BUFFER_USERS and is_tensor(op.operands[-1].type)
    )
    # The other users of an empty tensor do not read it, so they may take any other.
    roots = [value for value in exposed if not (value.op and value.op.name == "tensor.empty")]
    for op in boundary_ops:
        memory = analysis.get_backing_memory(op)
        if memory and ("writable" in op.attributes or _may_be_invalidated(op, memory, analysis)):
            roots += op.results
    aliases = graph.find_aliases(roots)
    pinned = {value.op for value in (*exposed, *aliases) if value.op}
    pinned.update(user for value in aliases for user in _list_readers(value, graph))
    return pinned


def _list_readers(tensor: Value, graph: AliasGraph) -> list[Op]:
    """Return the users of the elements of `tensor`, and the ops whose bodies capture it."""
    users = (user for user in graph.users.get(tensor, ()) if user.name not in ("tensor.dim", "tensor.rank"))
    return [ancestor for user in users for ancestor in graph.list_ancestors(user)]


def _may_be_invalidated(op: Op, memory: Memory, analysis: MemoryAnalysis) -> bool:
    """Return whether an op that may run after `op` may write or free `memory`."""
    # Stack memory is freed when its scope ends, and a rewrite could make a backed tensor leave that scope.
    if any(isinstance(root, Value) and root.op and root.op.name == "memref.alloca" for root in memory.roots or ()):
        return True
    graph = analysis.graph
    for ancestor in graph.list_ancestors(op):
        block = graph.block_of[ancestor]
        owner = graph.owner_of[block]
        later_ops = block.ops[block.ops.index(ancestor) + 1 :]
        runs_once = owner.name in control.FUNCTIONS | control.BRANCHES and not block.ops[-1].successors
        if any(analysis.may_write(later_op, memory) for later_op in (later_ops if runs_once else [owner])):
            return True
        if owner.name in control.FUNCTIONS or owner not in graph.block_of:
            return _may_reach_caller(owner, graph)
    return True


def _may_reach_caller(function: Op, graph: AliasGraph) -> bool:
    """A rewrite could make `function` return a backed tensor, whose memory its caller then writes."""
    returned = (value for terminator in control.list_exits(function) for value in terminator.operands)
    return function in graph.callee_of.values() and any(is_tensor(value.type) for value in returned)
