"""The default extractor: hill climbing from a known selection, then conflict-driven repair."""

import heapq
from collections.abc import Iterable
from itertools import count

from eqsat.extract.hill_climbing import HillClimber
from eqsat.extract.local_search import IncrementalSelection
from eqsat.extract.nogoods import NogoodStore
from eqsat.extract.problem import Candidate, CardinalityConstraint, Extraction, Problem, Selection
from eqsat.support.search_config import SearchLimits


def extract_greedy[Payload](
    problem: Problem[Payload], limits: SearchLimits | None = None, *, improve: bool = True
) -> Extraction[Payload]:
    """Return a legal selection for `problem`, starting from its `initial_selection`.

    If `improve` is false, that selection is only completed and repaired. The nogoods that were learned from conflicts
    remain in `problem.constraints`.
    """
    limits = limits or SearchLimits()
    state = IncrementalSelection(problem, problem.initial_selection)
    if improve:
        HillClimber(state, limits).run_passes()
    nogoods = NogoodStore(problem, limits)
    max_reverts = limits.config.max_reverts if problem.aggressive_candidates else None
    selection = _resolve_conflicts(state, nogoods, limits, max_reverts)
    if selection is None:
        limits.record("max_reverts")
        nogoods.forbid_candidates(problem.aggressive_candidates)
        state.reset(_list_conservative_candidates(problem))
        selection = _resolve_conflicts(state, nogoods, limits, None)
    assert selection is not None
    nogoods.remove_heuristic_constraints()
    return Extraction(selection, problem.compute_cost(selection), inactive_choices=state.chosen)


def _list_conservative_candidates(problem: Problem) -> list[Candidate]:
    """Return the cheapest candidate of each e-class that is not aggressive, where there is one."""
    aggressive = set(problem.aggressive_candidates)
    return [
        min(candidates, key=lambda candidate: (candidate in aggressive, candidate.cost))
        for candidates in problem.candidates.values()
    ]


def _resolve_conflicts(
    state: IncrementalSelection, nogoods: NogoodStore, limits: SearchLimits, max_reverts: int | None
) -> Selection | None:
    """Return the cheapest legal selection found, or None if there is none after `max_reverts` reverts.

    Each round learns the conflicts of the current selection. The first rounds repair and optimise, the next ones only
    repair, and the rest revert to fallback candidates.
    """
    problem, config = state.problem, limits.config
    climber = HillClimber(state, limits)
    eclass_count = len(problem.candidates)
    # Each round checks the whole selection, so a large problem gets fewer.
    affordable_rounds = max(config.min_improvement_rounds, config.improvement_effort // eclass_count)
    improvement_rounds = min(config.repair_rounds, affordable_rounds)
    # Conflicts that each span much of the selection, as along a chain of branches, slow down every later round.
    remaining_literals = config.max_learned_literals + config.learned_literals_per_eclass * eclass_count
    best: Selection | None = None
    revert_count = 0
    for round_number in count(1):
        selection = state.get_selection()
        conflicts = problem.find_conflicts(selection)
        is_legal = not conflicts and not state.excess
        if is_legal and (best is None or problem.compute_cost(selection) < problem.compute_cost(best)):
            best = selection
        if is_legal and round_number == 1:
            break
        if best and round_number > improvement_rounds:
            limits.record("repair_rounds" if improvement_rounds == config.repair_rounds else "improvement_effort")
            break
        if is_legal:
            if not climber.improve_eclasses(state.topological_order):
                break
            continue
        constraints = nogoods.learn_conflicts(conflicts)
        for constraint in constraints:
            state.track_constraint(constraint)
            remaining_literals -= len(constraint.candidates)
        if remaining_literals < 0:
            limits.record("max_learned_literals")
            improvement_rounds = 0
        is_out_of_rounds = round_number > improvement_rounds + config.repair_rounds
        if is_out_of_rounds:
            limits.record("repair_rounds")
        if is_out_of_rounds or remaining_literals < 0 or not conflicts:
            if revert_count == max_reverts:
                break
            _revert_to_fallback(state, selection, 2**revert_count)
            revert_count += 1
            continue
        for constraint in constraints:
            climber.repair_constraint(constraint)
            state.commit()
        if round_number < improvement_rounds:
            climber.improve_eclasses(_find_affected_eclasses(constraints))
    return best


def _revert_to_fallback(state: IncrementalSelection, selection: Selection, max_count: int) -> None:
    """In each violated constraint, replace the `max_count` candidates that save least by their fallback candidates.

    Each call leaves fewer candidates outside the fallback selection, so repeated calls reach a legal selection.
    """
    problem = state.problem
    fallbacks = {candidate.eclass: candidate for candidate in problem.fallback_selection}

    def is_revertible(candidate: Candidate) -> bool:
        return selection.get(candidate.eclass) is candidate and candidate is not fallbacks[candidate.eclass]

    def compute_saving(candidate: Candidate) -> float:
        return fallbacks[candidate.eclass].cost - candidate.cost

    reverted: set[Candidate] = set()
    for constraint in filter(state.is_violated, problem.constraints):
        reverted.update(heapq.nsmallest(max_count, filter(is_revertible, constraint.candidates), key=compute_saving))
    if not reverted:
        state.reset(problem.fallback_selection)
        return
    kept = {eclass: candidate for eclass, candidate in selection.items() if candidate not in reverted}
    replacements = [candidate for candidate in problem.fallback_selection if candidate.eclass not in kept]
    state.reset([*kept.values(), *replacements])


def _find_affected_eclasses(constraints: list[CardinalityConstraint]) -> Iterable[int]:
    """Return the e-classes that share a constraint with a candidate of `constraints`. A repair may have freed them."""
    candidates = dict.fromkeys(candidate for constraint in constraints for candidate in constraint.candidates)
    adjacent = dict.fromkeys(constraint for candidate in candidates for constraint in candidate.constraints)
    return dict.fromkeys(candidate.eclass for constraint in adjacent for candidate in constraint.candidates)
