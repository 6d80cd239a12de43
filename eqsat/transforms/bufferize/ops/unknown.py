"""Ops that stay on tensors, between a to_tensor and a to_buffer."""

from dataclasses import dataclass

from eqsat.analysis.memory import TO_BUFFER, TO_TENSOR
from eqsat.dialects import control
from eqsat.ir.attributes import UNIT
from eqsat.ir.operation import Op, Value, clone_op, create_op, walk
from eqsat.ir.types import is_memref, is_tensor
from eqsat.transforms.bufferize import layouts
from eqsat.transforms.bufferize.builder import Builder, get_value, set_results
from eqsat.transforms.bufferize.diagnostics import create_bufferization_error
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.ops.interface import (
    UNKNOWN,
    BufferizableOp,
    filter_tensors,
    has_tensor_values,
    register_interface,
)
from eqsat.transforms.bufferize.plan import Buffer, PlanOp, PlanTensor
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.requests import OpBufferRequests, request_view

_REASONS = {
    "flow.tensor.bitcast": "the packing of its elements is unspecified",
    "flow.tensor.constant": "its data is not in the module",
    "flow.tensor.dynamic_constant": "its value is not dense",
    "flow.tensor.encode": "a memref has no encoding",
    "flow.tensor.trace": "only IREE's runtime can print a trace",
}


@dataclass(slots=True)
class ConvertToTensor:
    buffer: Buffer
    result: Value

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        op = create_op(TO_TENSOR, [get_value(self.buffer)], (), {"restrict": UNIT}, location=builder.location)
        set_results(builder.append(op), [self.result])


@dataclass(slots=True)
class ConvertToBuffer:
    tensor: Value
    buffer: Buffer
    is_writable: bool = False

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        assert self.buffer.memref_type
        op_attributes = {} if self.is_writable else {"read_only": UNIT}
        self.buffer.value = builder.emit_value(TO_BUFFER, [self.tensor], self.buffer.memref_type, op_attributes)


@dataclass(slots=True)
class KeepOnTensors:
    """Emits the source op with new operands and with `replacements` in its regions, and converts its results."""

    replacements: dict[Value, Value]

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        source = plan_op.source
        new_op = builder.append(clone_op(source, dict(self.replacements)))
        new_op.operands = list(map(get_value, plan_op.operands))
        new_op.successors = [builder.block_map[successor] for successor in source.successors]
        set_results(new_op, list(source.results))
        for tensor, result in zip(source.results, plan_op.results, strict=True):
            if isinstance(result, Buffer):
                ConvertToBuffer(tensor, result).emit(plan_op, builder)


def convert_to_tensor(tensor: PlanTensor, planner: Planner) -> Value:
    """Return a tensor of the output program with the elements of `tensor`. Its user must still read `tensor`."""
    buffer, key = tensor.buffer, (tensor.buffer, tensor.version)
    if buffer.original_tensor:
        return buffer.original_tensor
    if key in planner.to_tensor_results:
        plan_op, result = planner.to_tensor_results[key]
        if plan_op.block in planner.block.list_ancestors():
            return result
    result = Value(buffer.tensor_type)
    plan_op = planner.definitions[result] = planner.add_op(ConvertToTensor(buffer, result), is_lazy=True)
    planner.add_read(plan_op, tensor)
    planner.to_tensor_results[key] = plan_op, result
    planner.plan.restrict_operands.append(tensor)
    return result


def add_result_requests(op: Op, requests: OpBufferRequests, function: FunctionState) -> None:
    """A result that may view mutable memory is copied if it is read after that memory changes."""
    if function.memory.get_backing_memory(op):
        for result in filter_tensors(op.results):
            requests.add(("result", result), request_view(op, result))


def plan_tensor_results(
    plan_op: PlanOp, sources: list[PlanTensor], replacements: dict[Value, Value], planner: Planner
) -> None:
    """Keep the source of `plan_op` on tensors. Each of its results may be a view of any of `sources`."""
    plan_op.action = KeepOnTensors(replacements)
    planner.add_dependencies(plan_op, [*plan_op.operands, *replacements.values()])
    memory = planner.function.memory.get_backing_memory(plan_op.source)
    for index, result in enumerate(plan_op.source.results):
        if not is_tensor(result.type):
            continue
        tensor = planner.create_alias(result.type, plan_op, sources, layouts.get_fully_dynamic_type(result.type))
        plan_op.results[index], tensor.buffer.original_tensor = tensor.buffer, result
        planner.define(result, tensor)
        if memory:
            planner.mark_external(tensor.version, memory)
            planner.define(result, planner.plan_tensor(planner.get_request(("result", result))))


@register_interface(UNKNOWN)
class UnknownOp(BufferizableOp):
    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        if not function.options.allow_unknown_ops:
            reason = f", since {_REASONS[op.name]}" if op.name in _REASONS else ""
            message = f"{op.name} has no buffer form{reason}; --allow-unknown-ops leaves it on tensors"
            raise create_bufferization_error(op, message)
        for nested in walk(op):
            if nested.name in control.CALLS and has_tensor_values(nested) and not function.options.keep_signatures:
                message = f"this call is inside {op.name}, which stays on tensors; use --keep-signatures"
                raise create_bufferization_error(nested, message)
        requests = OpBufferRequests()
        for tensor in dict.fromkeys(filter_tensors(op.operands + function.get_captured_values(op))):
            requests.add(tensor, request_view(op, tensor))
        add_result_requests(op, requests, function)
        return requests

    def plan(self, op: Op, planner: Planner) -> PlanOp:
        captured = planner.function.get_captured_values(op)
        inputs = dict.fromkeys(filter_tensors(op.operands + captured))
        sources = [planner.plan_tensor(planner.get_request(tensor)) for tensor in inputs]
        replacements = {
            tensor: convert_to_tensor(source, planner) for tensor, source in zip(inputs, sources, strict=True)
        }
        plan_op = planner.add_rebuilt_op(op)
        planner.add_dependencies(plan_op, captured)
        for source in sources:
            planner.add_read(plan_op, source)
        plan_op.operands = [replacements.get(operand, operand) for operand in op.operands]
        if planner.function.op_positions[op].block.ops[-1] is op:
            plan_op.escaping_buffers = [source.buffer for source in sources]  # No deallocation can follow a terminator.
        if any(is_memref(result.type) for result in op.results):
            # A memref result may be the buffer of an operand.
            planner.retained_tensors += [(planner.block, source) for source in sources]
        plan_tensor_results(plan_op, sources, replacements, planner)
        return plan_op
