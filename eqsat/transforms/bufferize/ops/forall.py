"""scf.forall. All iterations update each shared output in one buffer."""

from dataclasses import dataclass

from eqsat.dialects import control
from eqsat.ir.operation import Block, Op, Value, create_op
from eqsat.transforms.bufferize.builder import Builder
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.ops.interface import BufferizableOp, collect_op_requests, plan_ops, register_interface
from eqsat.transforms.bufferize.ops.tensor import plan_slice_insertion
from eqsat.transforms.bufferize.plan import PlanOp, PlanTensor
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.requests import OpBufferRequests, request_destination, request_insertion, request_view


@dataclass(slots=True)
class EmptyInParallel:
    """Emits the terminator, whose insertions have become copies in the loop body."""

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        terminator = plan_op.source.body.ops[-1]
        builder.append(create_op(terminator.name, regions=[[Block()]], location=terminator.location))


def _list_insertions(forall: Op) -> list[Op]:
    return forall.body.ops[-1].body.ops


@register_interface("scf.forall")
class Forall(BufferizableOp):
    def is_supported(self, op: Op) -> bool:
        return all(insertion.name == control.PARALLEL_INSERT_SLICE for insertion in _list_insertions(op))

    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        requests = OpBufferRequests()
        collect_op_requests(op.body.ops[:-1], function)
        for output in control.get_iter_args(op):
            requests.add(output.argument, request_destination(op, output.initial))
            function.use_def.same_sizes[output.argument] = output.initial
        for insertion in _list_insertions(op):
            requests.add(("source", insertion), request_view(insertion, insertion.operands[0]))
            requests.add(insertion, request_insertion(insertion, insertion.operands[0]))
        return requests

    def plan(self, op: Op, planner: Planner) -> PlanOp:
        arguments = [output.argument for output in control.get_iter_args(op)]
        initial_tensors = [planner.plan_tensor(planner.get_request(argument)) for argument in arguments]
        plan_op = planner.add_rebuilt_op(op)
        plan_op.operands, plan_op.results = plan_op.operands[: len(op.operands) - len(arguments)], []
        plan_op.regions.append([])
        results = [planner.overwrite(plan_op, tensor) for tensor in initial_tensors]
        with planner.enter_block(plan_op, op.body, may_repeat=True) as block:
            block.arguments = [argument for argument in op.body.arguments if argument not in arguments]
            for argument, result in zip(arguments, results, strict=True):
                version = planner.create_version()
                version.defining_write = result.version.defining_write
                planner.define(argument, PlanTensor(result.buffer, version, None))
            plan_ops(op.body.ops[:-1], planner)
            self._plan_terminator(op, arguments, planner)
        for value, result in zip(op.results, results, strict=True):
            planner.define(value, result)
        return plan_op

    @staticmethod
    def _plan_terminator(op: Op, arguments: list[Value], planner: Planner) -> None:
        requests = planner.function.op_requests[op].requests
        outputs = {argument: planner.tensors[argument] for argument in arguments}
        for insertion in _list_insertions(op):
            with planner.enter_op(insertion):
                source, argument = planner.plan_tensor(requests["source", insertion]), insertion.operands[1]
                outputs[argument] = plan_slice_insertion(
                    insertion, requests[insertion], source, outputs[argument], planner
                )
        terminator = planner.block.terminator = planner.add_op(EmptyInParallel())
        for tensor in outputs.values():
            planner.add_write(terminator, tensor, None, None)
