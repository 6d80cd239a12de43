"""An e-class may contain e-nodes of inner scopes, but its selected e-node must dominate every use of the e-class."""

import heapq
from collections import defaultdict
from collections.abc import Callable

from eqsat.extract.problem import Candidate
from eqsat.transforms.encoding import Scope

type ProgramPoint = tuple[int, Scope]
"""The position in program order from which a value is available, and its scope."""


def filter_by_dominance(
    candidates_by_eclass: dict[int, list[Candidate]],
    fixed_points: dict[Candidate, ProgramPoint],
    earliest_points: dict[Candidate, ProgramPoint],
    outermost_scope: Scope,
    is_optional: Callable[[Candidate], bool],
) -> dict[Candidate, ProgramPoint]:
    """Remove the candidates that are available later than their e-class, and return the point of each candidate.

    A candidate is available at its entry of `fixed_points`, or else directly after its children but not before its
    entry of `earliest_points`. An e-class is available with its first candidate for which `is_optional` is false.
    """
    points: dict[Candidate, ProgramPoint] = {}
    eclass_points: dict[int, ProgramPoint] = {}
    parents: dict[int, list[Candidate]] = defaultdict(list)
    missing_counts: dict[Candidate, int] = {}
    # A bucket queue, as in Dijkstra's algorithm.
    buckets: dict[int, list[Candidate]] = defaultdict(list)
    positions: list[int] = []

    def enqueue(candidate: Candidate, point: ProgramPoint) -> None:
        points[candidate] = point
        if point[0] not in buckets:
            heapq.heappush(positions, point[0])
        buckets[point[0]].append(candidate)

    for candidates in candidates_by_eclass.values():
        for candidate in candidates:
            if not candidate.children or candidate in fixed_points:
                enqueue(candidate, fixed_points.get(candidate, (0, outermost_scope)))
                continue
            missing_counts[candidate] = len(candidate.children)
            for child in candidate.children:
                parents[child].append(candidate)
    while positions:
        bucket = buckets[positions[0]]
        while bucket:
            candidate = bucket.pop()
            if candidate.eclass in eclass_points or is_optional(candidate):
                continue
            point = eclass_points[candidate.eclass] = points[candidate]
            for parent in parents[candidate.eclass]:
                missing_counts[parent] -= 1
                if not missing_counts[parent]:
                    earliest = earliest_points.get(parent)
                    enqueue(parent, earliest if earliest and earliest[0] > point[0] else point)
        del buckets[heapq.heappop(positions)]
    for eclass, candidates in candidates_by_eclass.items():
        position = eclass_points[eclass][0] if eclass in eclass_points else -1
        candidates[:] = [
            candidate for candidate in candidates if candidate in points and points[candidate][0] <= position
        ]
    return points
