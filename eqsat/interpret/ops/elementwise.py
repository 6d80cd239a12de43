"""Shared code of the elementwise ops. They apply to scalars, lanes and tensors, and propagate undefined elements."""

from collections.abc import Callable, Sequence

from eqsat.interpret.faults import require_shape
from eqsat.interpret.machine import Machine, register_op
from eqsat.interpret.values import Array, Data, merge_masks
from eqsat.ir.operation import Op
from eqsat.ir.types import Type, is_tensor
from eqsat.mlir.elements import split_shaped_type


def get_result_element(op: Op) -> Type:
    return split_shaped_type(op.results[0].type)[1]


def get_operand_element(op: Op) -> Type:
    return split_shaped_type(op.operands[0].type)[1]


def check_shapes(op: Op, operands: Sequence[Array]) -> None:
    if is_tensor(op.results[0].type):
        shapes = [value.shape for value, operand in zip(operands, op.operands, strict=True) if is_tensor(operand.type)]
        for shape in shapes[1:]:
            require_shape(shape, shapes[0])


def register_elementwise(*names: str) -> Callable[[Callable[..., Data]], Callable[..., Data]]:
    """Register a function of the op and its operands' data. It returns data, or an `Array` if it can create poison."""

    def register(function: Callable[..., Data]) -> Callable[..., Data]:
        @register_op(*names, lanewise=True)
        def run_op(machine: Machine, op: Op, *operands: Array) -> Array | list[Array]:
            check_shapes(op, operands)
            undefined_mask = None
            for operand in operands:
                if operand.undefined is not None:
                    undefined_mask = merge_masks(undefined_mask, operand.undefined)
                    machine.has_undefined_arithmetic = True
            result = function(op, *[operand.data for operand in operands])
            if type(result) is Array:
                return Array(result.data, merge_masks(undefined_mask, result.undefined))
            return (
                [Array(data, undefined_mask) for data in result]
                if type(result) is tuple
                else Array(result, undefined_mask)
            )

        return function

    return register
