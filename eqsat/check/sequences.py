"""Sequences of calls, in which each program keeps the contents of its mutable globals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

from eqsat.check.inputs import Call, Trial
from eqsat.check.reference import Candidate
from eqsat.check.verdict import Verdict
from eqsat.interpret import Array, LimitError, UndefinedBehaviourError
from eqsat.ir.operation import Op

# The long sequence exceeds the range of an 8-bit counter. The short ones restart after a NaN has entered the state.
_SEQUENCE_LENGTHS = (8, 300, 8, 8, 8, 8)
_MIN_CALLS_PER_FUNCTION = 3
_WORK_BUDGET = 50_000
_ORDINARY_INPUT_COUNT = 3
"""The first sampled inputs have no extreme values."""


def compare_sequences(inputs: Mapping[Candidate, Sequence[Call]], seed: int) -> Iterator[tuple[Candidate, Verdict]]:
    """Call the functions in random order, each on some of its `inputs`. Yield a verdict for every call."""
    random, candidates = Random(seed), list(inputs)
    work = call_count = 0
    for sequence_index, length in enumerate(_SEQUENCE_LENGTHS):
        # The contents of the globals of each module, in BEFORE and in AFTER.
        states: dict[Op, tuple[Mapping[str, Array], Mapping[str, Array]]] = {}
        history: list[str] = []
        for _ in range(max(length, _MIN_CALLS_PER_FUNCTION * len(candidates))):
            if work > _WORK_BUDGET and call_count >= _MIN_CALLS_PER_FUNCTION * len(candidates):
                return
            candidate = random.choice(candidates)
            reference = candidate.reference
            call = random.choice(inputs[candidate][: _ORDINARY_INPUT_COUNT if sequence_index < 2 else None])
            before_state, after_state = states.get(reference.module, ({}, {}))
            call_count += 1
            try:
                expected = reference.run(replace(call, state=before_state))
            except (UndefinedBehaviourError, LimitError) as fault:
                work += fault.work
                continue
            verdict, actual = candidate.compare(Trial(replace(call, state=after_state), expected))
            if not verdict or actual is None:
                context = f", in call {len(history) + 1} of a sequence (preceded by {', '.join(history[-3:])})"
                yield candidate, replace(verdict, message=verdict.message + (context if history else ""))
                return
            work += expected.work + actual.work
            states[reference.module] = expected.globals, actual.globals
            history.append(f"@{reference.name}")
            yield candidate, verdict
