"""Conversions between f32 and the narrower float formats, which are held as integers.

The conversions are inline integer code, so they vectorise and need no helper from a compiler's support library.
"""

from dataclasses import dataclass
from functools import cache

import ml_dtypes
import numpy as np

from eqsat.backend.builder import Operand
from eqsat.backend.emitter import Emitter
from eqsat.backend.llvm_types import LlvmType, UnsupportedError, convert_type
from eqsat.ir.types import Type
from eqsat.mlir.elements import get_dtype, split_shaped_type

_F32_MANTISSA_BITS, _F32_BIAS = 23, 127
_F32_INFINITY, _F32_NAN, _F32_MAGNITUDE_MASK = 0x7F800000, 0x7FC00000, 0x7FFFFFFF


@dataclass(frozen=True)
class _Format:
    width: int
    mantissa_bits: int
    min_exponent: int
    max_finite_code: int
    overflow_code: int
    """What a value above the range rounds to: infinity, NaN or the largest finite value."""
    nan_code: int
    has_infinity: bool
    has_negative_zero: bool

    @property
    def shift(self) -> int:
        return _F32_MANTISSA_BITS - self.mantissa_bits

    @property
    def exponent_offset(self) -> int:
        """The difference of the two exponent biases, in the position of the exponent of an f32."""
        return (_F32_BIAS - 1 + self.min_exponent) << _F32_MANTISSA_BITS


@cache
def _describe_format(element: Type) -> _Format:
    dtype = get_dtype(element)
    limits = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
    if not limits.nmant:
        raise UnsupportedError(f"arithmetic on {element} is not supported")
    samples = np.array([limits.max, np.inf, np.nan, -0.0], np.float32).astype(dtype)
    max_finite_code, overflow_code, nan_code, negative_zero_code = samples.view(f"u{dtype.itemsize}").tolist()
    return _Format(
        limits.bits,
        limits.nmant,
        limits.minexp,
        max_finite_code,
        overflow_code,
        nan_code,
        bool(np.isinf(samples[1])),
        negative_zero_code != 0,
    )


class _BitOps:
    """Emits instructions on i32 lanes. An `int` operand is a splat."""

    def __init__(self, emitter: Emitter, lane_count: int | None) -> None:
        self.emitter = emitter
        self.integer_type, self.float_type = LlvmType("i32", lane_count), LlvmType("float", lane_count)

    def _format(self, operand: Operand) -> Operand:
        return self.integer_type.format_splat(operand) if isinstance(operand, int) else operand

    def apply(self, instruction: str, left: Operand, right: Operand) -> str:
        return self.emitter.emit(f"{instruction} {self.integer_type} {self._format(left)}, {self._format(right)}")

    def select(self, condition: str, if_true: Operand, if_false: Operand) -> str:
        choices = ", ".join(f"{self.integer_type} {self._format(choice)}" for choice in (if_true, if_false))
        return self.emitter.emit(f"select {self.integer_type.with_element('i1')} {condition}, {choices}")

    def cast_to_bits(self, value: Operand) -> str:
        return self.emitter.emit(f"bitcast {self.float_type} {value} to {self.integer_type}")

    def cast_to_float(self, bits: Operand) -> str:
        return self.emitter.emit(f"bitcast {self.integer_type} {bits} to {self.float_type}")


def get_smallest_normal(value_type: Type) -> float:
    return float(ml_dtypes.finfo(get_dtype(split_shaped_type(value_type)[1])).smallest_normal)  # type: ignore[no-untyped-call]


def get_compute_type(value_type: Type) -> LlvmType:
    """Return the float type in which arithmetic on `value_type` runs."""
    llvm_type = convert_type(value_type)
    return llvm_type if llvm_type.element == "double" else llvm_type.with_element("float")


def emit_widening(emitter: Emitter, value: Operand, value_type: Type) -> Operand:
    """Convert `value` exactly to `get_compute_type(value_type)`."""
    source_type, element = convert_type(value_type), split_shaped_type(value_type)[1]
    if not source_type.element.startswith("i"):
        return value
    ops = _BitOps(emitter, source_type.lane_count)
    if element.text == "f16" and emitter.module.has_native_f16:
        half_type = source_type.with_element("half")
        half = emitter.emit(f"bitcast {source_type} {value} to {half_type}")
        return emitter.emit(f"fpext {half_type} {half} to {ops.float_type}")
    code = emitter.emit(f"zext {source_type} {value} to {ops.integer_type}")
    bits = ops.apply("shl", code, 16) if element.text == "bf16" else _decode(ops, code, _describe_format(element))
    return ops.cast_to_float(bits)


