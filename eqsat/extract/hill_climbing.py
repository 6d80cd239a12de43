"""The moves of the greedy extractor. Each is kept only if it lowers the score of the selection."""

import math
from collections.abc import Callable, Iterable

from eqsat.extract.local_search import IncrementalSelection, Score
from eqsat.extract.problem import Candidate, CardinalityConstraint
from eqsat.support.search_config import SearchLimits

_RELATIVE_TOLERANCE = 1e-12


class HillClimber:
    def __init__(self, state: IncrementalSelection, limits: SearchLimits) -> None:
        self._state, self._limits = state, limits
        self._candidates = state.problem.candidates

    def run_passes(self) -> None:
        """Improve the selection until a pass changes nothing, or for `greedy_passes` passes."""
        state, config = self._state, self._limits.config
        eclasses = state.topological_order
        for pass_index in range(config.greedy_passes):
            if pass_index:
                eclasses = self._prepare_next_pass()
            state.changed_eclasses.clear()
            if not self.improve_eclasses(eclasses):
                return
        self._limits.record("greedy_passes")

    def _prepare_next_pass(self) -> list[int]:
        """Return the e-classes to visit."""
        state, config = self._state, self._limits.config
        if len(self._candidates) < config.incremental_pass_threshold:
            state.reset(state.get_selection().values())
            return state.topological_order
        self._limits.record("incremental_pass_threshold")
        affected = set(state.changed_eclasses)
        for eclass in state.changed_eclasses:
            # One reference more or less does not matter to the parents of a widely shared e-class.
            if state.reference_counts[eclass] <= config.max_parents_moved:
                affected.update([parent.eclass for parent in state.parents[eclass]])
        return [eclass for eclass in state.topological_order if eclass in affected]

    def improve_eclasses(self, eclasses: Iterable[int]) -> bool:
        """Try both kinds of move on each live e-class of `eclasses`. Return whether any was kept."""
        reference_counts, chosen, candidates = self._state.reference_counts, self._state.chosen, self._candidates
        eclasses = list(eclasses)
        # The filters are lazy, since each move changes the reference counts.
        switchable = (eclass for eclass in eclasses if reference_counts[eclass] and len(candidates[eclass]) > 1)
        has_switched = self._apply_to_each(self._try_best_switch, switchable)
        shared = (eclass for eclass in eclasses if reference_counts[eclass] > 1 and chosen[eclass].cost)
        return self._apply_to_each(self._try_eliminate_eclass, shared) or has_switched

    def repair_constraint(self, constraint: CardinalityConstraint, protected: Candidate | None = None) -> None:
        """Replace selected candidates other than `protected` until `constraint` holds, or none has an alternative."""
        state = self._state
        while state.is_violated(constraint):
            replaceable = [
                candidate
                for candidate in constraint.candidates
                if candidate is not protected and state.is_selected(candidate)
            ]
            best = self._find_best_candidate(
                alternative
                for candidate in replaceable
                for alternative in self._candidates[candidate.eclass]
                if alternative not in constraint.candidates
            )
            if best is None:
                return
            state.try_switch(best)

    def _apply_to_each(self, try_move: Callable[[int], bool], eclasses: Iterable[int]) -> bool:
        """Call `try_move` on each of `eclasses`, and return whether any call succeeded.

        If a chain has a parallel alternative, every move may swap the whole chain, which takes quadratic time. So long
        moves have an allowance, after which they are deferred. The deferred ones share a second allowance, in reverse
        order, since the end of a chain gains the most.
        """
        state, config = self._state, self._limits.config
        allowance = config.long_move_allowance + config.long_move_allowance_per_eclass * len(state.chosen)
        remaining = allowance
        has_improved = False
        deferred = []
        for eclass in eclasses:
            state.longest_undo = 0
            has_improved |= try_move(eclass)
            if state.longest_undo > config.long_move_length:
                if remaining < 0:
                    deferred.append(eclass)
                remaining -= state.longest_undo
                if remaining < 0:
                    state.max_changes = config.long_move_length
        state.max_changes = math.inf
        if deferred:
            self._limits.record("long_move_allowance")
        remaining = allowance
        while deferred and remaining > 0:
            eclass = deferred.pop()
            state.longest_undo = 0
            if state.reference_counts[eclass]:
                has_improved |= try_move(eclass)
            remaining -= state.longest_undo
        return has_improved

    def _try_best_switch(self, eclass: int) -> bool:
        """Switch `eclass` to the candidate that lowers the score most, if there is one."""
        state = self._state
        current = state.chosen[eclass]
        best, best_score = None, state.score
        for candidate in self._candidates[eclass]:
            if candidate is current:
                continue
            cost_scale = abs(candidate.cost) + abs(current.cost) + 1
            if self._switch_and_adjust(candidate) and _is_improvement(state.score, best_score, cost_scale):
                best, best_score = candidate, state.score
            state.undo()
        if best:
            self._switch_and_adjust(best)
            state.commit()
        return best is not None

    def _switch_and_adjust(self, candidate: Candidate) -> bool:
        """Switch to `candidate`, let other parents share its newly live e-classes, and repair its constraints."""
        state = self._state
        previous_excess = state.excess
        if not state.try_switch(candidate):
            return False
        if state.cost >= 0 or state.excess > previous_excess:
            self._share_newly_live(candidate.eclass)
        if state.excess > previous_excess:
            for constraint in candidate.constraints:
                self.repair_constraint(constraint, protected=candidate)
        return True

    def _share_newly_live(self, switched_eclass: int) -> None:
        state, limits, config = self._state, self._limits, self._limits.config
        reference_counts = state.reference_counts
        if len(state.newly_live) > config.max_newly_live:
            limits.record("max_newly_live")
        for eclass in state.newly_live[: config.max_newly_live]:
            if state.problem.constraints and reference_counts[eclass] and len(self._candidates[eclass]) > 1:
                # Its candidate was chosen under other constraints.
                state.try_switch(self._find_best_candidate(self._candidates[eclass]) or state.chosen[eclass])
            parents = state.parents[eclass]
            if len(parents) > config.max_parents_moved:
                limits.record("max_parents_moved")
                continue
            for parent in parents:
                is_movable = parent.eclass != switched_eclass and reference_counts[parent.eclass]
                if is_movable and state.chosen[parent.eclass] is not parent:
                    checkpoint = state.create_checkpoint()
                    if state.try_switch(parent) and state.score > checkpoint[1]:
                        state.undo(checkpoint)

    def _find_best_candidate(self, candidates: Iterable[Candidate]) -> Candidate | None:
        """Return the one of `candidates` whose switch gives the lowest score, even if that is above the current one."""
        state = self._state
        checkpoint = state.create_checkpoint()
        best, best_score = None, None
        for candidate in candidates:
            if state.try_switch(candidate) and (best_score is None or state.score < best_score):
                best, best_score = candidate, state.score
            state.undo(checkpoint)
        return best

    def _try_eliminate_eclass(self, eclass: int) -> bool:
        """Move all parents off a shared e-class at once. No single one gains by it, since the e-class stays live."""
        state = self._state
        alternatives: dict[int, list[Candidate]] = {}
        for parent in filter(state.is_selected, state.parents[eclass]):
            siblings = self._candidates[parent.eclass]
            alternatives[parent.eclass] = [sibling for sibling in siblings if eclass not in sibling.children]
            if not alternatives[parent.eclass]:
                return False
        if len(alternatives) != state.reference_counts[eclass]:
            return False
        previous_score, cost_scale = state.score, abs(state.chosen[eclass].cost) + 1
        for parent_eclass, candidates in reversed(alternatives.items()):
            if state.reference_counts[parent_eclass] and (best := self._find_best_candidate(candidates)):
                state.try_switch(best)
        has_improved = _is_improvement(state.score, previous_score, cost_scale)
        if not has_improved:
            state.undo()
        state.commit()
        return has_improved


def _is_improvement(score: Score, baseline: Score, cost_scale: float) -> bool:
    """Return whether `score` is below `baseline` by more than the rounding error of costs of size `cost_scale`."""
    if score[0] != baseline[0]:
        return score[0] < baseline[0]
    return score[1] < baseline[1] - _RELATIVE_TOLERANCE * cost_scale
