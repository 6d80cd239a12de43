"""Float ops of the arith and math dialects. No instruction has a fast-math flag, so each op rounds exactly once."""

from collections.abc import Callable, Sequence
from functools import partial

from eqsat.backend.builder import Operand
from eqsat.backend.emitter import Emitter, register_lowering
from eqsat.backend.float_formats import (
    emit_rounding,
    emit_rounding_to_odd,
    emit_widening,
    get_compute_type,
    get_smallest_normal,
)
from eqsat.backend.llvm_types import LlvmType, UnsupportedError, convert_type
from eqsat.backend.ops.integers import emit_power, emit_resize
from eqsat.ir.operation import Op
from eqsat.ir.types import Type

_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
_LIBM_FUNCTIONS = (
    "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2 sin sinh tan"
    " tanh"
)
_CLASS_MASKS = {"math.isnan": 0x003, "math.isinf": 0x204, "math.isfinite": 0x1F8}
"""Test masks of `llvm.is.fpclass`."""
_F64_PRECISION, _F32_PRECISION = 53, 24


def _emit_instruction(name: str, emitter: Emitter, llvm_type: LlvmType, *operands: Operand) -> Operand:
    return emitter.emit(f"{name} {llvm_type} {', '.join(map(str, operands))}")


def _emit_intrinsic(name: str, emitter: Emitter, llvm_type: LlvmType, *operands: Operand) -> Operand:
    return emitter.emit_intrinsic(name, llvm_type, *operands)


def emit_libm_call(name: str, emitter: Emitter, llvm_type: LlvmType, *operands: Operand) -> Operand:
    """Call the C function `name` on each lane. `nobuiltin` keeps LLVM from replacing it by an inexact equivalent."""
    scalar_type = llvm_type.element
    callee = f"{scalar_type} @{name}{'f' if scalar_type == 'float' else ''}"
    emitter.module.declare(
        f"{callee}({', '.join([scalar_type] * len(operands))}) nobuiltin nounwind willreturn memory(none)"
    )

    def emit_call(arguments: Sequence[Operand]) -> str:
        return emitter.emit(f"call {callee}({', '.join(f'{scalar_type} {argument}' for argument in arguments)})")

    if llvm_type.lane_count is None:
        return emit_call(operands)
    result = "poison"
    for lane in range(llvm_type.lane_count):
        value = emit_call([emitter.emit(f"extractelement {llvm_type} {vector}, i32 {lane}") for vector in operands])
        result = emitter.emit(f"insertelement {llvm_type} {result}, {scalar_type} {value}, i32 {lane}")
    return result


def _emit_extremum_number(name: str, emitter: Emitter, llvm_type: LlvmType, left: Operand, right: Operand) -> Operand:
    """Replace a NaN operand by the other operand. Unlike `llvm.maxnum`, this orders -0 below +0."""

    def replace_nan(value: Operand, replacement: Operand) -> str:
        is_nan = emitter.emit(f"fcmp uno {llvm_type} {value}, zeroinitializer")
        condition_type = llvm_type.with_element("i1")
        return emitter.emit(f"select {condition_type} {is_nan}, {llvm_type} {replacement}, {llvm_type} {value}")

    return emitter.emit_intrinsic(name, llvm_type, replace_nan(left, right), replace_nan(right, left))


def _emit_clamp(emitter: Emitter, llvm_type: LlvmType, value: Operand, low: Operand, high: Operand) -> Operand:
    return emitter.emit_intrinsic("maximum", llvm_type, emitter.emit_intrinsic("minimum", llvm_type, value, high), low)


