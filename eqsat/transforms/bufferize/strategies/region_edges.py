"""The strategies by which a tensor enters and leaves the regions of a branch or a loop."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from eqsat.dialects import control
from eqsat.ir.operation import Block, Value
from eqsat.ir.types import INDEX
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.plan import (
    Buffer,
    Insertion,
    MemoryVersion,
    Ownership,
    Plan,
    PlanBlock,
    PlanOp,
    PlanTensor,
    Reason,
)
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.requests import BufferRequest, Dependency, RegionEdgeRequest, RequestKind
from eqsat.transforms.bufferize.strategies.base import BufferStrategy, register_strategy
from eqsat.transforms.bufferize.views import Cast

REMOVED = Value(INDEX)
"""Replaces an operand, a block argument or a result that the plan op no longer has."""


@dataclass
class RegionEdge:
    """The state of one region edge while its op is planned."""

    request: RegionEdgeRequest
    reason: Reason
    initial: PlanTensor | None
    """The tensor for the request's `initial_buffer`."""
    result: PlanTensor | None = None
    block_entry: PlanTensor | None = None
    """With one shared buffer, its version at the start of the current block."""
    exit_tensors: list[PlanTensor] = field(default_factory=list)


class RegionEdgeStrategy(BufferStrategy):
    """The planning methods are called in the order of their definition, and those for blocks once for each block."""

    request_kinds: ClassVar[tuple[RequestKind, ...]] = (RequestKind.REGION_EDGE,)

    def plan_initial_buffer(self, planner: Planner, request: RegionEdgeRequest) -> PlanTensor | None:
        """Plan what precedes the op."""
        return None

    def enter_op(self, planner: Planner, edge: RegionEdge, plan_op: PlanOp) -> None:
        """Set the operand of `plan_op` for the initial value."""

    def enter_block(self, planner: Planner, edge: RegionEdge, block: Block) -> None:
        """Adjust the argument of the current block, which starts out as a buffer that the block owns."""

    def exit_block(self, planner: Planner, edge: RegionEdge, block: Block, terminator: PlanOp) -> Value | Buffer:
        """Return the operand of `terminator`."""
        raise NotImplementedError

    def exit_op(self, planner: Planner, edge: RegionEdge, plan_op: PlanOp, result: Value) -> Value | Buffer:
        """Set `edge.result` to the tensor for `result`, and return the result of `plan_op`."""
        raise NotImplementedError


@register_strategy
class Owned(RegionEdgeStrategy):
    """Transfers the ownership of a buffer. The receiver frees it."""

    tie_break_rank = 8
    fallback_rank = 1

    def list_dependencies(self, request: BufferRequest, function: FunctionState) -> Sequence[Dependency]:
        assert isinstance(request, RegionEdgeRequest)
        return list(request.exit_destinations.values())

    def plan_initial_buffer(self, planner: Planner, request: RegionEdgeRequest) -> PlanTensor | None:
        if request.operand_index is None or request.initial_buffer is None:
            return None
        return planner.plan_tensor(request.initial_buffer, memory_space="")

    def enter_op(self, planner: Planner, edge: RegionEdge, plan_op: PlanOp) -> None:
        if edge.initial and edge.request.operand_index is not None:
            plan_op.operands[edge.request.operand_index] = planner.transfer_ownership(plan_op, edge.initial)

    def enter_block(self, planner: Planner, edge: RegionEdge, block: Block) -> None:
        index = edge.request.argument_indices.get(block)
        if index is not None and (argument := block.arguments[index]) in planner.function.use_def.same_sizes:
            planner.tensors[argument].buffer.sizes = planner.get_sizes(argument)

    def exit_block(self, planner: Planner, edge: RegionEdge, block: Block, terminator: PlanOp) -> Value | Buffer:
        tensor = planner.plan_tensor(edge.request.exit_destinations[block], memory_space="")
        return planner.transfer_ownership(terminator, tensor.with_reason(edge.reason))

    def exit_op(self, planner: Planner, edge: RegionEdge, plan_op: PlanOp, result: Value) -> Value | Buffer:
        edge.result = planner.create_storage(result.type, plan_op, Ownership.RECEIVED)
        return edge.result.buffer


