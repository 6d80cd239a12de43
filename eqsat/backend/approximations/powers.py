"""Powers with a small constant exponent that is a multiple of 1/2."""

import math

from eqsat.backend.approximations.terms import Term

_MAX_EXPONENT = 16
# These take at most two roundings in f32, and an intermediate result leaves the normal range only if the result does.
_F32_EXPONENTS = (-1, -0.5, 0.5, 2, 3)


def is_supported_exponent(exponent: float) -> bool:
    return abs(exponent) <= _MAX_EXPONENT and exponent % 0.5 == 0


def expand_power(x: Term, exponent: float) -> Term:
    if exponent == 0:
        return x.coerce(1)
    if exponent == 1:
        return x
    if exponent in _F32_EXPONENTS:
        return _compute_power(x, exponent)
    return _compute_power(x.convert_to("f64", "arith.extf"), exponent).convert_to("f32", "arith.truncf")


def _compute_power(base: Term, exponent: float) -> Term:
    count = int(abs(exponent))
    if exponent % 1:
        # Unlike sqrt, pow treats -0 as +0 and -inf as +inf.
        base = (base + 0).replace_where(base.is_equal(-math.inf), math.inf).apply("math.sqrt")
        count = 2 * count + 1
    result = base
    for bit in f"{count:b}"[1:]:  # Exponentiation by squaring.
        result = result * result
        if bit == "1":
            result = result * base
    return 1 / result if exponent < 0 else result
