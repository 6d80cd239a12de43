"""Boundary-value inputs. Each probe changes one aspect of a valid input, and is dropped if it is invalid."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice, permutations

import numpy as np

from eqsat.check.constants import Constants
from eqsat.check.inputs import Call, InputDistribution, Sizes, Trial, get_declared_shape
from eqsat.check.reference import Reference
from eqsat.check.values import Floats, Integers, ValueSampler
from eqsat.interpret import Array, LimitError, UndefinedBehaviourError
from eqsat.interpret.entry import Alias
from eqsat.interpret.functions import find_arguments_with_attribute, is_public
from eqsat.interpret.limits import MAX_ITERATIONS
from eqsat.interpret.values import Data
from eqsat.ir.types import DYNAMIC, INDEX, MemRefType, StridedLayout, get_element_type
from eqsat.mlir.elements import is_integer, split_shaped_type

BOUNDARY_SIZES = (35, 259, 17, 9, 67, 131, 16, 32, 64, 256, 1031, 4099, 65539)
"""Just past or at the usual tile sizes, and past the ranges of 8-bit and 16-bit indices."""

_MAX_SIZE = 2**20
_MAX_SIZE_CONSTANTS = 6
_MAX_SPLATS = 48
_WORK_PER_PROBE = 100
"""The cost of sampling and comparing one input, in the interpreter's units of work."""
_MIN_WORK_LIMIT = 5000
_WORK_LIMIT_AT_CONSTANTS = 200_000
_SIZE_BUDGET, _VALUE_BUDGET, _MEMORY_BUDGET = 100_000, 20_000, 10_000


