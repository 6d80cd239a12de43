"""Optimises the allocations of a scheduled plan, and inserts its deallocations."""

from collections import defaultdict
from dataclasses import dataclass

from eqsat.dialects import control
from eqsat.ir import types
from eqsat.ir.operation import Value
from eqsat.ir.types import DYNAMIC, MemRefType, get_shape
from eqsat.support.search_config import SearchLimits
from eqsat.target import Target
from eqsat.transforms.bufferize.actions import Alloc, Bind, Dealloc, Dim
from eqsat.transforms.bufferize.builder import Builder, get_value
from eqsat.transforms.bufferize.conflicts import list_exposed_storages
from eqsat.transforms.bufferize.plan import Buffer, Ownership, Plan, PlanBlock, PlanOp
from eqsat.transforms.memory.arenas import ArenaPacker, LiveRanges, get_element_alignment
from eqsat.transforms.memory.liveness import BufferUses, compute_live_bytes, find_transferred_storages
from eqsat.transforms.memory.prices import BYTE_TYPE, MemoryPrices
from eqsat.transforms.memory.symbolic_sizes import infer_symbolic_sizes


@dataclass(slots=True)
class AllocArena:
    """Allocates as many bytes as the product of the sizes of `arena`."""

    arena: Buffer
    min_alignment: int

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        assert self.arena.memref_type
        byte_count = builder.emit_product(builder.emit_valid_sizes(self.arena))
        self.arena.value = builder.emit_alloc(self.arena.memref_type, [byte_count], self.min_alignment)


@dataclass(slots=True)
class ViewArena:
    """Defines `buffer` in `arena`, at the byte offset `offset` times `factors`."""

    buffer: Buffer
    arena: Buffer
    offset: int
    factors: tuple[Value, ...]

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        buffer, memref_type = self.buffer, self.buffer.memref_type
        assert memref_type
        sizes = [builder.emit_product(buffer.sizes)] if _is_dynamic_arena(buffer) else buffer.sizes
        offset = builder.emit_index(builder.emit_product([self.offset, *self.factors]))
        operands = [get_value(self.arena), offset, *builder.emit_dynamic_sizes(memref_type, sizes)]
        buffer.value = builder.emit_value("memref.view", operands, memref_type)


