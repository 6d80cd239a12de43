"""Functions, returns and calls."""

from dataclasses import dataclass

from eqsat.dialects import control
from eqsat.ir.operation import Op, Value, get_blocks
from eqsat.ir.types import Type, is_tensor
from eqsat.transforms.bufferize import layouts
from eqsat.transforms.bufferize.actions import rebuild_op
from eqsat.transforms.bufferize.builder import Builder
from eqsat.transforms.bufferize.destinations import ARGUMENT_BUFFER
from eqsat.transforms.bufferize.diagnostics import create_bufferization_error
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.ops.interface import (
    FUNCTION,
    BufferizableOp,
    collect_op_requests,
    plan_block,
    receive_block_arguments,
    register_interface,
)
from eqsat.transforms.bufferize.ops.unknown import (
    ConvertToBuffer,
    KeepOnTensors,
    add_result_requests,
    convert_to_tensor,
    plan_tensor_results,
)
from eqsat.transforms.bufferize.plan import Buffer, Insertion, Ownership, Plan, PlanOp, PlanTensor
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.requests import (
    BufferRequest,
    OpBufferRequests,
    RequestKind,
    request_destination,
    request_insertion,
    request_view,
)
from eqsat.transforms.bufferize.signatures import move_results_to_arguments


@register_interface(FUNCTION)
class Function(BufferizableOp):
    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        for block in get_blocks(op):
            collect_op_requests(block.ops, function)
        return OpBufferRequests()

    def plan(self, op: Op, planner: Planner) -> None:
        root = planner.plan.root
        for region in op.regions:
            root.regions.append([])
            for block in region:
                with planner.enter_block(root, block, may_repeat=block is not region[0]):
                    if block is region[0]:
                        self._plan_arguments(planner)
                    else:
                        receive_block_arguments(block, planner)
                    plan_block(block, planner)

    def _plan_arguments(self, planner: Planner) -> None:
        function, block = planner.function, planner.block
        for index, argument in enumerate(function.arguments):
            if not is_tensor(argument.type):
                continue
            is_writable = index in function.writable_arguments
            if function.options.keep_signatures:
                plan_op, memref_type = planner.add_op(None, is_lazy=True), self._get_buffer_type(argument, function)
                tensor = planner.create_storage(
                    argument.type, plan_op, Ownership.BORROWED, memref_type, is_writable=is_writable
                )
                tensor.buffer.original_tensor = None if is_writable else argument
                plan_op.action = ConvertToBuffer(argument, tensor.buffer, is_writable)
            else:
                tensor = planner.create_storage(argument.type, None, Ownership.BORROWED, is_writable=is_writable)
                block.arguments[index] = tensor.buffer
            planner.define(argument, tensor)
        for placeholder in function.out_params.values():
            tensor = planner.create_storage(placeholder.type, None, Ownership.BORROWED)
            block.arguments.append(tensor.buffer)
            planner.define(placeholder, tensor)

    @staticmethod
    def _get_buffer_type(argument: Value, function: FunctionState) -> Type:
        """Return the type of the to_buffer of `argument` under --keep-signatures."""
        for user in function.memory.graph.users.get(argument, ()):
            if user.get(ARGUMENT_BUFFER):
                message = "--keep-signatures cannot write to a reshape of an argument, whose strides are unknown"
                raise create_bufferization_error(user, message)
            if ARGUMENT_BUFFER in user.attributes:
                return user.result.type
        return layouts.get_fully_dynamic_type(argument.type)


@dataclass(slots=True)
class _HasStaticOwner:
    """`buffer` is not an alias of an owned storage, which nothing would free if the alias selects another one."""

    buffer: Buffer

    def is_satisfied(self, plan: Plan) -> bool:
        storages = self.buffer.list_storages()
        return not any(storage.ownership.is_owned and storage is not self.buffer.storage for storage in storages)


@dataclass(slots=True)
class _IsReturnable:
    """`buffer` is owned, or is one of `argument_indices`. The plan then records the argument, for the callers."""

    buffer: Buffer
    result_index: int
    argument_indices: dict[Buffer, int]

    def is_satisfied(self, plan: Plan) -> bool:
        storage = self.buffer.storage
        if storage.ownership is not Ownership.BORROWED:
            return True
        if (
            storage not in self.argument_indices
            or self.buffer.path
            or storage.tensor_type is not self.buffer.tensor_type
        ):
            return False
        plan.returned_arguments[self.result_index] = self.argument_indices[storage]
        return True