class Prober:
    """Derives inputs from `bases`, which are valid inputs of `reference`."""

    def __init__(self, reference: Reference, constants: Constants, bases: Sequence[Trial]) -> None:
        self._reference, self._constants, self._bases = reference, constants, bases
        self._random = np.random.default_rng([reference.seed % 2**64, 1])
        self._values = ValueSampler(self._random, constants, moderate=not reference.tolerance.is_exact)
        self._base = next((base for base in bases if all(value.data.size for value in base.call.arguments)), bases[0])
        self._work_limit = max(_MIN_WORK_LIMIT, 8 * self._base.expected.work)
        self.limits_reached: list[LimitError] = []

    def generate_trials(self) -> Iterator[Trial]:
        for probes, budget in (
            (self._probe_memory(), _MEMORY_BUDGET),
            (self._probe_sizes(), _SIZE_BUDGET),
            (self._probe_values(), _VALUE_BUDGET),
        ):
            # `work` also grows while the caller runs AFTER.
            work_limit = self._reference.work + budget
            for count, trial in enumerate(probes, 1):
                if trial:
                    yield trial
                if self._reference.work + count * _WORK_PER_PROBE > work_limit:
                    break

    def _run_reference(self, call: Call, max_work: int = 0) -> Trial | None:
        call = _limit_work(call, max(max_work, self._work_limit))
        try:
            return Trial(call, self._reference.run(call))
        except LimitError as error:
            self.limits_reached.append(error)
        except UndefinedBehaviourError:
            pass
        return None

    def _probe_memory(self) -> Iterator[Trial | None]:
        """Vary what the caller controls besides values: public globals, layouts and aliasing."""
        reference, types = self._reference, self._reference.types
        symbols = {op.get("sym_name"): op for op in reference.module.body.ops}
        for base, integers in zip(cycle(self._bases), (Integers.NATURAL, Integers.SIGNED), strict=False):
            state = {
                name: Array(
                    self._values.sample(get_element_type(symbols[name].get("type")), old.shape, integers, Floats.SIGNED)
                )
                for name, old in base.expected.globals.items()
                if is_public(symbols[name])
            }
            if state:
                yield self._run_reference(replace(base.call, state=state))
        if any(isinstance(type_, MemRefType) and isinstance(type_.layout, StridedLayout) for type_ in types):
            yield self._run_reference(replace(self._base.call, padding=3))
        buffers = [
            index
            for index in reference.buffers
            if index not in find_arguments_with_attribute(reference.function, "llvm.noalias")
        ]
        pairs = [
            (a, b) for a, b in permutations(buffers, 2) if get_element_type(types[a]) is get_element_type(types[b])
        ]
        for base in self._bases[:2]:
            for shift in (0, 1):
                for first, second in pairs:
                    if shift or first < second:
                        yield self._run_reference(replace(base.call, alias=Alias(first, second, shift)))

    def _probe_sizes(self) -> Iterator[Trial | None]:
        """Enlarge one group of equal dynamic sizes at a time, and then all of them."""
        numbers: list[int] = []
        size_indices: list[int] = []
        for type_, value in zip(self._reference.types, self._base.call.arguments, strict=True):
            if type_ is INDEX:
                numbers.append(int(value))
            for declared, size in zip(get_declared_shape(type_), value.shape, strict=True):
                if declared == DYNAMIC:
                    size_indices.append(len(numbers))
                    numbers.append(size)
        groups = list(dict.fromkeys(numbers[index] for index in size_indices))
        for size, max_work in self._list_sizes():
            changes = [{group: size} for group in groups]
            if len(groups) > 1 and size < 100:
                changes.append({group: size + 2 * rank for rank, group in enumerate(groups)})
            for change in changes:
                # An index argument that equals a size may state that size, or be an offset.
                attempts = dict.fromkeys(
                    tuple(change.get(old, old) if index in indices else old for index, old in enumerate(numbers))
                    for indices in (range(len(numbers)), size_indices)
                )
                yield self._solve_sizes(attempts, size, max_work)

    def _list_sizes(self) -> Iterator[tuple[int, int]]:
        """Yield sizes, each with the limit on the work of its run."""
        constants = [abs(number) for number in self._constants.integers if 2 < abs(number) <= _MAX_SIZE]
        work_limit = max(self._work_limit, _WORK_LIMIT_AT_CONSTANTS)
        # The first constants are those in which the programs differ.
        for size in constants[:2]:
            yield from ((size + step, work_limit) for step in (1, 0))
        yield from ((size, self._work_limit) for size in BOUNDARY_SIZES[:2])
        for size in constants[:_MAX_SIZE_CONSTANTS]:
            yield from ((neighbour, work_limit) for neighbour in (size + 1, size, size - 1, 2 * size + 1))
        yield from ((size, self._work_limit) for size in BOUNDARY_SIZES[2:])

    def _solve_sizes(self, attempts: Iterable[Sequence[int]], pinned: int, max_work: int) -> Trial | None:
        inputs = self._reference.inputs
        for numbers in attempts:
            for integers in (Integers.SIGNED, Integers.BITS, Integers.ONE_TO_THREE):
                distribution = InputDistribution(Sizes.UNEQUAL, Integers.ONE_TO_THREE, integers, Floats.SIGNED)
                if trial := inputs.solve_sizes(list(numbers), distribution, _limit_work(Call(()), max_work), pinned):
                    return trial
                if isinstance(inputs.last_fault, LimitError):
                    self.limits_reached.append(inputs.last_fault)
                    return None
                if not any(is_integer(split_shaped_type(type_)[1]) for type_ in self._reference.types):
                    break
        return None

    def _probe_values(self) -> Iterator[Trial | None]:
        """Fill one argument at a time with boundary values, in round-robin order."""
        streams = {
            index: self._generate_fillings(index, value)
            for index, value in enumerate(self._base.call.arguments)
            if value.data.size
        }
        count = 0
        while streams:
            for index, stream in list(streams.items()):
                if (filling := next(stream, None)) is None:
                    del streams[index]
                    continue
                arguments = list(self._base.call.arguments)
                arguments[index], count = Array(filling), count + 1
                # An early value is a constant in which the programs differ, and may be a trip count.
                is_early = count <= 6 * len(arguments) and not filling.shape
                yield self._run_reference(Call(arguments), _WORK_LIMIT_AT_CONSTANTS // 2 if is_early else 0)

    def _generate_fillings(self, index: int, value: Array) -> Iterator[Data]:
        """Yield arrays that together hold every boundary value, alternating with splats of the first ones."""
        element, size = split_shaped_type(self._reference.types[index])[1], value.data.size
        boundaries = self._values.get_boundary_values(element)
        # One element of a large tensor, or one NaN in a reduction, could hide the others.
        splats = (
            np.full(value.shape, neighbour)
            for neighbour in self._values.get_neighbours(element)[: _MAX_SPLATS * (size > 1)]
        )
        for start in range(0, len(boundaries), size):
            yield np.resize(boundaries[start : start + size], size).reshape(value.shape)
            yield from islice(splats, 3)
        yield from splats


def _limit_work(call: Call, max_work: int) -> Call:
    # A loop states its trip count before it runs, so the limit on iterations stops it sooner.
    return replace(call, iterations=min(MAX_ITERATIONS, max_work // 2), max_work=max_work)