_EMITTERS: dict[str, Callable[..., Operand]] = {
    **{f"arith.{name}f": partial(_emit_instruction, f"f{name}") for name in ("add", "sub", "mul", "div", "neg")},
    **{f"arith.{name}f": partial(_emit_intrinsic, name) for name in ("maximum", "minimum")},
    **{f"arith.{name}numf": partial(_emit_extremum_number, f"{name}imum") for name in ("max", "min")},
    **{f"arith.{name}numf": partial(_emit_extremum_number, name) for name in ("maximum", "minimum")},
    **{
        f"math.{name}": partial(_emit_intrinsic, name)
        for name in ("ceil", "floor", "trunc", "round", "copysign", "sqrt", "fma")
    },
    **{f"math.{name}": partial(emit_libm_call, name) for name in _LIBM_FUNCTIONS.split()},
    "arith.remf": partial(emit_libm_call, "fmod"),
    "math.powf": partial(emit_libm_call, "pow"),
    "math.absf": partial(_emit_intrinsic, "fabs"),
    "math.roundeven": partial(_emit_intrinsic, "rint"),
    "math.clampf": _emit_clamp,
    "vector.fma": partial(_emit_intrinsic, "fma"),
}


def emit_float_op(emitter: Emitter, op_name: str, value_type: Type, *operands: Operand) -> Operand:
    widened = [emit_widening(emitter, operand, value_type) for operand in operands]
    return emit_rounding(emitter, _EMITTERS[op_name](emitter, get_compute_type(value_type), *widened), value_type)


def _check_rounding_mode(op: Op) -> None:
    if op.get("roundingmode"):
        raise UnsupportedError("only the rounding mode to_nearest_even is supported")


@register_lowering(*_EMITTERS)
def _lower_arithmetic(emitter: Emitter, op: Op, *operands: Operand) -> Operand:
    _check_rounding_mode(op)
    return emit_float_op(emitter, op.name, op.result.type, *operands)


@register_lowering("math.rsqrt")
def _lower_reciprocal_root(emitter: Emitter, op: Op, operand: Operand) -> Operand:
    value_type = op.result.type
    one = emit_rounding(emitter, get_compute_type(value_type).format_float(1), value_type)
    root = emit_float_op(emitter, "math.sqrt", value_type, operand)
    return emit_float_op(emitter, "arith.divf", value_type, one, root)


@register_lowering("arith.flush_denormals")
def _lower_denormal_flush(emitter: Emitter, op: Op, operand: Operand) -> Operand:
    value_type = op.result.type
    llvm_type, value = get_compute_type(value_type), emit_widening(emitter, operand, value_type)
    smallest_normal = llvm_type.format_float(get_smallest_normal(value_type))
    magnitude = emitter.emit_intrinsic("fabs", llvm_type, value)
    is_denormal = (
        f"{llvm_type.with_element('i1')} {emitter.emit(f'fcmp olt {llvm_type} {magnitude}, {smallest_normal}')}"
    )
    zero = emitter.emit_intrinsic("copysign", llvm_type, "zeroinitializer", value)
    return emit_rounding(
        emitter, emitter.emit(f"select {is_denormal}, {llvm_type} {zero}, {llvm_type} {value}"), value_type
    )


@register_lowering("math.sincos")
def _lower_sine_and_cosine(emitter: Emitter, op: Op, operand: Operand) -> list[Operand]:
    return [emit_float_op(emitter, name, op.operands[0].type, operand) for name in ("math.sin", "math.cos")]


@register_lowering("math.fpowi")
def _lower_integer_power(emitter: Emitter, op: Op, base: Operand, exponent: Operand) -> Operand:
    value_type, exponent_type = op.result.type, convert_type(op.operands[1].type)
    llvm_type = get_compute_type(value_type)
    one, widened = llvm_type.format_float(1), emit_widening(emitter, base, value_type)
    power = emit_power(emitter, "fmul", widened, llvm_type, one, exponent, exponent_type)
    reciprocal = emitter.emit(f"fdiv {llvm_type} {one}, {power}")
    is_negative = emitter.emit(f"icmp slt {exponent_type} {exponent}, zeroinitializer")
    condition_type = exponent_type.with_element("i1")
    result = emitter.emit(f"select {condition_type} {is_negative}, {llvm_type} {reciprocal}, {llvm_type} {power}")
    return emit_rounding(emitter, result, value_type)


@register_lowering("arith.cmpf")
def _lower_comparison(emitter: Emitter, op: Op, *operands: Operand) -> Operand:
    value_type = op.operands[0].type
    left, right = (emit_widening(emitter, operand, value_type) for operand in operands)
    predicate = _PREDICATES.split()[op.get("predicate")]
    return emitter.emit(f"fcmp {predicate} {get_compute_type(value_type)} {left}, {right}")


