"""erf and erfc."""

from eqsat.backend.approximations import coefficients
from eqsat.backend.approximations.exponentials import LN2
from eqsat.backend.approximations.terms import Term

_F64_MANTISSA_BITS = 52
_F64_EXPONENT_BIAS = 1023


def expand_erf(x: Term) -> Term:
    """The eighth root of erfc is close to a polynomial of low degree, so no exp and no division is needed."""
    magnitude = abs(x).clamp_above(4)
    near_zero = magnitude.multiply_add((magnitude * magnitude).evaluate_polynomial(coefficients.ERF_SMALL), magnitude)
    eighth_root = magnitude.evaluate_polynomial(coefficients.ERF_LARGE)
    fourth_root = eighth_root * eighth_root
    square_root = fourth_root * fourth_root
    return near_zero.replace_where(magnitude > 1, (-square_root).multiply_add(square_root, 1)).copy_sign(x)


def expand_erfc(x: Term) -> Term:
    """Computed in f64, because exp(-x^2) magnifies the rounding error of x^2 up to 100 times."""
    magnitude = abs(x).clamp_above(10.5).convert_to("f64", "arith.extf")
    exponent = magnitude * magnitude * (-1 / LN2)
    shift: float = 1.5 * 2**_F64_MANTISSA_BITS + _F64_EXPONENT_BIAS
    shifted = exponent + shift
    scale = (shifted.bitcast() << _F64_MANTISSA_BITS).bitcast()
    gaussian = (exponent - (shifted - shift)).evaluate_polynomial((1, *coefficients.EXP2)) * scale
    u = magnitude / (magnitude + 2)
    result = gaussian * (1 - u) * u.evaluate_polynomial((1, *coefficients.ERFC))
    return result.replace_where(x < 0, 2 - result).convert_to("f32", "arith.truncf")
