"""Searches the permutations of the rule groups, and finds the pairs of groups whose order affects the cost."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, permutations

type Permutation = tuple[str, ...]


@dataclass(frozen=True)
class GroupPair:
    """Running `first` directly before `second` is cheaper than the reverse, with all other passes unchanged."""

    first: str
    second: str
    saving: float
    """The largest difference in cost that was observed."""
    order: str
    """The cheaper of the two orders that have this difference."""


def format_order(groups: Sequence[str]) -> str:
    return "; ".join(groups)


def is_cheaper(cost: float, other_cost: float) -> bool:
    """Return whether `cost` is below `other_cost` by more than a rounding error."""
    return cost < other_cost and not math.isclose(cost, other_cost, rel_tol=1e-9)


def generate_batches(
    groups: Permutation, budget: int, seed: int, costs: Mapping[Permutation, float]
) -> Iterator[list[Permutation]]:
    """Yield at most `budget` permutations of `groups`. The caller adds each batch to `costs` before the next.

    If `budget` does not cover them all, half of it is a uniform sample, and the rest is hill climbing from the best.
    """
    if math.factorial(len(groups)) <= budget:
        yield list(permutations(groups))
        return
    rng = random.Random(seed)
    visited: set[Permutation] = set()

    def take_unvisited(candidates: Iterator[Permutation], count: int) -> list[Permutation]:
        batch = []
        for order in islice((candidate for candidate in candidates if candidate not in visited), count):
            visited.add(order)
            batch.append(order)
        return batch

    def sample_permutations() -> Iterator[Permutation]:
        yield groups
        while True:
            yield tuple(rng.sample(groups, len(groups)))

    yield take_unvisited(sample_permutations(), (budget + 1) // 2)
    while remaining_count := budget - len(visited):
        best_order = min(costs, key=costs.__getitem__, default=groups)
        neighbors = take_unvisited(_generate_neighbors(best_order, rng), remaining_count)
        yield neighbors or take_unvisited(sample_permutations(), remaining_count)


def _generate_neighbors(order: Permutation, rng: random.Random) -> Iterator[Permutation]:
    """For each pair of groups, yield the two orders in which they are adjacent. Those also measure the pair."""
    index_pairs = list(combinations(range(len(order)), 2))
    rng.shuffle(index_pairs)
    for first, second in index_pairs:
        suffix = (*order[first + 1 : second], *order[second + 1 :])
        yield (*order[:first], order[first], order[second], *suffix)
        yield (*order[:first], order[second], order[first], *suffix)


def find_order_sensitive_pairs(costs: Mapping[Permutation, float]) -> tuple[GroupPair, ...]:
    """Return the adjacent groups whose swap raises the cost of some order in `costs`, the largest saving first."""
    pairs: dict[Permutation, GroupPair] = {}
    for order, cost in costs.items():
        for index in range(len(order) - 1):
            first, second = key = order[index : index + 2]
            swapped_cost = costs.get((*order[:index], second, first, *order[index + 2 :]), cost)
            saving = swapped_cost - cost
            if is_cheaper(cost, swapped_cost) and (key not in pairs or is_cheaper(pairs[key].saving, saving)):
                pairs[key] = GroupPair(first, second, saving, format_order(order))
    return tuple(sorted(pairs.values(), key=lambda pair: -pair.saving))
