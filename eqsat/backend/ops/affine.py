"""Affine expressions, and the ops of the affine dialect."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from eqsat.backend.builder import Operand
from eqsat.backend.descriptors import MemRef, NativeValue
from eqsat.backend.emitter import Emitter, register_lowering
from eqsat.backend.llvm_types import LlvmType
from eqsat.backend.ops.control import emit_for
from eqsat.backend.ops.integers import emit_division
from eqsat.backend.ops.memory import emit_load, emit_store
from eqsat.backend.ops.operands import get_mixed_list, group_operands
from eqsat.ir.affine import AffineMap, Expr, Variable
from eqsat.ir.operation import Op

_INDEX_TYPE = LlvmType("i64")


def _emit_floor_division(emitter: Emitter, op: Op, dividend: Operand, divisor: Operand) -> tuple[Operand, Operand]:
    """Return the quotient and the remainder."""
    quotient = emit_division(emitter, op, "sfloor", _INDEX_TYPE, dividend, divisor)
    return quotient, emitter.subtract(dividend, emitter.multiply(quotient, divisor))


def emit_expression(
    emitter: Emitter, op: Op, expression: Expr, dims: Sequence[Operand], symbols: Sequence[Operand] = ()
) -> Operand:
    total: Operand = expression.offset
    for atom, factor in expression.terms:
        if isinstance(atom, Variable):
            value = (dims if atom.prefix == "d" else symbols)[atom.position]
        else:
            left, right = (emit_expression(emitter, op, side, dims, symbols) for side in (atom.left, atom.right))
            if atom.operator == "*":
                value = emitter.multiply(left, right)
            elif atom.operator == "ceildiv":
                value = emit_division(emitter, op, "sceil", _INDEX_TYPE, left, right)
            else:
                value = _emit_floor_division(emitter, op, left, right)[atom.operator == "mod"]
        total = emitter.add(total, emitter.multiply(value, factor))
    return total


def emit_map(emitter: Emitter, op: Op, affine_map: AffineMap, operands: Sequence[Operand]) -> list[Operand]:
    dims, symbols = operands[: affine_map.dims], operands[affine_map.dims :]
    return [emit_expression(emitter, op, expression, dims, symbols) for expression in affine_map.results]


def _emit_extremum(emitter: Emitter, intrinsic: str, values: Sequence[Operand]) -> Operand:
    return reduce(lambda left, right: emitter.emit_intrinsic(intrinsic, _INDEX_TYPE, left, right), values)


@register_lowering("affine.apply", "affine.min", "affine.max")
def _lower_apply(emitter: Emitter, op: Op, *operands: Operand) -> Operand:
    intrinsic = "smin" if op.name == "affine.min" else "smax"
    return _emit_extremum(emitter, intrinsic, emit_map(emitter, op, op.get("map"), operands))


@register_lowering("affine.delinearize_index")
def _lower_delinearize(emitter: Emitter, op: Op, linear_index: Operand, *dynamic_basis: Operand) -> list[Operand]:
    digits = []
    for size in get_mixed_list(op, "static_basis", iter(dynamic_basis))[::-1][: len(op.results) - 1]:
        linear_index, digit = _emit_floor_division(emitter, op, linear_index, size)
        digits.append(digit)
    return [linear_index, *reversed(digits)]


@register_lowering("affine.linearize_index")
def _lower_linearize(emitter: Emitter, op: Op, *operands: Operand) -> Operand:
    digits, dynamic_basis = group_operands(op, operands)
    basis = get_mixed_list(op, "static_basis", iter(dynamic_basis))
    linear_index: Operand = digits[0]
    for digit, size in zip(digits[1:], basis[len(basis) - len(digits) + 1 :], strict=True):
        linear_index = emitter.add(emitter.multiply(linear_index, size), digit)
    return linear_index


@register_lowering("affine.load")
def _lower_load(emitter: Emitter, op: Op, memref: MemRef, *operands: Operand) -> Operand:
    return emit_load(emitter, memref, emit_map(emitter, op, op.get("map"), operands))


@register_lowering("affine.store")
def _lower_store(emitter: Emitter, op: Op, value: Operand, memref: MemRef, *operands: Operand) -> None:
    emit_store(emitter, value, memref, emit_map(emitter, op, op.get("map"), operands))


@register_lowering("affine.for")
def _lower_for(emitter: Emitter, op: Op, *operands: Any) -> list[NativeValue]:
    lower_operands, upper_operands, initial_values = group_operands(op, operands)
    lower = _emit_extremum(emitter, "smax", emit_map(emitter, op, op.get("lowerBoundMap"), lower_operands))
    upper = _emit_extremum(emitter, "smin", emit_map(emitter, op, op.get("upperBoundMap"), upper_operands))
    return emit_for(emitter, op, (lower, upper, op.get("step")), initial_values)
