"""The ops of the bufferization dialect, which connect tensors and memrefs. `eqsat.analysis.memory` defines them."""

from dataclasses import dataclass

from eqsat.analysis.memory import MATERIALIZE, TO_BUFFER, TO_TENSOR, Memory, may_alias
from eqsat.dialects import control
from eqsat.ir import types
from eqsat.ir.operation import Op, Value, create_op
from eqsat.ir.types import MemRefType, TensorType, Type, get_element_type, get_shape, is_memref
from eqsat.transforms.bufferize import layouts
from eqsat.transforms.bufferize.actions import Bind, Copy
from eqsat.transforms.bufferize.builder import Builder, get_value, set_results
from eqsat.transforms.bufferize.destinations import ARGUMENT_BUFFER
from eqsat.transforms.bufferize.escapes import Escape, classify_escape, is_adoptable, is_last_use
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.ops.interface import BufferizableOp, register_interface
from eqsat.transforms.bufferize.plan import Buffer, Fence, Insertion, Ownership, PlanOp, PlanTensor
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.provenance import explain_location
from eqsat.transforms.bufferize.requests import (
    BufferRequest,
    OpBufferRequests,
    RequestKind,
    request_destination,
    request_insertion,
    request_view,
)
from eqsat.transforms.bufferize.use_def import ALLOC_TENSOR
from eqsat.transforms.bufferize.views import Cast


@register_interface(ALLOC_TENSOR)
class AllocTensor(BufferizableOp):
    def plan(self, op: Op, planner: Planner) -> None:
        _, copy_operands, _ = op.get_operand_groups()
        memory_space = planner.function.use_def.find_memory_space(op.result)
        result = planner.allocate(copy_operands[0] if copy_operands else op.result, memory_space=memory_space)
        if copy_operands:
            result = planner.overwrite(planner.add_copy(planner.tensors[copy_operands[0]], result.buffer, ()), result)
        planner.define(op.result, result)


@register_interface("bufferization.dealloc_tensor")
class DeallocTensor(BufferizableOp):
    """Emits nothing, since every buffer is freed after its last use."""

    def plan(self, op: Op, planner: Planner) -> None:
        return None


def _is_strided(memref_type: Type) -> bool:
    return isinstance(memref_type, MemRefType) and not isinstance(memref_type.layout, str)


def _bind_memref(
    memref: Value, tensor_type: Type, memory: Memory, planner: Planner, *, is_writable: bool
) -> PlanTensor:
    """Return the version that `memref` holds at the current op."""
    plan_op = planner.add_op(None, [memref])
    if buffer := planner.argument_buffers.get(memref):
        return PlanTensor(buffer, planner.create_version(is_writable=is_writable), plan_op)
    tensor = planner.create_storage(tensor_type, plan_op, Ownership.BORROWED, memref.type, is_writable=is_writable)
    tensor.buffer.memory, plan_op.action = memory, Bind(tensor.buffer, memref)
    return tensor


@register_interface(MATERIALIZE)
class Materialize(BufferizableOp):
    """After `resolve_destinations`, a tensor destination denotes no memory of the input, and may have any buffer."""

    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        requests, (source, destination) = OpBufferRequests(), op.operands
        if op.results:
            requests.add("destination", request_destination(op, destination))
        is_insertion = op.results or (_is_strided(destination.type) and isinstance(source.type, TensorType))
        requests.add("source", request_insertion(op, source) if is_insertion else request_view(op, source))
        return requests

    def plan(self, op: Op, planner: Planner) -> PlanOp:
        request = planner.get_request("source")
        if op.results:
            target, result = planner.plan_tensor(planner.get_request("destination")), planner.create_version()
            plan_op = planner.plan_insertion(request, Insertion(planner.tensors[op.operands[0]], target, None, result))
            planner.define(op.result, PlanTensor(target.buffer, result, plan_op))
            return plan_op
        if request.kind is RequestKind.INSERTION:
            return self._insert_into_memref(op, request, planner)
        source = planner.plan_tensor(request)
        plan_op = planner.add_op(Copy(source.buffer, op.operands[1]), op.operands)
        planner.add_read(plan_op, source)
        return plan_op

    @staticmethod
    def _insert_into_memref(op: Op, request: BufferRequest, planner: Planner) -> PlanOp:
        source, memref = planner.tensors[op.operands[0]], op.operands[1]
        memory = planner.function.memory.get_memory(memref, op)
        target = planner.writable_loads.get(op)
        if target is None:
            tensor_type = types.get_tensor_type(get_shape(memref.type), get_element_type(memref.type))
            target = _bind_memref(memref, tensor_type, memory, planner, is_writable=True)
        allocation = source.buffer.root
        plan_op = planner.plan_insertion(request, Insertion(source, target, None, planner.create_version()))
        plan_op.is_lazy = False
        if allocation.parent and allocation.defining_op:
            # The source is now computed in the memref, which is therefore written from the former allocation on.
            reason = planner.get_reason(request) + explain_location(source)
            for external in planner.external_versions:
                if op not in planner.writable_loads and may_alias(external.memory, memory):
                    planner.plan.fences.append(
                        Fence(external.version, allocation.defining_op, reason + external.reason)
                    )
            planner.mark_external(source.version, memory, reason)
        return plan_op


