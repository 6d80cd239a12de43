"""exp, and the functions that are built on it.

Each splits its argument into n ln 2 + r with an integer n, approximates exp(r) by a polynomial, and scales by 2^n.
"""

import math

from eqsat.backend.approximations import coefficients
from eqsat.backend.approximations.terms import Term

MANTISSA_BITS = 23
LN2 = math.log(2)
_EXPONENT_BIAS = 127
# Adding this to a small f32 rounds it to an integer, which is then in the low bits of the sum. Unlike arith.fptosi,
# that is defined for NaN.
_ROUNDING_SHIFT = 1.5 * 2**MANTISSA_BITS
# Below this magnitude, expm1(x) and sinh(x) round to x.
_LINEAR_RANGE = 2.0**-25


def split_constant(constant: float, fraction_bits: int = 16) -> tuple[float, float]:
    """Return a high part, whose product with a small integer is exact, and the remainder (Cody and Waite)."""
    high = round(constant * 2**fraction_bits) / 2**fraction_bits
    return high, constant - high


def expand_exp(x: Term) -> Term:
    # At the lower bound n is -254, so the scale is exactly 0. That avoids slow underflows for a masked softmax's -inf.
    shifted, remainder = _reduce_argument(x.clamp_above(89).clamp_below(-176), 2 * _EXPONENT_BIAS)
    return _scale_in_two_steps(remainder.evaluate_polynomial((1, *coefficients.EXP)), shifted)


def expand_exp2(x: Term) -> Term:
    x = x.clamp_above(129).clamp_below(-254)
    shift = _ROUNDING_SHIFT + 2 * _EXPONENT_BIAS
    shifted = x + shift
    return _scale_in_two_steps((x - (shifted - shift)).evaluate_polynomial((1, *coefficients.EXP2)), shifted)


def expand_expm1(x: Term) -> Term:
    result = _compute_quarter_expm1(x.clamp_below(-20)) * 4
    return result.replace_where(abs(x) < _LINEAR_RANGE, x)


def expand_sinh(x: Term) -> Term:
    """sinh(x) = (t + t / (t + 1)) / 2 with t = expm1(x), which has no cancellation for x >= 0."""
    magnitude = abs(x)
    quarter = _compute_quarter_expm1(magnitude)
    result = quarter.multiply_add(2, quarter / (quarter + 0.25) * 0.5)
    return result.replace_where(magnitude < _LINEAR_RANGE, magnitude).copy_sign(x)


def expand_cosh(x: Term) -> Term:
    quarter_exp = _compute_quarter_expm1(abs(x)) + 0.25
    return quarter_exp.multiply_add(2, 0.125 / quarter_exp)


def expand_tanh(x: Term) -> Term:
    """tanh(x) = h / (h + 1) with h = expm1(2 x) / 2. The factors of 2 are folded into the constants."""
    magnitude = abs(x).clamp_above(10)
    shift = _ROUNDING_SHIFT + _EXPONENT_BIAS
    shifted = magnitude.multiply_add(2 / LN2, shift)
    # One step is enough: its error grows with n, but the result's sensitivity falls as 2^-n.
    remainder = (shifted - shift).multiply_add(-LN2 / 2, magnitude)
    scaled_coefficients = [coefficient * 2 ** (power + 1) for power, coefficient in enumerate(coefficients.EXPM1)]
    reduced = (remainder * remainder).multiply_add(remainder.evaluate_polynomial(scaled_coefficients), remainder)
    scale = _create_power_of_two(shifted.bitcast())
    half_expm1 = scale.multiply_add(reduced, scale.multiply_add(0.5, -0.5))
    return (half_expm1 / (half_expm1 + 1)).copy_sign(x)


def _reduce_argument(x: Term, bias: int) -> tuple[Term, Term]:
    """Return a float with n + `bias` in its low bits, and r."""
    shift = _ROUNDING_SHIFT + bias
    shifted = x.multiply_add(1 / LN2, shift)
    n = shifted - shift
    high, low = split_constant(-LN2)
    return shifted, n.multiply_add(low, n.multiply_add(high, x))


def _create_power_of_two(biased_exponent: Term) -> Term:
    """Only the low 9 bits of `biased_exponent` count."""
    return (biased_exponent << MANTISSA_BITS).bitcast()


def _scale_in_two_steps(value: Term, shifted: Term) -> Term:
    """Multiply by 2^n as two normal factors, so that the result can be subnormal or overflow. n is biased twice."""
    bits = shifted.bitcast()
    half = bits >> 1
    return value * _create_power_of_two(half) * _create_power_of_two(bits - half)


def _compute_quarter_expm1(x: Term) -> Term:
    """Return expm1(x) / 4 for x >= -20, which is finite wherever sinh(x) is."""
    shifted, remainder = _reduce_argument(x.clamp_above(89.5), _EXPONENT_BIAS - 2)
    reduced = (remainder * remainder).multiply_add(remainder.evaluate_polynomial(coefficients.EXPM1), remainder)
    scale = _create_power_of_two(shifted.bitcast())
    return scale.multiply_add(reduced, scale - 0.25)
