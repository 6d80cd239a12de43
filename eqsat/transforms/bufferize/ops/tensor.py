"""The ops that compute, view or read tensors, and have a direct counterpart on memrefs."""

from dataclasses import dataclass
from itertools import product

from eqsat.dialects import effects, get_definition
from eqsat.dialects.arith import get_constant_int
from eqsat.dialects.storage import TENSOR_VIEWS
from eqsat.dialects.tensor_slices import get_slice_parameters
from eqsat.ir import attributes
from eqsat.ir.attributes import Attribute, Elements
from eqsat.ir.operation import Op, Value, clone_op, walk
from eqsat.ir.types import TensorType, Type, get_shape, is_tensor
from eqsat.transforms.bufferize.actions import rebuild_op
from eqsat.transforms.bufferize.builder import Builder, get_value
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.ops.interface import (
    STRUCTURED,
    BufferizableOp,
    filter_tensors,
    has_tensor_values,
    register_interface,
)
from eqsat.transforms.bufferize.plan import Buffer, Insertion, Ownership, PlanOp, PlanTensor
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.pricing import StrategyPrices
from eqsat.transforms.bufferize.requests import (
    BufferRequest,
    OpBufferRequests,
    RequestKind,
    request_destination,
    request_insertion,
    request_view,
)
from eqsat.transforms.bufferize.views import Cast, ReshapeFromBuffer, Subview, get_view_transform

_MEMREF_OP_NAMES = {
    "tensor.extract": "memref.load",
    "tensor.dim": "memref.dim",
    "tensor.rank": "memref.rank",
    "tensor.insert": "memref.store",
}


@dataclass(slots=True)
class RebuildWithLoads:
    """Rebuilds a structured op whose payload reads the `captured` tensors."""

    captured: dict[Value, Buffer]

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        new_op = rebuild_op(plan_op, plan_op.source.name, builder)
        new_op.regions = clone_op(
            new_op, {tensor: get_value(buffer) for tensor, buffer in self.captured.items()}
        ).regions
        for op in walk(new_op):
            op.name = _MEMREF_OP_NAMES.get(op.name, op.name)


@register_interface(STRUCTURED, "linalg.softmax", "tensor.insert", "vector.transfer_write")
class DestinationStyleOp(BufferizableOp):
    def is_supported(self, op: Op) -> bool:
        nested_ops = (nested for nested in walk(op) if nested is not op and has_tensor_values(nested))
        return all(nested.name in ("tensor.extract", "tensor.dim") for nested in nested_ops)

    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        captured, output_indices = function.get_captured_values(op), self._get_output_indices(op)
        inputs = [operand for index, operand in enumerate(op.operands) if index not in output_indices]
        requests = OpBufferRequests(is_removable=op.name != "vector.transfer_write" and effects.is_removable(op))
        requests.dependencies += filter_tensors(inputs + captured)
        for index in output_indices:
            if op.maps is None:
                requests.add(index, request_destination(op, op.operands[index]))
            else:
                # The operands of the e-node are the inputs, the captured values and the outputs.
                fact = ("output-of", op, index + len(captured))
                requests.add(index, request_destination(op, op.operands[index], *inputs, facts=(fact,)))
        return requests

    @staticmethod
    def _get_output_indices(op: Op) -> range:
        index = get_definition(op.name).destination_index
        if op.maps is None and index is not None:
            return range(index, index + 1)
        return range(len(op.operands) - len(op.results), len(op.operands))

    def compute_cost(self, op: Op, prices: StrategyPrices) -> float:
        return prices.compute_op_cost(op.name, op.result.type, op) if op.name == "linalg.fill" else 0.0

    def plan(self, op: Op, planner: Planner) -> PlanOp:
        requests = {index: planner.get_request(index) for index in self._get_output_indices(op)}
        targets = {index: planner.plan_tensor(request) for index, request in requests.items()}
        plan_op = planner.add_rebuilt_op(op, _MEMREF_OP_NAMES.get(op.name))
        plan_op.results = []
        plan_op.is_lazy = op.name == "linalg.fill"
        for result, (index, target) in zip(op.results, targets.items(), strict=True):
            plan_op.operands[index] = target.buffer
            planner.define(result, planner.overwrite(plan_op, target))
        for index, operand in enumerate(op.operands):
            if index not in requests and is_tensor(operand.type):
                plan_op.operands[index] = planner.tensors[operand].buffer
                # Candidate 0 is the destination, and the inputs follow it.
                writes = zip(requests.values(), plan_op.writes, strict=True)
                elementwise = tuple(write for request, write in writes if index + 1 in request.elementwise_candidates)
                planner.add_read(plan_op, planner.tensors[operand], elementwise_writes=elementwise)
        captured = planner.function.get_captured_values(op)
        planner.add_dependencies(plan_op, captured)
        if captured_tensors := filter_tensors(captured):
            plan_op.action = RebuildWithLoads({tensor: planner.tensors[tensor].buffer for tensor in captured_tensors})
            for tensor in captured_tensors:
                planner.add_read(plan_op, planner.tensors[tensor])
        return plan_op


