"""Floating-point and complex arithmetic. Each op rounds once, and fast-math flags change nothing."""

import ctypes
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from eqsat.interpret.ops.elementwise import get_operand_element, get_result_element, register_elementwise
from eqsat.interpret.ops.integers import find_nneg_violations, get_integer_width, to_signed, to_unsigned
from eqsat.interpret.ops.rounding import apply_rounding_mode
from eqsat.interpret.values import Array, Data, get_float_limits, normalize_mask
from eqsat.ir.operation import Op
from eqsat.mlir.elements import get_dtype, is_integer, wrap_integers


def _widen(data: Data) -> Data:
    """Extend types narrower than f32 to f32, in which processors compute them."""
    return data if data.dtype.itemsize >= 4 else data.astype(np.float32)


def apply_rounded(function: Callable[..., Data], *operands: Data) -> Data:
    """Apply `function` in at least f32, and round the result to the type of the operands."""
    dtype = operands[0].dtype
    return function(*operands) if dtype.itemsize >= 4 else function(*map(_widen, operands)).astype(dtype)


@cache
def _load_c_function(name: str, is_single_precision: bool, arity: int) -> Any:
    function = getattr(ctypes.CDLL(None), f"{name}f" if is_single_precision else name)
    function.restype = ctypes.c_float if is_single_precision else ctypes.c_double
    function.argtypes = [function.restype] * arity
    return np.frompyfunc(function, arity, 1)


def get_c_function(name: str) -> Callable[..., Data]:
    """Return the C library's function `name`, which compiled code calls too. NumPy's differ in the last bit."""

    def call(*operands: Data) -> Data:
        dtype = operands[0].dtype
        return np.asarray(_load_c_function(name, dtype.itemsize == 4, len(operands))(*operands), dtype)

    return call


def _propagate_first_nan(function: Callable[[Data, Data], Data]) -> Callable[[Data, Data], Data]:
    """Make `function` return the first of two NaNs. NumPy swaps the operands in some loops, depending on the shapes."""

    def apply(left: Data, right: Data) -> Data:
        is_nan = np.isnan(left)
        return function(left, np.where(is_nan, left, right) if np.count_nonzero(is_nan) else right)

    return apply


add, _multiply = _propagate_first_nan(operator.add), _propagate_first_nan(operator.mul)


@_propagate_first_nan
def maximum(left: Data, right: Data) -> Data:
    """Return the IEEE 754 maximum: NaN propagates, and +0 is greater than -0."""
    return np.where(left == right, np.where(np.signbit(left), right, left), np.maximum(left, right))


@_propagate_first_nan
def _minimum(left: Data, right: Data) -> Data:
    return np.where(left == right, np.where(np.signbit(left), left, right), np.minimum(left, right))


def ignore_nans(function: Callable[[Data, Data], Data]) -> Callable[[Data, Data], Data]:
    return lambda left, right: np.where(np.isnan(left), right, np.where(np.isnan(right), left, function(left, right)))


_C_FUNCTION_NAMES = (
    "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 fma log log10 log1p log2"
)
_FUNCTIONS: dict[str, Callable[..., Data]] = {
    "arith.addf": add,
    "arith.subf": operator.sub,
    "arith.mulf": _multiply,
    "arith.divf": operator.truediv,
    "arith.remf": np.fmod,
    "arith.negf": operator.neg,
    "arith.maximumf": maximum,
    "arith.minimumf": _minimum,
    "arith.maxnumf": ignore_nans(maximum),
    "arith.minnumf": ignore_nans(_minimum),
    "arith.maximumnumf": ignore_nans(maximum),
    "arith.minimumnumf": ignore_nans(_minimum),
    "math.absf": np.abs,
    "math.ceil": np.ceil,
    "math.floor": np.floor,
    "math.trunc": np.trunc,
    "math.roundeven": np.rint,
    "math.copysign": np.copysign,
    "math.sqrt": np.sqrt,
    "math.powf": get_c_function("pow"),
    "math.clampf": lambda value, low, high: maximum(_minimum(value, high), low),
    "complex.sub": operator.sub,
    "complex.neg": operator.neg,
    "complex.conj": np.conj,
    "complex.re": np.real,
    "complex.im": np.imag,
    **{
        f"math.{name}": get_c_function(name)
        for name in [*_C_FUNCTION_NAMES.split(), "round", "sin", "sinh", "tan", "tanh"]
    },
}


@register_elementwise(*_FUNCTIONS)
def _compute_function(op: Op, *operands: Data) -> Data:
    return apply_rounding_mode(op, apply_rounded(_FUNCTIONS[op.name], *operands), operands)


