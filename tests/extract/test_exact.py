"""The exact extractor against brute force, on random problems."""

import itertools
import math
from dataclasses import fields
from graphlib import CycleError, TopologicalSorter
from random import Random

import pytest

from eqsat.extract.exact import extract_exact
from eqsat.extract.greedy import extract_greedy
from eqsat.extract.problem import Candidate, Problem
from eqsat.support.search_config import Budget, SearchConfig, SearchLimits

COST_SAMPLERS = {
    "small": lambda random: float(random.randint(0, 9)),
    "negative": lambda random: float(random.randint(-6, 9)),
    "wide": lambda random: random.choice((0, 1, 3, 1e3, 1e6, 2.0**50)) + random.randint(0, 3) * 2.0**-16,
    "tiny": lambda random: random.randint(0, 9) * 1e-12,
}


def create_random_problem(seed, sample_cost, *, is_constrained=True):
    """The first candidates of all e-classes form a legal selection: they have only later children, and no conflict."""
    random = Random(seed)
    eclasses = range(random.randint(3, 7))

    def sample_subset(population, *sizes):
        return tuple(random.sample(population, min(len(population), random.choice(sizes))))

    candidates = {
        eclass: [
            Candidate(
                eclass,
                sample_cost(random),
                sample_subset(eclasses if index else eclasses[eclass + 1 :], 0, 1, 1, 2),
                back_edges=sample_subset(eclasses, 0, 0, 0, 1),
            )
            for index in range(random.randint(1, 3))
        ]
        for eclass in eclasses
    }
    fallback = [siblings[0] for siblings in candidates.values()]
    alternatives = [candidate for siblings in candidates.values() for candidate in siblings[1:]]
    nogood_count = random.randint(0, 4) if alternatives else 0
    nogoods = [(*sample_subset(alternatives, 1, 2, 2), *sample_subset(fallback, 0, 1)) for _ in range(nogood_count)]

    def find_conflicts(selection):
        return [nogood for nogood in nogoods if set(selection.values()).issuperset(nogood)][:1]

    roots = sorted({0, *sample_subset(eclasses, 0, 1)})
    if not is_constrained:
        return Problem(candidates, roots, fallback)
    problem = Problem(candidates, roots, fallback, find_conflicts, fallback)
    for _ in range(random.randint(0, 2)):
        problem.add_constraint(sample_subset(alternatives, 2, 3, 4), random.randint(1, 2))
    return problem


def is_legal(problem, selection):
    try:
        TopologicalSorter({eclass: candidate.children for eclass, candidate in selection.items()}).prepare()
    except CycleError:
        return False
    selected = set(selection.values())
    for constraint in problem.constraints:
        if len(selected.intersection(constraint.candidates)) > constraint.max_selected:
            return False
    return selection == problem.select_reachable(selection) and not problem.find_conflicts(selection)


def compute_optimum_by_brute_force(problem):
    combinations = itertools.product(*problem.candidates.values())
    assignments = (dict(zip(problem.candidates, combination, strict=True)) for combination in combinations)
    selections = sorted(map(problem.select_reachable, assignments), key=problem.compute_cost)
    return problem.compute_cost(next(selection for selection in selections if is_legal(problem, selection)))


@pytest.mark.parametrize("distribution", COST_SAMPLERS)
def test_exact_equals_brute_force(distribution):
    improved_count = 0
    for seed in range(500):
        problem = create_random_problem(seed, COST_SAMPLERS[distribution], is_constrained=seed % 2)
        optimum = compute_optimum_by_brute_force(problem)
        initial = problem.select_reachable({candidate.eclass: candidate for candidate in problem.initial_selection})
        extraction = extract_exact(problem)
        assert is_legal(problem, extraction.selection), seed
        assert math.isclose(extraction.cost, optimum, rel_tol=1e-12), seed
        assert extraction.lower_bound == extraction.cost, seed
        improved_count += optimum < problem.compute_cost(initial)
    assert improved_count > 150


def test_under_any_search_config_greedy_is_legal_and_exact_is_optimal():
    for seed in range(200):
        random = Random(seed)
        limits = SearchLimits(SearchConfig(**{field.name: random.randint(0, 2) for field in fields(SearchConfig)}))
        problem = create_random_problem(seed, COST_SAMPLERS["small"], is_constrained=seed % 4)
        optimum = compute_optimum_by_brute_force(problem)
        assert is_legal(problem, extract_greedy(problem, limits).selection), seed
        assert extract_exact(problem, limits=limits).cost == optimum, seed


@pytest.mark.parametrize("budget", [Budget(solver_rounds=1), Budget(timeout=0)], ids=["rounds", "timeout"])
def test_under_a_limit_the_optimum_lies_within_the_gap(budget):
    gap_count = 0
    for seed in range(100):
        problem = create_random_problem(seed, COST_SAMPLERS["small"])
        optimum = compute_optimum_by_brute_force(problem)
        greedy = extract_greedy(problem)
        problem.initial_selection = list(greedy.selection.values())
        extraction = extract_exact(problem, budget)
        assert is_legal(problem, extraction.selection), seed
        assert extraction.lower_bound <= optimum <= extraction.cost <= greedy.cost, seed
        gap_count += extraction.lower_bound < extraction.cost
    assert gap_count


def create_vertex_cover_problem(seed):
    """Each root is an edge, with one candidate for each of its two vertices."""
    random, vertices, edges = Random(seed), range(40), range(40, 240)
    candidates = {vertex: [Candidate(vertex, float(random.randint(20, 30)), ())] for vertex in vertices}
    for edge in edges:
        candidates[edge] = [Candidate(edge, 0.0, (vertex,)) for vertex in random.sample(vertices, 2)]
    return Problem(candidates, list(edges))


def test_a_limit_on_branches_is_deterministic():
    first, second = (extract_exact(create_vertex_cover_problem(1), Budget(branches=1)) for _ in range(2))
    assert (first.cost, first.lower_bound) == (second.cost, second.lower_bound)
    assert 0 < first.lower_bound <= extract_exact(create_vertex_cover_problem(1)).cost <= first.cost


def test_an_unreachable_cycle_of_back_edges_is_not_selected():
    leaf, parent = Candidate(0, 1.0, ()), Candidate(0, 20.0, (1,))
    cycle = [Candidate(1, -5.0, (), back_edges=(2,)), Candidate(2, -5.0, (1,))]
    extraction = extract_exact(Problem({0: [leaf, parent], 1: cycle[:1], 2: cycle[1:]}, [0], [parent, *cycle]))
    assert (extraction.selection, extraction.cost, extraction.lower_bound) == ({0: leaf}, 1.0, 1.0)
