"""The ops that have no counterpart on memrefs, and become loops over their elements, and vector.mask."""

from collections.abc import Sequence
from dataclasses import dataclass

from eqsat.ir.operation import Op, Value, clone_op, create_op
from eqsat.ir.types import INDEX, TensorType, get_element_type, get_shape
from eqsat.transforms.bufferize.builder import Builder, get_value, set_results
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.ops.interface import BufferizableOp, filter_tensors, register_interface
from eqsat.transforms.bufferize.plan import Action, Buffer, PlanOp, Size
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.requests import OpBufferRequests, request_destination


def _emit_load(builder: Builder, buffer: Buffer, indices: Sequence[Value]) -> Value:
    return builder.emit_value("memref.load", [get_value(buffer), *indices], get_element_type(buffer.tensor_type))


@dataclass(slots=True)
class MoveSlices:
    """Copies between `slices` and the elements of `indexed` that `coordinates` select in the dimensions `axes`."""

    slices: Buffer
    indexed: Buffer
    coordinates: Buffer
    axes: Sequence[int]
    sizes: Sequence[Size]
    """Of `slices`."""
    is_gather: bool

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        builder.emit_loop_nest(self.sizes, self._emit_body)

    def _emit_body(self, builder: Builder, indices: list[Value]) -> None:
        rank, batch_rank = len(get_shape(self.indexed.tensor_type)), len(get_shape(self.coordinates.tensor_type)) - 1
        batch_indices, slice_indices = indices[:batch_rank], indices[batch_rank:]
        slice_axes = [axis for axis in range(rank) if len(slice_indices) == rank or axis not in self.axes]
        index_by_axis = dict(zip(slice_axes, slice_indices, strict=True))
        for position, axis in enumerate(self.axes):
            coordinate = _emit_load(builder, self.coordinates, [*batch_indices, builder.emit_index(position)])
            if coordinate.type is not INDEX:
                coordinate = builder.emit_value("arith.index_cast", [coordinate], INDEX)
            index_by_axis[axis] = coordinate
        accesses = [(self.indexed, [index_by_axis[axis] for axis in range(rank)]), (self.slices, indices)]
        (source, source_indices), (target, target_indices) = accesses if self.is_gather else reversed(accesses)
        builder.emit_op("memref.store", _emit_load(builder, source, source_indices), get_value(target), *target_indices)


def _add_loop(action: Action, sizes: Sequence[Size], inputs: Sequence[Value], planner: Planner) -> PlanOp:
    plan_op = planner.add_op(action, sizes)
    for tensor in inputs:
        planner.add_read(plan_op, planner.tensors[tensor])
    return plan_op


@register_interface("tensor.gather")
class Gather(BufferizableOp):
    def plan(self, op: Op, planner: Planner) -> None:
        (source, coordinates), axes = op.operands, op.get("gather_dims")
        sizes = list(planner.get_sizes(coordinates)[:-1])
        keeps_unit_dims = len(get_shape(op.result.type)) == len(sizes) + len(get_shape(source.type))
        for axis, size in enumerate(planner.get_sizes(source)):
            if axis not in axes:
                sizes.append(size)
            elif keeps_unit_dims:
                sizes.append(1)
        result = planner.allocate(op.result, sizes=tuple(sizes))
        buffers = result.buffer, planner.tensors[source].buffer, planner.tensors[coordinates].buffer
        loop = _add_loop(MoveSlices(*buffers, axes, sizes, is_gather=True), sizes, op.operands, planner)
        planner.define(op.result, planner.overwrite(loop, result))


@register_interface("tensor.scatter")
class Scatter(BufferizableOp):
    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        source, destination, coordinates = op.operands
        requests = OpBufferRequests(dependencies=[source, coordinates])
        requests.add("destination", request_destination(op, destination))
        return requests

    def plan(self, op: Op, planner: Planner) -> None:
        source, _, coordinates = op.operands
        target, sizes = planner.plan_tensor(planner.get_request("destination")), planner.get_sizes(source)
        buffers = planner.tensors[source].buffer, target.buffer, planner.tensors[coordinates].buffer
        action = MoveSlices(*buffers, op.get("scatter_dims"), sizes, is_gather=False)
        planner.define(op.result, planner.overwrite(_add_loop(action, sizes, [source, coordinates], planner), target))


@dataclass(slots=True)
class MapElements:
    """Applies the source op to the scalars at each index."""

    sources: list[Buffer]
    targets: list[Buffer]
    sizes: Sequence[Size]

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        op = plan_op.source

        def emit_body(body: Builder, indices: list[Value]) -> None:
            operands = [_emit_load(body, source, indices) for source in self.sources]
            result_types = [get_element_type(result.type) for result in op.results]
            scalar_op = body.append(create_op(op.name, operands, result_types, op.attributes, location=op.location))
            for element, target in zip(scalar_op.results, self.targets, strict=True):
                body.emit_op("memref.store", element, get_value(target), *indices)

        builder.emit_loop_nest(self.sizes, emit_body)


@register_interface("arith.addui_extended", "arith.mulsi_extended", "arith.mului_extended", "math.sincos")
class MultiResultElementwise(BufferizableOp):
    def is_supported(self, op: Op) -> bool:
        return isinstance(op.operands[0].type, TensorType)

    def plan(self, op: Op, planner: Planner) -> None:
        sizes = planner.get_sizes(op.operands[0])
        sources = [planner.tensors[operand].buffer for operand in op.operands]
        targets = [planner.allocate(result, sizes=sizes) for result in op.results]
        loop = _add_loop(
            MapElements(sources, [target.buffer for target in targets], sizes), sizes, op.operands, planner
        )
        for result, target in zip(op.results, targets, strict=True):
            planner.define(result, planner.overwrite(loop, target))


@dataclass(slots=True)
class RebuildMask:
    """Emits the vector.mask with `buffer` as the operand `tensor` of its transfer."""

    tensor: Value
    buffer: Buffer
    is_write: bool

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        mask = builder.append(clone_op(plan_op.source, {self.tensor: get_value(self.buffer)}))
        transfer, terminator = mask.body.ops
        set_results(mask, [] if self.is_write else plan_op.source.results)
        mask.original = transfer.original = terminator.original = None
        if self.is_write:
            transfer.results, terminator.operands = [], []


@register_interface("vector.mask")
class MaskedTransfer(BufferizableOp):
    def is_supported(self, op: Op) -> bool:
        return op.body.ops[0].name in ("vector.transfer_read", "vector.transfer_write")

    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        (tensor,), requests = filter_tensors(op.body.ops[0].operands), OpBufferRequests()
        if filter_tensors(op.results):
            requests.add("destination", request_destination(op, tensor))
        else:
            requests.dependencies.append(tensor)
        return requests

    def plan(self, op: Op, planner: Planner) -> PlanOp:
        (operand,), is_write = filter_tensors(op.body.ops[0].operands), bool(filter_tensors(op.results))
        tensor = planner.plan_tensor(planner.get_request("destination")) if is_write else planner.tensors[operand]
        operands = op.operands + planner.function.get_captured_values(op)
        plan_op = planner.add_op(RebuildMask(operand, tensor.buffer, is_write), operands)
        if is_write:
            planner.define(op.result, planner.overwrite(plan_op, tensor))
        else:
            planner.add_read(plan_op, tensor)
        return plan_op
