"""Queries about views and destinations, derived from the op definitions."""

from eqsat.dialects.definition import STRUCTURED_OP, Effects, ViewKind, get_definition, select_op_names
from eqsat.ir.operation import Value

MEMREF_VIEWS = select_op_names(lambda op: op.view, "memref.")
MEMREF_RESHAPES = select_op_names(lambda op: op.view in (ViewKind.CAST, ViewKind.RESHAPE), "memref.")
"""The views that have all elements of their source."""
TENSOR_VIEWS = select_op_names(lambda op: op.view and op.aliases_operand) - MEMREF_VIEWS
"""The tensor ops whose result denotes the memory of operand 0."""
COPY_FREE_TENSOR_OPS = select_op_names(lambda op: op.view) - MEMREF_VIEWS
"""`TENSOR_VIEWS`, and the ops that can usually be bufferized to a view."""
INSERTIONS = select_op_names(lambda op: op.is_insertion)
ALLOCATIONS = select_op_names(lambda op: op.effects is Effects.ALLOCATE, ("memref.", "bufferization."))
"""The ops whose result is a new memref."""


def get_view_source(result: Value) -> Value | None:
    """Return the tensor or memref of which `result` is a view."""
    op = result.op
    if op and (op.name in TENSOR_VIEWS or op.name in MEMREF_VIEWS):
        return op.operands[0]
    return None


def get_destination(result: Value) -> Value | None:
    """Return the destination operand of which `result` is a new version."""
    op = result.op
    if op is None:
        return None
    definition = get_definition(op.name if op.maps is None else STRUCTURED_OP)
    if definition.has_trailing_destinations:
        return op.operands[op.results.index(result) - len(op.results)]
    if definition.destination_index is not None and definition.aliases_operand:
        return op.operands[definition.destination_index]
    return None
