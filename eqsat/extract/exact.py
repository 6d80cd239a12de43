"""The exact extractor: a 0-1 integer program with one variable for each candidate, and lazy constraint generation.

The model starts without the constraints against cycles and conflicts, so its optimum is a lower bound. Each round adds
the constraints that its solution violates. A solution that violates none is the cheapest selection.
"""

import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

import networkx

from eqsat.extract.greedy import extract_greedy
from eqsat.extract.ilp import IlpModel
from eqsat.extract.presolve import (
    build_child_graph,
    find_nontrivial_sccs,
    get_dependencies,
    iterate_candidates,
    presolve_problem,
)
from eqsat.extract.problem import Candidate, Extraction, Problem, Selection
from eqsat.support.search_config import Budget, SearchLimits


def extract_exact[Payload](
    problem: Problem[Payload], budget: Budget | None = None, limits: SearchLimits | None = None
) -> Extraction[Payload]:
    """Return the cheapest selection found within `budget`, with a lower bound that equals its cost if it is optimal.

    The result never costs more than `problem.initial_selection`, if that is legal.
    """
    budget, limits = budget or Budget(), limits or SearchLimits()
    deadline = time.monotonic() + (math.inf if budget.timeout is None else budget.timeout)
    best = extract_greedy(problem, limits, improve=False)
    formulation = _Formulation(problem, best.selection, limits, budget.branches, deadline)
    lower_bound = -math.inf
    for round_number in range(1, budget.solver_rounds + 1):
        assignment, gap = formulation.solve()
        lower_bound = max(lower_bound, _compute_exact_cost(problem, assignment) - gap)
        if lower_bound >= _compute_exact_cost(problem, best.selection):
            break
        if gap and time.monotonic() <= deadline:
            limits.record("branches")
        if not formulation.add_cuts(assignment):
            selection = problem.select_reachable(assignment)
            best = _select_cheapest(problem, best, Extraction(selection, problem.compute_cost(selection)))
            break
        if round_number == budget.solver_rounds or time.monotonic() > deadline:
            limits.record("solver_rounds" if round_number == budget.solver_rounds else "timeout")
            problem.initial_selection = list(assignment.values())
            best = _select_cheapest(problem, best, extract_greedy(problem, limits))
            break
    return replace(best, lower_bound=best.cost - max(0.0, _compute_exact_cost(problem, best.selection) - lower_bound))


def _compute_exact_cost(problem: Problem, selection: Selection) -> float:
    """Return the correctly rounded sum, which does not depend on the order of `selection`."""
    return math.fsum([problem.cost_offset, *(candidate.cost for candidate in selection.values())])


def _select_cheapest(problem: Problem, *extractions: Extraction) -> Extraction:
    return min(extractions, key=lambda extraction: _compute_exact_cost(problem, extraction.selection))