@register_lowering(*_CLASS_MASKS)
def _lower_classification(emitter: Emitter, op: Op, operand: Operand) -> Operand:
    value_type = op.operands[0].type
    argument = f"{get_compute_type(value_type)} {emit_widening(emitter, operand, value_type)}"
    return emitter.emit(
        f"call {convert_type(op.result.type)} @llvm.is.fpclass({argument}, i32 {_CLASS_MASKS[op.name]})"
    )


def _emit_conversion(emitter: Emitter, value: Operand, source_type: LlvmType, result_type: Type) -> Operand:
    """Round `value`, an f32 or f64 of `source_type`, once to `result_type`."""
    llvm_type = convert_type(result_type)
    if llvm_type == source_type:
        return value
    if not llvm_type.element.startswith("i"):
        instruction = "fpext" if llvm_type.element == "double" else "fptrunc"
        return emitter.emit(f"{instruction} {source_type} {value} to {llvm_type}")
    if source_type.element == "double":
        value = emit_rounding_to_odd(emitter, value, source_type)
    return emit_rounding(emitter, value, result_type)


@register_lowering("arith.extf", "arith.truncf", "arith.convertf")
def _lower_conversion(emitter: Emitter, op: Op, operand: Operand) -> Operand:
    _check_rounding_mode(op)
    source_type = op.operands[0].type
    widened = emit_widening(emitter, operand, source_type)
    return _emit_conversion(emitter, widened, get_compute_type(source_type), op.result.type)


@register_lowering("arith.sitofp", "arith.uitofp")
def _lower_integer_to_float(emitter: Emitter, op: Op, operand: Operand) -> Operand:
    instruction, source_type = op.name.removeprefix("arith."), convert_type(op.operands[0].type)
    float_type = get_compute_type(op.result.type)
    if float_type != convert_type(op.result.type) and source_type.width > _F32_PRECISION:
        # The intermediate value must be exact, or rounded to odd, to avoid a double rounding.
        float_type = float_type.with_element("double")
        if source_type.width > _F64_PRECISION:
            operand, source_type = _emit_sticky_rounding(emitter, operand, source_type, instruction == "sitofp")
    value = emitter.emit(f"{instruction} {source_type} {operand} to {float_type}")
    return _emit_conversion(emitter, value, float_type, op.result.type)


def _emit_sticky_rounding(
    emitter: Emitter, value: Operand, source_type: LlvmType, is_signed: bool
) -> tuple[Operand, LlvmType]:
    """Round a 64-bit integer that is too large for an f64 to an odd multiple of 2048, which fits in one."""
    llvm_type = source_type.with_element("i64")
    if source_type.width > llvm_type.width:
        raise UnsupportedError(f"a conversion from {source_type.element} to a float narrower than f32 is not supported")
    value = emit_resize(emitter, value, source_type, llvm_type, is_signed=is_signed)

    def apply(instruction: str, left: Operand, constant: int) -> str:
        return emitter.emit(f"{instruction} {llvm_type} {left}, {llvm_type.format_splat(constant)}")

    carry = apply("add", apply("and", value, 2047), 2047)
    rounded = apply("and", emitter.emit(f"or {llvm_type} {value}, {carry}"), -2048)
    magnitude = emitter.emit(f"call {llvm_type} @llvm.abs({llvm_type} {value}, i1 false)") if is_signed else value
    is_exact, condition_type = apply("icmp ult", magnitude, 2**_F64_PRECISION), llvm_type.with_element("i1")
    return emitter.emit(f"select {condition_type} {is_exact}, {llvm_type} {value}, {llvm_type} {rounded}"), llvm_type


@register_lowering("arith.fptosi", "arith.fptoui")
def _lower_float_to_integer(emitter: Emitter, op: Op, operand: Operand) -> Operand:
    source_type = op.operands[0].type
    value = f"{get_compute_type(source_type)} {emit_widening(emitter, operand, source_type)}"
    return emitter.emit(f"{op.name.removeprefix('arith.')} {value} to {convert_type(op.result.type)}")
