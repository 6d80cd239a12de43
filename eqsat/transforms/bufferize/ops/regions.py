"""Branches and sequential loops. Each tensor that they return or carry is a region edge, with its own strategy."""

from eqsat.dialects import control
from eqsat.dialects.storage import get_destination
from eqsat.ir.operation import Block, Op, Value, find_captured_values, get_blocks
from eqsat.ir.types import is_tensor
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.ops.interface import (
    CONTAINER,
    BufferizableOp,
    collect_op_requests,
    plan_block,
    plan_ops,
    receive_block_arguments,
    register_interface,
)
from eqsat.transforms.bufferize.plan import Buffer, PlanOp
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.requests import (
    BufferRequest,
    OpBufferRequests,
    RegionEdgeRequest,
    RequestKind,
    request_destination,
    request_insertion,
)
from eqsat.transforms.bufferize.strategies.region_edges import REMOVED, RegionEdge, RegionEdgeStrategy


@register_interface(*control.BRANCHES, *control.SEQUENTIAL_LOOPS, CONTAINER)
class RegionOp(BufferizableOp):
    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        requests, edges = OpBufferRequests(), _list_edges(op)
        for block in get_blocks(op):
            collect_op_requests(block.ops[:-1] if _has_edge_terminator(block, edges) else block.ops, function)
        for index, edge in enumerate(edges):
            requests.add(index, edge)
            _add_nested_requests(edge, requests)
        return requests

    def plan(self, op: Op, planner: Planner) -> PlanOp:
        requests = planner.function.op_requests[op].requests.values()
        edge_requests = [request for request in requests if isinstance(request, RegionEdgeRequest)]
        edges = [_plan_edge(request, planner) for request in edge_requests]
        plan_op = planner.add_rebuilt_op(op)
        for strategy, edge in edges:
            strategy.enter_op(planner, edge, plan_op)
        for region in op.regions:
            plan_op.regions.append([])
            for block in region:
                with planner.enter_block(plan_op, block, may_repeat=op.name not in control.BRANCHES or len(region) > 1):
                    _plan_block_arguments(block, edges, planner)
                    if _has_edge_terminator(block, edge_requests):
                        plan_ops(block.ops[:-1], planner)
                        _plan_terminator(block, edges, planner)
                    else:
                        plan_block(block, planner)
        for strategy, edge in edges:
            if (index := edge.request.result_index) is not None:
                plan_op.results[index] = strategy.exit_op(planner, edge, plan_op, op.results[index])
                assert edge.result
                planner.define(op.results[index], edge.result.with_reason(edge.reason))
        plan_op.operands, plan_op.results = _drop_removed(plan_op.operands), _drop_removed(plan_op.results)
        return plan_op


def _list_edges(op: Op) -> list[RegionEdgeRequest]:
    """Return a request for each tensor that `op` passes into or out of its regions."""
    positions: list[tuple[int | None, dict[Block, int], dict[Block, int], int | None]] = []
    if op.name in control.BRANCHES:
        exit_blocks = [block for block in get_blocks(op) if block.ops and not block.ops[-1].successors]
        positions = [(None, {}, dict.fromkeys(exit_blocks, index), index) for index in range(len(op.results))]
    elif op.name == "scf.while":
        # The first operand of scf.condition is the condition. Two edges of one index and type are merged.
        before, after = get_blocks(op)
        positions = [(index, {before: index}, {after: index}, None) for index in range(len(op.operands))]
        for index, result in enumerate(op.results):
            if index < len(op.operands) and op.operands[index].type is result.type:
                positions[index] = (index, {before: index, after: index}, {before: index + 1, after: index}, index)
            else:
                positions.append((None, {after: index}, {before: index + 1}, index))
    elif op.name in control.SEQUENTIAL_LOOPS:
        first_operand, first_argument = (len(values) - len(op.results) for values in (op.operands, op.body.arguments))
        for index in range(len(op.results)):
            positions.append((first_operand + index, {op.body: first_argument + index}, {op.body: index}, index))
    edges = []
    for operand_index, argument_indices, exit_indices, result_index in positions:
        block, exit_index = next(iter(exit_indices.items()))
        tensor = block.ops[-1].operands[exit_index]
        if is_tensor(tensor.type):
            edges.append(
                RegionEdgeRequest(
                    RequestKind.REGION_EDGE,
                    op,
                    tensor,
                    operand_index=operand_index,
                    argument_indices=argument_indices,
                    exit_indices=exit_indices,
                    result_index=result_index,
                )
            )
    return edges