class _Formulation:
    """The integer program of one extraction problem."""

    def __init__(
        self, problem: Problem, incumbent: Selection, limits: SearchLimits, max_branches: int, deadline: float
    ) -> None:
        self._problem = problem
        # A mandatory e-class needs no constraints that link it to its parents, so a long program decomposes.
        self._candidates, self._mandatory = presolve_problem(problem, incumbent, limits)
        self._variables = {candidate: index for index, candidate in enumerate(iterate_candidates(self._candidates))}
        self._incumbent = set(self._get_variables(incumbent.values()))
        self._parents: dict[int, list[Candidate]] = defaultdict(list)
        for candidate in self._variables:
            for eclass in get_dependencies(candidate):
                self._parents[eclass].append(candidate)
        forced = (incumbent[eclass] for eclass in self._mandatory if len(self._candidates[eclass]) == 1)
        costs = [candidate.cost for candidate in self._variables]
        self._model = IlpModel(costs, set(self._get_variables(forced)), max_branches, deadline)
        for eclass in self._candidates:
            self._add_eclass_constraints(eclass)
        for constraint in problem.constraints:
            self._model.add_constraint(self._get_variables(constraint.candidates), upper=constraint.max_selected)
        # Short cycles in small components are so common that excluding them up front saves rounds.
        graph = build_child_graph(self._variables)
        for component in find_nontrivial_sccs(graph):
            if len(component) <= limits.config.small_component_size:
                cycles = networkx.simple_cycles(graph.subgraph(component), limits.config.short_cycle_length)
                for eclasses in [component, *sorted(map(sorted, cycles))]:
                    self._add_acyclicity_cut(eclasses)

    def solve(self) -> tuple[dict[int, Candidate], float]:
        """Return the cheapest assignment under the current constraints, and the solver's optimality gap."""
        ones, gap = self._model.solve(self._incumbent)
        return {candidate.eclass: candidate for candidate, index in self._variables.items() if index in ones}, gap

    def add_cuts(self, assignment: dict[int, Candidate]) -> bool:
        """Add constraints against whatever makes `assignment` illegal. Return False if it is legal."""
        selection = self._problem.select_reachable(assignment)
        components = find_nontrivial_sccs(build_child_graph(selection.values()))
        cycles = [cycle for component in components for cycle in _find_disjoint_cycles(component, selection)]
        for cycle in cycles:
            self._add_acyclicity_cut(cycle)
        # An unreachable candidate is harmless, unless the solver selected it for a negative cost.
        unreachable = {eclass: candidate for eclass, candidate in assignment.items() if eclass not in selection}
        negative_components = [
            component
            for component in _find_connected_components(unreachable)
            if any(unreachable[eclass].cost < 0 for eclass in component)
        ]
        for component in negative_components:
            self._add_reachability_cut(component)
        conflicts = () if cycles else self._problem.find_conflicts(selection)
        for conflict in conflicts:
            variables = set(self._get_variables(conflict))
            self._model.add_constraint(variables, upper=len(variables) - 1)
        return bool(cycles or negative_components or conflicts)

    def _get_variables(self, candidates: Iterable[Candidate]) -> list[int]:
        """Return the variables of those of `candidates` that presolve has kept."""
        return [self._variables[candidate] for candidate in candidates if candidate in self._variables]

    def _add_eclass_constraints(self, eclass: int) -> None:
        """Require that `eclass` has at most one selected candidate, and that its dependencies are selected."""
        candidates = self._candidates[eclass]
        self._model.add_constraint(self._get_variables(candidates), lower=int(eclass in self._mandatory), upper=1)
        for child in dict.fromkeys(child for candidate in candidates for child in get_dependencies(candidate)):
            if child not in self._mandatory:
                parents = (candidate for candidate in candidates if child in get_dependencies(candidate))
                child_variables = self._get_variables(self._candidates[child])
                self._model.add_constraint(self._get_variables(parents), child_variables, upper=0)
        if eclass not in self._mandatory and any(candidate.cost < 0 for candidate in candidates):
            self._add_reachability_cut([eclass])

    def _add_acyclicity_cut(self, eclasses: Collection[int]) -> None:
        """If any of `eclasses` is selected, require that one has a candidate with no child among them."""
        members = set(eclasses)
        candidates = (candidate for eclass in eclasses for candidate in self._candidates[eclass])
        self._add_implication(
            eclasses, [candidate for candidate in candidates if members.isdisjoint(candidate.children)]
        )

    def _add_reachability_cut(self, eclasses: Collection[int]) -> None:
        """If any of `eclasses`, which are not roots, is selected, require a selected parent outside them."""
        members = set(eclasses)
        parents = (parent for eclass in eclasses for parent in self._parents[eclass])
        self._add_implication(eclasses, [parent for parent in parents if parent.eclass not in members])

    def _add_implication(self, eclasses: Collection[int], candidates: list[Candidate]) -> None:
        """If any of `eclasses` is selected, require that one of `candidates` is."""
        variables = self._get_variables(candidates)
        if not self._mandatory.isdisjoint(eclasses):
            self._model.add_constraint(variables, lower=1)
            return
        for eclass in eclasses:
            self._model.add_constraint(variables, self._get_variables(self._candidates[eclass]), lower=0)


def _find_disjoint_cycles(component: list[int], selection: Selection) -> list[list[int]]:
    """Return a maximal set of vertex-disjoint cycles of `selection` within `component`."""
    members = set(component)
    graph = networkx.DiGraph(
        {eclass: [child for child in selection[eclass].children if child in members] for eclass in component}
    )
    cycles: list[list[int]] = []
    while not networkx.is_directed_acyclic_graph(graph):
        cycles.append([eclass for eclass, _ in networkx.find_cycle(graph)])
        graph.remove_nodes_from(cycles[-1])
    return cycles


def _find_connected_components(assignment: dict[int, Candidate]) -> list[list[int]]:
    neighbors = {
        eclass: [child for child in get_dependencies(candidate) if child in assignment]
        for eclass, candidate in assignment.items()
    }
    return sorted(map(sorted, networkx.connected_components(networkx.Graph(neighbors))))
