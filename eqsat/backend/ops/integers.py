"""Integer ops of the arith, index and math dialects."""

import re
from collections.abc import Sequence

from eqsat.backend.builder import Operand
from eqsat.backend.emitter import Emitter, register_lowering
from eqsat.backend.llvm_types import LlvmType, convert_type
from eqsat.ir.operation import Op


def _index_by_op_name(entries: dict[str, str]) -> dict[str, str]:
    """Expand keys of the form `"addi add"` to `arith.addi` and `index.add`."""
    return {
        f"{dialect}.{name}": value
        for names, value in entries.items()
        for dialect, name in zip(("arith", "index"), names.split(), strict=True)
    }


_INSTRUCTIONS = _index_by_op_name(
    {
        "addi add": "add",
        "subi sub": "sub",
        "muli mul": "mul",
        "andi and": "and",
        "ori or": "or",
        "xori xor": "xor",
        "shli shl": "shl",
        "shrsi shrs": "ashr",
        "shrui shru": "lshr",
    }
)
_INTRINSICS = _index_by_op_name(
    {"maxsi maxs": "smax", "minsi mins": "smin", "maxui maxu": "umax", "minui minu": "umin"}
)
_DIVISIONS = _index_by_op_name(
    {
        "divsi divs": "sdiv",
        "divui divu": "udiv",
        "remsi rems": "srem",
        "remui remu": "urem",
        "floordivsi floordivs": "sfloor",
        "ceildivsi ceildivs": "sceil",
        "ceildivui ceildivu": "uceil",
    }
)
_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


@register_lowering(*_INSTRUCTIONS)
def _lower_binary(emitter: Emitter, op: Op, left: Operand, right: Operand) -> Operand:
    return emitter.emit(f"{_INSTRUCTIONS[op.name]} {convert_type(op.result.type)} {left}, {right}")


@register_lowering(*_INTRINSICS, "math.ctpop")
def _lower_intrinsic(emitter: Emitter, op: Op, *operands: Operand) -> Operand:
    return emitter.emit_intrinsic(_INTRINSICS.get(op.name, "ctpop"), convert_type(op.result.type), *operands)


@register_lowering("math.absi", "math.ctlz", "math.cttz")
def _lower_total_intrinsic(emitter: Emitter, op: Op, operand: Operand) -> Operand:
    """The flag `false` makes these intrinsics defined for 0 and for the minimum value."""
    name, llvm_type = op.name.removeprefix("math.").removesuffix("i"), convert_type(op.result.type)
    return emitter.emit(f"call {llvm_type} @llvm.{name}({llvm_type} {operand}, i1 false)")


@register_lowering(*_DIVISIONS)
def _lower_division(emitter: Emitter, op: Op, dividend: Operand, divisor: Operand) -> Operand:
    return emit_division(emitter, op, _DIVISIONS[op.name], convert_type(op.result.type), dividend, divisor)


def emit_division(
    emitter: Emitter, op: Op, mode: str, llvm_type: LlvmType, dividend: Operand, divisor: Operand
) -> Operand:
    """`mode` is a value of `_DIVISIONS`. A division that would raise SIGFPE fails the call instead."""
    sign, condition_type = mode[0], llvm_type.with_element("i1")

    def compare(predicate: str, value: Operand, constant: int) -> str:
        return emitter.emit(f"icmp {predicate} {llvm_type} {value}, {llvm_type.format_splat(constant)}")

    if not (isinstance(divisor, int) and divisor > 0):
        is_valid = compare("ne", divisor, 0)
        if sign == "s":
            is_not_minimum = compare("ne", dividend, -(2 ** (llvm_type.width - 1)))
            cannot_overflow = emitter.emit(f"or {condition_type} {is_not_minimum}, {compare('ne', divisor, -1)}")
            is_valid = emitter.emit(f"and {condition_type} {is_valid}, {cannot_overflow}")
        if llvm_type.lane_count is not None:
            is_valid = emitter.emit(f"call i1 @llvm.vector.reduce.and({condition_type} {is_valid})")
        emitter.emit_check(is_valid, op, f"'{op.name}' divides by zero or overflows")
    if mode[1:] in ("div", "rem"):
        return emitter.emit(f"{mode} {llvm_type} {dividend}, {divisor}")
    quotient = emitter.emit(f"{sign}div {llvm_type} {dividend}, {divisor}")
    needs_adjustment = compare("ne", emitter.emit(f"{sign}rem {llvm_type} {dividend}, {divisor}"), 0)
    if sign == "s":
        # The quotient is truncated, which is already the floor if it is positive and the ceiling if it is negative.
        quotient_sign = emitter.emit(f"xor {llvm_type} {dividend}, {divisor}")
        has_sign = compare("slt" if mode == "sfloor" else "sge", quotient_sign, 0)
        needs_adjustment = emitter.emit(f"and {condition_type} {needs_adjustment}, {has_sign}")
    adjustment = emit_resize(emitter, needs_adjustment, condition_type, llvm_type, is_signed=False)
    return emitter.emit(f"{'sub' if mode == 'sfloor' else 'add'} {llvm_type} {quotient}, {adjustment}")