@register_strategy
class Pinned(RegionEdgeStrategy):
    """Uses one buffer, which is defined before the op, on both sides. In MLIR's terms, the values are equivalent."""

    tie_break_rank = 3

    def can_plan(self, request: BufferRequest) -> bool:
        return isinstance(request, RegionEdgeRequest) and None not in (request.initial_buffer, request.result_index)

    def may_be_legal(self, request: BufferRequest, function: FunctionState) -> bool:
        assert isinstance(request, RegionEdgeRequest) and request.initial_buffer
        return bool(request.initial_buffer.strategies)

    def list_dependencies(self, request: BufferRequest, function: FunctionState) -> Sequence[Dependency]:
        assert isinstance(request, RegionEdgeRequest) and request.initial_buffer
        dependencies = list(request.exit_insertions.values())
        if request.operand_index is None:
            dependencies.append(request.initial_buffer)
        return dependencies

    def plan_initial_buffer(self, planner: Planner, request: RegionEdgeRequest) -> PlanTensor | None:
        assert request.initial_buffer
        return planner.plan_tensor(request.initial_buffer)

    def enter_op(self, planner: Planner, edge: RegionEdge, plan_op: PlanOp) -> None:
        assert edge.initial
        if edge.request.operand_index is None:
            # The version is added to the plan in `exit_op`, after the versions from which it is derived.
            edge.result = PlanTensor(edge.initial.buffer, MemoryVersion(planner.block), plan_op)
        else:
            plan_op.operands[edge.request.operand_index] = REMOVED
            edge.result = planner.overwrite(plan_op, edge.initial)

    def enter_block(self, planner: Planner, edge: RegionEdge, block: Block) -> None:
        assert edge.initial and edge.result
        index = edge.request.argument_indices.get(block)
        if index is None:
            edge.block_entry = edge.initial
            return
        argument = block.arguments[index]
        planner.plan.buffers.remove(planner.tensors[argument].buffer)
        edge.block_entry = PlanTensor(edge.initial.buffer, planner.create_version(), None)
        edge.block_entry.version.defining_write = edge.result.version.defining_write
        planner.define(argument, edge.block_entry.with_reason(edge.reason))
        planner.block.arguments[index] = REMOVED

    def exit_block(self, planner: Planner, edge: RegionEdge, block: Block, terminator: PlanOp) -> Value | Buffer:
        assert edge.block_entry and edge.result
        request = edge.request
        result = planner.create_version() if request.argument_indices else edge.result.version
        source, target = planner.tensors[request.get_exit_value(block)], edge.block_entry.with_reason(edge.reason)
        insertion = planner.plan_insertion(request.exit_insertions[block], Insertion(source, target, None, result))
        terminator.dependencies.append((insertion, ()))
        return REMOVED

    def exit_op(self, planner: Planner, edge: RegionEdge, plan_op: PlanOp, result: Value) -> Value | Buffer:
        assert edge.result
        if not edge.request.argument_indices:
            planner.plan.versions.append(edge.result.version)
        return REMOVED


@dataclass(slots=True)
class _OutlivesRegion:
    """Every owned storage that `buffer` may lie in belongs to `outer_block` or to a block that encloses it."""

    buffer: Buffer
    outer_block: PlanBlock

    def is_satisfied(self, plan: Plan) -> bool:
        blocks = list(self.outer_block.list_ancestors())
        return all(storage.block in blocks for storage in self.buffer.list_storages() if storage.ownership.is_owned)


@register_strategy
class Aliased(RegionEdgeStrategy):
    """The result is a read-only alias of buffers that keep their owners. An arith.select plans this by itself."""

    request_kinds = (RequestKind.REGION_EDGE, RequestKind.SELECTION)
    tie_break_rank = 2
    fallback_rank = 3

    def can_plan(self, request: BufferRequest) -> bool:
        if isinstance(request, RegionEdgeRequest):
            return request.op.name in control.BRANCHES and request.initial_buffer is not None
        return super().can_plan(request)

    def list_dependencies(self, request: BufferRequest, function: FunctionState) -> Sequence[Dependency]:
        if isinstance(request, RegionEdgeRequest):
            return [request.get_exit_value(block) for block in request.exit_indices]
        return []

    def enter_op(self, planner: Planner, edge: RegionEdge, plan_op: PlanOp) -> None:
        edge.result = planner.create_alias(edge.request.tensor.type, plan_op, ())

    def exit_block(self, planner: Planner, edge: RegionEdge, block: Block, terminator: PlanOp) -> Value | Buffer:
        assert edge.result and edge.result.producer
        outer_block = edge.result.producer.block
        source = planner.tensors[edge.request.get_exit_value(block)].with_reason(edge.reason)
        edge.exit_tensors.append(source)
        if source.buffer.root.block is planner.block:
            self._hoist_static_allocation(source.buffer.root, outer_block)
        planner.require(_OutlivesRegion(source.buffer, outer_block), source)
        cast = planner.create_view(source, Cast(edge.result.buffer), source.buffer.tensor_type)
        planner.add_read(terminator, cast)
        return cast.buffer

    @staticmethod
    def _hoist_static_allocation(storage: Buffer, outer_block: PlanBlock) -> None:
        plan_op = storage.defining_op
        if storage.ownership is not Ownership.ALLOCATED or not plan_op or plan_op.used_buffers:
            return
        if all(isinstance(size, int) for size in storage.sizes):
            plan_op.dependencies.clear()
            plan_op.block.ops.remove(plan_op)
            outer_block.ops.append(plan_op)
            plan_op.block = storage.block = outer_block

    def exit_op(self, planner: Planner, edge: RegionEdge, plan_op: PlanOp, result: Value) -> Value | Buffer:
        assert edge.result
        edge.result.buffer.sources = tuple(source.buffer for source in edge.exit_tensors)
        edge.result.version.sources = tuple(edge.exit_tensors)
        return edge.result.buffer
