"""A selection that changes one candidate at a time, with an exact cost that is updated locally.

Each e-class has a reference count, so a shared e-class is paid for once and is freed with its last reference.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any

from eqsat.extract.problem import Candidate, CardinalityConstraint, Problem, Selection
from eqsat.support.graphs import find_cyclic_components

type Score = tuple[int, float]
"""The number of candidates by which the constraints are exceeded, then the cost. Lower is better."""
type Checkpoint = tuple[int, Score]
"""The length of the undo log, and the score."""


class IncrementalSelection[Payload = Any]:
    """Call `try_switch` any number of times, compare `score`, and then call `commit` or `undo`."""

    def __init__(self, problem: Problem[Payload], initial_selection: Iterable[Candidate[Payload]]) -> None:
        self.problem = problem
        self.parents: dict[int, list[Candidate[Payload]]] = defaultdict(list)
        """For each e-class, the candidates that have it as a child."""
        successors: dict[int, list[int]] = {}
        for eclass, candidates in problem.candidates.items():
            children = successors[eclass] = []
            for candidate in candidates:
                children += candidate.children
                for child in candidate.children:
                    self.parents[child].append(candidate)
        self.chosen: dict[int, Candidate[Payload]] = {}
        """The candidate of every e-class. For a dead e-class, the one that it gets if it becomes live."""
        self.reference_counts: dict[int, int] = defaultdict(int)
        self.topological_order: list[int] = []
        """Every e-class after the children of its candidate, as of the last `reset`."""
        self.selected_counts: dict[CardinalityConstraint[Payload], int] = defaultdict(int)
        self.excess = 0
        self.cost = 0.0
        """Relative to the last `commit`, which keeps rounding errors small."""
        self.newly_live: list[int] = []
        """The e-classes that have gained their first reference since the last `commit`. Some may be dead again."""
        self.max_changes: float = math.inf
        """A switch fails once there are more changes than this since the last `commit`."""
        self.longest_undo = 0
        """The largest number of changes that one `undo` has reverted. The caller resets it."""
        self.changed_eclasses: set[int] = set()
        """The e-classes whose candidate or reference count a commit has changed. The caller clears it."""
        self._depths: dict[int, int] = {}
        self._undo_log: list[tuple[dict[Any, Any], Any, Any]] = []
        """Each change since the last `commit`: a table, a key and its previous value."""
        self._committed: Checkpoint = (0, (0, 0.0))
        self._components = find_cyclic_components(successors)
        self.reset(initial_selection)

    @property
    def score(self) -> Score:
        return self.excess, self.cost

    def get_selection(self) -> Selection[Payload]:
        return self.problem.select_reachable(self.chosen)

    def reset(self, preferred: Iterable[Candidate[Payload]]) -> None:
        """Select the `preferred` candidates where they form no cycle, and the cheapest for every other e-class."""
        self._assign_bottom_up(set(preferred))
        self.reference_counts.clear()
        self.selected_counts.clear()
        self.excess = 0
        self._update_reference_counts(self.problem.roots, 1)
        self._undo_log.clear()
        self.commit()

    def _assign_bottom_up(self, preferred: set[Candidate[Payload]]) -> None:
        """Knuth's generalisation of Dijkstra's algorithm, on tree costs. `preferred` candidates bypass the queue."""
        preferred_parent_counts: dict[int, int] = defaultdict(int)
        for candidate in preferred:
            for child in candidate.children:
                preferred_parent_counts[child] += 1
        preferred_eclasses = {candidate.eclass for candidate in preferred}
        chosen, depths = self.chosen, self._depths
        chosen.clear()
        tree_costs: dict[int, float] = {}
        get_tree_cost, get_depth = tree_costs.__getitem__, depths.__getitem__
        missing_counts: dict[Candidate[Payload], int] = {}
        ready_preferred: list[Candidate[Payload]] = []
        queue: list[tuple[bool, float, int, Candidate[Payload]]] = []
        sequence_numbers = count()

        def enqueue(candidate: Candidate[Payload]) -> None:
            if candidate in preferred:
                ready_preferred.append(candidate)
            elif candidate.eclass not in chosen:
                cost = candidate.cost + sum(map(get_tree_cost, candidate.children))
                heapq.heappush(queue, (candidate.eclass in preferred_eclasses, cost, next(sequence_numbers), candidate))

        for candidates in self.problem.candidates.values():
            for candidate in candidates:
                if not candidate.children:
                    enqueue(candidate)
        ready_preferred.reverse()
        while ready_preferred or queue:
            candidate = ready_preferred.pop() if ready_preferred else heapq.heappop(queue)[3]
            eclass = candidate.eclass
            if eclass in chosen:
                continue
            chosen[eclass] = candidate
            depths[eclass] = 1 + max(map(get_depth, candidate.children)) if candidate.children else 1
            if preferred_parent_counts[eclass] > 1:
                tree_costs[eclass] = 0.0  # A shared e-class is live anyway, so another parent pays nothing for it.
            else:
                tree_costs[eclass] = candidate.cost + sum(map(get_tree_cost, candidate.children))
            for parent in self.parents[eclass]:
                if parent.eclass not in chosen:
                    missing_count = missing_counts[parent] = (missing_counts.get(parent) or len(parent.children)) - 1
                    if not missing_count:
                        enqueue(parent)
        self.topological_order = sorted(chosen, key=get_depth)

    def commit(self) -> None:
        """Make the changes permanent, and reset `cost` to 0."""
        self.changed_eclasses.update(
            [key for table, key, _ in self._undo_log if table is self.reference_counts or table is self.chosen]
        )
        self._undo_log.clear()
        self.newly_live.clear()
        self.cost = 0.0
        self._committed = self.create_checkpoint()

    def create_checkpoint(self) -> Checkpoint:
        return len(self._undo_log), (self.excess, self.cost)

    def try_switch(self, candidate: Candidate[Payload]) -> bool:
        """Select `candidate` for its live e-class. Return False if that closes a cycle or exceeds `max_changes`."""
        eclass, checkpoint = candidate.eclass, self.create_checkpoint()
        if eclass in self._components and not self._try_reorder(candidate):
            return False
        previous = self.chosen[eclass]
        self.chosen[eclass] = candidate
        self._undo_log.append((self.chosen, eclass, previous))
        self.cost += candidate.cost - previous.cost
        if candidate.constraints or previous.constraints:
            self._update_selected_counts(candidate, 1)
            self._update_selected_counts(previous, -1)
        # Incrementing first keeps the common children live.
        is_complete = self._update_reference_counts(candidate.children + candidate.back_edges, 1)
        is_complete = is_complete and self._update_reference_counts(previous.children + previous.back_edges, -1)
        if not is_complete:
            self.undo(checkpoint)
        return is_complete

    def undo(self, checkpoint: Checkpoint | None = None) -> None:
        """Return to `checkpoint`, or to the last `commit`."""
        log_length, (self.excess, self.cost) = checkpoint or self._committed
        changes = self._undo_log[log_length:]
        del self._undo_log[log_length:]
        if len(changes) > self.longest_undo:
            self.longest_undo = len(changes)
        for table, key, previous_value in reversed(changes):
            table[key] = previous_value
        if not log_length:
            self.newly_live.clear()

    def track_constraint(self, constraint: CardinalityConstraint[Payload]) -> None:
        """Include a constraint that was added to the problem in `excess`, and commit."""
        self.selected_counts[constraint] = sum(map(self.is_selected, constraint.candidates))
        self.excess += max(0, self.selected_counts[constraint] - constraint.max_selected)
        self.commit()

    def is_selected(self, candidate: Candidate[Payload]) -> bool:
        return self.reference_counts[candidate.eclass] > 0 and self.chosen[candidate.eclass] is candidate

    def is_violated(self, constraint: CardinalityConstraint[Payload]) -> bool:
        return self.selected_counts[constraint] > constraint.max_selected

    def _update_reference_counts(self, eclasses: Iterable[int], delta: int) -> bool:
        """Add `delta`, which is 1 or -1, and propagate changes of liveness. Return False beyond `max_changes`."""
        reference_counts, undo_log, worklist = self.reference_counts, self._undo_log, list(eclasses)
        count_before_transition = 0 if delta > 0 else 1
        while worklist:
            eclass = worklist.pop()
            previous_count = reference_counts[eclass]
            reference_counts[eclass] = previous_count + delta
            undo_log.append((reference_counts, eclass, previous_count))
            if previous_count == count_before_transition:
                if len(undo_log) > self.max_changes:
                    return False
                if not previous_count:
                    self.newly_live.append(eclass)
                candidate = self.chosen[eclass]
                self.cost += delta * candidate.cost
                if candidate.constraints:
                    self._update_selected_counts(candidate, delta)
                worklist += candidate.children
                worklist += candidate.back_edges
        return True

    def _update_selected_counts(self, candidate: Candidate[Payload], delta: int) -> None:
        for constraint in candidate.constraints:
            previous_count = self.selected_counts[constraint]
            self.selected_counts[constraint] = previous_count + delta
            self._undo_log.append((self.selected_counts, constraint, previous_count))
            if max(previous_count, previous_count + delta) > constraint.max_selected:
                self.excess += delta

    def _try_reorder(self, candidate: Candidate[Payload]) -> bool:
        """Incremental cycle detection: return False if the children of `candidate` reach its e-class.

        Within a strongly connected component, a child's depth is at most its parent's, so the search skips e-classes
        of lower depth. On success it lowers the depths of those that it visited, which restores that invariant.
        """
        depths, components = self._depths, self._components
        component, depth = components[candidate.eclass], depths[candidate.eclass]
        visited: set[int] = set()
        worklist = list(candidate.children)
        while worklist:
            eclass = worklist.pop()
            if eclass == candidate.eclass:
                return False
            if depths[eclass] >= depth and eclass not in visited and components.get(eclass) == component:
                visited.add(eclass)
                worklist += self.chosen[eclass].children
        for eclass in visited:
            self._undo_log.append((depths, eclass, depths[eclass]))
            depths[eclass] = depth
        return True
