"""Mutation testing of the fuzzer and of the guards: removing a guard from a rule should cause a failure."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from eqsat.check.compare import Tolerance
from eqsat.egraph.pool import SHARED_POOL
from eqsat.fuzz.campaign import load_rule_selection, select_rules
from eqsat.fuzz.case import RuleSelection, TargetRule
from eqsat.fuzz.plan import EXAMPLES_PER_MUTANT, Plan
from eqsat.fuzz.task import FuzzTask, run_fuzz_task
from eqsat.rewrite.library import RuleFile
from eqsat.rewrite.parser import format_sexpression, quote
from eqsat.rewrite.rule import Rule
from eqsat.support.errors import InputError
from eqsat.support.parallel import run_tasks

REQUIRED_MUTATION_SCORE = 0.9


class MutantStatus(StrEnum):
    KILLED = "caught"
    SURVIVED = "survived"
    EXEMPT = "not for soundness"


@dataclass(frozen=True)
class Mutant:
    rule: str
    guard: str
    status: MutantStatus
    exercised_count: int = 0
    """The number of passing programs on which the guard changed the matches. If 0, other guards may imply it."""


@dataclass(frozen=True)
class MutationReport:
    """The result of mutation testing. It is true only if the run finished with the required score."""

    mutants: tuple[Mutant, ...]
    interrupted: bool = False
    cluster_error: str | None = None

    def count_mutants(self, status: MutantStatus) -> int:
        return sum(mutant.status is status for mutant in self.mutants)

    @property
    def score(self) -> float:
        """The fraction of the mutants that were killed, without the exempt ones."""
        killed, survived = self.count_mutants(MutantStatus.KILLED), self.count_mutants(MutantStatus.SURVIVED)
        return killed / (killed + survived) if survived else 1.0

    def __bool__(self) -> bool:
        return self.score >= REQUIRED_MUTATION_SCORE and not self.interrupted


@dataclass(frozen=True)
class MutationTrial:
    """The task that tries to kill the mutant of `rule` without `guard`."""

    rule: str
    guard: str
    is_exempt: bool
    task: FuzzTask


def mutate_rules(plan: Plan | None = None) -> MutationReport:
    plan = plan or Plan()
    trials = list(create_mutation_trials(plan))
    required_trials = [trial for trial in trials if not trial.is_exempt]
    finished = run_tasks(run_mutation_trial, required_trials, jobs=plan.jobs, cluster=plan.cluster, label="mutating")
    exempt_mutants = (Mutant(trial.rule, trial.guard, MutantStatus.EXEMPT) for trial in trials if trial.is_exempt)
    return MutationReport((*finished.results.values(), *exempt_mutants), finished.interrupted, finished.cluster_error)


def create_mutation_trials(plan: Plan) -> Iterator[MutationTrial]:
    """Yield a trial for each guard. A fact without which its rule does not compile binds a variable, and has none."""
    rules = load_rule_selection(plan.rules, plan.without)
    deadline = None if plan.seconds is None else time.time() + plan.seconds
    example_count, tolerance = plan.examples or EXAMPLES_PER_MUTANT, Tolerance(plan.rtol, plan.atol)
    with SHARED_POOL.acquire(rules.library) as engine:
        for rule in select_rules(plan, rules):
            for index, guard in enumerate(rule.guards):
                target = TargetRule(f"{rule.name} (mutant {index})", rule.name)
                file = _create_rule_file(rule.without_guard(index), target.name)
                try:
                    engine.execute(file.text)
                except InputError:
                    continue
                mutated_rules = RuleSelection((*rules.files, file), rules.without)
                seed = f"{plan.seed} {rule.name} {guard.fact}"
                task = FuzzTask(
                    mutated_rules, target, seed, example_count, deadline, min_attempts=0, tolerance=tolerance
                )
                yield MutationTrial(rule.name, str(guard.fact), not guard.is_for_soundness, task)


def _create_rule_file(rule: Rule, name: str) -> RuleFile:
    """Return a file that contains `rule` under `name`."""
    term = list(rule.command.term)
    term[term.index(":name") + 1] = quote(name)
    return RuleFile.from_text(rule.command.file, format_sexpression(term))


def run_mutation_trial(trial: MutationTrial) -> Mutant:
    result = run_fuzz_task(trial.task)
    status = MutantStatus.KILLED if result.failing_case else MutantStatus.SURVIVED
    return Mutant(trial.rule, trial.guard, status, result.exercised_count)
