"""Integer arithmetic. It wraps, and a poison result is an undefined element."""

import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from eqsat.interpret.faults import UnsupportedError, require
from eqsat.interpret.machine import Machine, register_op
from eqsat.interpret.ops.elementwise import check_shapes, get_operand_element, get_result_element, register_elementwise
from eqsat.interpret.values import Array, Data, merge_masks, normalize_mask
from eqsat.ir.operation import Op
from eqsat.ir.types import Type, get_bit_width
from eqsat.mlir.elements import wrap_integers

type Signedness = Callable[[Data, Type], Data]
"""`to_signed` or `to_unsigned`."""


def get_integer_width(element: Type) -> int:
    return get_bit_width(element) or 64


def to_signed(data: Data, element: Type) -> Data:
    wide = np.asarray(data, np.int64)
    return -wide if get_integer_width(element) == 1 else wide


def to_unsigned(data: Data, element: Type) -> Data:
    return np.asarray(data).astype(np.uint64) & np.uint64(2 ** get_integer_width(element) - 1)


def _to_exact(data: Data) -> Data:
    """Convert `data` to Python's integers, which do not wrap."""
    return np.asarray(data).astype(object)


def _truncate(exact: Data, element: Type) -> Data:
    return wrap_integers(np.asarray(exact % 2**64, object).astype(np.uint64), element)


def _list_overflow_checks(op: Op) -> list[Signedness]:
    """Return the interpretations, signed or unsigned, under which the overflow flags of `op` exclude overflow."""
    flags = op.attributes.get("overflowFlags")
    if flags is None or "none" in flags.text:
        return []
    return [interpretation for flag, interpretation in (("nsw", to_signed), ("nuw", to_unsigned)) if flag in flags.text]


def _register_wrapping_op(function: Callable[..., Data], *names: str) -> None:
    @register_elementwise(*names)
    def run_op(op: Op, *operands: Data) -> Array:
        source, element = get_operand_element(op), get_result_element(op)
        result = wrap_integers(function(*(to_signed(operand, source) for operand in operands)), element)
        poison = None
        for extend in _list_overflow_checks(op):
            exact = function(*(_to_exact(extend(operand, source)) for operand in operands))
            poison = merge_masks(poison, normalize_mask(np.asarray(exact != _to_exact(extend(result, element)), bool)))
        return Array(result, poison)


_register_wrapping_op(operator.add, "arith.addi", "index.add")
_register_wrapping_op(operator.sub, "arith.subi", "index.sub")
_register_wrapping_op(operator.mul, "arith.muli", "index.mul")
_register_wrapping_op(operator.and_, "arith.andi", "index.and")
_register_wrapping_op(operator.or_, "arith.ori", "index.or")
_register_wrapping_op(operator.xor, "arith.xori", "index.xor")
_register_wrapping_op(operator.pos, "arith.trunci", "arith.extsi", "arith.index_cast", "index.casts")
_register_wrapping_op(np.maximum, "arith.maxsi", "index.maxs")
_register_wrapping_op(np.minimum, "arith.minsi", "index.mins")
_register_wrapping_op(np.abs, "math.absi")


def find_nneg_violations(op: Op, operand: Data) -> Data | None:
    """Return the mask of results that are poison because `op` has the `nneg` flag and `operand` is negative."""
    return normalize_mask(to_signed(operand, get_operand_element(op)) < 0) if "nonNeg" in op.attributes else None


def _register_unsigned_op(function: Callable[..., Data], *names: str) -> None:
    @register_elementwise(*names)
    def run_op(op: Op, *operands: Data) -> Array:
        result = wrap_integers(
            function(*(to_unsigned(operand, get_operand_element(op)) for operand in operands)), get_result_element(op)
        )
        return Array(result, find_nneg_violations(op, operands[0]))


_register_unsigned_op(np.maximum, "arith.maxui", "index.maxu")
_register_unsigned_op(np.minimum, "arith.minui", "index.minu")
_register_unsigned_op(operator.pos, "arith.extui", "arith.index_castui", "index.castu")
_register_unsigned_op(np.bitwise_count, "math.ctpop")


@register_elementwise("math.ctlz", "math.cttz")
def _compute_zero_count(op: Op, operand: Data) -> Data:
    element = get_result_element(op)
    bits = to_unsigned(operand, element)
    if op.name == "math.cttz":
        return wrap_integers(
            np.minimum(np.bitwise_count(~bits & (bits - np.uint64(1))), get_integer_width(element)), element
        )
    for step in (1, 2, 4, 8, 16, 32):
        bits = bits | bits >> step
    return wrap_integers(get_integer_width(element) - np.bitwise_count(bits), element)


def _register_division(function: Callable[[Data, Data], Data], extend: Signedness, *names: str) -> None:
    @register_op(*names, lanewise=True)
    def run_op(machine: Machine, op: Op, left: Array, right: Array) -> Array:
        check_shapes(op, (left, right))
        element = get_result_element(op)
        dividend, divisor = extend(left.data, element), extend(right.require_defined("the divisor"), element)
        require(divisor.all(), "division by zero")
        if extend is to_signed:
            # An undefined element may have any value, including the minimum integer.
            overflows = ((dividend == -(2 ** (get_integer_width(element) - 1))) | left.mask) & (divisor == -1)
            require(not overflows.any(), "signed division overflows")
        inexact = normalize_mask(dividend % divisor != 0) if "isExact" in op.attributes else None
        return Array(wrap_integers(function(dividend, divisor), element), merge_masks(left.undefined, inexact))


