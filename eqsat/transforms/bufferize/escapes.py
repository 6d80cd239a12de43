"""Escape analysis of the memrefs that the input leaves to the bufferizer to free."""

from enum import Enum, auto

from eqsat.analysis.aliases import AliasGraph, EdgeKind
from eqsat.analysis.memory import TO_TENSOR
from eqsat.dialects import control
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import MemRefType
from eqsat.support.errors import InputError
from eqsat.transforms.bufferize.diagnostics import create_bufferization_error

_DEALLOCATIONS = frozenset({"memref.dealloc", "memref.realloc", "bufferization.dealloc"})
_STORES = frozenset({"memref.store", "affine.store", "util.global.store"})
_OWNERSHIP_CARRIERS = control.FUNCTIONS | control.BRANCHES | control.SEQUENTIAL_LOOPS
_TRANSPARENT_PREFIXES = (
    *(f"{dialect}." for dialect in ("affine", "arith", "bufferization", "cf", "linalg", "memref", "scf", "vector")),
    *sorted(control.RETURNS),
)


class Escape(Enum):
    NONE = auto()
    """Every use is inside the defining block, before its terminator."""
    BLOCK = auto()
    """It is used in another block, or yielded."""
    FUNCTION = auto()
    """It may be returned."""
    PROGRAM = auto()
    """The program may free it or store it, and so is its owner."""


def classify_escape(definition: Op, graph: AliasGraph) -> Escape:
    """Return how far the memref result of `definition` escapes. Raises InputError if that cannot be tracked."""
    if _is_owned_by_program(definition.result, graph):
        return Escape.PROGRAM
    block, escape = graph.block_of[definition], Escape.NONE
    if graph.owner_of[block].name == "builtin.module":
        return Escape.PROGRAM  # The block has no terminator before which to free it.
    aliases = _find_local_aliases(definition.result, graph)
    for user in (user for alias in aliases for user in graph.users.get(alias, ())):
        ancestor = next((op for op in graph.list_ancestors(user) if graph.block_of.get(op) is block), None)
        if ancestor not in (None, block.ops[-1]):
            continue
        user_block = graph.block_of[user]
        if user is user_block.ops[-1]:
            owner = graph.owner_of[user_block]
            carries_ownership = user.name in control.JUMPS if user.successors else owner.name in _OWNERSHIP_CARRIERS
            if not carries_ownership:
                raise _create_tracking_error(definition, user)
            if owner.name in control.FUNCTIONS and not user.successors:
                escape = Escape.FUNCTION
        escape = Escape.BLOCK if escape is Escape.NONE else escape
    # Ownership is tracked by comparing aligned pointers, which memref.view changes.
    for view in (alias.op for alias in aliases if alias.op and alias.op.name == "memref.view"):
        passed = graph.find_aliases(view.results, EdgeKind.CALL)
        if escape is not Escape.NONE and any(_leaves_block(alias, graph) for alias in passed):
            raise _create_tracking_error(definition, view)
    return escape


def is_unfreed_allocation(memref: Value, graph: AliasGraph) -> bool:
    """Return whether `memref` is an allocation that the input neither frees, stores nor passes to unknown code."""
    if memref.op is None or memref.op.name != "memref.alloc" or _is_owned_by_program(memref, graph):
        return False
    return all(
        (user in graph.callee_of or user.name.startswith(_TRANSPARENT_PREFIXES))
        and user.name != "memref.extract_aligned_pointer_as_index"
        for alias in graph.find_aliases([memref])
        for user in graph.users.get(alias, ())
    )


def is_adoptable(memref: Value, graph: AliasGraph) -> bool:
    """Return whether the bufferizer can free `memref`, or return it as the buffer of a tensor."""
    if not (memref.op and is_unfreed_allocation(memref, graph)):
        return False
    try:
        return classify_escape(memref.op, graph) in (Escape.NONE, Escape.BLOCK)
    except InputError:
        return False


def is_last_use(load: Op, graph: AliasGraph) -> bool:
    """Return whether the to_tensor `load` can take ownership of its operand, an adoptable allocation."""
    (memref,), block = load.operands, graph.block_of[load]
    has_identity_layout = isinstance(memref.type, MemRefType) and not (memref.type.layout or memref.type.space)
    if not (has_identity_layout and memref.op and graph.block_of[memref.op] is block):
        return False
    earlier_ops = set(block.ops[: block.ops.index(load)])
    return all(
        user is load or (user.name != TO_TENSOR and not earlier_ops.isdisjoint(graph.list_ancestors(user)))
        for alias in _find_local_aliases(memref, graph)
        for user in graph.users.get(alias, ())
    )


def _is_owned_by_program(memref: Value, graph: AliasGraph) -> bool:
    return any(
        user.name in _DEALLOCATIONS or (user.name in _STORES and user.operands[0] is alias)
        for alias in graph.find_aliases([memref])
        for user in graph.users.get(alias, ())
    )


def _find_local_aliases(memref: Value, graph: AliasGraph) -> dict[Value, None]:
    """Return the aliases of `memref` in its own function, including results of calls that it is passed to."""
    assert memref.op

    def get_function(op: Op) -> Op | None:
        return next((ancestor for ancestor in graph.list_ancestors(op) if ancestor.name in control.FUNCTIONS), None)

    function = get_function(memref.op)
    return {
        alias: None
        for alias in graph.find_aliases([memref])
        if any(get_function(user) is function for user in graph.users.get(alias, ()))
    }


def _leaves_block(memref: Value, graph: AliasGraph) -> bool:
    return any(
        user is graph.block_of[user].ops[-1] or (memref.op and graph.block_of[user] is not graph.block_of[memref.op])
        for user in graph.users.get(memref, ())
    )


def _create_tracking_error(definition: Op, user: Op) -> InputError:
    return create_bufferization_error(user, f"cannot track the result of {definition.name} through {user.name}")
