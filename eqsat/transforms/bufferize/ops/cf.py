"""Branches between blocks, which transfer the ownership of their buffers."""

from eqsat.dialects import control
from eqsat.ir.operation import Op
from eqsat.ir.types import is_tensor
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.ops.interface import BufferizableOp, register_interface
from eqsat.transforms.bufferize.plan import PlanOp
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.requests import OpBufferRequests, request_destination


@register_interface(*control.JUMPS)
class Jump(BufferizableOp):
    """After `prepare_program`, a jump with several successors passes the same tensors to each."""

    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        requests = OpBufferRequests()
        for index, key in self._get_request_keys(op).items():
            if key not in requests.requests:
                requests.add(key, request_destination(op, op.operands[index]))
        return requests

    @staticmethod
    def _get_request_keys(op: Op) -> dict[int, object]:
        """Map the index of each tensor operand to a key. The successors of a jump share one buffer for a tensor."""
        return {
            index: index if op.name == "cf.br" else operand
            for index, operand in enumerate(op.operands)
            if is_tensor(operand.type)
        }

    def plan(self, op: Op, planner: Planner) -> PlanOp:
        requests = planner.function.op_requests[op].requests
        tensors = {key: planner.plan_tensor(request, memory_space="") for key, request in requests.items()}
        plan_op = planner.add_rebuilt_op(op)
        buffers = {key: planner.transfer_ownership(plan_op, tensor) for key, tensor in tensors.items()}
        for index, key in self._get_request_keys(op).items():
            plan_op.operands[index] = buffers[key]
        return plan_op
