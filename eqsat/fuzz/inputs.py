"""Inputs for a generated program. Its argument attributes give the sizes and indices on which it is valid."""

from collections.abc import Callable, Iterator

import numpy as np

from eqsat.check.compare import EXACT, Tolerance
from eqsat.check.constants import collect_constants
from eqsat.check.values import Floats, Integers, ValueSampler
from eqsat.dialects.control import get_argument_attribute
from eqsat.interpret import Array, LimitError, UndefinedBehaviourError
from eqsat.interpret.functions import collect_functions, get_signature
from eqsat.ir.operation import Op
from eqsat.ir.types import BOOL, DYNAMIC
from eqsat.mlir.elements import is_integer, split_shaped_type, wrap_integers

ENTRY = "main"
SIZES, VALUE = "fuzz.sizes", "fuzz.value"
_DEFAULT_DYNAMIC_SIZE = 3
_MAX_VALID_RUNS, _MAX_VALID_RUNS_WITH_FLOATS = 3, 5
_DISTRIBUTIONS = (
    (Integers.SIGNED, Floats.SIGNED),
    (Integers.EXTREME, Floats.SPECIAL),
    (Integers.EXTREME, Floats.EXTREME),
    (Integers.NATURAL, Floats.LARGE),
    (Integers.SIGNED, Floats.SUBNORMAL),
    (Integers.ONE_TO_THREE, Floats.SIGNED),
)


def sample_valid_runs[T](
    program: Op, seed: int, run: Callable[[list[Array]], T], tolerance: Tolerance = EXACT, *, thorough: bool = False
) -> Iterator[tuple[list[Array], T]]:
    """Yield a few inputs of `ENTRY` on which `run` finishes, each with the result of `run`.

    An `i1` argument without a given value alternates between true and false. If `thorough`, a function of floats also
    gets inputs that are mostly large, and mostly subnormal.
    """
    function = collect_functions(program)[ENTRY][0]
    sampler = ValueSampler(np.random.default_rng(seed), collect_constants(program), moderate=not tolerance.is_exact)
    has_floats = any(
        not is_integer(split_shaped_type(argument_type)[1]) for argument_type in get_signature(function).inputs
    )
    trial_count, max_trials = 0, _MAX_VALID_RUNS_WITH_FLOATS if thorough and has_floats else _MAX_VALID_RUNS
    for attempt, distributions in enumerate(_DISTRIBUTIONS):
        arguments = []
        for index, argument_type in enumerate(get_signature(function).inputs):
            declared, element = split_shaped_type(argument_type)
            value, shape = (
                get_argument_attribute(function, index, attribute_name) for attribute_name in (VALUE, SIZES)
            )
            if not isinstance(shape, tuple):
                shape = tuple(_DEFAULT_DYNAMIC_SIZE if size == DYNAMIC else size for size in declared)
            if argument_type is BOOL and value is None:
                value = ((seed >> index) + attempt) % 2
            if isinstance(value, int):
                arguments.append(Array(wrap_integers(np.full(shape, value), element)))
            else:
                arguments.append(Array(sampler.sample(element, shape, *distributions)))
        try:
            outcome = run(arguments)
        except UndefinedBehaviourError, LimitError:
            continue
        yield arguments, outcome
        trial_count += 1
        if trial_count == max_trials or not arguments:
            return
