"""Rejects the valid types that have no counterpart on memrefs."""

from collections.abc import Iterable

from eqsat.dialects import control
from eqsat.ir import types
from eqsat.ir.operation import Op
from eqsat.ir.types import FunctionType, Type, get_element_type, is_tensor
from eqsat.mlir import Document
from eqsat.support.errors import InputError
from eqsat.transforms.bufferize.diagnostics import create_bufferization_error
from eqsat.transforms.bufferize.function_state import FunctionState


def check_types(functions: Iterable[FunctionState], document: Document) -> None:
    """Raise InputError at the first op of `functions` whose types cannot be converted."""
    first_users: dict[Type, Op] = {}
    for function in functions:
        converts_signatures = not function.options.keep_signatures
        for op in (function.op, *function.op_positions):
            value_types = [value.type for value in (*op.operands, *op.results)] if op in function.op_requests else []
            if op.name in control.FUNCTIONS and converts_signatures:
                value_types = _list_tensor_types(op.get("function_type"))
            elif op.name == "func.constant" and converts_signatures and _list_tensor_types(op.result.type):
                message = (
                    f"func.constant refers to @{op.get('value')}, whose signature has tensors; use --keep-signatures"
                )
                raise create_bufferization_error(op, message)
            for tensor_type in filter(is_tensor, value_types):
                first_users.setdefault(get_element_type(tensor_type), op)
    for element_type, op in first_users.items():
        try:
            document.parse_attribute(types.get_memref_type((), element_type).text)
        except InputError:
            raise create_bufferization_error(
                op, f"cannot bufferize: {element_type} is not a memref element type"
            ) from None


def _list_tensor_types(function_type: Type) -> list[Type]:
    assert isinstance(function_type, FunctionType)
    return list(filter(is_tensor, (*function_type.inputs, *function_type.results)))