class MemoryPlanner:
    def __init__(self, plan: Plan, prices: MemoryPrices, target: Target, alignment: int, limits: SearchLimits) -> None:
        self._plan, self._prices, self._target, self._alignment, self._limits = plan, prices, target, alignment, limits
        self._uses = BufferUses(plan)
        self._owned = self._uses.owned
        self._escaping = find_transferred_storages(plan.root) | self._uses.escaping
        self._restricted = {
            storage for tensor in plan.restrict_operands for storage in list_exposed_storages(tensor.buffer)
        }
        """The operands of `to_tensor restrict`, whose bytes no other buffer may use afterwards."""

    def optimize_allocations(self) -> None:
        """Inner blocks come first, so that a hoisted allocation is optimised again in its new block."""
        for block in self._plan.list_blocks():
            self._pack_arenas(block)
            self._reuse_dead_buffers(block)
            if block.owner and block.owner.source.name in control.SEQUENTIAL_LOOPS:
                self._hoist_allocations(block, block.owner)

    def insert_deallocations(self) -> None:
        for block in reversed(self._plan.list_blocks()):
            self._insert_block_deallocations(block)

    def _is_temporary(self, storage: Buffer) -> bool:
        return storage.ownership is Ownership.ALLOCATED and storage not in self._escaping

    def _is_reusable(self, storage: Buffer) -> bool:
        return self._is_temporary(storage) and storage not in self._restricted

    def _pack_arenas(self, block: PlanBlock) -> None:
        live_ranges = self._uses.compute_live_ranges(block, block.ops)
        temporaries = {storage: live for storage, live in live_ranges.items() if self._is_reusable(storage)}
        others = [
            (live, self._prices.estimate_bytes(storage))
            for storage, live in live_ranges.items()
            if storage not in temporaries
        ]
        infer_symbolic_sizes(block, temporaries, self._limits)
        packer = ArenaPacker(temporaries, others, len(block.ops), self._alignment, self._prices, self._limits)
        arena_allocations: dict[PlanOp, PlanOp] = {}
        for size, offsets in packer.select_arenas(self._list_vectorizable_operands(block)):
            first = min(offsets, key=live_ranges.__getitem__)
            assert first.defining_op and first.symbolic_size
            factors = first.symbolic_size.factors
            arena_type = types.get_memref_type((DYNAMIC if factors else size,), BYTE_TYPE)
            plan_op = PlanOp(block, first.defining_op.source, None, dependencies=first.defining_op.dependencies)
            arena = Buffer(arena_type, plan_op, ownership=Ownership.ALLOCATED, block=block, memref_type=arena_type)
            arena.storage, arena.sizes = arena, (size, *factors)
            plan_op.action = AllocArena(arena, max(map(get_element_alignment, offsets)))
            arena_allocations[first.defining_op] = plan_op
            for storage, offset in offsets.items():
                assert storage.defining_op
                storage.defining_op.action = ViewArena(storage, arena, offset, factors)
                self._uses.add_use(block.ops[live_ranges[storage][1]], arena)
            self._owned[block] = [*(storage for storage in self._owned[block] if storage not in offsets), arena]
        ops = []
        for plan_op in block.ops:
            if plan_op in arena_allocations:
                ops.append(arena_allocations[plan_op])
            ops.append(plan_op)
        block.ops = ops

    def _list_vectorizable_operands(self, block: PlanBlock) -> list[tuple[Buffer, Buffer]]:
        """Return each input with the output, for the reductions whose innermost loop runs along a row of the output.

        LLVM does not vectorize such a loop if both are views of one allocation.
        """
        pairs = []
        for plan_op in block.ops:
            if not plan_op.source.maps:
                continue
            output_map = plan_op.source.maps[-1]
            if len(output_map.results) >= output_map.dims or output_map.positions[-1:] != (output_map.dims - 1,):
                continue
            row_length = get_shape(plan_op.source.operands[-1].type)[-1]
            if row_length == DYNAMIC or row_length > self._target.max_scalar_trip_count:
                for write in plan_op.writes:
                    pairs += [(read.tensor.buffer.storage, write.target.buffer.storage) for read in plan_op.reads]
        return pairs

    def _reuse_dead_buffers(self, block: PlanBlock) -> None:
        """Replace an allocation by a dead buffer of its type, if the longer live range does not raise the peak."""
        live_ranges = self._uses.compute_live_ranges(block, block.ops)
        sizes = {storage: self._prices.estimate_bytes(storage) for storage in live_ranges}
        live_bytes = compute_live_bytes(len(block.ops), zip(live_ranges.values(), sizes.values(), strict=True))
        peak = max(live_bytes)
        pools: dict[object, list[Buffer]] = defaultdict(list)
        bindings: dict[PlanOp, list[PlanOp]] = defaultdict(list)
        for storage in sorted(live_ranges, key=live_ranges.__getitem__):
            if storage.guard_loops or not _is_movable_allocation(storage):
                continue
            start, pool = live_ranges[storage][0], pools[storage.memref_type, storage.sizes]
            if dead := self._find_dead_buffer(pool, live_ranges, start):
                gap = slice(live_ranges[dead][1] + 1, start)
                if max(live_bytes[gap], default=0) + sizes[storage] <= peak:
                    assert storage.defining_op and dead.defining_op
                    live_bytes[gap] = [byte_count + sizes[storage] for byte_count in live_bytes[gap]]
                    pool.remove(dead)
                    self._owned[block].remove(dead)
                    # `storage` takes over the allocation of `dead`, which becomes another name of it.
                    storage.defining_op.action, storage.defining_op = None, dead.defining_op
                    dead.defining_op.action = Alloc(storage)
                    bindings[dead.defining_op].insert(0, PlanOp(block, dead.defining_op.source, Bind(dead, storage)))
            if self._is_reusable(storage) and not _is_dynamic_arena(storage):
                pool.append(storage)
        block.ops = [new_op for plan_op in block.ops for new_op in (plan_op, *bindings.get(plan_op, ()))]

    def _find_dead_buffer(self, pool: list[Buffer], live_ranges: LiveRanges, op_index: int) -> Buffer | None:
        """Return the buffer of `pool` whose last use is the latest before `op_index`."""
        if self._limits.is_exceeded("max_reuse_candidates", len(pool)):
            pool = pool[len(pool) - self._limits.config.max_reuse_candidates :]
        dead_buffers = (storage for storage in pool if live_ranges[storage][1] < op_index)
        return max(dead_buffers, key=lambda storage: live_ranges[storage][1], default=None)

    def _hoist_allocations(self, block: PlanBlock, loop: PlanOp) -> None:
        """Move the allocations with loop-invariant sizes from `block` to before `loop`."""
        yielded = {buffer.storage for buffer in block.terminator.transferred_buffers} if block.terminator else set()
        transferred = find_transferred_storages(loop)
        freed_arguments = [
            storage for storage in self._owned[block] if storage in block.arguments and storage not in transferred
        ]
        for storage in list(self._owned[block]):
            if not (_is_movable_allocation(storage) and _has_invariant_sizes(storage, block)):
                continue
            if self._is_temporary(storage):
                if _has_computed_sizes(storage) and not all(control.get_trip_counts(loop.source)):
                    # If the loop does not execute, such a size may be negative or too large to allocate.
                    if loop.source.name != "scf.for":
                        continue
                    storage.guard_loops += (loop.source,)
                self._move_before_loop(storage, loop)
                self._uses.add_use(loop, storage)
            elif storage in yielded:
                spare = next((argument for argument in freed_arguments if _has_same_sizes(argument, storage)), None)
                if spare:
                    freed_arguments.remove(spare)
                    self._double_buffer(storage, spare, block, loop)

    def _move_before_loop(self, storage: Buffer, loop: PlanOp) -> None:
        allocation = storage.defining_op
        assert allocation
        self._owned[allocation.block].remove(storage)
        allocation.block.ops.remove(allocation)
        allocation.block = storage.block = loop.block
        loop.block.ops.insert(loop.block.ops.index(loop), allocation)
        self._owned[loop.block].append(storage)

    def _double_buffer(self, storage: Buffer, spare: Buffer, block: PlanBlock, loop: PlanOp) -> None:
        """Make `storage` a new iteration argument, which receives the previous iteration's dead argument `spare`."""
        allocation, terminator = storage.defining_op, block.terminator
        assert allocation and terminator
        initial = Buffer(storage.tensor_type, allocation, ownership=Ownership.ALLOCATED)
        result = Buffer(storage.tensor_type, loop, ownership=Ownership.RECEIVED)
        for buffer in (initial, result):
            buffer.storage, buffer.block = buffer, loop.block
            buffer.memref_type, buffer.sizes, buffer.layout = storage.memref_type, storage.sizes, storage.layout
        self._owned[block].append(initial)
        self._move_before_loop(initial, loop)
        allocation.action = Alloc(initial)
        storage.defining_op, storage.ownership = None, Ownership.RECEIVED
        self._owned[loop.block].append(result)
        for plan_op, buffer in ((loop, initial), (terminator, spare)):
            plan_op.operands.append(buffer)
            plan_op.transferred_buffers.append(buffer)
            self._uses.add_use(plan_op, buffer)
            self._escaping.add(buffer)
        block.arguments.append(storage)
        loop.results.append(result)
        for other_block in loop.list_blocks():
            if other_block is not block and other_block.terminator:
                forwarded = Buffer(storage.tensor_type, None, layout=storage.layout)
                other_block.arguments.append(forwarded)
                other_block.terminator.operands.append(forwarded)

    def _insert_block_deallocations(self, block: PlanBlock) -> None:
        """Free each storage that `block` owns directly after its last use, unless that use transfers it."""
        deallocations: dict[int, list[PlanOp]] = defaultdict(list)
        transfers = {storage: plan_op for plan_op in block.ops for storage in find_transferred_storages(plan_op)}
        for storage, (_, last) in self._uses.compute_live_ranges(block, block.ops).items():
            if storage in self._uses.escaping:
                continue
            if transfer := transfers.get(storage):
                if all(buffer.storage is not storage for buffer in transfer.transferred_buffers):
                    # One region of a branch transfers it, so the others must free it.
                    for nested_block in transfer.list_blocks():
                        self._owned[nested_block].append(storage)
                continue
            source = block.ops[max(last, 0)].source
            if last >= 0 and block.ops[last] is block.terminator:
                last -= 1
            deallocations[last].append(PlanOp(block, source, Dealloc(storage)))
        ops = deallocations[-1]
        for index, plan_op in enumerate(block.ops):
            ops += [plan_op, *deallocations.get(index, ())]
        block.ops = ops