@register_elementwise("arith.flush_denormals")
def _compute_flushed_denormals(op: Op, operand: Data) -> Data:
    wide = _widen(operand)
    is_subnormal = np.abs(wide) < float(get_float_limits(operand.dtype).smallest_normal)
    return np.where(is_subnormal, wide * 0, wide).astype(operand.dtype)


@register_elementwise("math.rsqrt")
def _compute_rsqrt(op: Op, operand: Data) -> Data:
    return apply_rounded(np.reciprocal, apply_rounded(np.sqrt, operand))


@register_elementwise("math.fpowi")
def _compute_integer_power(op: Op, base: Data, power: Data) -> Data:
    """Use exponentiation by squaring, as LLVM does."""
    exponent = np.asarray(power, np.int64)
    square, remaining_bits = _widen(base), np.abs(exponent).astype(np.uint64)
    result = np.ones(np.broadcast_shapes(base.shape, remaining_bits.shape), square.dtype)
    while remaining_bits.any():
        result = np.where(remaining_bits & 1, result * square, result)
        square, remaining_bits = square * square, remaining_bits >> 1
    return np.where(exponent < 0, 1 / result, result).astype(base.dtype)


@register_elementwise("math.isnan", "math.isinf", "math.isfinite")
def _compute_classification(op: Op, operand: Data) -> Data:
    return getattr(np, op.name.removeprefix("math."))(_widen(operand))


_COMPARISONS = (None, operator.eq, operator.gt, operator.ge, operator.lt, operator.le, operator.ne, None)


@register_elementwise("arith.cmpf")
def _compute_comparison(op: Op, left: Data, right: Data) -> Data:
    """The predicates are false, six ordered ones, ord, the same six unordered, uno and true."""
    left, right, predicate = _widen(left), _widen(right), op.get("predicate")
    unordered = np.isnan(left) | np.isnan(right)
    compare = _COMPARISONS[predicate % 7] if predicate < 15 else None
    result = compare(left, right) if compare else np.bool_(predicate in (7, 15))
    return result | unordered if predicate > 7 else result & ~unordered


@register_elementwise("arith.extf", "arith.truncf", "arith.convertf")
def _compute_conversion(op: Op, operand: Data) -> Data:
    return apply_rounding_mode(op, _widen(operand).astype(get_dtype(get_result_element(op))), [operand])


@register_elementwise("arith.sitofp", "arith.uitofp")
def _compute_integer_to_float(op: Op, operand: Data) -> Array:
    read = to_signed if op.name == "arith.sitofp" else to_unsigned
    result = read(operand, get_operand_element(op)).astype(get_dtype(get_result_element(op)))
    return Array(result, find_nneg_violations(op, operand))


@register_elementwise("arith.fptosi", "arith.fptoui")
def _compute_float_to_integer(op: Op, operand: Data) -> Array:
    element, truncated = get_result_element(op), np.trunc(operand.astype(np.float64))
    low = -(2.0 ** (get_integer_width(element) - 1)) if op.name == "arith.fptosi" else 0.0
    fits = (truncated >= low) & (truncated < low + 2.0 ** get_integer_width(element))
    return Array(
        wrap_integers(np.where(fits, truncated, 0).astype(np.int64 if low else np.uint64), element),
        normalize_mask(~fits),
    )


@register_elementwise("arith.bitcast", "tensor.bitcast")
def _compute_bitcast(op: Op, operand: Data) -> Data:
    source, element = get_operand_element(op), get_result_element(op)
    bits = np.asarray(operand).view(f"u{operand.dtype.itemsize}")
    if is_integer(element):
        return wrap_integers(bits, element)
    return np.asarray(to_unsigned(bits, source), bits.dtype).view(get_dtype(element))


@register_elementwise("complex.create")
def _compute_complex(op: Op, real: Data, imaginary: Data) -> Data:
    result = np.empty(np.broadcast_shapes(real.shape, imaginary.shape), get_dtype(get_result_element(op)))
    result.real, result.imag = real, imaginary
    return result


@register_elementwise("complex.add")
def _compute_complex_sum(op: Op, left: Data, right: Data) -> Data:
    return _compute_complex(op, add(left.real, right.real), add(left.imag, right.imag))


@register_elementwise("complex.mul")
def _compute_complex_product(op: Op, left: Data, right: Data) -> Data:
    # NumPy's own product may fuse a multiplication with the addition.
    real = _multiply(left.real, right.real) - _multiply(left.imag, right.imag)
    return _compute_complex(op, real, add(_multiply(left.imag, right.real), _multiply(left.real, right.imag)))
