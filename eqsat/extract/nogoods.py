"""Conflict-driven learning: each conflict becomes a nogood, a constraint against selecting all of its candidates.

Along a chain of in-place updates, each conflict has a few local candidates and the whole chain before them. One change
early in the chain then satisfies every nogood at once, and all the conflicts return. So when the same local candidates
recur, the nogood is shortened to them. That is a heuristic: it may exclude a legal selection.
"""

from collections import Counter
from collections.abc import Sequence

from eqsat.extract.problem import Candidate, CardinalityConstraint, Problem
from eqsat.support.search_config import SearchLimits


class NogoodStore:
    def __init__(self, problem: Problem, limits: SearchLimits) -> None:
        self._problem, self._limits = problem, limits
        self._fallback_candidates = set(problem.fallback_selection)
        self._seen_local_sets: set[frozenset[Candidate]] = set()
        self._heuristic_constraints: set[CardinalityConstraint] = set()

    def learn_conflicts(self, conflicts: Sequence[Sequence[Candidate]]) -> list[CardinalityConstraint]:
        """Add one constraint for each of `conflicts` to the problem, and return them."""
        config = self._limits.config
        occurrences = Counter(candidate for conflict in conflicts for candidate in conflict)
        constraints = []
        local_sets = set()
        for conflict in conflicts:
            local = [candidate for candidate in conflict if occurrences[candidate] <= config.max_local_occurrences]
            is_shortened = (
                len(conflict) - len(local) >= config.long_conflict_length
                and not self._fallback_candidates.issuperset(local)
                and frozenset(local) in self._seen_local_sets
            )
            nogood = local if is_shortened else conflict
            constraints.append(self._problem.add_constraint(nogood, len(nogood) - 1))
            if is_shortened:
                self._limits.record("long_conflict_length")
                self._heuristic_constraints.add(constraints[-1])
            local_sets.add(frozenset(local))
        self._seen_local_sets |= local_sets
        return constraints

    def forbid_candidates(self, candidates: Sequence[Candidate]) -> None:
        self._heuristic_constraints.add(self._problem.add_constraint(candidates, 0))

    def remove_heuristic_constraints(self) -> None:
        """Leave only the constraints that every legal selection satisfies, so that a lower bound may use them."""
        self._problem.remove_constraints(self._heuristic_constraints)
