"""Sampling inputs on which a function is defined.

Each trial starts from a distribution of sizes and values. If the run shows that two sizes must be equal, they are made
equal. After any other fault, the distribution is narrowed to values that are more often valid.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from eqsat.check.constants import Constants
from eqsat.check.values import Floats, Integers, ValueSampler
from eqsat.interpret import Array, Fault, LimitError, Outcome, SizeMismatchError, UndefinedBehaviourError
from eqsat.interpret.entry import Alias
from eqsat.interpret.faults import TooManyIterationsError
from eqsat.interpret.limits import MAX_ITERATIONS, MAX_WORK, get_element_limit
from eqsat.ir.types import DYNAMIC, INDEX, Shape, Type, UnrankedType
from eqsat.mlir.elements import split_shaped_type

_MAX_ATTEMPTS = 12
_MAX_ATTEMPTS_FOR_FIRST_INPUT = 120
_MIN_ITERATION_LIMIT = 1000
_MIN_WORK_LIMIT = 100_000
_MAX_LONG_OVERRUNS = 1
_MAX_WORK_AT_LIMITS = 50_000
_MAX_HINT = 1024
_MAX_ELEMENTS_FROM_HINTS = 2**18
_MAX_DYNAMIC_ELEMENTS = 2**20
"""The limit for one argument, unless the smallest sizes that its type allows exceed it."""
_MAX_SMALL_SIZE = 8


@dataclass(frozen=True)
class Call:
    """The inputs of one run. The fields are those of `eqsat.interpret.run`."""

    arguments: Sequence[Array]
    state: Mapping[str, Array] = field(default_factory=dict)
    alias: Alias | None = None
    padding: int = 0
    iterations: int = MAX_ITERATIONS
    max_work: int = MAX_WORK


class Trial(NamedTuple):
    """A valid input, and the outcome of the reference program on it."""

    call: Call
    expected: Outcome


class Sizes(Enum):
    """Distributions of dynamic sizes."""

    EQUAL = auto()
    UNEQUAL = auto()
    TINY = auto()
    """0, 1 and 2."""
    ZERO = auto()
    ONE = auto()
    HINTED = auto()
    """Constants of the program."""


@dataclass(frozen=True)
class InputDistribution:
    sizes: Sizes
    scalars: Integers
    elements: Integers
    floats: Floats


_RANDOM_SIZES = (Sizes.EQUAL, Sizes.UNEQUAL, Sizes.UNEQUAL, Sizes.TINY, Sizes.HINTED)
_INITIAL_DISTRIBUTIONS = (
    InputDistribution(Sizes.UNEQUAL, Integers.ONE_TO_THREE, Integers.NATURAL, Floats.SCALED),
    InputDistribution(Sizes.EQUAL, Integers.NATURAL, Integers.SIGNED, Floats.SIGNED),
    InputDistribution(Sizes.TINY, Integers.BITS, Integers.BITS, Floats.SIGNED),
    InputDistribution(Sizes.UNEQUAL, Integers.SIGNED, Integers.EXTREME, Floats.SPECIAL),
    InputDistribution(Sizes.HINTED, Integers.NATURAL, Integers.SIGNED, Floats.SIGNED),
    InputDistribution(Sizes.TINY, Integers.BITS, Integers.NATURAL, Floats.SPECIAL),
    InputDistribution(Sizes.UNEQUAL, Integers.EXTREME, Integers.EXTREME, Floats.EXTREME),
    InputDistribution(Sizes.ZERO, Integers.BITS, Integers.SIGNED, Floats.SIGNED),
    InputDistribution(Sizes.ONE, Integers.BITS, Integers.SIGNED, Floats.SPECIAL),
)


class InputGenerator:
    """Samples arguments of `types` on which `run` finishes.

    The *numbers* of an input are its dynamic sizes and its `index` arguments, in order.
    """

    def __init__(
        self,
        types: Sequence[Type],
        constants: Constants,
        run: Callable[[Call], Outcome],
        seed: int,
        *,
        moderate: bool = False,
    ) -> None:
        self._types, self._run = types, run
        self._random = np.random.default_rng(seed % 2**64)
        self._values = ValueSampler(self._random, constants, moderate=moderate)
        hints = {number + step for number in constants.integers for step in (0, 1)} | {2, 4, 8, 12, 16}
        self._hints = sorted(hint for hint in hints if 0 < hint <= _MAX_HINT)
        self._trial_count = self._long_overruns = self._max_steps = self._max_work = self._failed_work = 0
        self._limit_work = 0
        """The work of the runs that reached a limit which no later attempt raises."""
        self.last_fault: Fault | None = None

    def sample_trial(self) -> Trial | None:
        """Return the next valid input, or None if the attempts run out."""
        distribution = (
            _INITIAL_DISTRIBUTIONS[self._trial_count]
            if self._trial_count < len(_INITIAL_DISTRIBUTIONS)
            else self._sample_distribution()
        )
        self._trial_count += 1
        attempts = _MAX_ATTEMPTS if self._max_steps else _MAX_ATTEMPTS_FOR_FIRST_INPUT
        for attempt in range(attempts if self._types else 1):
            if self._failed_work > MAX_WORK or (self._limit_work > _MAX_WORK_AT_LIMITS and not self._max_steps):
                break
            # Some inputs make a loop infinite, so a long run is allowed only when no short one finishes.
            is_long = (attempt >= _MAX_ATTEMPTS or not self._types) and self._long_overruns < _MAX_LONG_OVERRUNS
            iterations = MAX_ITERATIONS if is_long else max(_MIN_ITERATION_LIMIT, 4 * self._max_steps)
            max_work = min(MAX_WORK, max(_MIN_WORK_LIMIT, 16 * self._max_work)) if self._max_work else MAX_WORK
            limits = Call((), iterations=iterations, max_work=max_work)
            if trial := self.solve_sizes(self._sample_numbers(distribution), distribution, limits):
                self._max_steps = max(self._max_steps, trial.expected.steps)
                self._max_work = max(self._max_work, trial.expected.work)
                return Trial(Call(trial.call.arguments), trial.expected)
            self._long_overruns += is_long and isinstance(self.last_fault, TooManyIterationsError)
            distribution = (
                self._sample_distribution()
                if attempt % _MAX_ATTEMPTS == _MAX_ATTEMPTS - 1
                else self._narrow_distribution(distribution)
            )
        return None

    def solve_sizes(
        self, numbers: list[int], distribution: InputDistribution, limits: Call, pinned: int | None = None
    ) -> Trial | None:
        """Change `numbers`, except those equal to `pinned`, until the sizes match. `limits` bounds each run."""
        for _ in range(2 * len(numbers) + 1):
            try:
                call = replace(limits, arguments=self._sample_arguments(distribution, numbers, limits.max_work))
                return Trial(call, self._run(call))
            except (UndefinedBehaviourError, LimitError) as fault:
                self.last_fault = fault
                self._failed_work += fault.work
                if isinstance(fault, LimitError) and not isinstance(fault, TooManyIterationsError):
                    self._limit_work += fault.work
                if not isinstance(fault, SizeMismatchError) or not self._equate_sizes(numbers, fault.sizes, pinned):
                    break
        return None

    def _equate_sizes(self, numbers: list[int], sizes: tuple[int, int], pinned: int | None) -> bool:
        """Replace one of `sizes` by the other in `numbers`. Return False if neither can be replaced."""
        choices = [(old, new) for old, new in (sizes, sizes[::-1]) if old in numbers and old != pinned and new >= 0]
        if not choices:
            return False
        old, new = self._choose(choices)
        indices = [index for index, number in enumerate(numbers) if number == old]
        if new not in numbers and self._choose((False, True)):
            # `new` is computed, perhaps from one of these. If all of them changed, it would change too.
            indices = [self._choose(indices)]
        for index in indices:
            numbers[index] = new
        return True

    def _choose[T](self, choices: Sequence[T]) -> T:
        return choices[int(self._random.integers(len(choices)))]

    def _sample_distribution(self) -> InputDistribution:
        integers = list(Integers)
        return InputDistribution(
            self._choose(_RANDOM_SIZES), self._choose(integers), self._choose(integers), self._choose(list(Floats))
        )

    def _narrow_distribution(self, distribution: InputDistribution) -> InputDistribution:
        scalars, elements = (
            Integers(max(0, integers - self._choose((0, 1))))
            for integers in (distribution.scalars, distribution.elements)
        )
        sizes = self._choose([distribution.sizes] * 6 + [Sizes.EQUAL, Sizes.HINTED])
        if distribution.scalars is distribution.elements is Integers.ONE_TO_THREE:
            scalars, elements = self._choose(list(Integers)[:3]), self._choose(list(Integers)[:3])
        return replace(distribution, sizes=sizes, scalars=scalars, elements=elements)

    def _sample_numbers(self, distribution: InputDistribution) -> list[int]:
        common_size = self._choose((2, 3, 4, 4, 5, 6, 8))
        distinct_sizes = self._random.permutation(np.arange(2, _MAX_SMALL_SIZE + 1)).tolist()
        numbers: list[int] = []
        for argument_type in self._types:
            if argument_type is INDEX:
                is_size = distribution.scalars > Integers.BITS and self._choose((True, False, False))
                small_integer = int(
                    self._values.sample(INDEX, (), min(distribution.scalars, Integers.SIGNED), distribution.floats)
                )
                numbers.append(
                    self._sample_size(distribution, common_size, self._choose(distinct_sizes), 1)
                    if is_size
                    else small_integer
                )
            declared = get_declared_shape(argument_type)
            element_count = math.prod(max(size, 1) for size in declared)
            for _ in range(declared.count(DYNAMIC)):
                numbers.append(
                    self._sample_size(
                        distribution, common_size, distinct_sizes[len(numbers) % len(distinct_sizes)], element_count
                    )
                )
                element_count *= max(numbers[-1], 1)
        return numbers

    def _sample_size(
        self, distribution: InputDistribution, common_size: int, distinct_size: int, element_count: int
    ) -> int:
        if distribution.sizes is Sizes.HINTED:
            hint = self._choose(self._hints)
            return hint if hint * element_count <= _MAX_ELEMENTS_FROM_HINTS else common_size
        if distribution.sizes is Sizes.TINY:
            return self._choose((0, 1, 1, 2))
        return {Sizes.ZERO: 0, Sizes.ONE: 1, Sizes.EQUAL: common_size, Sizes.UNEQUAL: distinct_size}[distribution.sizes]

    def _sample_arguments(self, distribution: InputDistribution, numbers: Sequence[int], max_work: int) -> list[Array]:
        remaining = iter(numbers)
        shapes = [
            (next(remaining),)
            if argument_type is INDEX
            else tuple(next(remaining) if size == DYNAMIC else size for size in get_declared_shape(argument_type))
            for argument_type in self._types
        ]
        self._check_element_counts(shapes, get_element_limit(max_work))
        arguments = []
        for argument_type, shape in zip(self._types, shapes, strict=True):
            element = split_shaped_type(argument_type)[1]
            integers = distribution.scalars if argument_type is element else distribution.elements
            if argument_type is INDEX:
                arguments.append(Array(np.array(shape[0], np.int64)))
            else:
                arguments.append(Array(self._values.sample(element, shape, integers, distribution.floats)))
        return arguments

    def _check_element_counts(self, shapes: Sequence[Shape], max_total: int) -> None:
        """Raise `LimitError` before large arguments are allocated."""
        total = 0
        for argument_type, shape in zip(self._types, shapes, strict=True):
            if argument_type is INDEX:
                continue
            declared = get_declared_shape(argument_type)
            small_count = math.prod(_MAX_SMALL_SIZE if size == DYNAMIC else size or 1 for size in declared)
            count, limit = math.prod(size or 1 for size in shape), max(small_count, _MAX_DYNAMIC_ELEMENTS)
            if count > limit:
                raise LimitError(f"an argument with the sizes {list(shape)} is over the limit of {limit:,} elements")
            total += count
        if total > max_total:
            raise LimitError(f"the arguments are over the limit of {max_total:,} elements")


def get_declared_shape(argument_type: Type) -> Shape:
    return (DYNAMIC, DYNAMIC) if isinstance(argument_type, UnrankedType) else split_shaped_type(argument_type)[0]
