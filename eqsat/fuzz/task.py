"""One task of a campaign: the fuzzing loop for one rule, or for the whole pipeline."""

import time
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from eqsat.check.compare import EXACT, Tolerance
from eqsat.egraph.pool import EnginePool
from eqsat.fuzz.case import Case, Failure, RuleSelection, TargetRule
from eqsat.fuzz.case_generator import CaseGenerator
from eqsat.fuzz.checks import check_case
from eqsat.fuzz.choices import ChoiceMutator, ChoiceSequence

_MAX_GENERATION_RETRIES = 20
_MAX_ATTEMPTS_PER_MATCH = 6


@dataclass(frozen=True)
class FuzzTask:
    rules: RuleSelection
    target: TargetRule | None
    """If None, programs with arbitrary ops go through the whole pipeline."""
    seed: str
    example_count: int
    """The number of programs to check. With a `target`, only those that exercise it count."""
    deadline: float | None = None
    """In wall-clock time, which the machines of a cluster share."""
    min_attempts: int = 600
    """The number of programs to try before giving up on a `target` that is never exercised."""
    native: bool = False
    """Whether the output of the pipeline is run as native code."""
    tolerance: Tolerance = EXACT

    def create_case_generator(self) -> CaseGenerator:
        return CaseGenerator(self.rules.library, self.target, self.native, self.tolerance)


@dataclass(frozen=True)
class FailingCase:
    """A failure, with the choices from which `task` generates its case."""

    task: FuzzTask
    choice_bytes: bytes
    failure: Failure

    def regenerate_case(self) -> Case:
        choices = ChoiceSequence.from_bytes(self.choice_bytes, Random(0))
        return self.task.create_case_generator().generate_case(choices).case


@dataclass
class TaskResult:
    program_count: int = 0
    exercised_count: int = 0
    """The number of passing programs that exercised the target."""
    firings: Counter[str] = field(default_factory=Counter)
    """For each rule, the number of checked programs on which it matched."""
    bufferized_count: int = 0
    """The number of programs that were bufferized, had a valid input, and agreed on it."""
    native_count: int = 0
    """The number of those that ran as native code."""
    failing_case: FailingCase | None = None


def run_fuzz_task(task: FuzzTask, journal: Path | None = None) -> TaskResult:
    """Generate and check cases until `task` is complete, or one fails.

    As in coverage-guided fuzzing, the cases that reach the target form a corpus, and new cases are mutations of them.
    The choices of each case are written to `journal` before it is checked, so that they survive a crash.
    """
    random, target, generator = Random(task.seed), task.target, task.create_case_generator()
    mutator, pool = ChoiceMutator(random, generator.edge_cases), EnginePool(clear_tables=True)
    result = TaskResult()
    hits: list[ChoiceSequence] = []
    # On these a mutant matches exactly as its original does. A small change may distinguish the two.
    near_misses: list[ChoiceSequence] = []
    seen_texts: set[str] = set()
    while not _is_complete(task, result):
        # Rare choices find faults, but often keep a rule with many guards from matching at all.
        disable_rare_choices = target is not None and not (hits or near_misses) and result.program_count % 3 > 0
        corpus = near_misses if not hits or (near_misses and random.random() < 0.3) else hits
        # The lower the hit rate, the more often a case is a mutation.
        mutation_probability = 0.3 + 0.4 * (1 - len(hits) / max(result.program_count, 1))
        is_mutation = random.random() < mutation_probability and bool(corpus)
        for _ in range(_MAX_GENERATION_RETRIES):
            if is_mutation:
                choices = mutator.mutate(random.choice(corpus))
            else:
                choices = ChoiceSequence.from_bytes(b"", random, disable_rare_choices=disable_rare_choices)
            case, matches_target = generator.generate_case(choices)
            if matches_target and case.text not in seen_texts:
                break
        seen_texts.add(case.text)
        if journal:
            journal.write_bytes(choices.choice_bytes)

        checked = check_case(case, task.rules, target=target, pool=pool)
        if checked.failure:
            # Confirm it with an engine that has no history, as a replay will.
            checked = check_case(case, task.rules, target=target)
        result.program_count += 1
        if checked.is_output_compared:
            result.bufferized_count += int(case.bufferize)
            result.native_count += int(case.native)
        is_exercised = target is not None and target.is_exercised(checked.matches)
        if is_exercised or case.pipeline:
            result.firings.update(checked.matches.keys())
        if checked.failure and not _fails_without_mutant(case, task):
            return replace(result, failing_case=FailingCase(task, choices.choice_bytes, checked.failure))

        if is_exercised:
            hits.append(choices)
            result.exercised_count += 1
            if is_mutation and corpus is near_misses:
                mutator.reward_last_mutation()
        elif target and checked.matches.get(target.name):
            near_misses.append(choices)
    return result


def _fails_without_mutant(case: Case, task: FuzzTask) -> bool:
    """Return whether `case` also fails with only the original rule. Such a case does not kill the mutant."""
    if task.target is None or task.target.original_name is None:
        return False
    original_case = replace(case, alone=case.alone and task.target.original_name)
    return check_case(original_case, task.rules, [task.target.name]).failure is not None


def _is_complete(task: FuzzTask, result: TaskResult) -> bool:
    if task.deadline is not None and time.time() > task.deadline:
        return True
    if task.target is None:
        return result.program_count >= task.example_count
    max_attempts = _MAX_ATTEMPTS_PER_MATCH * task.example_count
    if result.exercised_count == 0:
        max_attempts = max(max_attempts, task.min_attempts)
    return result.exercised_count >= task.example_count or result.program_count >= max_attempts
