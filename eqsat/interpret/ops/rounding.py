"""The `roundingmode` attribute of floating-point ops, by exact rational arithmetic."""

import math
import operator
from collections.abc import Callable, Sequence
from enum import IntEnum
from fractions import Fraction

import numpy as np

from eqsat.interpret.faults import UnsupportedError
from eqsat.interpret.values import Data
from eqsat.ir.operation import Op


class RoundingMode(IntEnum):
    """Numbered as in the arith dialect."""

    TO_NEAREST_EVEN = 0
    DOWNWARD = 1
    UPWARD = 2
    TOWARD_ZERO = 3
    TO_NEAREST_AWAY = 4


_EXACT_FUNCTIONS: dict[str, Callable[..., Fraction]] = {
    "arith.addf": operator.add,
    "arith.subf": operator.sub,
    "arith.mulf": operator.mul,
    "arith.divf": operator.truediv,
    "arith.truncf": operator.pos,
    "arith.convertf": operator.pos,
    "math.fma": lambda left, right, addend: left * right + addend,
}
_ADDENDS: dict[str, Callable[..., tuple[float, float]]] = {
    "arith.addf": lambda left, right: (left, right),
    "arith.subf": lambda left, right: (left, -right),
    "math.fma": lambda left, right, addend: (left * right, addend),
}


def apply_rounding_mode(op: Op, nearest: Data, operands: Sequence[Data]) -> Data:
    """Return the result of `op` under its rounding mode, given `nearest`, the result rounded to nearest."""
    mode = op.get("roundingmode")
    if not mode:
        return nearest
    if op.name not in _EXACT_FUNCTIONS or mode not in RoundingMode or nearest.dtype.itemsize == 1:
        raise UnsupportedError(f"rounding mode {mode} is not supported for this op and type")
    result = np.array(nearest)
    columns = [np.broadcast_to(operand, result.shape) for operand in operands]
    for index in np.ndindex(result.shape):
        values = [float(column[index]) for column in columns]
        # Infinities, NaNs and division by zero give exact results.
        if not all(map(math.isfinite, values)) or (op.name == "arith.divf" and not values[1]):
            continue
        exact = _EXACT_FUNCTIONS[op.name](*map(Fraction, values))
        if exact:
            result[index] = _round(exact, result[index], RoundingMode(mode))
        elif mode == RoundingMode.DOWNWARD and op.name in _ADDENDS:
            # IEEE 754, 6.3: an exact zero sum is -0 in this mode, unless both addends are +0.
            result[index] = -0.0 if np.signbit(_ADDENDS[op.name](*values)).any() else 0.0
    return result


def _round(exact: Fraction, nearest: Data, mode: RoundingMode) -> Data:
    """Choose between `nearest` and the adjacent float on the other side of `exact`."""
    if exact == float(nearest):
        return nearest
    direction = np.array(math.inf if exact > float(nearest) else -math.inf).astype(nearest.dtype)
    below, above = sorted((nearest, np.nextafter(nearest, direction)), key=float)
    toward_zero, away_from_zero = (below, above) if exact > 0 else (above, below)
    if mode is RoundingMode.TO_NEAREST_AWAY:
        is_tie = np.isfinite(away_from_zero) and 2 * exact == Fraction(float(below)) + Fraction(float(above))
        return away_from_zero if is_tie else nearest
    return {RoundingMode.DOWNWARD: below, RoundingMode.UPWARD: above, RoundingMode.TOWARD_ZERO: toward_zero}[mode]