def _decode(ops: _BitOps, code: str, narrow: _Format) -> str:
    sign_bit = 1 << (narrow.width - 1)
    magnitude = ops.apply("and", code, sign_bit - 1)
    shifted = ops.apply("shl", magnitude, narrow.shift)
    normal = ops.apply("add", shifted, narrow.exponent_offset)
    subnormal_unit = ops.float_type.format_float(2.0 ** (narrow.min_exponent - narrow.mantissa_bits))
    unit_count = ops.emitter.emit(f"sitofp {ops.integer_type} {magnitude} to {ops.float_type}")
    subnormal = ops.cast_to_bits(ops.emitter.emit(f"fmul {ops.float_type} {unit_count}, {subnormal_unit}"))
    bits = ops.select(ops.apply("icmp ult", magnitude, 1 << narrow.mantissa_bits), subnormal, normal)
    non_finite = ops.apply("or", shifted, _F32_INFINITY) if narrow.has_infinity else _F32_NAN
    bits = ops.select(ops.apply("icmp ugt", magnitude, narrow.max_finite_code), non_finite, bits)
    if not narrow.has_negative_zero:
        bits = ops.select(ops.apply("icmp eq", code, sign_bit), _F32_NAN, bits)
    return ops.apply("or", bits, ops.apply("shl", ops.apply("and", code, sign_bit), 32 - narrow.width))


def emit_rounding(emitter: Emitter, value: Operand, value_type: Type) -> Operand:
    """Round `value`, of type `get_compute_type(value_type)`, to the nearest `value_type`, with ties to even."""
    result_type, element = convert_type(value_type), split_shaped_type(value_type)[1]
    if not result_type.element.startswith("i"):
        return value
    ops = _BitOps(emitter, result_type.lane_count)
    if element.text == "f16" and emitter.module.has_native_f16:
        half_type = result_type.with_element("half")
        half = emitter.emit(f"fptrunc {ops.float_type} {value} to {half_type}")
        return emitter.emit(f"bitcast {half_type} {half} to {result_type}")
    bits, is_nan = ops.cast_to_bits(value), emitter.emit(f"fcmp uno {ops.float_type} {value}, zeroinitializer")
    if element.text == "bf16":
        quiet_nan = ops.apply("or", ops.apply("lshr", bits, 16), 0x40)
        code = ops.select(is_nan, quiet_nan, _shift_right_rounding(ops, bits, 16))
    else:
        code = _encode(ops, bits, is_nan, _describe_format(element))
    return emitter.emit(f"trunc {ops.integer_type} {code} to {result_type}")


def _shift_right_rounding(ops: _BitOps, bits: str, shift: int) -> str:
    is_odd = ops.apply("and", ops.apply("lshr", bits, shift), 1)
    return ops.apply("lshr", ops.apply("add", ops.apply("add", bits, (1 << (shift - 1)) - 1), is_odd), shift)


def _encode(ops: _BitOps, bits: str, is_nan: str, narrow: _Format) -> str:
    magnitude = ops.apply("and", bits, _F32_MAGNITUDE_MASK)
    normal = _shift_right_rounding(ops, ops.apply("sub", magnitude, narrow.exponent_offset), narrow.shift)
    # Adding a power of two whose ulp is the smallest subnormal leaves the rounded code in the low bits of the sum.
    addend_bits = (_F32_BIAS + narrow.min_exponent + narrow.shift) << _F32_MANTISSA_BITS
    addend = ops.float_type.format_splat(addend_bits)
    total = ops.emitter.emit(f"fadd {ops.float_type} {ops.cast_to_float(magnitude)}, {addend}")
    subnormal = ops.apply("sub", ops.cast_to_bits(total), addend_bits)
    is_subnormal = ops.apply("icmp ult", magnitude, (_F32_BIAS + narrow.min_exponent) << _F32_MANTISSA_BITS)
    code = ops.select(is_subnormal, subnormal, normal)
    code = ops.select(ops.apply("icmp ugt", code, narrow.max_finite_code), narrow.overflow_code, code)
    code = ops.select(is_nan, narrow.nan_code, code)
    sign = ops.apply("and", ops.apply("lshr", bits, 32 - narrow.width), 1 << (narrow.width - 1))
    if not narrow.has_negative_zero:
        sign = ops.select(ops.apply("icmp eq", code, 0), 0, sign)
    return ops.apply("or", code, sign)


def emit_rounding_to_odd(emitter: Emitter, value: Operand, double_type: LlvmType) -> Operand:
    """Convert an f64 to f32 with round-to-odd, after which rounding to a narrower format is not a double rounding."""
    ops = _BitOps(emitter, double_type.lane_count)
    condition_type = double_type.with_element("i1")
    nearest = emitter.emit(f"fptrunc {double_type} {value} to {ops.float_type}")
    extended = emitter.emit(f"fpext {ops.float_type} {nearest} to {double_type}")
    magnitudes = [emitter.emit_intrinsic("fabs", double_type, operand) for operand in (extended, value)]
    is_rounded_up, is_inexact = (
        emitter.emit(f"fcmp {predicate} {double_type} {magnitudes[0]}, {magnitudes[1]}") for predicate in ("ogt", "one")
    )
    decrement, sticky_bit = (
        emitter.emit(f"zext {condition_type} {flag} to {ops.integer_type}") for flag in (is_rounded_up, is_inexact)
    )
    return ops.cast_to_float(ops.apply("or", ops.apply("sub", ops.cast_to_bits(nearest), decrement), sticky_bit))
