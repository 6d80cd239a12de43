"""The extraction problem: a DAG selection of minimum cost, under cardinality constraints and lazy conflicts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Any, cast


@dataclass(slots=True, eq=False)
class Candidate[Payload = Any]:
    """One way to compute an e-class."""

    eclass: int
    cost: float
    children: tuple[int, ...]
    """The e-classes that must be computed first, without duplicates."""
    payload: Payload = cast(Any, None)  # noqa: RUF009
    """What the candidate stands for. The extractors do not read it."""
    back_edges: tuple[int, ...] = ()
    """E-classes that must be selected too, but may depend on this one, such as the value that a loop yields."""
    is_illegal: bool = False
    """`Problem.prune` keeps it only if its e-class has no legal candidate, and the roots need some illegal one."""
    constraints: tuple[CardinalityConstraint[Payload], ...] = ()


@dataclass(slots=True, eq=False)
class CardinalityConstraint[Payload = Any]:
    """A selection may contain at most `max_selected` of `candidates`."""

    candidates: tuple[Candidate[Payload], ...]
    max_selected: int


type Selection[Payload = Any] = dict[int, Candidate[Payload]]
"""One candidate for each e-class that the roots reach, and for no other."""


def find_no_conflicts(selection: Selection) -> Sequence[Sequence[Candidate]]:
    return ()


@dataclass
class Problem[Payload = Any]:
    """The input of an extractor. Here e-class 1 costs 3 by itself, or 1 on top of e-class 0, which costs 1:

    Problem({0: [Candidate(0, 1.0, ())], 1: [Candidate(1, 3.0, ()), Candidate(1, 1.0, (0,))]}, roots=[1])
    """

    candidates: dict[int, list[Candidate[Payload]]]
    roots: list[int]
    initial_selection: Sequence[Candidate[Payload]] = ()
    """A known good selection, or a part of one. Of two candidates for one e-class, the earlier is preferred."""
    find_conflicts: Callable[[Selection[Payload]], Sequence[Sequence[Candidate[Payload]]]] = find_no_conflicts
    """Returns the sets of selected candidates that cannot be used together."""
    fallback_selection: Sequence[Candidate[Payload]] = ()
    """A selection without conflicts. Required if `find_conflicts` is given."""
    aggressive_candidates: Sequence[Candidate[Payload]] = ()
    """Candidates that are often in conflict. A search that does not converge restarts without them."""
    cost_offset: float = 0.0
    """Added to the cost of every selection."""
    constraints: list[CardinalityConstraint[Payload]] = field(default_factory=list)

    def add_constraint(
        self, candidates: Iterable[Candidate[Payload]], max_selected: int
    ) -> CardinalityConstraint[Payload]:
        constraint = CardinalityConstraint(tuple(candidates), max_selected)
        self.constraints.append(constraint)
        for candidate in constraint.candidates:
            candidate.constraints += (constraint,)
        return constraint

    def remove_constraints(self, removed: Set[CardinalityConstraint[Payload]]) -> None:
        self.constraints = list(filterfalse(removed.__contains__, self.constraints))
        for candidate in {candidate for constraint in removed for candidate in constraint.candidates}:
            candidate.constraints = tuple(filterfalse(removed.__contains__, candidate.constraints))

    def compute_cost(self, selection: Selection[Payload]) -> float:
        return self.cost_offset + sum(candidate.cost for candidate in selection.values())

    def select_reachable(self, assignment: Mapping[int, Candidate[Payload]]) -> Selection[Payload]:
        """Return the part of `assignment` that the roots reach."""
        selection: Selection[Payload] = {}
        worklist = list(self.roots)
        while worklist:
            eclass = worklist.pop()
            if eclass not in selection:
                candidate = selection[eclass] = assignment[eclass]
                worklist += candidate.children
                worklist += candidate.back_edges
        return selection

    def prune(self) -> None:
        """Remove the candidates that are in no acyclic selection, and the illegal ones that are not required."""
        parents: dict[int, list[Candidate[Payload]]] = defaultdict(list)
        missing_counts: dict[Candidate[Payload], int] = {}
        ready: list[Candidate[Payload]] = []
        for candidates in self.candidates.values():
            for candidate in candidates:
                missing_counts[candidate] = len(candidate.children)
                for child in candidate.children:
                    parents[child].append(candidate)
                if not candidate.children:
                    ready.append(candidate)
        computable: set[int] = set()
        deferred_illegal: list[Candidate[Payload]] = []
        illegal_eclasses: set[int] = set()
        required = set(self.roots)
        while ready or (deferred_illegal and (required or illegal_eclasses)):
            candidate = ready.pop() if ready else deferred_illegal.pop()
            if candidate.back_edges:
                required.update(filterfalse(computable.__contains__, candidate.back_edges))
            if candidate.eclass in computable:
                continue
            if candidate.is_illegal and missing_counts[candidate] == 0:
                missing_counts[candidate] = -1  # Deferred once.
                deferred_illegal.append(candidate)
                continue
            if candidate.is_illegal:
                illegal_eclasses.add(candidate.eclass)
            computable.add(candidate.eclass)
            required.discard(candidate.eclass)
            for parent in parents[candidate.eclass]:
                missing_counts[parent] -= 1
                if not missing_counts[parent]:
                    ready.append(parent)
        self.candidates = {
            eclass: [
                candidate
                for candidate in candidates
                if missing_counts[candidate] <= 0
                and computable.issuperset(candidate.back_edges)
                and (not candidate.is_illegal or eclass in illegal_eclasses)
            ]
            for eclass, candidates in self.candidates.items()
            if eclass in computable
        }


@dataclass(frozen=True)
class Extraction[Payload = Any]:
    selection: Selection[Payload]
    cost: float
    lower_bound: float | None = None
    inactive_choices: Mapping[int, Candidate[Payload]] = field(default_factory=dict)
    """For the e-classes outside `selection`, the candidate that each would get if it became live."""

    @property
    def gap(self) -> float | None:
        return None if self.lower_bound is None else self.cost - self.lower_bound


type Extractor = Callable[[Problem], Extraction]
