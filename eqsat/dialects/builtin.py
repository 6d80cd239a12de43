"""The builtin dialect, and the generic e-nodes of pure ops that have no constructor of their own."""

from functools import partial

from eqsat.dialects.definition import GENERIC_OP, DialectDefinition, OpDefinition, register_dialect, register_op
from eqsat.dialects.enodes import EClasses, EGraphQueries, ENode, InternTables, OperationState, create_enode
from eqsat.ir import attributes, types
from eqsat.ir.operation import Op, Value, recreate_op
from eqsat.ir.types import Type

_DEFAULT_ATTRIBUTES = frozenset({"#arith.fastmath<none>", "#arith.overflow<none>"})


def register_generic_op(op: Op, tables: InternTables, hidden_properties: str) -> str:
    """Record `op` as the template for exporting its generic e-node, and return the attribute text of that e-node."""
    explicit = {name: value for name, value in op.attributes.items() if value.text not in _DEFAULT_ATTRIBUTES}
    text = (attributes.create_dictionary(explicit).text if explicit else "") + hidden_properties
    tables.opaque_ops.setdefault((op.name, text), op)
    return text


def _import_generic(op: Op, tables: InternTables) -> ENode | None:
    if op.regions:
        return None
    text = register_generic_op(op, tables, tables.document.format_hidden_properties(op))
    if 1 <= len(op.operands) <= 3:
        return create_enode(f"Op{len(op.operands)}", op, op.name, text, *op.operands)
    return create_enode("OpN", op, op.name, text, tuple(op.operands))


def _export_fixed_arity(
    egraph: EGraphQueries, result_type: Type, name: str, text: str, *operands: int
) -> OperationState:
    return _export_variadic(egraph, result_type, name, text, operands)


def _export_variadic(
    egraph: EGraphQueries, result_type: Type, name: str, text: str, operands: EClasses
) -> OperationState:
    template = egraph.tables.opaque_ops.get((name, text))
    if template is None:
        return OperationState(name, operands, egraph.tables.document.parse_attribute(text).value if text else {})
    return OperationState(
        name, operands, template.attributes, build=partial(_instantiate_template, template, result_type)
    )


def _instantiate_template(template: Op, result_type: Type, operands: list[Value], location: object) -> list[Op]:
    result_types = types.unpack_result_types(result_type)
    op = recreate_op(template, operands, (), result_types)
    op.location = location
    if len(operands) != len(template.operands) or result_types != tuple(result.type for result in template.results):
        op.original = None  # A clone cannot change these.
    return [op]


register_op(
    GENERIC_OP,
    OpDefinition(
        importer=_import_generic,
        exporters={**dict.fromkeys(("Op1", "Op2", "Op3"), _export_fixed_arity), "OpN": _export_variadic},
    ),
)
register_dialect("builtin.unrealized_conversion_cast", DialectDefinition(is_pure=True))
register_dialect(("transform.", "pdl."), DialectDefinition(has_opaque_regions=True))
