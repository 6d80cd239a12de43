"""Packs temporaries into arenas: allocations in which buffers with disjoint live ranges share bytes.

Offsets are assigned first-fit, in the better of two orders: by decreasing size, or by decreasing lifetime.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from eqsat.ir import types
from eqsat.ir.types import get_element_type
from eqsat.support.graphs import find_two_coloring
from eqsat.support.search_config import SearchLimits
from eqsat.transforms.bufferize.plan import Buffer, SymbolicSize
from eqsat.transforms.memory.liveness import LiveRange, compute_live_bytes
from eqsat.transforms.memory.prices import MemoryPrices

type LiveRanges = dict[Buffer, LiveRange]

_BUCKET_LENGTH = 64
"""Placed buffers are indexed by buckets of this many ops. It does not affect the offsets."""


class Arena(NamedTuple):
    """`size` and `offsets` are coefficients of the dynamic factors that all members share."""

    size: int
    offsets: dict[Buffer, int]


class _ArenaOption(NamedTuple):
    saving: float
    arena: Arena
    live_bytes: list[float]
    """At each op, with this arena."""


@dataclass(frozen=True)
class ArenaPacker:
    """Selects the arenas of a block with `op_count` ops."""

    temporaries: LiveRanges
    other_buffers: list[tuple[LiveRange, float]]
    """The live range and the size of each buffer that cannot be in an arena."""
    op_count: int
    alignment: int
    prices: MemoryPrices
    limits: SearchLimits

    def select_arenas(self, separate_pairs: list[tuple[Buffer, Buffer]]) -> list[Arena]:
        """The two buffers of each of `separate_pairs` get different arenas, if that costs little."""
        arenas, cost = self._select_greedily({})
        if not arenas or not separate_pairs:
            return arenas
        separate_arenas, separate_cost = self._select_greedily(find_two_coloring(separate_pairs))
        return separate_arenas if separate_cost <= cost * (1 + self.prices.vectorization_premium) else arenas

    def _select_greedily(self, colors: dict[Buffer, bool]) -> tuple[list[Arena], float]:
        """Return arenas whose members have one color, and the resulting cost of the temporaries and the peak."""
        prices = self.prices
        buffers = [(live_range, prices.estimate_bytes(storage)) for storage, live_range in self.temporaries.items()]
        live_bytes = compute_live_bytes(self.op_count, [*self.other_buffers, *buffers])
        max_peak = prices.max_peak_growth * max(live_bytes)
        cost = prices.peak_byte * max(live_bytes) + prices.allocated_byte * self._sum_bytes(self.temporaries)
        cost += prices.allocation * len(self.temporaries)
        arenas: list[Arena] = []
        ends = self._list_arena_ends()
        for members in self._group_temporaries(colors):
            while len(members) > 1:
                subsets = ({storage: live for storage, live in members.items() if live[1] < end} for end in ends)
                options = (self._evaluate_arena(subset, live_bytes) for subset in subsets if len(subset) > 1)
                allowed = (option for option in options if option.saving > 0 and max(option.live_bytes) <= max_peak)
                best = max(allowed, key=lambda option: option.saving, default=None)
                if best is None:
                    break
                arenas.append(best.arena)
                live_bytes, cost = best.live_bytes, cost - best.saving
                members = {storage: live for storage, live in members.items() if storage not in best.arena.offsets}
        return arenas, cost

    def _sum_bytes(self, storages: Iterable[Buffer]) -> float:
        return sum(map(self.prices.estimate_bytes, storages))

    def _list_arena_ends(self) -> list[int]:
        """Return op indices before which an arena might be freed: the block's end, and some other allocations."""
        starts = sorted({first for (first, _), _ in self.other_buffers if first > 0})
        stride = max(1, len(starts) // max(1, self.limits.config.arena_end_samples))
        if stride > 1:
            self.limits.record("arena_end_samples")
        return list(dict.fromkeys([self.op_count, *starts[::stride], *starts[-1:]]))

    def _group_temporaries(self, colors: dict[Buffer, bool]) -> list[LiveRanges]:
        """Return the sets of temporaries that may share an arena, the largest first."""
        groups: dict[object, LiveRanges] = defaultdict(dict)
        for storage, live_range in self.temporaries.items():
            if storage.symbolic_size:
                groups[storage.symbolic_size.product_key, colors.get(storage, False)][storage] = live_range
        return sorted(
            chain.from_iterable(map(_split_dynamic_group, groups.values())), key=self._sum_bytes, reverse=True
        )

    def _evaluate_arena(self, members: LiveRanges, live_bytes: list[float]) -> _ArenaOption:
        prices = self.prices
        by_size = sorted(members, key=lambda storage: (-_get_size(storage).coefficient, members[storage][0]))
        by_lifetime = sorted(
            members, key=lambda storage: (members[storage][0] - members[storage][1], -_get_size(storage).coefficient)
        )
        placements = (assign_offsets(order, members, self.alignment) for order in (by_size, by_lifetime))
        arena = min(placements, key=lambda placement: placement.size)
        arena_bytes = prices.estimate_bytes(by_size[0]) / _get_size(by_size[0]).coefficient * arena.size
        arena_range = (min(first for first, _ in members.values()), max(last for _, last in members.values()))
        replaced = ((live_range, -prices.estimate_bytes(storage)) for storage, live_range in members.items())
        changes = compute_live_bytes(self.op_count, [(arena_range, arena_bytes), *replaced])
        new_live_bytes = [old + change for old, change in zip(live_bytes, changes, strict=True)]
        saved_bytes = self._sum_bytes(members) - arena_bytes
        saving = prices.allocated_byte * saved_bytes - prices.peak_byte * (max(new_live_bytes) - max(live_bytes))
        saving += prices.allocation * (len(members) - 1) - prices.view * len(members)
        # An arena that reuses no byte would only hide from LLVM that its members do not alias.
        return _ArenaOption(saving if saved_bytes > 0 else 0.0, arena, new_live_bytes)


def _split_dynamic_group(members: LiveRanges) -> list[LiveRanges]:
    """A dynamic arena may be far larger than estimated, so it must not span an op at which no member is live."""
    if not _get_size(next(iter(members))).factors:
        return [members]
    groups: list[LiveRanges] = []
    group_end = -1
    for storage, (first, last) in sorted(members.items(), key=lambda item: item[1]):
        if first > group_end:
            groups.append({})
        groups[-1][storage], group_end = (first, last), max(group_end, last)
    return groups


def assign_offsets(order: Iterable[Buffer], live_ranges: LiveRanges, alignment: int) -> Arena:
    """Give each buffer in `order` the lowest aligned offset that is free throughout its live range."""
    offsets: dict[Buffer, int] = {}
    buckets: dict[int, list[tuple[int, int, LiveRange]]] = defaultdict(list)
    for storage in order:
        (first, last), size = live_ranges[storage], _get_size(storage).coefficient
        bucket_indices = range(first // _BUCKET_LENGTH, last // _BUCKET_LENGTH + 1)
        occupied = {
            (start, stop)
            for index in bucket_indices
            for start, stop, (other_first, other_last) in buckets[index]
            if other_first <= last and first <= other_last
        }
        offset, multiple = 0, max(alignment, get_element_alignment(storage))
        for start, stop in sorted(occupied):
            if offset + size <= start:
                break
            offset = max(offset, -(-stop // multiple) * multiple)
        offsets[storage] = offset
        for index in bucket_indices:
            buckets[index].append((offset, offset + size, (first, last)))
    return Arena(max(offset + _get_size(storage).coefficient for storage, offset in offsets.items()), offsets)


def get_element_alignment(storage: Buffer) -> int:
    return types.get_alignment(get_element_type(storage.tensor_type))


def _get_size(storage: Buffer) -> SymbolicSize:
    assert storage.symbolic_size
    return storage.symbolic_size
