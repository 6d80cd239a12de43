"""The greedy extractor and its incremental selection."""

import pytest

from eqsat.extract.greedy import extract_greedy
from eqsat.extract.local_search import IncrementalSelection
from eqsat.extract.problem import Candidate, Problem
from eqsat.support.search_config import SearchConfig, SearchLimits


def create_chain_with_serial_conflicts(length):
    """Each e-class has an illegal aggressive candidate, but each check reports only the first selected one."""
    candidates = {n: [Candidate(n, cost, (n - 1,) if n else ()) for cost in (0.0, 1.0, 5.0)] for n in range(length)}
    aggressive, _, fallback = zip(*candidates.values(), strict=True)

    def find_conflicts(selection):
        return [[candidate] for candidate in aggressive if selection[candidate.eclass] is candidate][:1]

    return Problem(candidates, [length - 1], aggressive, find_conflicts, fallback, aggressive)


def test_a_search_that_does_not_converge_restarts_without_the_aggressive_candidates():
    problem, limits = create_chain_with_serial_conflicts(300), SearchLimits()
    assert extract_greedy(problem, limits).cost < 1.5 * 300
    assert limits.reached["max_reverts"] == 1
    assert all(len(constraint.candidates) == 1 for constraint in problem.constraints), "a heuristic nogood remains"


def create_parallel_chains(length):
    """Each e-class of an expensive chain can switch to a cheap chain, which lowers the cost only at the last one."""
    candidates = {0: [Candidate(0, 0.0, ())], length: [Candidate(length, 0.0, ())]}
    for n in range(1, length):
        candidates[n] = [Candidate(n, 2.0, (n - 1,)), Candidate(n, length - 2.5, (length + n,))]
        candidates[length + n] = [Candidate(length + n, 1.0, (length + n - 1,))]
    return Problem(candidates, [length - 1], [siblings[0] for siblings in candidates.values()])


def test_moves_along_parallel_chains_take_linear_work_and_find_the_gain_at_the_end(monkeypatch):
    log_lengths, original_undo = [], IncrementalSelection.undo

    def record_undo(state, checkpoint=None):
        log_lengths.append(state.create_checkpoint()[0])
        original_undo(state, checkpoint)

    monkeypatch.setattr(IncrementalSelection, "undo", record_undo)
    length = 3000
    assert extract_greedy(create_parallel_chains(length)).cost == 2 * length - 3.5
    assert sum(log_lengths) < length**2 / 10


@pytest.mark.parametrize("name", ["greedy_passes", "incremental_pass_threshold", "long_move_allowance"])
def test_a_limit_is_recorded_only_if_it_acts(name):
    default_limits, low_limits = SearchLimits(), SearchLimits(SearchConfig(**{name: 1}))
    for limits in (default_limits, low_limits):
        extract_greedy(create_parallel_chains(150), limits)
    assert name in low_limits.reached.keys() - default_limits.reached.keys()


def test_a_switch_beyond_max_changes_is_undone():
    problem = create_parallel_chains(50)
    state = IncrementalSelection(problem, problem.initial_selection)
    expected, state.max_changes = state.get_selection(), 20
    assert not state.try_switch(problem.candidates[49][1])
    assert state.get_selection() == expected and state.score == (0, 0.0)
    assert {eclass for eclass, count in state.reference_counts.items() if count} == set(expected)


@pytest.mark.parametrize("is_required", [False, True])
def test_an_illegal_candidate_is_kept_only_if_the_roots_require_it(is_required):
    root_candidates = [Candidate(0, 1.0, (1,)), Candidate(0, 9.0, (), back_edges=(1,) if is_required else ())]
    problem = Problem({0: root_candidates, 1: [Candidate(1, 1.0, (), is_illegal=True)]}, [0])
    problem.prune()
    assert extract_greedy(problem).cost == (2.0 if is_required else 9.0)
