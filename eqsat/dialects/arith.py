"""The arith, complex, index and math dialects."""

import re
from collections.abc import Iterator
from itertools import batched

from eqsat.dialects.definition import (
    DialectDefinition,
    Effects,
    OpDefinition,
    has_static_shapes,
    register_dialect,
    register_op,
)
from eqsat.dialects.enodes import EClasses, EGraphQueries, ENode, Fact, InternTables, OperationState
from eqsat.ir import attributes, types
from eqsat.ir.attributes import Attribute, Elements
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import TensorType, Type, is_tensor
from eqsat.mlir.interfaces import is_always_speculatable

_ELEMENT_LIST = re.compile(r"dense<(\[[^(\"]*\])> : ")


def get_constant_int(value: int | Value) -> int | None:
    """Return `value` as an int if it is one or is the result of an integer arith.constant."""
    if isinstance(value, int):
        return value
    constant = value.op.get("value") if value.op and value.op.name == "arith.constant" else None
    return constant if isinstance(constant, int) else None


def create_constant_enode(attribute: Attribute, result_type: Type) -> ENode:
    value = attribute.value
    if isinstance(value, int) and result_type.text[0] == "i" and (types.get_bit_width(result_type) or 65) <= 64:
        # As MLIR prints them: signed, except for `true`.
        return ENode("Index" if result_type is types.INDEX else "Int", result_type, (int(value),))
    if isinstance(value, Elements) and value.splat and isinstance(result_type, TensorType):
        return ENode("SplatConstant", result_type, (create_constant_enode(value.splat, result_type.element),))
    return ENode("Constant", result_type, (attribute.text,))


def _import_constant(op: Op, tables: InternTables) -> ENode:
    return create_constant_enode(op.attributes["value"], op.result.type)


def _export_integer(egraph: EGraphQueries, result_type: Type, value: int) -> OperationState:
    return OperationState("arith.constant", (), {"value": attributes.create_integer(value, result_type)})


def _export_constant(egraph: EGraphQueries, result_type: Type, text: str) -> OperationState:
    return OperationState("arith.constant", (), {"value": egraph.tables.document.parse_attribute(text)})


def _format_literal(egraph: EGraphQueries, eclass: int) -> str | None:
    """Return the number that `eclass` holds without its type, or None if it is no integer or float constant."""
    scalar = egraph.constants.get(eclass)
    if scalar is None or not isinstance(scalar.value, int | float):
        return None
    return scalar.text.partition(" : ")[0]


def _export_splat_constant(egraph: EGraphQueries, result_type: TensorType, element: int) -> OperationState | None:
    literal = _format_literal(egraph, element)
    if literal is None or not result_type.static:
        return None
    return _export_constant(egraph, result_type, f"dense<{literal}> : {result_type}")


def _export_dense(egraph: EGraphQueries, result_type: TensorType, elements: EClasses) -> OperationState | None:
    rows = [literal for element in elements if (literal := _format_literal(egraph, element))]
    if len(rows) < len(elements) or not result_type.static:
        return None
    for size in reversed(result_type.shape):
        rows = [f"[{', '.join(row)}]" for row in batched(rows, size, strict=True)]
    return _export_constant(egraph, result_type, f"dense<{rows[0]}> : {result_type}")


def _list_constant_facts(op: Op, tables: InternTables) -> Iterator[Fact]:
    """Yield the elements of a small dense constant. The text of a large one is a handle, and does not match."""
    result_type = op.result.type
    if isinstance(result_type, TensorType) and (match := _ELEMENT_LIST.match(op.attributes["value"].text)):
        scalars = []
        for literal in re.findall(r"[^][, ]+", match[1]):
            text = literal if literal in ("true", "false") else f"{literal} : {result_type.element}"
            scalars.append(create_constant_enode(tables.document.parse_attribute(text), result_type.element))
        yield "elements-of", (op.result, tuple(scalars))


def _is_arithmetic_speculatable(op: Op) -> bool:
    return has_static_shapes(op) and is_always_speculatable(op.name)


def _is_select_speculatable(op: Op) -> bool:
    # With a scalar condition it selects a buffer, so the condition must be defined, like that of a branch.
    selects_buffer = is_tensor(op.result.type) and not is_tensor(op.operands[0].type)
    return not selects_buffer and _is_arithmetic_speculatable(op)


register_dialect(
    ("arith.", "complex.", "index.", "math."),
    DialectDefinition(is_pure=True, is_speculatable=_is_arithmetic_speculatable),
)
register_op(
    "arith.constant",
    OpDefinition(
        importer=_import_constant,
        known_attributes=["value"],
        exporters={
            "Index": _export_integer,
            "Int": _export_integer,
            "Constant": _export_constant,
            "SplatConstant": _export_splat_constant,
            "Dense": _export_dense,
        },
        list_facts=_list_constant_facts,
    ),
)
register_op(
    "arith.select",
    OpDefinition(
        effects=Effects.NO_ACCESS,
        is_speculatable=_is_select_speculatable,
        list_transfers=lambda op: [([operand], op.results) for operand in op.operands[1:]],
    ),
)
# MLIR marks it speculatable, but lowers 0 to a negative power to a division by zero.
register_op("math.ipowi", OpDefinition(is_speculatable=lambda op: False))
