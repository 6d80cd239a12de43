"""Queries of MLIR's side-effect and speculation interfaces."""

from enum import Enum, auto
from functools import cache
from typing import Any

from iree.compiler import ir

# The interface of an elementwise op inspects at most this many operands.
_PROBE_OPERAND_COUNT = 3


class Effect(Enum):
    ALLOCATE = auto()
    FREE = auto()
    READ = auto()
    WRITE = auto()


def get_memory_effects(operation: Any) -> frozenset[Effect] | None:
    """Return the effects of the bindings' `operation`, or None if it does not implement MemoryEffectsOpInterface."""
    try:
        instances = ir.MemoryEffectsOpInterface(operation, operation.context).get_effects()
    except ValueError:
        return None
    return frozenset(
        effect
        for effect in Effect
        for instance in instances
        if instance.effect == getattr(ir.MemoryEffect, effect.name.title())
    )


@cache
def is_always_speculatable(op_name: str) -> bool:
    """Return whether MLIR speculates the elementwise op `op_name` whatever its operands are.

    Rules give an op other operands, and create ops that were not in the input. The query therefore runs on a
    detached op whose operands are not constants.
    """
    with _create_probe_context(op_name.partition(".")[0]), ir.Location.unknown():
        operand_types = [ir.IntegerType.get_signless(32)] * _PROBE_OPERAND_COUNT
        operands = ir.Operation.create("builtin.unrealized_conversion_cast", operand_types, ip=False)
        try:
            probe = ir.Operation.create(op_name, [], list(operands.results), ip=False).operation
            try:
                return bool(ir.ConditionallySpeculatable(probe).getSpeculatability() == ir.Speculatability.Speculatable)
            finally:
                probe.erase()
        except ValueError, ir.MLIRError:
            return False  # The op is unregistered, or lacks the interface.


@cache
def _create_probe_context(dialect: str) -> Any:
    # The `index` dialect is loaded only as a dependency of others.
    context = ir.Context() if dialect == "index" else ir.Context(load_on_create_dialects=[dialect])
    context.enable_multithreading(False)
    context.allow_unregistered_dialects = True
    return context