def _divide_rounding_up(left: Data, right: Data) -> Data:
    return left // right + (left % right != 0)


_register_division(lambda left, right: (left - np.fmod(left, right)) // right, to_signed, "arith.divsi", "index.divs")
_register_division(operator.floordiv, to_unsigned, "arith.divui", "index.divu")
_register_division(operator.floordiv, to_signed, "arith.floordivsi", "index.floordivs")
_register_division(_divide_rounding_up, to_signed, "arith.ceildivsi", "index.ceildivs")
_register_division(_divide_rounding_up, to_unsigned, "arith.ceildivui", "index.ceildivu")
_register_division(np.fmod, to_signed, "arith.remsi", "index.rems")
_register_division(operator.mod, to_unsigned, "arith.remui", "index.remu")


def _register_shift(function: Callable[[Data, Data], Data], extend: Signedness, *names: str) -> None:
    @register_elementwise(*names)
    def run_op(op: Op, left: Data, right: Data) -> Array:
        element = get_result_element(op)
        bits, amount = extend(left, element), to_unsigned(right, element)
        poison = amount >= get_integer_width(element)
        amount = np.where(poison, 0, amount).astype(bits.dtype)
        result = wrap_integers(function(bits, amount), element)
        for interpretation in _list_overflow_checks(op):
            shifted = interpretation(result, element)
            poison = poison | (shifted >> amount.astype(shifted.dtype) != interpretation(left, element))
        if "isExact" in op.attributes:
            poison = poison | (bits >> amount << amount != bits)
        return Array(result, normalize_mask(poison))


_register_shift(operator.lshift, to_unsigned, "arith.shli", "index.shl")
_register_shift(operator.rshift, to_signed, "arith.shrsi", "index.shrs")
_register_shift(operator.rshift, to_unsigned, "arith.shrui", "index.shru")


@register_elementwise("arith.mulsi_extended", "arith.mului_extended", "arith.addui_extended", "arith.subui_extended")
def _compute_extended_result(op: Op, left: Data, right: Data) -> tuple[Data, Data]:
    element, extend = get_result_element(op), to_signed if "mulsi" in op.name else to_unsigned
    function = getattr(operator, op.name.removeprefix("arith.")[:3])
    exact = function(_to_exact(extend(left, element)), _to_exact(extend(right, element)))
    high = _truncate(exact >> get_integer_width(element), element)
    return _truncate(exact, element), high if function is operator.mul else high != 0


@register_elementwise("math.ipowi")
def _compute_power(op: Op, left: Data, right: Data) -> Data:
    element = get_result_element(op)
    base, exponent = to_signed(left, element), to_signed(right, element)
    require(not ((base == 0) & (exponent < 0)).any(), "division by zero")
    power = np.power(base, np.where(exponent < 0, exponent & 1, exponent))
    return wrap_integers(np.where((exponent < 0) & (np.abs(base) != 1), 0, power), element)


_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


@register_elementwise("arith.cmpi", "index.cmp")
def _compute_comparison(op: Op, left: Data, right: Data) -> Data:
    if op.name == "arith.cmpi":
        name = _PREDICATES[op.get("predicate")]
    else:
        (name,) = set(re.findall(r"\w+", op.attributes["pred"].text)).intersection(_PREDICATES)
    extend, element = to_unsigned if name[0] == "u" else to_signed, get_operand_element(op)
    return getattr(operator, name[-2:])(extend(left, element), extend(right, element))


@register_op("arith.select", lanewise=True)
def _run_select(machine: Machine, op: Op, condition: Array, left: Any, right: Any) -> Any:
    is_scalar = get_result_element(op) is op.result.type and isinstance(left, Array)
    if not is_scalar and get_operand_element(op) is op.operands[0].type:
        # Selecting a whole tensor, a buffer or a function is a branch, not arithmetic.
        require(condition.undefined is None or not condition.undefined, "the condition is undefined")
        return left if condition.data else right
    check_shapes(op, (condition, left, right))
    selected_mask = None
    if left.undefined is not None or right.undefined is not None:
        selected_mask = normalize_mask(np.where(condition.data, left.mask, right.mask))
    return Array(np.where(condition.data, left.data, right.data), merge_masks(condition.undefined, selected_mask))


@register_op("builtin.unrealized_conversion_cast", lanewise=True)
def _run_signedness_cast(machine: Machine, op: Op, *operands: Any) -> Array:
    """Preserve the bits between integer types that differ only in signedness. Other casts are unsupported."""
    types = [value.type for value in (*op.operands, *op.results)]
    signless = {re.sub(r"(?<![a-wyz])[su]i(?=\d)", "i", type_.text) for type_ in types}
    if len(operands) != 1 or len(types) != 2 or len(signless) > 1 or not isinstance(operands[0], Array):
        raise UnsupportedError("only a conversion between signed, unsigned and signless integers can be run")
    (source,) = operands
    return (
        source if types[0] is types[1] else Array(wrap_integers(source.data, get_result_element(op)), source.undefined)
    )