@register_interface(TO_TENSOR)
class ToTensor(BufferizableOp):
    def is_supported(self, op: Op) -> bool:
        memref_type = op.operands[0].type
        return is_memref(memref_type) and (_is_strided(memref_type) or not isinstance(memref_type, MemRefType))

    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        graph = function.memory.graph
        for memref in graph.find_sources(op.operands):
            if memref.op in function.op_positions and is_adoptable(memref, graph):
                if memref is op.operands[0] and is_last_use(op, graph):
                    function.owning_loads.add(op)
                else:
                    function.unfreed_memrefs[memref] = None
        requests = OpBufferRequests()
        requests.add("result", request_view(op, op.result))
        return requests

    def plan(self, op: Op, planner: Planner) -> PlanOp:
        (memref,), function = op.operands, planner.function
        memory = function.memory.get_memory(memref, op)
        store = self._find_overwriting_store(op, memory, planner)
        is_returned = memref in planner.argument_buffers and self._is_only_returned(op, function)
        is_writable = store is not None or is_returned or op in function.owning_loads
        tensor = _bind_memref(memref, op.result.type, memory, planner, is_writable=is_writable)
        if op in function.owning_loads:
            tensor.buffer.ownership = Ownership.RECEIVED
        else:
            planner.mark_external(tensor.version, memory, may_escape=is_returned)
        if store:
            planner.writable_loads[store] = tensor
        planner.define(op.result, tensor)
        result = planner.plan_tensor(planner.get_request("result"))
        planner.define(op.result, result)
        assert result.producer
        return result.producer

    @staticmethod
    def _find_overwriting_store(op: Op, memory: Memory, planner: Planner) -> Op | None:
        """Return a materialization that overwrites the whole operand of `op` before any op can observe it.

        Until then the tensor can be updated in place.
        """
        function = planner.function
        if "writable" not in op.attributes:
            return None
        if any(may_alias(external.memory, memory) for external in planner.external_versions):
            return None
        ops = function.op_positions[op].block.ops
        for later in ops[ops.index(op) + 1 :]:
            if later.name == MATERIALIZE and later.operands[1] is op.operands[0]:
                return later if function.op_requests[later].requests["source"].kind is RequestKind.INSERTION else None
            if function.memory.may_read(later, memory) or function.memory.may_write(later, memory):
                break
        return None

    @staticmethod
    def _is_only_returned(op: Op, function: FunctionState) -> bool:
        users = function.memory.graph.users.get(op.result, ())
        return all(user in control.list_exits(function.op) for user in users)


@dataclass(slots=True)
class DefineMemref:
    """Defines `result`, a memref of the input, as a cast of `buffer`."""

    buffer: Buffer
    result: Value

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        cast = builder.append(create_op("memref.cast", [get_value(self.buffer)], location=builder.location))
        set_results(cast, [self.result])


@register_interface(TO_BUFFER)
class ToBuffer(BufferizableOp):
    """The buffer is live until the end of the block. If it escapes, the program or `insert_deallocations` frees it."""

    def is_supported(self, op: Op) -> bool:
        return isinstance(op.result.type, MemRefType) and layouts.accepts_identity_layout(op.result.type)

    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        requests, (tensor,) = OpBufferRequests(), op.operands
        if ARGUMENT_BUFFER in op.attributes:
            return requests
        escape = function.escapes[op] = classify_escape(op, function.memory.graph)
        # No op overwrites or frees a read-only argument, so its buffer can be used in any block.
        is_read_only_argument = not function.is_internal and tensor in function.read_only_arguments
        is_stable = escape is Escape.NONE or (escape is Escape.BLOCK and is_read_only_argument)
        is_view = "read_only" in op.attributes and is_stable
        requests.add("source", request_view(op, tensor) if is_view else request_destination(op, tensor))
        return requests

    def plan(self, op: Op, planner: Planner) -> PlanOp:
        if ARGUMENT_BUFFER in op.attributes:
            buffer = planner.argument_buffers[op.result] = planner.tensors[op.operands[0]].buffer
            return planner.add_op(DefineMemref(buffer, op.result), [buffer])
        request, escape = planner.get_request("source"), planner.function.escapes[op]
        is_view, memory_space = request.kind is RequestKind.VIEW, layouts.get_memory_space(op.result.type)
        source = planner.plan_tensor(request, memory_space)
        plan_op = planner.add_op(None)
        if escape is not Escape.NONE and not (is_view and planner.get_strategy(request).shares_buffer):
            buffer = planner.transfer_ownership(plan_op, source, memory_space=memory_space)
            plan_op.action = DefineMemref(buffer, op.result)
            if escape is not Escape.PROGRAM:
                planner.plan.unfreed_memrefs.append(op.result)
            return plan_op
        cast = planner.create_view(source, Cast(op.result.type), op.operands[0].type)
        plan_op.action = DefineMemref(cast.buffer, op.result)
        if is_view:
            planner.add_read(plan_op, cast)
        else:
            cast = planner.overwrite(plan_op, cast)
        planner.retained_tensors.append((planner.block, cast))
        return plan_op
