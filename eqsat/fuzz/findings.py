"""Reducing a failing case to a small program, and to a minimal set of rules with which it fails."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

from eqsat.fuzz.case import Case, Failure, RuleSelection, parse_program
from eqsat.fuzz.checks import check_case
from eqsat.fuzz.choices import ChoiceSequence
from eqsat.fuzz.rule_dependencies import needs_buffers
from eqsat.fuzz.shrink import count_ops, reduce_case, shrink_choices
from eqsat.fuzz.task import FailingCase
from eqsat.support.bisection import minimize_failing_set


@dataclass(frozen=True)
class Finding:
    rules: tuple[str, ...]
    """A minimal set of rules with which the case fails. If it is empty, the fault is elsewhere in eqsat."""
    message: str
    case: Case

    @property
    def op_count(self) -> int:
        return count_ops(parse_program(self.case.text).program)


def shrink_failing_case(failing_case: FailingCase) -> Finding:
    rules, failure = failing_case.task.rules, failing_case.failure
    generator, original = failing_case.task.create_case_generator(), failing_case.regenerate_case()

    def generate_case(choices: ChoiceSequence) -> Case:
        return replace(generator.generate_case(choices).case, alone=original.alone, few_rules=original.few_rules)

    def shrink_case(enabled_rules: RuleSelection) -> Case:
        still_fails = partial(_reproduces_failure, failure, enabled_rules)
        return reduce_case(shrink_choices(failing_case.choice_bytes, generate_case, still_fails), still_fails)

    if not (original.pipeline or original.alone):
        # Checks are faster with fewer rules. In the pipeline, disabling rules would change what is extracted.
        removable_rules = _find_removable_rules(original, failure, rules)
        case = shrink_case(replace(rules, without=(*rules.without, *removable_rules)))
        if _reproduces_failure(failure, rules, case):
            return diagnose_failure(case, failure, rules)
    return diagnose_failure(shrink_case(rules), failure, rules)


def diagnose_failure(case: Case, failure: Failure, rules: RuleSelection) -> Finding:
    """Return the finding for `case`, with the subset of `rules` that causes `failure`."""
    removable_rules = _find_removable_rules(case, failure, rules)
    required_rules = tuple(name for name in _list_candidate_rules(case, rules) if name not in removable_rules)
    reduced_failure = check_case(case, rules, removable_rules).failure or failure
    return Finding(required_rules, reduced_failure.message, case)


def create_unshrunk_finding(failing_case: FailingCase) -> Finding:
    """Return a finding without running the case again, as after an interrupt or a crash."""
    target = failing_case.task.target
    return Finding((target.name,) if target else (), failing_case.failure.message, failing_case.regenerate_case())


def _list_candidate_rules(case: Case, rules: RuleSelection) -> list[str]:
    """Return the rules that run on `case`. The one under test is last, so that it is the last to be removed."""
    names = [rule.name for rule in rules.library.rewrites if case.bufferize or not needs_buffers(rule)]
    return sorted(names, key=lambda name: name == case.alone)


def _find_removable_rules(case: Case, failure: Failure, rules: RuleSelection) -> list[str]:
    """Return a maximal set of rules without which `case` still fails."""
    candidates = _list_candidate_rules(case, rules)
    likely_rules = check_case(case, rules).matches or ([case.alone] if case.alone else candidates[-1:])

    def list_other_rules(names: Collection[str]) -> list[str]:
        return [name for name in candidates if name not in names]

    def still_fails(enabled_names: list[str]) -> bool:
        return _reproduces_failure(failure, rules, case, list_other_rules(set(enabled_names)))

    return list_other_rules(minimize_failing_set(candidates, still_fails, unlikely=set(list_other_rules(likely_rules))))


def _reproduces_failure(
    expected: Failure, rules: RuleSelection, case: Case, disabled_rules: Collection[str] = ()
) -> bool:
    actual = check_case(case, rules, disabled_rules).failure
    return actual is not None and actual.category == expected.category
