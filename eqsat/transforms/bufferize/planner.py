"""Builds a `Plan`. The op interfaces and the strategies describe themselves through the methods of `Planner`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from eqsat.analysis.memory import Memory
from eqsat.extract.problem import Candidate
from eqsat.ir.operation import Block, Op, Value
from eqsat.ir.types import DYNAMIC, INDEX, TensorType, Type, get_shape, is_tensor
from eqsat.transforms.bufferize import layouts
from eqsat.transforms.bufferize.actions import Alloc, Copy, Dim, Rebuild, View
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.plan import (
    Action,
    Buffer,
    Condition,
    ExternalVersion,
    Insertion,
    MemoryVersion,
    Ownership,
    Plan,
    PlanBlock,
    PlanOp,
    PlanTensor,
    Read,
    Reason,
    Requirement,
    Size,
    Write,
)
from eqsat.transforms.bufferize.requests import BufferRequest
from eqsat.transforms.bufferize.subset_analysis import IndexAnalysis, is_whole_storage
from eqsat.transforms.bufferize.views import Cast, ViewTransform

if TYPE_CHECKING:
    from eqsat.transforms.bufferize.strategies import BufferStrategy


@dataclass(slots=True)
class _IsTransferable:
    """`buffer` is a whole storage that the plan owns, or if `allows_borrowed` is true, a borrowed one."""

    buffer: Buffer
    allows_borrowed: bool

    def is_satisfied(self, plan: Plan) -> bool:
        ownership = self.buffer.storage.ownership
        is_allowed = ownership.is_owned or (self.allows_borrowed and ownership is Ownership.BORROWED)
        return is_allowed and is_whole_storage(self.buffer.path)


class Planner:
    """`selection` has the candidate of each request. `is_live` tells which ops of `function` are planned."""

    def __init__(
        self, function: FunctionState, selection: Mapping[BufferRequest, Candidate], is_live: Callable[[Op], bool]
    ) -> None:
        self.function, self._selection, self.is_live = function, selection, is_live
        self._block = PlanBlock(None, False)
        self._op = function.op
        self._barrier: PlanOp | None = None
        self.plan = Plan(PlanOp(self._block, function.op, None))
        self.tensors: dict[Value, PlanTensor] = {}
        self.definitions: dict[Value, PlanOp] = {}
        """The plan op that defines each SSA value of the output that is not a buffer."""
        self.external_versions: list[ExternalVersion] = []
        """The external versions that no op has overwritten yet."""
        self.block_local_versions: list[ExternalVersion] = []
        """The external versions that must not outlive their block, outside which their memory is not tracked."""
        self.argument_buffers: dict[Value, Buffer] = {}
        """The buffer of each memref that denotes a tensor argument."""
        self.writable_loads: dict[Op, PlanTensor] = {}
        """For a materialization, the to_tensor of its destination, which earlier ops may overwrite."""
        self.to_tensor_results: dict[tuple[Buffer, MemoryVersion], tuple[PlanOp, Value]] = {}
        """The to_tensor that was planned for a tensor, and its result."""
        self.retained_tensors: list[tuple[PlanBlock, PlanTensor]] = []
        """The tensors that memrefs of the input refer to until the end of a block."""
        self.indices = IndexAnalysis(function.limits)
        self._defining_blocks: dict[Value, PlanBlock] = {}
        self._sizes: dict[tuple[Value, int], Value] = {}

    # ---- The insertion point

    @property
    def block(self) -> PlanBlock:
        """The block to which plan ops are appended."""
        return self._block

    @contextmanager
    def enter_block(self, owner: PlanOp, source: Block, *, may_repeat: bool) -> Iterator[PlanBlock]:
        """Append a block for `source` to the last region of `owner`, and make it the current block."""
        saved = self._block, self._barrier
        self._block, self._barrier = PlanBlock(owner, may_repeat, list(source.arguments)), None
        owner.regions[-1].append(self._block)
        try:
            yield self._block
        finally:
            self._block, self._barrier = saved

    @contextmanager
    def enter_op(self, op: Op, barrier: PlanOp | None = None) -> Iterator[None]:
        """Make `op` the source of new plan ops, and order them after `barrier`."""
        saved = self._op, self._barrier
        self._op, self._barrier = op, barrier
        try:
            yield
        finally:
            self._op, self._barrier = saved

    # ---- Requests

    def get_request(self, key: object) -> BufferRequest:
        """Return the request that the current op has added under `key`."""
        return self.function.op_requests[self._op].requests[key]

    def get_strategy(self, request: BufferRequest) -> BufferStrategy:
        strategy: BufferStrategy = self._selection[request].payload
        return strategy

    def get_reason(self, request: BufferRequest) -> Reason:
        return (self._selection[request],)

    def plan_tensor(self, request: BufferRequest, memory_space: str | None = None) -> PlanTensor:
        """Plan the selected strategy of a destination or view request. See `BufferStrategy.plan_tensor`."""
        return self.get_strategy(request).plan_tensor(self, request, memory_space)

    def plan_insertion(self, request: BufferRequest, insertion: Insertion) -> PlanOp:
        """Plan the selected strategy of an insertion request. See `BufferStrategy.plan_insertion`."""
        return self.get_strategy(request).plan_insertion(self, request, insertion)

    # ---- Ops

    def add_op(self, action: Action | None, operands: Iterable[Size | Buffer] = (), *, is_lazy: bool = False) -> PlanOp:
        plan_op = PlanOp(self._block, self._op, action, is_lazy)
        self._block.ops.append(plan_op)
        self.add_dependencies(plan_op, operands)
        if self._barrier:
            plan_op.dependencies.append((self._barrier, ()))
        return plan_op

    def add_rebuilt_op(self, op: Op, name: str | None = None) -> PlanOp:
        """Add a copy of `op`. The caller replaces its tensor operands and results by buffers."""
        plan_op = self.add_op(Rebuild(name or op.name), op.operands)
        plan_op.source, plan_op.operands, plan_op.results = op, list(op.operands), list(op.results)
        return plan_op

    def add_copy(self, source: PlanTensor, target: Buffer, reason: Reason) -> PlanOp:
        """Add a copy and its read of `source`. The caller adds the write."""
        plan_op = self.add_op(Copy(source.buffer, target), is_lazy=True)
        self.add_read(plan_op, source, reason)
        return plan_op

    def add_dependencies(self, plan_op: PlanOp, operands: Iterable[Size | Buffer]) -> None:
        for operand in operands:
            if isinstance(operand, Buffer):
                plan_op.used_buffers.append(operand)
                defining_op = operand.defining_op
            else:
                defining_op = self.definitions.get(operand) if isinstance(operand, Value) else None
            if defining_op:
                plan_op.dependencies.append((defining_op, ()))

    def define(self, value: Value, tensor: PlanTensor) -> None:
        self.tensors[value] = tensor
        self._defining_blocks[value] = self._block

    def require(
        self, condition: Condition, *tensors: PlanTensor, reason: Reason = (), stops_at_subview: bool = False
    ) -> None:
        """Require a `condition` that depends on the final locations of `tensors`."""
        self.plan.requirements.append(Requirement(condition, tensors, reason, stops_at_subview))

    # ---- Versions

    def create_version(self, *, is_writable: bool = True, sources: tuple[PlanTensor, ...] = ()) -> MemoryVersion:
        version = MemoryVersion(self._block, is_writable, sources=sources)
        self.plan.versions.append(version)
        return version

    def add_read(
        self, plan_op: PlanOp, tensor: PlanTensor, reason: Reason = (), elementwise_writes: tuple[Write, ...] = ()
    ) -> None:
        """Record that `plan_op` reads `tensor`, and every tensor that it may alias."""
        self.add_dependencies(plan_op, [tensor.buffer])
        if tensor.producer:
            plan_op.dependencies.append((tensor.producer, ()))
        worklist, visited = [(tensor, reason + tensor.reason)], {tensor.version}
        while worklist:
            alias, alias_reason = worklist.pop()
            read = Read(plan_op, alias, alias_reason, elementwise_writes if alias is tensor else ())
            plan_op.reads.append(read)
            alias.version.reads.append(read)
            for source in alias.version.sources:
                if not source.version.sources or source.version not in visited:
                    visited.add(source.version)
                    worklist.append((source, alias_reason + source.reason))

    def add_write(
        self,
        plan_op: PlanOp,
        target: PlanTensor,
        stored_view: Buffer | None,
        result: MemoryVersion | None,
        excluded_view: Buffer | None = None,
    ) -> Write:
        self.add_dependencies(plan_op, [target.buffer, stored_view] if stored_view else [target.buffer])
        if target.producer:
            plan_op.dependencies.append((target.producer, ()))
        write = Write(plan_op, target, stored_view, result, target.reason, excluded_view)
        plan_op.writes.append(write)
        target.version.writes.append(write)
        if result and not result.defining_write:
            result.defining_write = write
        return write

    def overwrite(self, plan_op: PlanOp, target: PlanTensor) -> PlanTensor:
        """Record that `plan_op` stores to all of `target`, and return the new version."""
        result = self.create_version()
        self.add_write(plan_op, target, target.buffer, result)
        return PlanTensor(target.buffer, result, plan_op)

    def mark_external(
        self, version: MemoryVersion, memory: Memory, reason: Reason = (), *, may_escape: bool = False
    ) -> None:
        """Order every access to `version` before the next op that may write `memory`."""
        external = ExternalVersion(version, memory, reason)
        self.external_versions.append(external)
        if not may_escape:
            self.block_local_versions.append(external)

    # ---- Buffers

    def create_storage(
        self,
        tensor_type: Type,
        defining_op: PlanOp | None,
        ownership: Ownership,
        memref_type: Type | None = None,
        *,
        is_writable: bool = True,
    ) -> PlanTensor:
        """Return the first version of a new storage. `memref_type` defaults to the identity layout."""
        memref_type = memref_type or layouts.get_identity_type(tensor_type)
        buffer = Buffer(tensor_type, defining_op, ownership=ownership, block=self._block, memref_type=memref_type)
        self.plan.buffers.append(buffer)
        return PlanTensor(buffer, self.create_version(is_writable=is_writable), defining_op)

    def create_alias(
        self, tensor_type: Type, defining_op: PlanOp, sources: Sequence[PlanTensor], memref_type: Type | None = None
    ) -> PlanTensor:
        """Return a read-only tensor that may be any of `sources`. `memref_type` defaults to one that fits them all."""
        buffer = Buffer(tensor_type, defining_op, ownership=Ownership.ALIAS, block=self._block, memref_type=memref_type)
        buffer.sources = tuple(source.buffer for source in sources)
        self.plan.buffers.append(buffer)
        return PlanTensor(buffer, self.create_version(is_writable=False, sources=tuple(sources)), defining_op)

    def allocate(
        self, tensor: Value, reason: Reason = (), memory_space: str = "", sizes: tuple[Size, ...] = ()
    ) -> PlanTensor:
        """Return a new allocation for the type of `tensor`. `sizes` defaults to the sizes of `tensor`."""
        sizes = sizes or self.get_sizes(tensor)
        size_source = None if isinstance(tensor.type, TensorType) else self.tensors[tensor].buffer
        plan_op = self.add_op(None, [*sizes, size_source] if size_source else sizes, is_lazy=True)
        memref_type = layouts.get_identity_type(tensor.type, memory_space)
        allocation = self.create_storage(tensor.type, plan_op, Ownership.ALLOCATED, memref_type)
        allocation.buffer.sizes, allocation.buffer.reason = sizes, reason
        plan_op.action = Alloc(allocation.buffer, size_source)
        return allocation

    def create_view(self, source: PlanTensor, transform: ViewTransform, tensor_type: Type) -> PlanTensor:
        plan_op = self.add_op(None, [source.buffer, *transform.list_operands()], is_lazy=True)
        view = Buffer(tensor_type, plan_op, source.buffer, transform, source.reason, source)
        plan_op.action = View(view)
        self.plan.buffers.append(view)
        return source._replace(buffer=view)

    def cast_to_identity_layout(self, tensor: PlanTensor, memory_space: str = "") -> PlanTensor:
        """Return a cast of `tensor`. It is a conflict if the selection gives `tensor` another layout."""
        tensor_type = tensor.buffer.tensor_type
        return self.create_view(tensor, Cast(layouts.get_identity_type(tensor_type, memory_space)), tensor_type)

    def transfer_ownership(
        self, plan_op: PlanOp, tensor: PlanTensor, *, allows_borrowed: bool = False, memory_space: str = ""
    ) -> Buffer:
        """Record that `plan_op` passes on the storage of `tensor`, and return the operand for it."""
        self.require(_IsTransferable(tensor.buffer, allows_borrowed), tensor, stops_at_subview=True)
        cast = self.cast_to_identity_layout(tensor, memory_space)
        write = self.add_write(plan_op, cast, cast.buffer, None)
        self.add_read(plan_op, cast, elementwise_writes=(write,))
        plan_op.transferred_buffers.append(tensor.buffer)
        return cast.buffer

    # ---- Sizes

    def get_sizes(self, tensor: Value) -> tuple[Size, ...]:
        shape = get_shape(tensor.type)
        return tuple(self._get_size(tensor, axis) for axis in range(len(shape))) if DYNAMIC in shape else shape

    def _get_size(self, tensor: Value, axis: int) -> Size:
        source = self.function.use_def.find_size(tensor, axis)
        if isinstance(source, int) or not is_tensor(source.type):
            return source
        if source not in self.tensors:
            source = tensor  # No selected strategy depends on the earlier tensor.
        if (source, axis) not in self._sizes:
            size = self._sizes[source, axis] = Value(INDEX)
            buffer = self.tensors[source].buffer
            # In the block that defines the tensor, the size dominates every user of the tensor.
            block = self._defining_blocks[source]
            plan_op = self.definitions[size] = PlanOp(block, self._op, Dim(buffer, axis, size), is_lazy=True)
            block.ops.append(plan_op)
            self.add_size_query(plan_op, buffer)
        return self._sizes[source, axis]

    def record_size(self, tensor: Value, axis: int, size: Value) -> None:
        """Reuse `size`, the result of a tensor.dim, if it dominates every user of `tensor`."""
        if self._defining_blocks[tensor] is self._block and not self._barrier:
            self._sizes.setdefault((tensor, axis), size)

    def add_size_query(self, plan_op: PlanOp, buffer: Buffer) -> None:
        self.add_dependencies(plan_op, [buffer])
        self.plan.size_queries.append((plan_op, buffer))
