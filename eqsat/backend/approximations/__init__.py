"""Vectorisable `math` functions for native code, within 4 ulp of the exact result.

Scalars and vectors use the same formula, so a result does not depend on the schedule.
"""

from eqsat.backend.approximations.expansion import expand_math_ops

__all__ = ["expand_math_ops"]
