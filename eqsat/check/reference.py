"""Running one function of BEFORE, and comparing its counterpart in AFTER on one input."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from eqsat.check.compare import EXACT, Tolerance, find_difference
from eqsat.check.constants import collect_constants
from eqsat.check.inputs import Call, InputGenerator, Trial
from eqsat.check.interface import Interface
from eqsat.check.verdict import Status, Verdict
from eqsat.interpret import Array, Fault, Outcome, UndefinedBehaviourError, UnsupportedError, run
from eqsat.interpret.functions import DONATED, collect_functions, find_arguments_with_attribute, get_signature
from eqsat.interpret.values import create_undefined
from eqsat.ir.operation import Op
from eqsat.ir.types import get_element_type, is_memref
from eqsat.mlir.elements import UnreadableError
from eqsat.support.errors import InputError


class Reference:
    """A function of BEFORE, and its runs on valid inputs."""

    def __init__(
        self, program: Op, name: str, seed: int, opaque: Collection[str] = (), tolerance: Tolerance = EXACT
    ) -> None:
        definition = collect_functions(program).get(name)
        if definition is None:
            raise InputError(f"there is no function @{name} with a body")
        self.program, self.name, self.seed, self._opaque = program, name, seed, opaque
        self.tolerance = tolerance
        self.function, self.module = definition
        self.types = get_signature(self.function).inputs
        self._donated = find_arguments_with_attribute(self.function, DONATED)
        self.buffers = [
            index for index, type_ in enumerate(self.types) if is_memref(type_) and index not in self._donated
        ]
        """The indices of the memref arguments whose final contents are outputs."""
        self.work = 0
        """The work of all runs so far, of either program."""

    @cached_property
    def inputs(self) -> InputGenerator:
        """It is independent of AFTER, so that the memory counts of several outputs are measured on the same inputs."""
        constants = collect_constants(self.module)
        return InputGenerator(self.types, constants, self.run, self.seed, moderate=not self.tolerance.is_exact)

    def run(self, call: Call, program: Op | None = None) -> Outcome:
        """Run the function of this name in `program`, which is BEFORE by default."""
        try:
            outcome = run(
                program or self.program,
                self.name,
                donated=self._donated,
                writable=self.buffers,
                strict=False,
                opaque=self._opaque,
                **vars(call),
            )
        except Fault as fault:
            self.work += fault.work
            raise
        self.work += outcome.work
        return outcome

    def sample_trials(self, count: int) -> Iterator[Trial]:
        """Yield up to `count` random valid inputs."""
        has_valid_input = False
        for attempt in range(count if self.types else 1):
            try:
                trial = self.inputs.sample_trial()
            except UnreadableError as error:
                raise UnsupportedError(str(error)) from None
            if trial:
                has_valid_input = True
                yield trial
            elif attempt >= 2 and not has_valid_input:
                return

    def describe_invalid_inputs(self) -> str:
        return f"found no valid input; the last one stopped at {self.inputs.last_fault}"


class Candidate:
    """The function of AFTER that corresponds to `reference`."""

    def __init__(self, reference: Reference, program: Op, interface: Interface) -> None:
        self.reference, self.program, self._interface = reference, program, interface

    def compare(self, trial: Trial) -> tuple[Verdict, Outcome | None]:
        """Run on the input of `trial`. Raises a `LimitError` or an `UnsupportedError` if the run cannot finish."""
        call, expected = trial
        result_types = get_signature(self.reference.function).results
        out_parameters = [
            create_undefined(expected.results[index].shape, get_element_type(result_types[index]))
            for index in self._interface.out_parameters
        ]
        try:
            actual = self.reference.run(replace(call, arguments=[*call.arguments, *out_parameters]), self.program)
        except UndefinedBehaviourError as fault:
            return _report_difference(f"AFTER has undefined behaviour: {fault}", call), None
        outputs = list(self._pair_outputs(trial, actual))
        problems = [find_difference(name, old, new, self.reference.tolerance) for name, old, new, _ in outputs]
        new_faults = (fault for fault in actual.ownership_faults if fault not in expected.ownership_faults)
        problems += [f"in AFTER, {fault}" for fault in new_faults]
        if problem := next(filter(None, problems), None):
            return _report_difference(problem, call), actual
        compared = 0
        for _, value, _, initial in outputs:
            # Unchanged inputs must not hide that everything that was computed is undefined.
            if not (expected.has_undefined_arithmetic and initial and not find_difference("", value, initial)):
                compared += value.data.size - int(np.count_nonzero(value.mask))
        return Verdict(Status.AGREES, "", trials=1, compared=compared, memory=actual.memory), actual

    def _pair_outputs(self, trial: Trial, actual: Outcome) -> Iterator[tuple[str, Array, Array, Array | None]]:
        """Yield the name of each output, its value in BEFORE and in AFTER, and its value before the call, if any."""
        call, expected = trial
        results = dict(zip(self._interface.returned, actual.results, strict=True))
        results.update(zip(self._interface.out_parameters, actual.arguments[len(expected.arguments) :], strict=True))
        for index, value in enumerate(expected.results):
            yield f"result {index}", value, results[index], None
        for index in (*self.reference.buffers, *expected.materialized):
            yield f"argument {index}", expected.arguments[index], actual.arguments[index], call.arguments[index]
        for name, value in expected.globals.items():
            # The type of a private global may change. Then only later calls show what it holds.
            if name in actual.globals and value.data.dtype == actual.globals[name].data.dtype:
                yield f"@{name}", value, actual.globals[name], expected.initial_globals.get(name)


def _report_difference(problem: str, call: Call) -> Verdict:
    if call.alias:
        first, second, shift = call.alias
        problem += f", when argument {second} aliases argument {first} at an offset of {shift}"
    if call.padding:
        problem += f", when the dynamic offsets and strides of the arguments are padded by {call.padding}"
    return Verdict(Status.DIFFERS, problem, inputs=tuple(call.arguments))
