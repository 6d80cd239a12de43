"""Logarithms. Each splits its argument into 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2)."""

import math

from eqsat.backend.approximations import coefficients
from eqsat.backend.approximations.exponentials import LN2, MANTISSA_BITS, split_constant
from eqsat.backend.approximations.terms import Term

_SQRT_HALF_BITS = 0x3F3504F3
_MIN_NORMAL = 2.0**-126


def expand_log(x: Term) -> Term:
    return _handle_special_values(_add_multiple(*_decompose(x), LN2), x)


def expand_log2(x: Term) -> Term:
    n, log_mantissa = _decompose(x)
    return _handle_special_values(log_mantissa.multiply_add(1 / LN2, n), x)


def expand_log10(x: Term) -> Term:
    n, log_mantissa = _decompose(x)
    return _handle_special_values(_add_multiple(n, log_mantissa * math.log10(math.e), math.log10(2)), x)


def expand_log1p(x: Term) -> Term:
    """log1p(x) = log(u) + e / u to first order, where u is 1 + x rounded and e is the rounding error."""
    rounded_sum = x + 1
    n, log_mantissa = _decompose_normal(rounded_sum)
    result = _add_multiple(n, log_mantissa + (x - (rounded_sum - 1)) / rounded_sum, LN2)
    return _handle_special_values(result.copy_sign(x), rounded_sum)


def _decompose(x: Term) -> tuple[Term, Term]:
    """Return n and log(1 + f), for a positive finite `x`."""
    is_subnormal = x < _MIN_NORMAL
    n, log_mantissa = _decompose_normal(x.replace_where(is_subnormal, x * 2.0**MANTISSA_BITS))
    return n.replace_where(is_subnormal, n - MANTISSA_BITS), log_mantissa


def _decompose_normal(x: Term) -> tuple[Term, Term]:
    bits = x.bitcast()
    n = (bits - _SQRT_HALF_BITS) >> MANTISSA_BITS
    f = (bits - (n << MANTISSA_BITS)).bitcast() - 1
    return n.convert_to("f32", "arith.sitofp"), (f * f).multiply_add(f.evaluate_polynomial(coefficients.LOG1P), f)


def _add_multiple(n: Term, addend: Term, constant: float) -> Term:
    high, low = split_constant(constant)
    return n.multiply_add(high, n.multiply_add(low, addend))


def _handle_special_values(result: Term, argument: Term) -> Term:
    # Infinity and NaN are their own logarithms.
    result = argument.replace_where(argument < math.inf, result)
    return result.replace_where(argument < 0, math.nan).replace_where(argument.is_equal(0), -math.inf)