def emit_resize(
    emitter: Emitter, value: Operand, source_type: LlvmType, result_type: LlvmType, *, is_signed: bool
) -> Operand:
    if source_type == result_type:
        return value
    instruction = "trunc" if source_type.width > result_type.width else "sext" if is_signed else "zext"
    return emitter.emit(f"{instruction} {source_type} {value} to {result_type}")


@register_lowering("arith.trunci", "arith.extsi", "arith.index_cast", "index.casts")
@register_lowering("arith.extui", "arith.index_castui", "index.castu")
def _lower_cast(emitter: Emitter, op: Op, value: Operand) -> Operand:
    source_type, result_type = convert_type(op.operands[0].type), convert_type(op.result.type)
    return emit_resize(emitter, value, source_type, result_type, is_signed=not op.name.endswith(("u", "ui")))


@register_lowering("arith.cmpi", "index.cmp")
def _lower_comparison(emitter: Emitter, op: Op, left: Operand, right: Operand) -> Operand:
    if op.name == "arith.cmpi":
        predicate = _PREDICATES[op.get("predicate")]
    else:
        predicate = next(word for word in re.findall(r"\w+", op.attributes["pred"].text) if word in _PREDICATES)
    return emitter.emit(f"icmp {predicate} {convert_type(op.operands[0].type)} {left}, {right}")


@register_lowering("arith.addui_extended")
def _lower_extended_addition(emitter: Emitter, op: Op, left: Operand, right: Operand) -> list[Operand]:
    llvm_type = convert_type(op.operands[0].type)
    total = emitter.emit(f"add {llvm_type} {left}, {right}")
    return [total, emitter.emit(f"icmp ult {llvm_type} {total}, {left}")]


@register_lowering("arith.mulsi_extended", "arith.mului_extended")
def _lower_extended_multiplication(emitter: Emitter, op: Op, *operands: Operand) -> list[Operand]:
    llvm_type = convert_type(op.operands[0].type)
    wide_type, is_signed = llvm_type.with_element(f"i{2 * llvm_type.width}"), op.name == "arith.mulsi_extended"
    left, right = (emit_resize(emitter, value, llvm_type, wide_type, is_signed=is_signed) for value in operands)
    product = emitter.emit(f"mul {wide_type} {left}, {right}")
    high = emitter.emit(f"lshr {wide_type} {product}, {wide_type.format_splat(llvm_type.width)}")
    return [emitter.emit(f"trunc {wide_type} {half} to {llvm_type}") for half in (product, high)]


def emit_power(
    emitter: Emitter,
    multiply: str,
    base: Operand,
    base_type: LlvmType,
    one: Operand,
    exponent: Operand,
    exponent_type: LlvmType,
) -> Operand:
    """Raise `base` to the magnitude of `exponent` by repeated squaring, with the instruction `multiply`."""
    condition_type = exponent_type.with_element("i1")
    magnitude = emitter.emit(f"call {exponent_type} @llvm.abs({exponent_type} {exponent}, i1 false)")
    loop = emitter.create_block([str(base_type), str(base_type), str(exponent_type)])
    emitter.emit_jump(loop, [one, base, magnitude])
    emitter.block = loop
    power, square, remaining = loop.parameters
    has_bits = emitter.emit(f"icmp ne {exponent_type} {remaining}, zeroinitializer")
    if exponent_type.lane_count is not None:
        has_bits = emitter.emit(f"call i1 @llvm.vector.reduce.or({condition_type} {has_bits})")
    emitter.block, exit_block = emitter.emit_branch(has_bits)
    is_odd = emit_resize(emitter, remaining, exponent_type, condition_type, is_signed=False)
    product = emitter.emit(f"{multiply} {base_type} {power}, {square}")
    next_values: Sequence[Operand] = [
        emitter.emit(f"select {condition_type} {is_odd}, {base_type} {product}, {base_type} {power}"),
        emitter.emit(f"{multiply} {base_type} {square}, {square}"),
        emitter.emit(f"lshr {exponent_type} {remaining}, {exponent_type.format_splat(1)}")
        if exponent_type.width > 1
        else "zeroinitializer",
    ]
    emitter.emit_jump(loop, next_values)
    emitter.block = exit_block
    return power


@register_lowering("math.ipowi")
def _lower_power(emitter: Emitter, op: Op, base: Operand, exponent: Operand) -> Operand:
    llvm_type = convert_type(op.result.type)
    condition_type, one = llvm_type.with_element("i1"), llvm_type.format_splat(1)
    power = emit_power(emitter, "mul", base, llvm_type, one, exponent, llvm_type)
    # A negative exponent gives 0 unless the base is 1 or -1.
    magnitude = emitter.emit(f"call {llvm_type} @llvm.abs({llvm_type} {base}, i1 false)")
    is_not_unit = emitter.emit(f"icmp ne {llvm_type} {magnitude}, {one}")
    is_negative = emitter.emit(f"icmp slt {llvm_type} {exponent}, zeroinitializer")
    is_zero = emitter.emit(f"and {condition_type} {is_not_unit}, {is_negative}")
    return emitter.emit(f"select {condition_type} {is_zero}, {llvm_type} zeroinitializer, {llvm_type} {power}")
