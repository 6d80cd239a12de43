"""The graph algorithms of the default compile path. None recurses, and all are deterministic.

Importing networkx takes longer than a small run, so only code off that path calls it.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise


def find_cyclic_components[Node: Hashable](successors: Mapping[Node, Sequence[Node]]) -> dict[Node, Node]:
    """Map each node that lies on a cycle to a representative of its strongly connected component.

    This is Tarjan's algorithm. Every successor must be a key of `successors`.
    """
    finished = len(successors)  # The low link of a node whose component is complete.
    low_links: dict[Node, int] = {}
    unassigned: list[Node] = []
    representatives: dict[Node, Node] = {}
    for root in successors:
        if root in low_links:
            continue
        path = [(root, low_links.setdefault(root, len(low_links)), iter(successors[root]))]
        while path:
            node, index, unvisited = path[-1]
            for successor in unvisited:
                if successor not in low_links:
                    successor_index = low_links[successor] = len(low_links)
                    path.append((successor, successor_index, iter(successors[successor])))
                    break
                low_links[node] = min(low_links[node], low_links[successor])
            else:
                path.pop()
                if low_links[node] < index:
                    unassigned.append(node)
                    parent = path[-1][0]
                    low_links[parent] = min(low_links[parent], low_links[node])
                    continue
                while unassigned and low_links[unassigned[-1]] >= index:
                    member = unassigned.pop()
                    representatives[member] = representatives[node] = node
                    low_links[member] = finished
                if node in successors[node]:
                    representatives[node] = node
                low_links[node] = finished
    return representatives


def list_post_order[Node: Hashable](
    roots: Iterable[Node], get_successors: Callable[[Node], Iterable[Node]]
) -> list[Node]:
    """Return the nodes reachable from `roots` in depth-first post-order, calling `get_successors` once for each."""
    order: list[Node] = []
    visited: set[Node] = set()
    path: list[Node] = []
    iterators = [iter(roots)]
    while iterators:
        for node in iterators[-1]:
            if node not in visited:
                visited.add(node)
                path.append(node)
                iterators.append(iter(get_successors(node)))
                break
        else:
            iterators.pop()
            if path:
                order.append(path.pop())
    return order


def break_cycles[Node: Hashable](
    nodes: Iterable[Node],
    get_successors: Callable[[Node], Iterable[Node]],
    cut_cycle: Callable[[list[tuple[Node, Node]]], tuple[Node, Node] | None],
) -> None:
    """Search depth-first from `nodes`, and call `cut_cycle` with the edges of each cycle that the search closes.

    The edges are listed from the closing edge backwards. `cut_cycle` removes one of them from the graph and returns
    it, or returns None to leave the cycle. If it always removes one, the graph ends up acyclic.
    """
    is_finished: dict[Node, bool] = {}
    path: list[Node] = []
    iterators: list[Iterator[Node]] = [iter(nodes)]
    while iterators:
        node = next(iterators[-1], None)
        if node is None:
            iterators.pop()
            if path:
                is_finished[path.pop()] = True
        elif node not in is_finished:
            is_finished[node] = False
            path.append(node)
            iterators.append(iter(list(get_successors(node))))
        elif not is_finished[node]:
            cycle = [node]
            for ancestor in reversed(path):
                cycle.append(ancestor)
                if ancestor == node:
                    break
            removed_edge = cut_cycle([(source, target) for target, source in pairwise(cycle)])
            # The nodes below the removed edge are searched again when another edge reaches them.
            while removed_edge and path[-1] != removed_edge[0]:
                del is_finished[path.pop()]
                iterators.pop()


def find_two_coloring[Node: Hashable](edges: Iterable[tuple[Node, Node]]) -> dict[Node, bool]:
    """Color the nodes so that the ends of each edge differ, except for an edge that closes an odd cycle.

    The edges are added in order, so earlier ones take priority.
    """
    colors: dict[Node, bool] = {}
    components: dict[Node, list[Node]] = {}
    for first, second in edges:
        colors.setdefault(first, not colors.get(second, True))
        colors.setdefault(second, not colors[first])
        endpoint_components = (components.setdefault(first, [first]), components.setdefault(second, [second]))
        larger, smaller = sorted(endpoint_components, key=len, reverse=True)
        if larger is smaller:
            continue
        must_flip = colors[first] == colors[second]
        for node in smaller:
            colors[node] ^= must_flip
            components[node] = larger
        larger += smaller
    return colors


class UnionFind[Node: Hashable]:
    """Disjoint sets with path compression, in which the caller chooses the representatives."""

    def __init__(self) -> None:
        self._parents: dict[Node, Node] = {}

    def find(self, node: Node) -> Node:
        """Return the representative of the set of `node`."""
        root = node
        while root in self._parents:
            root = self._parents[root]
        while node in self._parents:
            parent = self._parents[node]
            self._parents[node] = root
            node = parent
        return root

    def union(self, kept: Node, merged: Node) -> None:
        """Merge the sets of the two nodes. The representative of `kept` represents the result."""
        kept, merged = self.find(kept), self.find(merged)
        if kept != merged:
            self._parents[merged] = kept
