"""A short, seeded campaign over the whole library, and regression tests for the faults that campaigns have found."""

from collections import Counter
from dataclasses import fields, replace
from pathlib import Path
from random import Random

import pytest

from eqsat import SearchConfig, fuzz_rules, list_rules, optimize
from eqsat.fuzz.campaign import replay
from eqsat.fuzz.case import Case, RuleSelection, TargetRule
from eqsat.fuzz.checks import check_case, create_options
from eqsat.fuzz.choices import ChoiceSequence
from eqsat.fuzz.plan import Plan
from eqsat.fuzz.task import FuzzTask

REGRESSION_FILES = sorted(Path(__file__).with_name("found").glob("*.mlir"))


def list_problems(report):
    findings = [f"{finding.rules}: {finding.message}\n{finding.case.to_file()}" for finding in report.findings]
    return [*findings, *report.untested]


def generate_cases(count, target=None):
    generator = FuzzTask(RuleSelection(), target, "", 0).create_case_generator()
    return [generator.generate_case(ChoiceSequence.from_bytes(b"", Random(seed))).case for seed in range(count)]


@pytest.mark.parametrize("group", dict.fromkeys(rule.group for rule in list_rules()))
def test_every_rule_fires_and_is_sound(group):
    assert not list_problems(fuzz_rules(Plan(only=[group], examples=1)))


def test_the_pipeline_is_sound():
    report = fuzz_rules(Plan(pipeline_only=True, examples=60))
    assert not list_problems(report)
    assert report.firings["overwrite-destination"] <= report.bufferized < report.programs
    assert report.firings["overwrite-destination"]


def test_the_pipeline_is_sound_on_the_code_paths_of_large_programs():
    thresholds = ("unguided_nodes", "prune_threshold", "subsume_threshold", "incremental_pass_threshold")
    overrides = tuple((name, 0) for name in (*thresholds, "relative_saving_threshold"))
    limits_reached = Counter()
    for generated_case in generate_cases(60):
        case = replace(generated_case, few_rules=False, search=overrides)
        assert check_case(case, RuleSelection()).failure is None, case.to_file()
        if not limits_reached["subsume_threshold"]:
            limits_reached.update(optimize(case.text, create_options(case, RuleSelection())).report.limits_reached)
    assert limits_reached["subsume_threshold"] and limits_reached["prune_threshold"]


def test_every_search_limit_is_randomised_and_saved():
    cases = generate_cases(100)
    assert 20 < sum(bool(case.search) for case in cases) < 60
    user_rule_limits = {"step_matches_per_node", "round_matches_per_node", "max_rule_bytes"}
    expected_names = {field.name for field in fields(SearchConfig)} - user_rule_limits | {"unguided_nodes"}
    assert {name for case in cases for name, value in case.search if value == 0} == expected_names
    for case in cases:
        assert replace(Case.from_file(case.to_file(), "case.mlir"), text=case.text) == case


def test_only_fast_math_rules_get_fast_math_and_a_tolerance():
    for case in generate_cases(5, TargetRule("fuse-multiply-add")):
        assert case.fast_math and case.target and not case.tolerance.is_exact
    for case in (*generate_cases(50), *generate_cases(5, TargetRule("register-tile"))):
        assert not case.fast_math and case.tolerance.is_exact


@pytest.mark.parametrize("file", REGRESSION_FILES, ids=lambda file: file.stem)
def test_a_saved_failure_stays_fixed(file):
    assert replay(file.read_text()) is None
