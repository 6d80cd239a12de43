"""The mutation score must be at least 90%.

A full run is too slow for every commit. `mutants.txt` holds the output of the last one, and these tests run the mutants
that it lacks and a sample of the others. Regenerate it with `eqsat fuzz --mutate > tests/fuzz/mutants.txt`.
"""

import os
from pathlib import Path
from random import Random

import pytest

from eqsat.fuzz.mutants import (
    REQUIRED_MUTATION_SCORE,
    MutantStatus,
    create_mutation_trials,
    mutate_rules,
    run_mutation_trial,
)
from eqsat.fuzz.plan import Plan

MAX_NEW_GUARDS, SAMPLE_SIZE = 25, 15
LINES = Path(__file__).with_name("mutants.txt").read_text().partition("\n\n")[0].splitlines()
RECORDED = {
    (rule, guard): MutantStatus(status)
    for status, rule, guard, *_ in (filter(None, line.split("  ")) for line in LINES)
}


@pytest.fixture(scope="module")
def trials():
    return {(trial.rule, trial.guard): trial for trial in create_mutation_trials(Plan()) if not trial.is_exempt}


def test_the_score_holds_with_the_new_guards(trials):
    new_keys = [key for key in trials if key not in RECORDED]
    assert len(new_keys) <= MAX_NEW_GUARDS, "mutants.txt is out of date"
    statuses = RECORDED | {key: run_mutation_trial(trials[key]).status for key in new_keys}
    survivors = [key for key in trials if statuses[key] is MutantStatus.SURVIVED]
    assert 1 - len(survivors) / len(trials) >= REQUIRED_MUTATION_SCORE, survivors


def test_a_sample_of_killed_mutants_is_still_killed(trials):
    """Any change to the generator gives other programs, so one or two mutants may survive by chance."""
    sample = Random(0).sample([key for key in trials if RECORDED.get(key) is MutantStatus.KILLED], SAMPLE_SIZE)
    survivors = [key for key in sample if run_mutation_trial(trials[key]).status is MutantStatus.SURVIVED]
    assert len(survivors) <= 2, survivors


@pytest.mark.skipif(not os.environ.get("EQSAT_THOROUGH"), reason="takes many minutes; set EQSAT_THOROUGH=1")
def test_a_full_run_reaches_the_required_score():
    assert mutate_rules(Plan(jobs=os.cpu_count()))
