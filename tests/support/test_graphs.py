"""The hand-written graph algorithms agree with networkx."""

import sys
from itertools import product

import networkx
from hypothesis import given, settings
from hypothesis import strategies as st

from eqsat.support.graphs import UnionFind, break_cycles, find_cyclic_components, find_two_coloring, list_post_order

NODES = range(8)
NODE = st.sampled_from(NODES)
SUCCESSORS = st.fixed_dictionaries(dict.fromkeys(NODES, st.lists(NODE, max_size=3, unique=True)))
EDGES = st.lists(st.tuples(NODE, NODE), max_size=12)
seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def group_by_value(mapping):
    return {frozenset(key for key in mapping if mapping[key] == value) for value in mapping.values()}


@seeded
@given(SUCCESSORS)
def test_cyclic_components_match_networkx(successors):
    graph = networkx.DiGraph(successors)
    components = networkx.strongly_connected_components(graph)
    expected = {frozenset(component) for component in components if graph.subgraph(component).number_of_edges()}
    assert group_by_value(find_cyclic_components(successors)) == expected


@seeded
@given(SUCCESSORS, st.lists(NODE, max_size=3))
def test_post_order_matches_networkx(successors, roots):
    expected = list(networkx.dfs_postorder_nodes(networkx.DiGraph({"root": roots} | successors), "root"))[:-1]
    assert list_post_order(roots, successors.__getitem__) == expected


@seeded
@given(SUCCESSORS, st.randoms(use_true_random=False))
def test_breaking_cycles_removes_only_cycle_edges_and_leaves_a_dag(successors, random):
    graph = networkx.DiGraph(successors)

    def cut_cycle(edges):
        assert all(graph.has_edge(*edge) for edge in edges)
        assert [source for source, _ in edges] == [target for _, target in edges[1:] + edges[:1]]
        edge = random.choice(edges)
        graph.remove_edge(*edge)
        return edge

    break_cycles(NODES, graph.successors, cut_cycle)
    assert networkx.is_directed_acyclic_graph(graph)


@seeded
@given(SUCCESSORS)
def test_a_cycle_that_is_not_cut_is_still_reported(successors):
    cycles = []
    break_cycles(NODES, successors.__getitem__, cycles.append)
    assert bool(cycles) != networkx.is_directed_acyclic_graph(networkx.DiGraph(successors))


@seeded
@given(EDGES)
def test_two_coloring_satisfies_each_edge_that_keeps_the_graph_bipartite(edges):
    colors, graph = find_two_coloring(edges), networkx.Graph()
    for first, second in edges:
        graph.add_edge(first, second)
        is_bipartite = networkx.is_bipartite(graph)
        assert (colors[first] != colors[second]) == is_bipartite
        if not is_bipartite:
            graph.remove_edge(first, second)


@seeded
@given(EDGES)
def test_union_find_matches_networkx_and_keeps_the_chosen_representative(edges):
    actual, expected = UnionFind(), networkx.utils.UnionFind()
    for kept, merged in edges:
        representative = actual.find(kept)
        actual.union(kept, merged)
        expected.union(kept, merged)
        assert actual.find(merged) == representative
    for first, second in product(NODES, NODES):
        assert (actual.find(first) == actual.find(second)) == (expected[first] == expected[second])


def test_a_path_may_be_longer_than_the_recursion_limit():
    length = 2 * sys.getrecursionlimit()
    ring = {node: [(node + 1) % length] for node in range(length)}
    cycles = []
    break_cycles([0], ring.__getitem__, cycles.append)
    assert len(cycles[0]) == len(find_cyclic_components(ring)) == len(list_post_order([0], ring.__getitem__)) == length