@register_interface("tensor.extract", "vector.transfer_read")
class Load(BufferizableOp):
    def plan(self, op: Op, planner: Planner) -> PlanOp:
        source = planner.tensors[op.operands[0]]
        plan_op = planner.add_rebuilt_op(op, _MEMREF_OP_NAMES.get(op.name))
        plan_op.operands[0] = source.buffer
        planner.add_read(plan_op, source)
        return plan_op


@register_interface("tensor.dim", "tensor.rank")
class SizeQuery(BufferizableOp):
    def plan(self, op: Op, planner: Planner) -> PlanOp:
        plan_op = planner.add_rebuilt_op(op, _MEMREF_OP_NAMES[op.name])
        buffer = plan_op.operands[0] = planner.tensors[op.operands[0]].buffer
        planner.add_size_query(plan_op, buffer)
        if op.name == "tensor.dim" and (axis := get_constant_int(op.operands[1])) is not None:
            planner.record_size(op.operands[0], axis, op.result)
        return plan_op


class _SourceOp(BufferizableOp):
    """An op without tensor operands, which is planned only if a strategy needs its result."""

    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        return OpBufferRequests(is_removable=True)


@register_interface("tensor.empty", "flow.tensor.alloca")
class Empty(_SourceOp):
    """It has a buffer only if it is read. An op that has it as a destination allocates by itself."""

    def plan(self, op: Op, planner: Planner) -> None:
        planner.define(op.result, planner.allocate(op.result))


@dataclass(slots=True)
class StoreElements:
    """Stores `elements` in row-major order."""

    elements: list[Value]
    buffer: Buffer

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        positions = product(*map(range, get_shape(self.buffer.tensor_type)))
        for element, indices in zip(self.elements, positions, strict=True):
            builder.emit_op("memref.store", element, get_value(self.buffer), *map(builder.emit_index, indices))


@register_interface("tensor.from_elements")
class FromElements(_SourceOp):
    def plan(self, op: Op, planner: Planner) -> None:
        allocation = planner.allocate(op.result)
        stores = planner.add_op(StoreElements(op.operands, allocation.buffer), op.operands, is_lazy=True)
        planner.define(op.result, planner.overwrite(stores, allocation))


@dataclass(slots=True)
class GetGlobal:
    value: Attribute
    buffer: Buffer

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        memref_type = self.buffer.memref_type
        assert memref_type
        name = builder.globals.get_or_create(self.value, memref_type, builder.alignment, builder.location)
        symbol = {"name": attributes.create_symbol_ref(name)}
        self.buffer.value = builder.emit_value("memref.get_global", (), memref_type, symbol)


@register_interface("arith.constant", "flow.tensor.constant")
class Constant(_SourceOp):
    has_read_only_result = True

    def is_supported(self, op: Op) -> bool:
        value = op.attributes["value"]
        return op.name == "arith.constant" or isinstance(value.value, Elements) or value.text.startswith("sparse<")

    def compute_cost(self, op: Op, prices: StrategyPrices) -> float:
        return prices.compute_op_cost("memref.get_global", op.result.type, op)

    def plan(self, op: Op, planner: Planner) -> None:
        planner.define(op.result, self._plan_global(op, op.result.type, planner))

    @staticmethod
    def _plan_global(op: Op, tensor_type: Type, planner: Planner) -> PlanTensor:
        plan_op = planner.add_op(None, is_lazy=True)
        tensor = planner.create_storage(tensor_type, plan_op, Ownership.BORROWED, is_writable=False)
        plan_op.action = GetGlobal(op.attributes["value"], tensor.buffer)
        return tensor


