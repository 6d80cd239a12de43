"""Sampling the elements of arguments. `eqsat check` and `eqsat fuzz` share it."""

import math
from collections.abc import Iterator
from enum import Enum, IntEnum, auto
from functools import cache
from itertools import permutations

import numpy as np

from eqsat.check.constants import Constants, Number
from eqsat.interpret.values import Data, get_float_limits
from eqsat.ir.types import BOOL, Shape, Type, get_bit_width
from eqsat.mlir.elements import get_dtype, is_integer, wrap_integers

_SPECIAL_FLOATS = (0.0, -0.0, 0.0, -0.0, 1.0, -1.0, 2.0, math.inf, -math.inf, math.nan)
# Where integers of 8 to 64 bits wrap, and where floats stop holding every integer.
_BOUNDARY_EXPONENTS = (7, 8, 15, 16, 24, 31, 32, 53, 63)
_SPECIAL_PROBABILITY = 0.4
_MAX_MODERATE_MAGNITUDE = 256
_MAX_CONSTANTS = 64
_MAX_COMBINED_CONSTANTS = 3


class Integers(IntEnum):
    """Distributions of integers, from the most to the least likely to be valid as sizes and indices."""

    ONE_TO_THREE = 0
    BITS = 1
    NATURAL = 2
    SIGNED = 3
    EXTREME = 4
    """With the ends of the type's range, and the values of `ValueSampler.get_boundary_values`."""


class Floats(Enum):
    """Distributions of floats."""

    SCALED = auto()
    """Small enough for deep networks to stay finite."""
    SIGNED = auto()
    SPECIAL = auto()
    """With zeros of both signs, infinities, NaNs and ties."""
    EXTREME = auto()
    """With any exponent from subnormal to the largest, and the values of `ValueSampler.get_boundary_values`."""
    LARGE = auto()
    """Mostly above half of the largest finite value."""
    SUBNORMAL = auto()


class ValueSampler:
    def __init__(self, random: np.random.Generator, constants: Constants, *, moderate: bool = False) -> None:
        """With `moderate`, no finite float is subnormal or near overflow, where rounding errors are unbounded."""
        self._random, self._constants, self._moderate = random, constants, moderate
        self._neighbours: dict[Type, Data] = {}

    def sample(self, element: Type, shape: Shape, integers: Integers, floats: Floats) -> Data:
        """Return an array of `shape`, from the distribution `integers` or `floats` as `element` requires."""
        if is_integer(element):
            return self._sample_integers(integers, element, shape)
        with np.errstate(all="ignore"):
            data = np.asarray(self._sample_floats(floats, element, shape)).astype(get_dtype(element))
            if data.dtype.kind == "c":
                data.imag = self._sample_floats(floats, element, shape)
        return data

    def get_neighbours(self, element: Type) -> Data:
        """Return the values of type `element` at and next to the constants, in the order of the constants."""
        if element not in self._neighbours:
            numbers = list(self._constants.numbers[:_MAX_CONSTANTS])
            negated = [-number for number in numbers]
            neighbours = _add_neighbours([*numbers, *negated, *_combine_constants(numbers)], element)
            self._neighbours[element] = self._filter_magnitudes(neighbours, element)
        return self._neighbours[element]

    def get_boundary_values(self, element: Type) -> Data:
        """Return the neighbours of the constants, followed by the boundary values of the type `element`."""
        return np.concatenate([self.get_neighbours(element), self._list_type_boundaries(element)])

    def _list_type_boundaries(self, element: Type) -> Data:
        return self._filter_magnitudes(_get_type_boundaries(element), element)

    def _filter_magnitudes(self, values: Data, element: Type) -> Data:
        if not self._moderate or is_integer(element):
            return values
        with np.errstate(invalid="ignore"):
            magnitudes, limit = np.abs(values.real.astype(np.float64)), _get_moderate_limit(element)
        return values[(magnitudes == 0) | ((magnitudes >= 1 / limit) & (magnitudes <= limit))]

    def _sample_boundary_values(self, element: Type, shape: Shape) -> Data:
        neighbours, boundaries = self.get_neighbours(element), self._list_type_boundaries(element)
        values = self._random.choice(boundaries, shape)
        return (
            self._replace_randomly(values, self._random.choice(neighbours, shape), 0.5) if neighbours.size else values
        )

    def _replace_randomly(self, values: Data, replacements: Data, probability: float) -> Data:
        return np.where(self._random.random(np.shape(values)) < probability, replacements, values)

    def _sample_integers(self, distribution: Integers, element: Type, shape: Shape) -> Data:
        bits = get_bit_width(element) or 64
        low, high = (0, 2) if bits == 1 else ((1, 4), (0, 2), (0, 8), (-9, 10), (-2, 3))[distribution]
        values = self._random.integers(low, high, shape)
        if distribution is Integers.EXTREME and bits > 1:
            uniform = self._random.integers(-(2**63), 2**63, shape)
            near_limits = values + np.int64(-(2 ** (bits - 1)))
            boundaries = self._sample_boundary_values(element, shape).astype(np.int64)
            values = np.choose(self._random.integers(0, 4, shape), [values, uniform, near_limits, boundaries])
        return wrap_integers(values, element)

    def _sample_floats(self, distribution: Floats, element: Type, shape: Shape) -> Data:
        if not self._moderate:
            return self._sample_any_floats(distribution, element, shape)
        if distribution in (Floats.EXTREME, Floats.LARGE, Floats.SUBNORMAL):
            boundaries = self._sample_boundary_values(element, shape).real.astype(np.float64)
            values = self._replace_randomly(self._sample_any_floats(Floats.SIGNED, element, shape), boundaries, 0.5)
        else:
            values = self._sample_any_floats(distribution, element, shape)
        limit, smallest = _get_moderate_limit(element), float(get_float_limits(get_dtype(element)).smallest_normal)
        is_nonzero_finite = np.isfinite(values) & (values != 0)
        return np.where(is_nonzero_finite, np.copysign(np.clip(np.abs(values), smallest, limit), values), values)

    def _sample_any_floats(self, distribution: Floats, element: Type, shape: Shape) -> Data:
        if distribution is Floats.SCALED and len(shape) < 2:
            return self._random.uniform(0.5, 1, shape)
        fan_in = max(1, math.prod(shape[1:]))
        values = self._random.normal(0, fan_in**-0.5 if distribution is Floats.SCALED or fan_in > 32 else 3, shape)
        if distribution is Floats.SPECIAL:
            return self._replace_randomly(values, self._random.choice(_SPECIAL_FLOATS, shape), _SPECIAL_PROBABILITY)
        if distribution in (Floats.SCALED, Floats.SIGNED):
            return values
        limits = get_float_limits(get_dtype(element))
        if distribution is Floats.EXTREME:
            exponents = self._random.integers(limits.minexp - limits.nmant, limits.maxexp, shape)
            values = self._replace_randomly(
                values, np.ldexp(self._random.uniform(-2, 2, shape), exponents), _SPECIAL_PROBABILITY
            )
            return self._replace_randomly(
                values, self._sample_boundary_values(element, shape).real.astype(np.float64), 0.5
            )
        scale = float(limits.max if distribution is Floats.LARGE else limits.smallest_normal)
        return self._replace_randomly(values, np.sign(values) * self._random.uniform(0.5, 1, shape) * scale, 0.75)


