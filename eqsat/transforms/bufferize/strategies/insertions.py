"""The strategies that insert a tensor into a given buffer without a copy."""

import math
from collections import deque
from dataclasses import dataclass

from eqsat.dialects import control
from eqsat.dialects.storage import TENSOR_VIEWS
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import DYNAMIC, TensorType, Type, get_shape
from eqsat.transforms.bufferize import layouts
from eqsat.transforms.bufferize.actions import View
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.plan import Buffer, Insertion, Ownership, Plan, PlanBlock, PlanOp, PlanTensor, Reason
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.pricing import StrategyPrices
from eqsat.transforms.bufferize.provenance import explain_location, explain_update_chain
from eqsat.transforms.bufferize.requests import BufferRequest, RequestKind
from eqsat.transforms.bufferize.strategies.base import BufferStrategy, register_strategy
from eqsat.transforms.bufferize.subset_analysis import IndexAnalysis, SliceStep, are_disjoint
from eqsat.transforms.bufferize.views import Cast, Reshape, Subview


@dataclass(slots=True)
class _HasSameLocation:
    first: Buffer
    second: Buffer

    def is_satisfied(self, plan: Plan) -> bool:
        return self.first.has_same_location(self.second)


@register_strategy
class Placed(BufferStrategy):
    """The source was computed in place in a slice of the target. In MLIR's terms, the two subsets are equivalent."""

    request_kinds = (RequestKind.INSERTION,)
    tie_break_rank = 0
    shares_buffer = True

    def may_be_legal(self, request: BufferRequest, function: FunctionState) -> bool:
        if request.op.name in control.RETURNS:
            return bool(function.tied_arguments)  # No op has access to an out parameter.
        if request.op.name in ("tensor.insert_slice", control.PARALLEL_INSERT_SLICE):
            return _may_be_in_slice(request.tensor, request.op.operands[1], function)
        return True

    def plan_insertion(self, planner: Planner, request: BufferRequest, insertion: Insertion) -> PlanOp:
        source, target, subview, _ = insertion
        reason = planner.get_reason(request)
        condition = _HasSameLocation(source.buffer, insertion.location)
        if subview and _has_fewer_elements(subview, target.buffer) and not _is_in_subview(source.buffer):
            # A whole storage is never a proper subview, so the location of the target is not a part of the conflict.
            planner.require(condition, source, reason=reason)
        else:
            planner.require(condition, source, target, reason=reason)
        return _merge_versions(planner, insertion, reason)


@register_strategy
class Built(BufferStrategy):
    """Replaces the allocation in which the source is computed by the target, like MLIR's empty-tensor elimination."""

    request_kinds = (RequestKind.INSERTION,)
    tie_break_rank = 5
    shares_buffer = True

    @property
    def is_aggressive(self) -> bool:
        return True

    def compute_cost(self, request: BufferRequest, prices: StrategyPrices) -> float:
        return -prices.compute_allocation_cost(request)

    def plan_insertion(self, planner: Planner, request: BufferRequest, insertion: Insertion) -> PlanOp:
        reason = planner.get_reason(request)
        obstruction = _explain_irreplaceable_allocation(insertion, planner.block)
        if obstruction is None:
            _replace_allocation(planner, insertion, reason + explain_location(insertion.source))
        else:
            planner.plan.conflicts.append(reason + obstruction)
        return _merge_versions(planner, insertion, reason)


def _merge_versions(planner: Planner, insertion: Insertion, reason: Reason) -> PlanOp:
    """Add an op that emits nothing, and defines the result of an insertion whose source is already in position."""
    source, target, subview, result = insertion
    plan_op = planner.add_op(None, [insertion.location], is_lazy=True)
    planner.add_read(plan_op, source, reason)
    if subview:
        planner.add_write(plan_op, target, None, result, excluded_view=subview).reason += reason
    planner.add_write(plan_op, source.with_reason(reason), None, result)
    return plan_op


def _may_be_in_slice(source: Value, destination: Value, function: FunctionState) -> bool:
    """Return whether views and in-place strategies can connect `source` to a slice of a version of `destination`."""
    first_version = function.use_def.find_first_version(destination)
    worklist, visited = deque([source]), {source}
    while worklist:
        tensor = worklist.popleft()
        op = tensor.op
        if op is None:
            continue
        if op.name == "tensor.extract_slice" and function.use_def.find_first_version(tensor) is first_version:
            return True
        if op.regions and op.maps is None:
            return True
        predecessors = [value for value in _list_reusable_operands(op, function) if value not in visited]
        if predecessors and not function.limits.is_exceeded("max_subset_search_values", len(visited) + 1):
            visited.update(predecessors)
            worklist += predecessors
    return False


def _list_reusable_operands(op: Op, function: FunctionState) -> list[Value]:
    """Return the operands whose buffer a result of `op` may have."""
    if op.name in TENSOR_VIEWS:
        return op.operands[:1]
    if op not in function.op_requests:
        return []
    return [
        strategy.get_shared_tensor(request)
        for request in function.op_requests[op].requests.values()
        for strategy in request.strategies
        if strategy.overwrites_candidate
    ]


