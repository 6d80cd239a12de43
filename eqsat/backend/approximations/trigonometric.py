"""sin, cos and atan."""

import math

from eqsat.backend.approximations import coefficients
from eqsat.backend.approximations.exponentials import split_constant
from eqsat.backend.approximations.terms import Term

# Up to here, a multiple of _PI_HIGH is exact in f64. Larger arguments go to libm.
_MAX_ARGUMENT = 2.0**20
_PI_HIGH, _PI_LOW = split_constant(math.pi, 30)
_PI_LOW += 1.2246467991473532e-16  # π - math.pi
_F64_ROUNDING_SHIFT = 1.5 * 2**52


def expand_sin(x: Term) -> Term:
    result = _compute_sine(x, is_cosine=False).replace_where(x.is_equal(0), x)
    return x.builder.create_fallback(abs(x) > _MAX_ARGUMENT, "math.sin", x, result)


def expand_cos(x: Term) -> Term:
    return x.builder.create_fallback(abs(x) > _MAX_ARGUMENT, "math.cos", x, _compute_sine(x, is_cosine=True))


def expand_atan(x: Term) -> Term:
    """atan(x) = π/2 - atan(1 / x) for x > 1."""
    magnitude = abs(x)
    is_large = magnitude > 1
    z = magnitude.replace_where(is_large, 1 / magnitude)
    square = z * z
    angle = (z * square).multiply_add(square.evaluate_polynomial(coefficients.ATAN), z)
    return angle.replace_where(is_large, math.pi / 2 - angle).copy_sign(x)


def _compute_sine(x: Term, *, is_cosine: bool) -> Term:
    """Both sin(n π + r) and cos((n - 1/2) π + r) are (-1)^n sin(r). Computed in f64, because r may be tiny."""
    wide = x.convert_to("f64", "arith.extf")
    half_turns = wide.multiply_add(1 / math.pi, 0.5) if is_cosine else wide * (1 / math.pi)
    shifted = half_turns + _F64_ROUNDING_SHIFT
    n = shifted - _F64_ROUNDING_SHIFT
    multiple = n - 0.5 if is_cosine else n
    remainder = multiple.multiply_add(-_PI_LOW, multiple.multiply_add(-_PI_HIGH, wide))
    sine = remainder * (remainder * remainder).evaluate_polynomial((1, *coefficients.SIN))
    sign_bit = shifted.bitcast() << 63
    return (sine.bitcast() ^ sign_bit).bitcast().convert_to("f32", "arith.truncf")
