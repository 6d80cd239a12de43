"""Liveness analysis of the storages of a plan."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate

from eqsat.transforms.bufferize.plan import Buffer, Plan, PlanBlock, PlanOp

type LiveRange = tuple[int, int]
"""The indices of the first and the last op at which a storage is live. A block argument is live from -1."""


class BufferUses:
    """The storages that each block owns, and that each op uses."""

    def __init__(self, plan: Plan) -> None:
        self.owned: dict[PlanBlock, list[Buffer]] = defaultdict(list)
        self.escaping: set[Buffer] = set()
        self._used: dict[PlanOp, dict[Buffer, None]] = {}
        for buffer in plan.buffers:
            if buffer.parent is None and buffer.block and buffer.ownership.is_owned:
                self.owned[buffer.block].append(buffer)
        for block in plan.list_blocks():
            for plan_op in block.ops:
                for buffer in plan_op.escaping_buffers:
                    self.escaping.update(buffer.list_storages())

    def get_used(self, plan_op: PlanOp) -> dict[Buffer, None]:
        """Return the storages that `plan_op` or a nested op uses."""
        if plan_op not in self._used:
            used = dict.fromkeys(storage for buffer in plan_op.used_buffers for storage in buffer.list_storages())
            for block in plan_op.list_blocks():
                for nested in block.ops:
                    used.update(self.get_used(nested))
            self._used[plan_op] = used
        return self._used[plan_op]

    def add_use(self, plan_op: PlanOp, storage: Buffer) -> None:
        self.get_used(plan_op)[storage] = None

    def compute_live_ranges(self, block: PlanBlock, ops: Sequence[PlanOp]) -> dict[Buffer, LiveRange]:
        """Return the live range of each storage that `block` owns, if its ops are in the order `ops`."""
        indices: dict[PlanOp | None, int] = {plan_op: index for index, plan_op in enumerate(ops)}
        live_ranges = {}
        for storage in self.owned[block]:
            start = indices.get(storage.defining_op, -1)
            live_ranges[storage] = (start, start)
        for index, plan_op in enumerate(ops):
            for storage in self.get_used(plan_op):
                if storage in live_ranges:
                    live_ranges[storage] = (live_ranges[storage][0], index)
        return live_ranges


def find_transferred_storages(plan_op: PlanOp) -> set[Buffer]:
    """Return the storages whose ownership `plan_op` or a nested op passes on."""
    storages = {buffer.storage for buffer in plan_op.transferred_buffers}
    for block in plan_op.list_blocks():
        for nested in block.ops:
            storages |= find_transferred_storages(nested)
    return storages


def compute_live_bytes(op_count: int, buffers: Iterable[tuple[LiveRange, float]]) -> list[float]:
    """Return the live bytes at each op and after the last, given the live range and the size of each buffer."""
    changes = [0.0] * (op_count + 1)
    for (first, last), byte_count in buffers:
        changes[max(first, 0)] += byte_count
        changes[last + 1] -= byte_count
    return list(accumulate(changes))
