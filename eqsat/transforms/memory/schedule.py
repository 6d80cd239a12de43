"""List scheduling of the ops of each block, for a low peak of live memory."""

from collections import defaultdict, deque
from collections.abc import Iterable
from functools import partial
from itertools import islice

from eqsat.support.graphs import list_post_order
from eqsat.support.search_config import SearchLimits
from eqsat.transforms.bufferize.conflicts import Dependences
from eqsat.transforms.bufferize.plan import Buffer, Plan, PlanBlock, PlanOp
from eqsat.transforms.memory.liveness import BufferUses, compute_live_bytes
from eqsat.transforms.memory.prices import MemoryPrices


def schedule_plan(plan: Plan, dependences: Dependences, prices: MemoryPrices, limits: SearchLimits) -> None:
    """Give each block the order with the lowest peak, of up to three that respect `dependences`."""
    uses = BufferUses(plan)
    for block in plan.list_blocks():
        terminators = [block.terminator] if block.terminator else []
        eager_ops = [plan_op for plan_op in block.ops if not plan_op.is_lazy and plan_op is not block.terminator]
        result_ops = (
            sorted(dependences[block.terminator], key=lambda plan_op: plan_op.number) if block.terminator else []
        )
        # A lazy op that no op of this block depends on may still be needed in a later block.
        predecessors = {predecessor for plan_op in block.ops for predecessor in dependences[plan_op]}
        unused_ops = [plan_op for plan_op in block.ops if plan_op.is_lazy and plan_op not in predecessors]
        variants = [(eager_ops + result_ops, False)]
        if uses.owned[block]:
            variants += [(eager_ops + result_ops, True), (result_ops + eager_ops, True)]
        orders = [
            _ListScheduler(block, dependences, uses, prices, limits, prefer_freeing_ops).run(
                roots + unused_ops + terminators
            )
            for roots, prefer_freeing_ops in variants
        ]
        block.ops = min(orders, key=partial(_compute_peak, block, uses, prices))


def _compute_peak(block: PlanBlock, uses: BufferUses, prices: MemoryPrices, order: list[PlanOp]) -> float:
    live_ranges = uses.compute_live_ranges(block, order).items()
    return max(
        compute_live_bytes(
            len(order), ((live_range, prices.estimate_bytes(storage)) for storage, live_range in live_ranges)
        )
    )


class _ListScheduler:
    """Emits each root op directly after its dependences.

    If `prefer_freeing_ops` is true, it also schedules the last user of a buffer early when that frees more bytes than
    it allocates.
    """

    def __init__(
        self,
        block: PlanBlock,
        dependences: Dependences,
        uses: BufferUses,
        prices: MemoryPrices,
        limits: SearchLimits,
        prefer_freeing_ops: bool,
    ) -> None:
        self._block, self._dependences, self._uses, self._prices = block, dependences, uses, prices
        self._limits, self._prefer_freeing_ops = limits, prefer_freeing_ops
        self._scheduled: dict[PlanOp, None] = {}
        self._remaining_users: dict[Buffer, dict[PlanOp, None]] = defaultdict(dict)
        self._allocations: dict[PlanOp, Buffer] = {}
        if prefer_freeing_ops:
            owned = dict.fromkeys(uses.owned[block])
            self._allocations = {storage.defining_op: storage for storage in owned if storage.defining_op}
            for plan_op in block.ops:
                for storage in uses.get_used(plan_op):
                    if storage in owned and not (plan_op.is_lazy and storage.defining_op is plan_op):
                        self._remaining_users[storage][plan_op] = None

    def run(self, roots: Iterable[PlanOp]) -> list[PlanOp]:
        for root in roots:
            recent_ops = deque(self._schedule(list_post_order([root], self._list_unscheduled_predecessors)))
            while self._prefer_freeing_ops and recent_ops:
                recent_ops.extendleft(reversed(self._schedule_last_user(recent_ops.pop())))
        return list(self._scheduled)

    def _list_unscheduled_predecessors(self, plan_op: PlanOp) -> list[PlanOp]:
        """Lazy ops come last, which shortens the live ranges of new buffers."""
        predecessors = [other for other in self._dependences[plan_op] if other not in self._scheduled]
        return sorted(predecessors, key=lambda other: (other.is_lazy, other.number))

    def _schedule(self, ops: list[PlanOp]) -> list[PlanOp]:
        """Append those of `ops` that are not scheduled yet, and return them."""
        ops = [plan_op for plan_op in ops if plan_op not in self._scheduled]
        for plan_op in ops:
            self._scheduled[plan_op] = None
            if self._prefer_freeing_ops:
                for storage in self._uses.get_used(plan_op):
                    self._remaining_users[storage].pop(plan_op, None)
        return ops

    def _schedule_last_user(self, recent_op: PlanOp) -> list[PlanOp]:
        """Schedule and return the ops that end the live range of a buffer of `recent_op`, if that saves memory."""
        for storage in self._uses.get_used(recent_op):
            users = self._remaining_users[storage]
            examined_users = islice(users, self._limits.config.max_schedule_lookahead + 1)
            eager_users = [user for user in examined_users if not user.is_lazy]
            if len(eager_users) != 1 or eager_users[0] is self._block.terminator:
                continue
            if self._limits.is_exceeded("max_schedule_lookahead", len(users)):
                continue
            ops = self._list_if_ready(eager_users[0])
            if not ops or not users.keys() <= set(ops):
                continue
            allocations = (self._allocations[plan_op] for plan_op in ops if plan_op in self._allocations)
            if sum(map(self._prices.estimate_bytes, allocations)) < self._prices.estimate_bytes(storage):
                return self._schedule(ops)
        return []

    def _list_if_ready(self, root: PlanOp) -> list[PlanOp]:
        """Return `root` after its unscheduled predecessors if these are few and all lazy, and otherwise nothing."""
        max_op_count = self._limits.config.max_schedule_lookahead
        ops: dict[PlanOp, None] = {}
        stack = [(root, False)]
        while stack:
            plan_op, is_expanded = stack.pop()
            if plan_op in ops:
                continue
            if is_expanded:
                ops[plan_op] = None
            elif plan_op is not root and not plan_op.is_lazy:
                return []
            elif len(ops) > max_op_count or len(stack) > 4 * max_op_count:
                self._limits.record("max_schedule_lookahead")
                return []
            else:
                stack.append((plan_op, True))
                stack += [(other, False) for other in reversed(self._list_unscheduled_predecessors(plan_op))]
        return list(ops)
