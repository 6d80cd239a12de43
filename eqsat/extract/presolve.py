"""Presolve for the exact extractor: remove dominated candidates, and find the e-classes that every selection has."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

import networkx

from eqsat.extract.problem import Candidate, Problem, Selection, find_no_conflicts
from eqsat.support.graphs import list_post_order
from eqsat.support.search_config import SearchLimits

type CandidatesByEClass = dict[int, list[Candidate]]


class PresolveResult(NamedTuple):
    candidates: CandidatesByEClass
    """Includes those of the incumbent, and those of some optimal selection."""
    mandatory_eclasses: set[int]
    """These are in every selection from `candidates`."""


def presolve_problem(problem: Problem, incumbent: Selection, limits: SearchLimits) -> PresolveResult:
    """Reduce `problem`, of which `incumbent` is a legal selection."""
    without_self_loops = {
        eclass: [candidate for candidate in candidates if eclass not in candidate.children]
        for eclass, candidates in problem.candidates.items()
    }
    result = _restrict_to_reachable(without_self_loops, problem.roots, incumbent)
    # Under constraints or conflicts, a more expensive candidate may be the only legal one.
    is_constrained = problem.constraints or problem.find_conflicts is not find_no_conflicts
    if is_constrained or any(candidate.cost < 0 for candidate in iterate_candidates(problem.candidates)):
        return result
    for _ in range(limits.config.presolve_rounds):
        dominated = _find_dominated_candidates(*result).difference(incumbent.values())
        if not dominated:
            return result
        remaining = {
            eclass: [candidate for candidate in candidates if candidate not in dominated]
            for eclass, candidates in result.candidates.items()
        }
        result = _restrict_to_reachable(remaining, problem.roots, incumbent)
    limits.record("presolve_rounds")
    return result


def iterate_candidates(candidates_by_eclass: CandidatesByEClass) -> Iterable[Candidate]:
    return (candidate for candidates in candidates_by_eclass.values() for candidate in candidates)


def get_dependencies(candidate: Candidate) -> Iterable[int]:
    """Return the children and the back edges of `candidate`, without duplicates."""
    return dict.fromkeys((*candidate.children, *candidate.back_edges)) if candidate.back_edges else candidate.children


def build_child_graph(candidates: Iterable[Candidate]) -> networkx.DiGraph:
    edges = dict.fromkeys((candidate.eclass, child) for candidate in candidates for child in candidate.children)
    return networkx.DiGraph(list(edges))


def find_nontrivial_sccs(graph: networkx.DiGraph) -> list[list[int]]:
    """Return the strongly connected components of `graph` that have more than one e-class, sorted."""
    return sorted(
        sorted(component) for component in networkx.strongly_connected_components(graph) if len(component) > 1
    )


def _restrict_to_reachable(candidates: CandidatesByEClass, roots: list[int], incumbent: Selection) -> PresolveResult:
    """Keep the e-classes that `roots` reach, in post-order."""

    def get_successors(eclass: int) -> Iterable[int]:
        return reversed([child for candidate in candidates.get(eclass, ()) for child in get_dependencies(candidate)])

    reachable = {eclass: candidates.get(eclass, []) for eclass in list_post_order(reversed(roots), get_successors)}
    return PresolveResult(reachable, _find_mandatory_eclasses(reachable, roots, incumbent))


def _find_mandatory_eclasses(candidates: CandidatesByEClass, roots: list[int], incumbent: Selection) -> set[int]:
    """A must-analysis, solved as a greatest fixpoint. Only e-classes of `incumbent` qualify, so each gets one bit."""
    bit_indices = {eclass: index for index, eclass in enumerate(filter(incumbent.__contains__, candidates))}
    parents: dict[int, dict[int, None]] = defaultdict(dict)
    for candidate in iterate_candidates(candidates):
        for child in candidate.children:
            parents[child][candidate.eclass] = None
    # For each e-class, the bit set of those that all its candidates require.
    implied = dict.fromkeys(candidates, -1)
    worklist, queued = deque(candidates), set(candidates)
    while worklist:
        eclass = worklist.popleft()
        queued.remove(eclass)
        common_bits = -1
        for candidate in candidates[eclass]:
            bits = 0
            for child in candidate.children:
                bits |= implied[child]
            common_bits &= bits
        if eclass in bit_indices:
            common_bits |= 1 << bit_indices[eclass]
        if common_bits != implied[eclass]:
            implied[eclass] = common_bits
            affected = [parent for parent in parents[eclass] if parent not in queued]
            worklist += affected
            queued.update(affected)
    mandatory_bits = 0
    for root in roots:
        mandatory_bits |= implied[root]
    return {eclass for eclass, index in bit_indices.items() if mandatory_bits >> index & 1}


def _find_dominated_candidates(candidates: CandidatesByEClass, mandatory_eclasses: set[int]) -> set[Candidate]:
    """Return the candidates that cost more than a sibling together with all the children that only the sibling has."""
    components = find_nontrivial_sccs(build_child_graph(iterate_candidates(candidates)))
    component_ids = {eclass: component[0] for component in components for eclass in component}
    # An upper bound on the cost of adding each e-class to a selection.
    marginal_costs = dict.fromkeys(mandatory_eclasses, 0.0)

    def compute_marginal_cost(candidate: Candidate, available: tuple[int, ...]) -> float:
        added = [eclass for eclass in get_dependencies(candidate) if eclass not in available]
        return candidate.cost + sum([marginal_costs.get(eclass, math.inf) for eclass in added])

    for eclass, siblings in candidates.items():
        costs = (compute_marginal_cost(candidate, ()) for candidate in siblings)
        marginal_costs.setdefault(eclass, min(costs, default=math.inf))
    dominated: set[Candidate] = set()
    for eclass, siblings in candidates.items():
        component_id = component_ids.get(eclass)
        survivors: list[tuple[Candidate, set[int]]] = []
        for candidate in sorted(siblings, key=lambda sibling: sibling.cost):
            # A replacement may have a child that can lead back to the e-class only if `candidate` has it too.
            cyclic_children = set()
            if component_id is not None:
                cyclic_children = {child for child in candidate.children if component_ids.get(child) == component_id}
            if any(
                survivor_children <= cyclic_children
                and compute_marginal_cost(survivor, candidate.children) < candidate.cost
                for survivor, survivor_children in survivors
            ):
                dominated.add(candidate)
            else:
                survivors.append((candidate, cyclic_children))
    return dominated
