"""The cycles of a loop nest under a schedule: instruction throughput, the latency of reductions, and cache misses."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from eqsat.cost.caches import LINE_BYTES, PAGE_BYTES, Level, MissCycles, Stream, add_miss_cycles, estimate_miss_cycles
from eqsat.cost.instructions import CYCLES_PER_OPERATION, get_latency, get_scalar_cycles, get_vector_cycles
from eqsat.cost.site import ScheduleEstimate
from eqsat.ir.operation import Op
from eqsat.ir.polynomial import Polynomial
from eqsat.ir.types import get_byte_width
from eqsat.kernels.nest import Access, LoopNest, Node, walk_dependencies
from eqsat.kernels.schedule import (
    TRANSPOSE_BLOCK,
    AccessPattern,
    Schedule,
    classify_access,
    find_constant_nodes,
    find_packed_nodes,
    list_constant_strides,
    list_dynamic_tile_sizes,
)
from eqsat.target import Target

_LOAD_CYCLES, _STORE_CYCLES, _SHUFFLE_CYCLES, _ISSUE_CYCLES = 0.5, 1.0, 0.5, 0.2
_MASKED_STORE_CYCLES = 8.0
_SPILL_CYCLES = 2.0
_COMBINING_CYCLES = 1.0
_LOOP_ENTRY_CYCLES = 2.0
_CYCLES_PER_EMITTED_OP = 1.0
"""For the instruction cache. It also makes the shorter code win a tie, which LLVM compiles sooner."""
_OVERLAPPED_STEPS = 16
"""Out-of-order execution overlaps the dependence chains of reductions that are about this short."""
_PACK_STALL_FACTOR = 4.0
"""A pack has no arithmetic to hide its misses behind, and its source, such as a weight, is often in no cache."""
_MAX_EXTENT = 2**40
_MAX_INSTRUCTIONS_PER_OP = 32
_IRREGULAR_STRIDE = PAGE_BYTES + LINE_BYTES


@dataclass(slots=True)
class _Work:
    """The busy cycles of each execution unit, and the number of instructions."""

    load: float = 0.0
    store: float = 0.0
    arithmetic: float = 0.0
    instructions: float = 0.0

    def add(self, other: _Work, count: float) -> None:
        self.load += other.load * count
        self.store += other.store * count
        self.arithmetic += other.arithmetic * count
        self.instructions += other.instructions * count

    @property
    def cycles(self) -> float:
        bounds = (self.load, self.store, self.arithmetic, self.instructions * _ISSUE_CYCLES)
        return 0.85 * max(bounds) + 0.15 * sum(bounds)


class ScheduleEstimator:
    """Estimates the schedules of one nest."""

    def __init__(
        self, nest: LoopNest, target: Target, dynamic_size: int, extents: Mapping[int, int] | None = None
    ) -> None:
        """Each dynamic size counts as `dynamic_size`, unless `extents` gives that of its loop."""
        self._nest, self._target, self._dynamic_size = nest, target, dynamic_size
        self.extents = [
            (extents or {}).get(position) or max(1, min(_MAX_EXTENT, self._estimate(loop.extent)))
            for position, loop in enumerate(nest.loops)
        ]
        self._streams = {access: self._create_stream(access) for access in nest.accesses}
        chain = (node.definition for node in nest.carried_nodes)
        self._step_latency = sum(get_latency(op.name) for op in chain if isinstance(op, Op))

    def _estimate(self, polynomial: Polynomial) -> int:
        return polynomial.evaluate(lambda symbol: self._dynamic_size)

    def _create_stream(self, access: Access) -> Stream:
        element_bytes = get_byte_width(access.element)
        strides = tuple(
            _IRREGULAR_STRIDE if stride is None else abs(self._estimate(stride)) * element_bytes
            for stride in self._nest.get_strides(access.address)
        )
        return Stream(element_bytes, strides)

    def _list_streams(self, nodes: Iterable[Node]) -> list[Stream]:
        return [self._streams[node.definition] for node in nodes if isinstance(node.definition, Access)]

    def _get_block_size(self, schedule: Schedule, loop: int) -> int:
        return min(schedule.block[loop] or _MAX_EXTENT, self.extents[loop])

    def _count_blocks(self, schedule: Schedule, loops: Iterable[int]) -> int:
        return math.prod(math.ceil(self.extents[loop] / self._get_block_size(schedule, loop)) for loop in loops)

    def _estimate_misses(self, schedule: Schedule, streams: Sequence[Stream]) -> MissCycles:
        """`schedule.order` may omit loops."""
        tile = [min(size, extent) for size, extent in zip(schedule.tile, self.extents, strict=True)]
        levels = [
            Level(loop, self._get_block_size(schedule, loop), loop >= self._nest.parallel_count)
            for loop in reversed(schedule.order)
        ]
        levels += [Level(loop, self.extents[loop]) for loop in reversed(schedule.list_blocked_loops())]
        return estimate_miss_cycles(self._target, tile, levels, streams)

    def _get_dominant_tile_size(self, schedule: Schedule, loop: int) -> int:
        """A dynamic extent that is shorter than a tile runs in the smaller tiles of the remainder."""
        if self._nest.loops[loop].extent.constant is not None:
            return schedule.tile[loop]
        sizes = list_dynamic_tile_sizes(self._nest, schedule, loop, schedule.tile[loop])
        return next((size for size in sizes if size <= self.extents[loop]), sizes[-1])

    def estimate(self, offered: Schedule) -> ScheduleEstimate:
        schedule = offered._replace(
            tile=tuple(self._get_dominant_tile_size(offered, loop) for loop in range(len(offered.tile)))
        )
        nest, packed = self._nest, find_packed_nodes(self._nest, schedule)
        roots = [*nest.statements, *(nest.definitions.get(output.yielded) for output in nest.outputs)]
        constants = find_constant_nodes(nest, schedule)
        nodes = [node for node in walk_dependencies(filter(None, roots), packed) if node not in constants]
        compute = self._estimate_compute(schedule, nodes, packed + constants)
        streams = self._list_streams(nodes)
        for node in constants:
            element_bytes, tile_size = get_byte_width(node.results[0].type), schedule.tile[schedule.vector_loop]
            strides = [stride * element_bytes for stride in list_constant_strides(nest, node, schedule)]
            streams.append(Stream(element_bytes * tile_size, tuple(strides), tiled_loop=schedule.vector_loop))
        streams += [self._streams[output.access]._replace(is_output=True) for output in nest.outputs]
        scratch_bytes, pack_cycles = 0, 0.0
        for node in packed:
            element_bytes = get_byte_width(node.results[0].type)
            strides, size = [0] * len(nest.loops), element_bytes * schedule.tile[schedule.vector_loop]
            # The outer loops overwrite one panel, so only the loops inside them move this stream.
            for loop in reversed(nest.reduction_loops):
                if loop in node.loops:
                    strides[loop], size = size, size * self._get_block_size(schedule, loop)
            tile_size = schedule.tile[schedule.vector_loop]
            if schedule.packs_whole_block:
                strides[schedule.vector_loop] = size // tile_size
                size *= schedule.block[schedule.vector_loop] // tile_size
            streams.append(Stream(element_bytes * tile_size, tuple(strides), tiled_loop=schedule.vector_loop))
            scratch_bytes += size
            pack_cycles += self._estimate_pack(schedule, node)
        cycles = add_miss_cycles(compute, self._estimate_misses(schedule, streams)) + pack_cycles
        return ScheduleEstimate(offered, cycles, scratch_bytes)

    def _count_executions(self, schedule: Schedule, loops: Iterable[int], depth: int) -> tuple[int, int]:
        """Count the executions and the copies of an instruction that varies along `loops`, at loop depth `depth`."""
        execution_count = copy_count = 1
        for loop in schedule.order[:depth]:
            if loop in loops:
                step = schedule.lane_count if loop == schedule.vector_loop else 1
                execution_count *= math.ceil(self.extents[loop] / step)
                copy_count *= schedule.get_unroll_factor(loop)
            else:
                execution_count *= math.ceil(self.extents[loop] / schedule.tile[loop])
        return execution_count, copy_count

    def _estimate_compute(self, schedule: Schedule, nodes: Sequence[Node], packed: Sequence[Node]) -> float:
        nest, loop_count = self._nest, len(self._nest.loops)
        work_by_depth = [_Work() for _ in range(loop_count + 1)]
        depths = {loop: depth for depth, loop in enumerate(schedule.order, 1)}
        emitted_count, operand_registers = 0.0, 0

        def add(work: _Work, loops: Iterable[int]) -> int:
            nonlocal emitted_count
            depth = max((depths[loop] for loop in loops), default=0)
            execution_count, copy_count = self._count_executions(schedule, loops, depth)
            work_by_depth[depth].add(work, execution_count)
            emitted_count += copy_count * min(work.instructions, _MAX_INSTRUCTIONS_PER_OP)
            return copy_count

        for node in packed:
            operand_registers += add(_Work(load=_LOAD_CYCLES, instructions=1), node.loops)
        for node in nodes:
            copy_count = add(self._get_node_work(schedule, node, schedule.tile), node.loops)
            if isinstance(node.definition, Access) and schedule.vector_loop in node.loops:
                is_reused = any(schedule.tile[loop] > 1 for loop in range(loop_count) if loop not in node.loops)
                is_transposed = classify_access(nest, node.definition, schedule) is AccessPattern.TRANSPOSED
                operand_registers += copy_count if is_reused or is_transposed else 0
        parallel_loops = range(nest.parallel_count)
        accumulator_count, is_split = 0, schedule.vector_loop in nest.reduction_loops
        partial_count = schedule.get_unroll_factor(schedule.vector_loop) if is_split else 1
        block_count = self._count_blocks(schedule, nest.reduction_loops)
        for output in nest.outputs:
            work = _Work()
            work.add(self._get_access_work(schedule, output.access, schedule.tile, is_store=True), block_count)
            if output.accumulator and (block_count > 1 or not output.initial):
                work.add(self._get_access_work(schedule, output.access, schedule.tile), block_count)
            if is_split:
                work.arithmetic += _COMBINING_CYCLES * (partial_count + schedule.lane_count.bit_length())
            loops = range(loop_count) if nest.is_sequential else parallel_loops
            accumulator_count += add(work, loops) * partial_count
        for depth in range(1, loop_count + 1):
            trip_count = self._count_executions(schedule, (), depth)[0]
            work_by_depth[depth].instructions += 2 * trip_count
            if self.extents[schedule.order[depth - 1]] > schedule.tile[schedule.order[depth - 1]]:
                work_by_depth[depth - 1].arithmetic += (
                    _LOOP_ENTRY_CYCLES * self._count_executions(schedule, (), depth - 1)[0]
                )

        step_count = math.prod(self.extents[loop] for loop in nest.reduction_loops)
        if is_split:
            step_count = math.ceil(step_count / schedule.tile[schedule.vector_loop])
        tile_count = self._count_executions(schedule, (), nest.parallel_count)[0]
        innermost = work_by_depth.pop()
        if nest.reduction_loops:
            spill_count = max(0, accumulator_count + operand_registers + 2 - self._target.vector_register_count)
            spill = _Work(_LOAD_CYCLES, _STORE_CYCLES, _SPILL_CYCLES, instructions=2)
            innermost.add(spill, spill_count * self._count_executions(schedule, (), loop_count)[0])
        latency = tile_count * step_count * self._step_latency * step_count / (step_count + _OVERLAPPED_STEPS)
        cycles = max(innermost.cycles, latency) + 0.1 * latency + sum(work.cycles for work in work_by_depth)
        return cycles + emitted_count * _CYCLES_PER_EMITTED_OP

    def _get_node_work(self, schedule: Schedule, node: Node, tile: tuple[int, ...]) -> _Work:
        definition, lane_count = node.definition, schedule.lane_count
        if definition is None:
            return _Work()
        if isinstance(definition, Access):
            work = self._get_access_work(schedule, definition, tile)
            if schedule.vector_loop in node.loops and node.operands:
                work.add(_Work(arithmetic=CYCLES_PER_OPERATION, instructions=1), lane_count * len(node.operands))
            return work
        name = definition.name if isinstance(definition, Op) else "arith.addi"
        if schedule.vector_loop not in node.loops:
            cycles = get_scalar_cycles(name)
        elif node.is_speculatable or name in ("cf.assert", "arith.addi"):
            cycles = get_vector_cycles(name, lane_count)
        else:
            cycles = lane_count * (get_scalar_cycles(name) + _SHUFFLE_CYCLES)
        return _Work(arithmetic=cycles, instructions=max(1.0, cycles))

    def _get_access_work(
        self, schedule: Schedule, access: Access, tile: tuple[int, ...], is_store: bool = False
    ) -> _Work:
        """Of one vector."""
        pattern, lane_count = classify_access(self._nest, access, schedule, tile), schedule.lane_count
        move_count, shuffle_count = 1.0, 0.0
        if pattern is AccessPattern.TRANSPOSED:
            move_count = lane_count / TRANSPOSE_BLOCK
            shuffle_count = 1 + move_count
        elif pattern is AccessPattern.STRIDE_TWO and not is_store:
            move_count = shuffle_count = 2
        elif pattern in (AccessPattern.PER_LANE, AccessPattern.STRIDE_TWO):
            move_count = shuffle_count = lane_count
        work = _Work(arithmetic=shuffle_count * _SHUFFLE_CYCLES, instructions=move_count + shuffle_count)
        if not is_store:
            work.load = move_count * _LOAD_CYCLES
            return work
        work.store = move_count * _STORE_CYCLES
        if pattern is AccessPattern.CONTIGUOUS and self.extents[schedule.vector_loop] % lane_count:
            work.store += _MASKED_STORE_CYCLES / math.ceil(self.extents[schedule.vector_loop] / lane_count)
        return work

    def _estimate_pack(self, schedule: Schedule, packed: Node) -> float:
        nest = self._nest
        tile = tuple(
            TRANSPOSE_BLOCK if loop in nest.reduction_loops else size if loop == schedule.vector_loop else 1
            for loop, size in enumerate(schedule.tile)
        )
        reduction_loops = tuple(loop for loop in nest.reduction_loops if loop in packed.loops)
        order = schedule.order[: schedule.pack_depth] + reduction_loops
        if schedule.packs_whole_block:
            order = (*(loop for loop in order if loop != schedule.vector_loop), schedule.vector_loop)
        pack_schedule = schedule._replace(
            tile=tuple(size if loop in order else 1 for loop, size in enumerate(tile)), order=order
        )
        nodes = list(walk_dependencies([packed], find_constant_nodes(nest, schedule)))
        work = _Work(store=_STORE_CYCLES, instructions=1)
        for node in nodes:
            work.add(self._get_node_work(schedule, node, tile), 1)
        cycles = self._count_executions(pack_schedule, order, len(order))[0] * work.cycles
        misses = self._estimate_misses(pack_schedule, self._list_streams(nodes))
        cycles = add_miss_cycles(cycles, misses._replace(stall=misses.stall * _PACK_STALL_FACTOR))
        return cycles * self._count_blocks(schedule, schedule.order[schedule.pack_depth : nest.parallel_count])