@register_interface("flow.tensor.dynamic_constant")
class DynamicConstant(Constant):
    """A global of the value's static type, cast to the result type. The op is not pure, so it is not an e-node."""

    def is_supported(self, op: Op) -> bool:
        return isinstance(op.get("value"), Elements)

    def plan(self, op: Op, planner: Planner) -> None:
        constant = self._plan_global(op, op.get("value").type, planner)
        planner.define(op.result, planner.create_view(constant, Cast(), op.result.type))


@register_interface("tensor.extract_slice")
class ExtractSlice(BufferizableOp):
    """The request is for the result, since a copy of the slice allows the source to be overwritten."""

    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        requests = OpBufferRequests(dependencies=[op.operands[0]], is_removable=True)
        requests.add("result", request_view(op, op.result))
        return requests

    def plan(self, op: Op, planner: Planner) -> None:
        source = planner.tensors[op.operands[0]]
        planner.define(op.result, planner.create_view(source, Subview(get_slice_parameters(op)), op.result.type))
        planner.define(op.result, planner.plan_tensor(planner.get_request("result")))


@register_interface(*TENSOR_VIEWS - {"tensor.extract_slice"})
class ReshapeOrCast(BufferizableOp):
    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        requests = OpBufferRequests(is_removable=True)
        if get_view_transform(op) is None:
            requests.add("shape", request_view(op, op.operands[1]))
        requests.add("source", request_view(op, op.operands[0]))
        return requests

    def plan(self, op: Op, planner: Planner) -> None:
        transform = get_view_transform(op)
        keeps_memory_space = transform and isinstance(op.result.type, TensorType)
        source = planner.plan_tensor(planner.get_request("source"), None if keeps_memory_space else "")
        if transform:
            planner.define(op.result, planner.create_view(source, transform, op.result.type))
            return
        shape = planner.cast_to_identity_layout(planner.plan_tensor(planner.get_request("shape"), memory_space=""))
        result = planner.create_view(
            planner.cast_to_identity_layout(source), ReshapeFromBuffer(shape.buffer), op.result.type
        )
        assert result.buffer.defining_op
        planner.add_read(result.buffer.defining_op, shape)
        planner.define(op.result, result)


def plan_slice_insertion(
    op: Op, request: BufferRequest, source: PlanTensor, target: PlanTensor, planner: Planner
) -> PlanTensor:
    """Plan the insert_slice or parallel_insert_slice `op`, and return the new version of `target`."""
    subview = planner.create_view(target, Subview(get_slice_parameters(op)), op.operands[0].type).buffer
    result = planner.create_version()
    return PlanTensor(
        target.buffer, result, planner.plan_insertion(request, Insertion(source, target, subview, result))
    )


@register_interface("tensor.insert_slice")
class InsertSlice(BufferizableOp):
    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        requests = OpBufferRequests(is_removable=True)
        requests.add("destination", request_destination(op, op.operands[1], facts=(("insertion-target-of", op),)))
        requests.add("source", request_insertion(op, op.operands[0]))
        return requests

    def plan(self, op: Op, planner: Planner) -> None:
        target = planner.plan_tensor(planner.get_request("destination"))
        result = plan_slice_insertion(
            op, planner.get_request("source"), planner.tensors[op.operands[0]], target, planner
        )
        assert result.producer
        result.producer.is_lazy = False
        planner.define(op.result, result)


@register_interface("arith.select")
class Select(BufferizableOp):
    def is_supported(self, op: Op) -> bool:
        return not is_tensor(op.operands[0].type)

    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        requests = OpBufferRequests(is_removable=True)
        requests.add("result", BufferRequest(RequestKind.SELECTION, op, op.result))
        for index in (1, 2):
            requests.add(index, request_view(op, op.operands[index]))
        return requests

    def plan(self, op: Op, planner: Planner) -> None:
        sources = [planner.plan_tensor(planner.get_request(index), memory_space="") for index in (1, 2)]
        plan_op = planner.add_rebuilt_op(op)
        result = planner.create_alias(op.result.type, plan_op, sources)
        plan_op.results, plan_op.is_lazy = [result.buffer], True
        for index, source in enumerate(sources, 1):
            cast = planner.create_view(source, Cast(result.buffer), op.result.type)
            plan_op.operands[index] = cast.buffer
            planner.add_read(plan_op, cast)
        planner.define(op.result, result)
