"""Conversion between ops and e-nodes, dispatched on the op definitions."""

from collections.abc import Iterable

from eqsat.dialects.definition import GENERIC_OP, STRUCTURED_OP, get_constructor_definition, get_definition
from eqsat.dialects.enodes import EGraphQueries, ENode, Fact, InternTables, OperationState
from eqsat.ir.operation import Op


def op_to_enode(op: Op, tables: InternTables) -> ENode | None:
    """Return the e-node of the effect-free `op`, or None if no e-node can hold its regions."""
    definition = get_definition(op.name)
    if definition.importer:
        known = definition.known_attributes
        is_convertible = known is None or all(name in known or name == "operandSegmentSizes" for name in op.attributes)
        if is_convertible or (tables.drop_annotations and op.maps is None):
            enode = definition.importer(op, tables)
            if enode:
                return enode
    fallback = get_definition(GENERIC_OP if op.maps is None else STRUCTURED_OP).importer
    assert fallback
    return fallback(op, tables)


def enode_to_op(enode: ENode, egraph: EGraphQueries) -> OperationState | None:
    """Return the op that `enode` stands for, or None if there is none or MLIR's verifier would reject it."""
    exporter = get_constructor_definition(enode.constructor).exporters.get(enode.constructor)
    return exporter(egraph, enode.type, *enode.fields) if exporter else None


def list_facts(op: Op, tables: InternTables) -> Iterable[Fact]:
    """Return the facts about `op` that its e-node does not show. The relations are declared in `rules/`."""
    list_op_facts = get_definition(op.name).list_facts
    return list_op_facts(op, tables) if list_op_facts else ()
