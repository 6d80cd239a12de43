"""The live range of each allocation in a bufferized program, over the textual order of its ops."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from eqsat.cost import Estimates
from eqsat.cost.footprint import BufferSizes
from eqsat.dialects import control, storage
from eqsat.ir.operation import Op, Value, get_blocks, walk
from eqsat.ir.traversal import walk_outside_payloads
from eqsat.ir.types import is_memref
from eqsat.support.graphs import list_post_order
from eqsat.transforms.memory.liveness import compute_live_bytes


@dataclass(frozen=True)
class BufferLifetime:
    location: str
    type: str
    byte_count: int
    first: int
    last: int
    """`first` and `last` index `Timeline.op_names`. `last` is the last use of a value that may alias the buffer."""
    arena_index: int | None
    """For a view into an arena, the index of the arena in `Timeline.buffers`."""


@dataclass(frozen=True)
class Timeline:
    function: str
    op_names: tuple[str, ...]
    buffers: tuple[BufferLifetime, ...]
    live_bytes: tuple[float, ...]
    """At each op, the total size of the function's own live allocations."""

    @property
    def peak(self) -> float:
        return max(self.live_bytes)


def build_timelines(program: Op, estimates: Estimates) -> tuple[Timeline, ...]:
    """Return a timeline for each function of `program` that allocates."""
    sizes = BufferSizes(program, estimates)
    timelines = (_build_timeline(op, sizes) for op in walk(program) if op.name in control.FUNCTIONS)
    return tuple(timeline for timeline in timelines if timeline.buffers)


def _build_timeline(function: Op, sizes: BufferSizes) -> Timeline:
    _, *ops = walk_outside_payloads(function)
    direct_aliases: dict[Value, list[Value]] = defaultdict(list)
    last_uses: dict[Value, int] = {}
    for index, op in enumerate(ops):
        users = [op] if op.maps is None else walk(op)
        last_uses.update((operand, index) for user in users for operand in user.operands)
        for source, target in _list_alias_edges(op):
            if is_memref(target.type):
                direct_aliases[source].append(target)
    buffers: list[BufferLifetime] = []
    allocation_indices: dict[Value, int] = {}
    for index, op in enumerate(ops):
        if op.name == "memref.alloc" or (op.name == "memref.view" and op.result in allocation_indices):
            aliases = list_post_order([op.result], direct_aliases.__getitem__)
            last_use = max(index, *(last_uses.get(alias, index) for alias in aliases))
            arena_index, byte_count = allocation_indices.get(op.result), sizes.get_byte_count(op.result)
            for alias in aliases:
                allocation_indices.setdefault(alias, len(buffers))
            location = op.format_location()
            buffers.append(BufferLifetime(location, op.result.type.text, byte_count, index, last_use, arena_index))
    ranges = (((buffer.first, buffer.last), buffer.byte_count) for buffer in buffers if buffer.arena_index is None)
    live_bytes = compute_live_bytes(len(ops), ranges)[:-1]
    return Timeline(function.get("sym_name"), tuple(op.name for op in ops), tuple(buffers), tuple(live_bytes))


def _list_alias_edges(op: Op) -> Iterable[tuple[Value, Value]]:
    """Return the pairs of a value and a result or block argument of `op` that may alias it."""
    if op.name in control.CALLS or op.name in storage.ALLOCATIONS or op.maps is not None:
        return []
    if transfers := control.list_transfers(op):
        return [edge for sources, targets in transfers for edge in zip(sources, targets, strict=True)]
    sources = [*op.operands, *(value for terminator in control.list_exits(op) for value in terminator.operands)]
    return product(sources, [*op.results, *(argument for block in get_blocks(op) for argument in block.arguments)])
