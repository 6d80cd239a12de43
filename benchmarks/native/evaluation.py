"""Differential testing of an optimised program against the original, with its time and memory use."""

from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from benchmarks.native.executable import (
    NO_POISON,
    POISON,
    CallResult,
    Executable,
    ExpectedResult,
    Fault,
    HeapCounts,
    compile_program,
)
from benchmarks.native.signature import Array
from benchmarks.native.toolchain import NativeError
from eqsat.support.errors import EqsatError

_TIMED_TRIALS = 5
_SMALL_PROGRAM_TRIALS = 6
_SMALL_PROGRAM_CHARACTERS = 20_000
"""A small program is cheap to run and tends to branch on its arguments. A larger one gets a single trial."""


@dataclass(frozen=True)
class Evaluation:
    faults: tuple[Fault, ...]
    counts: HeapCounts | None = None
    """The maximum over the trials. None if the program fails, or is on tensors."""
    seconds: float | None = None
    """The minimum over the trials, if they are timed."""
    finite: bool = False
    """Whether all reference results are defined and finite. If not, agreement proves less."""
    problem: str = ""
    """The error message, if compilation or execution failed."""


@dataclass(frozen=True)
class Reference:
    """The original program's results on random arguments. It can evaluate any number of candidates."""

    text: str = field(repr=False)
    arguments: list[list[Array]] = field(repr=False)
    expected: list[list[ExpectedResult]] = field(repr=False)
    writable: tuple[bool, ...]
    timed: bool

    @classmethod
    def from_program(cls, text: str, *, timed: bool = False) -> Self:
        original = compile_program(text)
        untimed_trials = _SMALL_PROGRAM_TRIALS if len(text) < _SMALL_PROGRAM_CHARACTERS else 1
        arguments = [
            original.signature.sample_arguments(seed) for seed in range(_TIMED_TRIALS if timed else untimed_trials)
        ]
        return cls(text, arguments, original.compute_expected_results(arguments), original.signature.writable, timed)

    @property
    def finite(self) -> bool:
        return all(
            result.defined.all() and np.isfinite(result.values).all() for trial in self.expected for result in trial
        )

    def evaluate(self, text: str) -> Evaluation:
        try:
            candidate = compile_program(text, optimize=self.timed)
        except EqsatError as error:
            return Evaluation((Fault.DOES_NOT_COMPILE,), problem=str(error))
        return self.evaluate_compiled(candidate)

    def evaluate_compiled(self, candidate: Executable) -> Evaluation:
        """`candidate` is built with `optimize` if the reference is timed."""
        # The original says which arguments may be overwritten, whatever the candidate claims.
        candidate = replace(candidate, signature=replace(candidate.signature, writable=self.writable))
        try:
            runs = candidate.run_calls([(trial, NO_POISON if self.timed else POISON) for trial in self.arguments])
        except NativeError as error:
            return Evaluation((Fault.DOES_NOT_RUN,), problem=str(error))
        observed_faults = {fault for run in runs for fault in run.faults}
        if not self._matches_reference(runs):
            observed_faults.add(Fault.WRONG_RESULT)
        faults = tuple(fault for fault in Fault if fault in observed_faults)
        if candidate.uses_tensors:
            return Evaluation(faults, finite=self.finite)
        max_counts = HeapCounts(*map(max, zip(*(astuple(run.counts) for run in runs), strict=True)))
        return Evaluation(faults, max_counts, min(run.seconds for run in runs) if self.timed else None, self.finite)

    def _matches_reference(self, runs: list[CallResult]) -> bool:
        if all(map(_matches_expected, runs, self.expected, strict=False)):
            return True
        return self.timed and all(map(_matches_expected, runs, self._expected_when_optimized, strict=False))

    @cached_property
    def _expected_when_optimized(self) -> list[list[ExpectedResult]]:
        """-O2 may round a library call such as pow differently. This build can take a minute, so it is lazy."""
        return compile_program(self.text, optimize=True).compute_expected_results(self.arguments)


def evaluate(before: str, after: str, timed: bool = False) -> Evaluation:
    """Compare every defined element bit for bit. Raises only if `before` cannot be compiled or run."""
    return Reference.from_program(before, timed=timed).evaluate(after)


def _matches_expected(run: CallResult, expected: list[ExpectedResult]) -> bool:
    return len(run.results) == len(expected) and all(map(ExpectedResult.matches, expected, run.results, strict=False))
