"""Which ops are free of effects, and which may have undefined behaviour.

The op definitions decide, and for any other op MLIR's interfaces. MLIR marks some ops speculatable although they can
be undefined (`tensor.extract`, `math.ipowi`), so that answer is trusted only for elementwise arithmetic.
"""

from collections.abc import Collection

from eqsat.dialects.definition import Effects, get_definition, get_dialect
from eqsat.ir.operation import Op, get_blocks, walk
from eqsat.ir.types import is_memref, is_tensor
from eqsat.mlir.interfaces import get_memory_effects


def is_memory_effect_free(op: Op, declared_pure: Collection[str] = ()) -> bool:
    """Return whether `op` only computes its results, so that it may be moved, merged with an equal op, or removed.

    `declared_pure` has the names of further ops that are assumed to be pure.
    """
    if not op.results or is_terminator(op):
        return False
    if op.name in declared_pure:
        return not op.regions
    if not _has_no_own_effects(op):
        return False
    # A run whose assert fails has no defined result, so an assert in the body is not an effect.
    return not op.regions or all(
        nested.name == "cf.assert" or is_removable(nested, declared_pure)
        for block in get_blocks(op)
        for nested in block.ops
    )


def is_removable(op: Op, declared_pure: Collection[str] = ()) -> bool:
    """Return whether `op` may be removed if its results are unused."""
    effects = get_definition(op.name).effects
    if effects is Effects.RECURSIVE or effects is Effects.TERMINATOR:
        return all(is_removable(nested, declared_pure) for block in get_blocks(op) for nested in block.ops)
    if effects is Effects.ALLOCATE and is_tensor(op.result.type):
        return True
    return is_memory_effect_free(op, declared_pure)


def is_terminator(op: Op) -> bool:
    """Return whether `op` is an effect-free terminator of a region, or a part of one."""
    return get_definition(op.name).effects is Effects.TERMINATOR


def may_be_undefined(op: Op) -> bool:
    """Return whether `op` or a nested op is not speculatable. Such an op may run only where the input runs it."""
    return not all(map(_is_speculatable, walk(op)))


def _is_speculatable(op: Op) -> bool:
    predicate = get_definition(op.name).is_speculatable or get_dialect(op.name).is_speculatable
    return predicate(op)


def _has_no_own_effects(op: Op) -> bool:
    """Return whether `op` itself, apart from its regions, has no effects."""
    if any(is_memref(value.type) for value in op.operands):
        return False
    dialect = get_dialect(op.name)
    if dialect.is_pure:
        return True
    if op.original is None:
        return dialect.is_generated and not op.regions
    # MLIR calls to_buffer pure, and ops on opaque handles too, although both denote storage.
    if op.regions or op.successors or op.name.startswith("bufferization."):
        return False
    # An op without operands may depend on the op that encloses it.
    if not op.operands and not dialect.is_generated:
        return False
    has_handles = any(is_memref(value.type) or value.type.text[0] == "!" for value in (*op.operands, *op.results))
    return not has_handles and get_memory_effects(op.original) == frozenset()