def _has_edge_terminator(block: Block, edges: list[RegionEdgeRequest]) -> bool:
    """Return whether the strategies of `edges` plan the terminator of `block`."""
    return bool(edges and block.ops and not block.ops[-1].successors)


def _add_nested_requests(edge: RegionEdgeRequest, requests: OpBufferRequests) -> None:
    def add(request: BufferRequest, *, is_required: bool = False) -> BufferRequest:
        return requests.add(request, request, is_required=is_required)

    op = edge.op
    exit_values = {block: edge.get_exit_value(block) for block in edge.exit_indices}
    if edge.operand_index is not None:
        edge.initial_buffer = add(request_destination(op, op.operands[edge.operand_index]), is_required=True)
    for block, value in exit_values.items():
        edge.exit_destinations[block] = add(request_destination(block.ops[-1], value))
        edge.exit_insertions[block] = add(request_insertion(block.ops[-1], value))
    if edge.result_index is None:
        return
    if edge.operand_index is not None:
        block, index = next(iter(edge.argument_indices.items()))
        edge.facts = (("iter-arg-demand", block.arguments[index], tuple(exit_values.values())),)
    elif op.name in control.BRANCHES and all(len(region) == 1 for region in op.regions):
        result, captured = op.results[edge.result_index], set(find_captured_values(op))
        edge.facts = (("branch-result-demand", result),)
        candidates = dict.fromkeys(
            filter(None, (_find_captured_version(value, captured) for value in exit_values.values()))
        )
        edge.initial_buffer = add(BufferRequest(RequestKind.BRANCH_RESULT, op, result, tuple(candidates)))


def _find_captured_version(value: Value, captured: set[Value]) -> Value | None:
    """Return the tensor in `captured` of which `value` is an update, through destination operands and loops."""
    current: Value | None = value
    while current and current not in captured:
        op = current.op
        if op and op.name in control.SEQUENTIAL_LOOPS and len(op.operands) >= len(op.results):
            current = op.operands[op.results.index(current) - len(op.results)]
        else:
            current = get_destination(current)
    return current


type _PlannedEdges = list[tuple[RegionEdgeStrategy, RegionEdge]]


def _plan_edge(request: RegionEdgeRequest, planner: Planner) -> tuple[RegionEdgeStrategy, RegionEdge]:
    strategy, reason = planner.get_strategy(request), planner.get_reason(request)
    assert isinstance(strategy, RegionEdgeStrategy)
    initial = strategy.plan_initial_buffer(planner, request)
    return strategy, RegionEdge(request, reason, initial.with_reason(reason) if initial else None)


def _plan_block_arguments(block: Block, edges: _PlannedEdges, planner: Planner) -> None:
    receive_block_arguments(block, planner)
    for strategy, edge in edges:
        strategy.enter_block(planner, edge, block)
    planner.block.arguments = _drop_removed(planner.block.arguments)


def _plan_terminator(block: Block, edges: _PlannedEdges, planner: Planner) -> None:
    terminator = planner.block.terminator = planner.add_rebuilt_op(block.ops[-1])
    for strategy, edge in edges:
        if block in edge.request.exit_indices:
            terminator.operands[edge.request.exit_indices[block]] = strategy.exit_block(
                planner, edge, block, terminator
            )
    terminator.operands = _drop_removed(terminator.operands)


def _drop_removed(values: list[Value | Buffer]) -> list[Value | Buffer]:
    return [value for value in values if value is not REMOVED]