def _is_dynamic_arena(storage: Buffer) -> bool:
    """Such a buffer has rank 1, and its `sizes` are the factors of its length."""
    return len(storage.sizes) != len(get_shape(storage.tensor_type))


def _is_movable_allocation(storage: Buffer) -> bool:
    """An unranked allocation is not movable, since it reads the sizes of another buffer."""
    allocation = storage.defining_op
    return storage.ownership is Ownership.ALLOCATED and allocation is not None and not allocation.used_buffers


def _has_computed_sizes(storage: Buffer) -> bool:
    """Return whether some size of `storage` is neither a constant nor the size of an existing buffer."""
    assert storage.defining_op
    actions = (producer.action for producer, _ in storage.defining_op.dependencies)
    queried_sizes = {action.result for action in actions if isinstance(action, Dim)}
    return not all(
        isinstance(size, int) or size in queried_sizes or (size.op and size.op.name in ("tensor.dim", "memref.dim"))
        for size in storage.sizes
    )


def _has_invariant_sizes(storage: Buffer, block: PlanBlock) -> bool:
    """The bounds of the guard loops count as sizes."""
    assert storage.defining_op
    bounds = [bound for loop in storage.guard_loops for bound in loop.operands[:2]]
    if any(size is argument for size in (*storage.sizes, *bounds) for argument in block.arguments):
        return False
    if any(bound.op is plan_op.source for bound in bounds for plan_op in block.ops):
        return False
    is_static = all(isinstance(size, int) for size in storage.sizes)
    return is_static or all(producer.block is not block for producer, _ in storage.defining_op.dependencies)


def _has_same_sizes(argument: Buffer, storage: Buffer) -> bool:
    is_static = isinstance(storage.memref_type, MemRefType) and storage.memref_type.static
    return argument.memref_type is storage.memref_type and (is_static or argument.sizes == storage.sizes)