@register_interface(*control.RETURNS)
class Return(BufferizableOp):
    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        requests = OpBufferRequests()
        for index, operand in enumerate(op.operands):
            if not is_tensor(operand.type):
                continue
            if function.options.keep_signatures:
                requests.add(index, request_view(op, operand))
            elif index in function.out_params or index in function.tied_arguments:
                requests.add(index, request_insertion(op, operand))
            else:
                requests.add(index, request_destination(op, operand))
            if index in function.tied_arguments:
                requests.add(("source", index), request_view(op, operand))
        return requests

    def plan(self, op: Op, planner: Planner) -> PlanOp:
        function = planner.function
        plan_op = planner.add_rebuilt_op(op)
        for index, operand in enumerate(op.operands):
            if not is_tensor(operand.type):
                continue
            request = planner.get_request(index)
            if request.kind is RequestKind.DESTINATION:
                plan_op.operands[index] = self._return_buffer(plan_op, index, request, planner)
            elif request.kind is RequestKind.INSERTION:
                plan_op.operands[index] = self._store_in_argument(plan_op, index, request, planner)
            else:
                plan_op.operands[index] = self._return_tensor(plan_op, request, planner)
        plan_op.operands = [
            operand for index, operand in enumerate(plan_op.operands) if index not in function.out_params
        ]
        return plan_op

    @staticmethod
    def _return_buffer(plan_op: PlanOp, index: int, request: BufferRequest, planner: Planner) -> Buffer:
        """A result may be a writable argument, if it is the same one in every call."""
        function, result = planner.function, planner.plan_tensor(request, memory_space="")
        argument_indices = {}
        if function.writable_arguments and not function.is_recursive and len(function.op.regions[0]) == 1:
            argument_indices = {
                planner.tensors[argument].buffer: argument_index
                for argument_index, argument in enumerate(function.arguments)
                if is_tensor(argument.type)
            }
        planner.require(_IsReturnable(result.buffer, index, argument_indices), result)
        return planner.transfer_ownership(plan_op, result, allows_borrowed=True)

    @staticmethod
    def _store_in_argument(plan_op: PlanOp, index: int, request: BufferRequest, planner: Planner) -> Buffer:
        function = planner.function
        if index in function.tied_arguments:
            source = planner.plan_tensor(planner.get_request(("source", index)))
            target = planner.tensors[function.arguments[function.tied_arguments[index]]]
        else:
            source = planner.tensors[request.tensor]
            # Only one return executes, so each has its own version of the out parameter.
            target = PlanTensor(planner.tensors[function.out_params[index]].buffer, planner.create_version(), None)
        insertion = planner.plan_insertion(request, Insertion(source, target, None, planner.create_version()))
        plan_op.dependencies.append((insertion, ()))
        return target.buffer

    @staticmethod
    def _return_tensor(plan_op: PlanOp, request: BufferRequest, planner: Planner) -> Value:
        source = planner.plan_tensor(request)
        planner.require(_HasStaticOwner(source.buffer), source)
        planner.add_read(plan_op, source)
        tensor = convert_to_tensor(source, planner)
        planner.add_dependencies(plan_op, [tensor])
        plan_op.escaping_buffers.append(source.buffer)
        plan_op.action = KeepOnTensors({})
        return tensor


@dataclass(slots=True)
class CallWithOutParams:
    result_indices: tuple[int, ...]
    """The results of the source op that have become operands."""

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        source = plan_op.source
        call = rebuild_op(plan_op, source.name, builder)
        call.attributes = move_results_to_arguments(source.attributes, len(source.operands), self.result_indices)


@register_interface(*control.CALLS)
class Call(BufferizableOp):
    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        requests, callee = OpBufferRequests(), function.callees.get(op.get("callee"))
        if callee is None:
            raise create_bufferization_error(op, "cannot bufferize a call into another module")
        for index, operand in enumerate(op.operands):
            if is_tensor(operand.type):
                is_written = index in callee.writable_arguments
                requests.add(index, request_destination(op, operand) if is_written else request_view(op, operand))
        if function.options.keep_signatures:
            add_result_requests(op, requests, function)
        return requests

    def plan(self, op: Op, planner: Planner) -> PlanOp:
        callee, is_on_tensors = planner.function.callees[op.get("callee")], planner.function.options.keep_signatures
        arguments: dict[int, PlanTensor] = {}
        for index, operand in enumerate(op.operands):
            if is_tensor(operand.type):
                tensor = planner.plan_tensor(planner.get_request(index), memory_space="")
                arguments[index] = tensor if is_on_tensors else planner.cast_to_identity_layout(tensor)
        out_params = {
            index: planner.cast_to_identity_layout(planner.allocate(op.results[index])) for index in callee.out_params
        }
        operands = {
            index: convert_to_tensor(tensor, planner) if is_on_tensors else tensor.buffer
            for index, tensor in arguments.items()
        }
        plan_op = planner.add_rebuilt_op(op)
        for index, tensor in arguments.items():
            plan_op.operands[index] = operands[index]
            if index in callee.writable_arguments:
                arguments[index] = planner.overwrite(plan_op, tensor)
            else:
                planner.add_read(plan_op, tensor)
        if is_on_tensors:
            plan_tensor_results(plan_op, list(arguments.values()), {}, planner)
            return plan_op
        for index, result in enumerate(op.results):
            if index in out_params:
                plan_op.operands.append(out_params[index].buffer)
                planner.define(result, planner.overwrite(plan_op, out_params[index]))
            elif index in callee.returned_arguments:
                plan_op.results[index] = Value(layouts.get_identity_type(result.type))
                planner.define(result, arguments[callee.returned_arguments[index]])
            elif is_tensor(result.type):
                tensor = planner.create_storage(result.type, plan_op, Ownership.RECEIVED)
                plan_op.results[index] = tensor.buffer
                planner.define(result, tensor)
        if out_params:
            plan_op.results = [result for index, result in enumerate(plan_op.results) if index not in out_params]
            plan_op.action = CallWithOutParams(tuple(out_params))
        return plan_op