def _explain_irreplaceable_allocation(insertion: Insertion, block: PlanBlock) -> Reason | None:
    """Return why the allocation of the source cannot become a view of the target, or None if it can."""
    source, target, location = insertion.source, insertion.target, insertion.location
    allocation = source.buffer.root
    if _is_in_subview(source.buffer):
        return explain_location(source, stops_at_subview=True)
    if location.root.ownership is Ownership.ALIAS:
        # An alias is read-only, and may denote the very allocation that would become a view of it.
        return explain_location(target)
    if not (
        allocation.ownership is Ownership.ALLOCATED
        and allocation.defining_op
        and isinstance(allocation.tensor_type, TensorType)
        and _are_shapes_compatible(allocation.tensor_type, location.tensor_type, _is_reshaped(source.buffer))
        and allocation is not location.root
        and layouts.get_memory_space(allocation.memref_type) == layouts.get_memory_space(location.root.memref_type)
    ):
        # The full location of the target would link each loop of a chain to all earlier loops.
        if reason := explain_update_chain(target, source):
            return reason
        target_reason = explain_location(target) if allocation is target.buffer.root else ()
        return explain_location(source, stops_at_subview=True) + target_reason
    if allocation.defining_op.block is not block:
        # The subview is created inside a region, so it does not dominate an allocation outside.
        return explain_location(source)
    return None


def _replace_allocation(planner: Planner, insertion: Insertion, reason: Reason) -> None:
    """Turn the allocation of the source into a view of the insertion's location."""
    source, target, location = insertion.source, insertion.target, insertion.location
    allocation = source.buffer.root
    plan_op = allocation.defining_op
    assert plan_op
    allocation.transform = Reshape(allocation.sizes) if _is_reshaped(source.buffer) else Cast()
    allocation.parent, allocation.source_tensor, allocation.reason = location, target, reason + target.reason
    plan_op.action = View(allocation)
    first_new = len(plan_op.dependencies)
    earliest = _skip_later_insertions(planner, target, location, plan_op)
    overwritten = PlanTensor(location, earliest.version, earliest.producer, target.reason + earliest.reason + reason)
    planner.add_write(plan_op, overwritten, location, None)
    plan_op.dependencies[first_new:] = [(other, allocation.reason) for other, _ in plan_op.dependencies[first_new:]]


def _skip_later_insertions(planner: Planner, target: PlanTensor, location: Buffer, allocation_op: PlanOp) -> PlanTensor:
    """Return the version of `target` before the disjoint insertions whose sources are computed after `allocation_op`.

    Otherwise, in `concat(f(x), x)`, x could be computed only after f(x) was inserted.
    """
    own_slice = _get_slice_step(location, target.buffer, planner.indices)
    skipped_count = 0
    while own_slice and (write := target.version.defining_write) and write.target.buffer is target.buffer:
        other_slice = _get_slice_step(write.excluded_view or write.stored_view, target.buffer, planner.indices)
        if not (other_slice and are_disjoint((own_slice,), (other_slice,))):
            break
        producer = write.op.reads[0].tensor.producer
        if not producer or producer.number < allocation_op.number:
            break
        skipped_count += 1
        if planner.function.limits.is_exceeded("max_write_lookback", skipped_count):
            break
        target = write.target._replace(reason=target.reason + write.target.reason)
    return target


def _get_slice_step(view: Buffer | None, parent: Buffer, indices: IndexAnalysis) -> SliceStep | None:
    """Return None unless `view` is a direct subview of `parent`."""
    if view and view.parent is parent and isinstance(view.transform, Subview):
        return indices.get_slice_step(view.transform.window)
    return None


def _is_in_subview(buffer: Buffer) -> bool:
    return any(isinstance(view.transform, Subview) for view in buffer.list_ancestors())


def _is_reshaped(buffer: Buffer) -> bool:
    return any(view.parent and not isinstance(view.transform, Cast) for view in buffer.list_ancestors())


def _get_element_counts(first: Type, second: Type) -> tuple[int, int] | None:
    """Return None if either shape is dynamic."""
    first_shape, second_shape = get_shape(first), get_shape(second)
    return None if DYNAMIC in first_shape + second_shape else (math.prod(first_shape), math.prod(second_shape))


def _has_fewer_elements(subview: Buffer, parent: Buffer) -> bool:
    counts = _get_element_counts(subview.tensor_type, parent.tensor_type)
    return counts is not None and counts[0] < counts[1]


def _are_shapes_compatible(first: Type, second: Type, is_reshaped: bool) -> bool:
    """In dead code, casts through a dynamic type can connect static shapes that no view could."""
    if not isinstance(second, TensorType):
        return True
    if is_reshaped:
        counts = _get_element_counts(first, second)
        return counts is None or counts[0] == counts[1]
    first_shape = get_shape(first)
    if len(first_shape) != second.rank:
        return False
    return all(sizes[0] == sizes[1] or DYNAMIC in sizes for sizes in zip(first_shape, second.shape, strict=True))