def _get_moderate_limit(element: Type) -> float:
    """Return a magnitude at which a sum of several products of floats of type `element` cannot overflow."""
    largest = float(get_float_limits(get_dtype(element)).max)
    return min(_MAX_MODERATE_MAGNITUDE, max(1.0, math.sqrt(largest) / 4))


def _combine_constants(numbers: list[Number]) -> Iterator[Number]:
    """Yield solutions of `x + a == b`, `x - a == b`, `x * a == b`, `x / a == b` and `x >> a == 1`."""
    large = [number for number in numbers if number not in (-1, 0, 1)][:_MAX_COMBINED_CONSTANTS]
    for first, second in permutations(large, 2):
        yield from filter(math.isfinite, (second - first, second + first, second / first, second * first))
    yield from (2**number for number in large if number in range(64))


def _add_neighbours(numbers: list[Number], element: Type) -> Data:
    """Return each of `numbers` as a value of type `element`, with the values just above and below it."""
    if element is BOOL:
        return np.array([False, True])
    if is_integer(element):
        integers = dict.fromkeys((int(number) + step) % 2**64 for number in numbers for step in (0, 1, -1))
        return wrap_integers(np.array(list(integers), np.uint64), element)
    dtype = get_dtype(element)
    with np.errstate(all="ignore"):
        floats = np.array(list(dict.fromkeys(numbers)), np.float64).astype(get_float_limits(dtype).dtype)
        # Adjacent floats have adjacent encodings.
        bits = floats.view(f"u{floats.itemsize}")
        return np.stack([bits, bits + 1, bits - 1], axis=1).ravel().view(floats.dtype).astype(dtype)


@cache
def _get_type_boundaries(element: Type) -> Data:
    if is_integer(element):
        bits = get_bit_width(element) or 64
        powers = [2**exponent for exponent in (bits - 1, *_BOUNDARY_EXPONENTS) if exponent < bits]
        return _add_neighbours([0, bits, *powers, *(-power for power in powers)], element)
    limits = get_float_limits(get_dtype(element))
    largest, smallest_normal = float(limits.max), float(limits.smallest_normal)
    # Overflow and underflow of sums and squares, ties of rounding to integers, and overflow of `exp`.
    magnitudes = [largest, largest * 0.75, 2 * largest**0.5, smallest_normal, smallest_normal * 0.75]
    magnitudes += [2 * float(limits.smallest_subnormal), smallest_normal**0.5 / 2, 0.5, 2.5, 2.0**limits.nmant]
    magnitudes += [min(2.0**31, largest), math.log(largest) + 1]
    return _add_neighbours([sign * magnitude for magnitude in magnitudes for sign in (1, -1)], element)
