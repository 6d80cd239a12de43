"""Verifies a scheduled plan independently of the conflict analysis.

The verifier replays the stores in order, and checks that each op finds the version that it expects.
"""

from bisect import bisect
from collections import defaultdict
from itertools import product, starmap, takewhile
from operator import attrgetter
from typing import NamedTuple

from eqsat.support.errors import InternalError
from eqsat.transforms.bufferize.plan import Buffer, MemoryVersion, Plan, PlanBlock, PlanOp, PlanTensor, Write
from eqsat.transforms.bufferize.subset_analysis import SubsetPath, are_disjoint, contains, is_empty


class _Store(NamedTuple):
    time: int
    view: Buffer
    block: PlanBlock


class _CachedQuery(NamedTuple):
    """`stores` are those with a time in (`start`, `end`] that do not lie in `subview`."""

    subview: Buffer
    start: int
    end: int
    stores: list[_Store]


_GET_TIME = attrgetter("time")


def verify_plan(plan: Plan) -> None:
    """Raise InternalError if an op of `plan` would access a buffer illegally."""
    _PlanVerifier().replay_op(plan.root)


def _are_in_different_branches(first: PlanBlock, second: PlanBlock) -> bool:
    branches = {block.owner: block for block in second.list_ancestors() if not block.may_repeat}
    return first is not second and any(
        branches.get(block.owner, block) is not block and not block.may_repeat for block in first.list_ancestors()
    )


def _lies_in(view: Buffer, subview: Buffer) -> bool:
    return any(contains(subview.path, ancestor.path) for ancestor in view.list_ancestors())


class _PlanVerifier:
    def __init__(self) -> None:
        self._time = 0
        self._times: dict[PlanOp | PlanBlock, int] = {}
        self._stores: dict[Buffer, list[_Store]] = defaultdict(list)
        """The stores to each storage, in order of time."""
        self._store_log: list[Buffer] = []
        self._inherited_clobbers: dict[MemoryVersion, list[Buffer]] = defaultdict(list)
        """The views that had already been clobbered in the version from which a version was derived."""
        self._bounds: dict[Buffer, list[SubsetPath]] = {}
        self._cached_queries: dict[Buffer, _CachedQuery] = {}

    def replay_op(self, plan_op: PlanOp) -> None:
        for read in plan_op.reads:
            self._check(not self._find_clobbers(read.tensor), plan_op, "read an overwritten buffer")
            for write in plan_op.writes:
                is_disjoint = not write.stored_view or self._are_disjoint(read.tensor.buffer, write.stored_view)
                is_safe = is_disjoint or write in read.elementwise_writes
                self._check(is_safe, plan_op, "overwrite elements that it has yet to read")
        for write in plan_op.writes:
            self._check_write(write)
        self._time += 1
        for write in plan_op.writes:
            if write.stored_view:
                self._append_store(_Store(self._time, write.stored_view, plan_op.block))
        self._replay_blocks(list(plan_op.list_blocks()))
        self._times[plan_op] = self._time

    def _replay_blocks(self, blocks: list[PlanBlock]) -> None:
        """A region of a branch does not see the stores of the others. The ops after the branch see all of them."""
        hidden_stores: list[_Store] = []
        are_exclusive = not any(block.may_repeat for block in blocks)
        for block in blocks:
            log_length, self._times[block] = len(self._store_log), self._time
            for plan_op in block.ops:
                self.replay_op(plan_op)
            self._cached_queries.clear()
            while are_exclusive and len(self._store_log) > log_length:
                hidden_stores.append(self._stores[self._store_log.pop()].pop())
        for store in sorted(hidden_stores, key=_GET_TIME):
            self._append_store(store)

    def _append_store(self, store: _Store) -> None:
        self._stores[store.view.storage].append(store)
        self._store_log.append(store.view.storage)

    def _check_write(self, write: Write) -> None:
        plan_op, target = write.op, write.target
        self._check(target.version.is_writable, plan_op, "write a read-only buffer")
        blocks = takewhile(lambda block: block is not target.version.block, plan_op.block.list_ancestors())
        is_in_loop = any(block.may_repeat for block in blocks)
        self._check(not is_in_loop, plan_op, "overwrite elements that its next iteration reads")
        subview = write.excluded_view or (write.stored_view if write.stored_view is not target.buffer else None)
        if subview and write.result:
            self._inherited_clobbers[write.result] += self._find_clobbers(target, subview)
        else:
            self._check(not self._find_clobbers(target), plan_op, "update an overwritten buffer")

    def _check(self, condition: bool, plan_op: PlanOp, violation: str) -> None:
        if not condition:
            source = plan_op.source
            raise InternalError(f"{source.name} would {violation}", source.get_source_location())

    def _find_clobbers(self, tensor: PlanTensor, replaced: Buffer | None = None) -> list[Buffer]:
        """Return the views whose stores have destroyed elements of `tensor` outside the subview `replaced`."""
        start = self._times[tensor.producer or tensor.version.block]
        defining_block = tensor.producer.block if tensor.producer else tensor.version.block
        storage, inherited = tensor.buffer.storage, self._inherited_clobbers[tensor.version]
        if replaced:
            stores = self._list_stores_outside(storage, replaced, start)
            inherited = [view for view in inherited if not _lies_in(view, replaced)]
        else:
            stores = self._list_stores(storage, start, self._time)
        views = inherited + [view for _, view, block in stores if not _are_in_different_branches(block, defining_block)]
        return [view for view in views if not self._are_disjoint(view, tensor.buffer)]

    def _list_stores(self, storage: Buffer, start: int, end: int) -> list[_Store]:
        stores = self._stores[storage]
        return stores[bisect(stores, start, key=_GET_TIME) : bisect(stores, end, key=_GET_TIME)]

    def _list_stores_outside(self, storage: Buffer, subview: Buffer, start: int) -> list[_Store]:
        """Subviews are usually nested, so the cached query with the longest time range filters out most stores."""
        cached = self._cached_queries.get(storage)
        if cached and start <= cached.start and _lies_in(cached.subview, subview):
            earlier_stores = self._list_stores(storage, start, cached.start)
            stores = [*earlier_stores, *cached.stores, *self._list_stores(storage, cached.end, self._time)]
        else:
            stores = self._list_stores(storage, start, self._time)
        stores = [store for store in stores if not _lies_in(store.view, subview)]
        if not cached or self._time - start >= cached.end - cached.start:
            self._cached_queries[storage] = _CachedQuery(subview, start, self._time, stores)
        return stores

    def _are_disjoint(self, first: Buffer, second: Buffer) -> bool:
        pairs = product(self._get_bounds(first), self._get_bounds(second))
        return first.storage is not second.storage or any(starmap(are_disjoint, pairs))

    def _get_bounds(self, view: Buffer) -> list[SubsetPath]:
        """Return the path of `view`, and those of its ancestors that `contains` cannot derive from it."""
        unvisited = list(takewhile(lambda buffer: buffer not in self._bounds, view.list_ancestors()))
        for buffer in reversed(unvisited):
            outer_paths = self._bounds[buffer.parent] if buffer.parent else []
            independent_paths = (path for path in outer_paths if is_empty(path) or not contains(path, buffer.path))
            self._bounds[buffer] = [buffer.path, *independent_paths]
        return self._bounds[view]
