"""The strategies that provide a buffer for an op to read or to overwrite."""

from collections.abc import Sequence

from eqsat.dialects.enodes import Window
from eqsat.ir.operation import Value
from eqsat.ir.types import TensorType, get_shape
from eqsat.transforms.bufferize.actions import CopySlices, Fill
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.plan import Buffer, Insertion, PlanOp, PlanTensor
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.pricing import StrategyPrices
from eqsat.transforms.bufferize.requests import BufferRequest, Dependency, RequestKind
from eqsat.transforms.bufferize.strategies.base import BufferStrategy, register_strategy
from eqsat.transforms.bufferize.subset_analysis import list_complement_slices
from eqsat.transforms.bufferize.use_def import find_splat_value

_WRITABLE_KINDS = (RequestKind.DESTINATION, RequestKind.BRANCH_RESULT)


class _SharingStrategy(BufferStrategy):
    shares_buffer = True

    def plan_tensor(self, planner: Planner, request: BufferRequest, memory_space: str | None) -> PlanTensor:
        return planner.tensors[self.get_shared_tensor(request)].with_reason(planner.get_reason(request))


@register_strategy
class Viewed(_SharingStrategy):
    """Reads the tensor from its own buffer."""

    request_kinds = (RequestKind.VIEW,)
    tie_break_rank = 1


@register_strategy
class Overwritten(_SharingStrategy):
    """Writes in place, to the buffer of the destination or of an input."""

    request_kinds = _WRITABLE_KINDS
    tie_break_rank = 4
    overwrites_candidate = True

    @property
    def is_aggressive(self) -> bool:
        return self.candidate > 0

    def can_plan(self, request: BufferRequest) -> bool:
        return super().can_plan(request) and 0 <= self.candidate < len(request.candidates)

    def get_shared_tensor(self, request: BufferRequest) -> Value:
        return request.candidates[self.candidate]


class AllocatingStrategy(BufferStrategy):
    """Allocates a buffer, which `initialize` may write."""

    def compute_cost(self, request: BufferRequest, prices: StrategyPrices) -> float:
        return prices.compute_allocation_cost(request)

    def list_dependencies(self, request: BufferRequest, function: FunctionState) -> Sequence[Dependency]:
        size_sources = function.use_def.list_size_sources(request.tensor)
        return [*size_sources, request.tensor] if self.is_copy else size_sources

    def plan_tensor(self, planner: Planner, request: BufferRequest, memory_space: str | None) -> PlanTensor:
        if memory_space is None:
            memory_space = planner.function.use_def.find_memory_space(request.tensor)
        reason = planner.get_reason(request)
        tensor = planner.allocate(request.tensor, reason, memory_space)
        if initializer := self.initialize(planner, request, tensor.buffer):
            tensor = planner.overwrite(initializer, tensor)
        return tensor.with_reason(reason)

    def initialize(self, planner: Planner, request: BufferRequest, buffer: Buffer) -> PlanOp | None:
        """Add and return the op that writes `buffer`, if there is one."""
        return None


@register_strategy
class Fresh(AllocatingStrategy):
    """Allocates, and leaves the elements undefined."""

    request_kinds = _WRITABLE_KINDS
    tie_break_rank = 6
    fallback_rank = 2


@register_strategy
class Filled(AllocatingStrategy):
    """Allocates, and rematerializes a splat."""

    request_kinds = (RequestKind.DESTINATION,)
    tie_break_rank = 7

    def can_plan(self, request: BufferRequest) -> bool:
        return super().can_plan(request) and find_splat_value(request.tensor) is not None

    def compute_cost(self, request: BufferRequest, prices: StrategyPrices) -> float:
        fill_cost = prices.compute_op_cost("linalg.fill", request.tensor.type, request.op)
        if not isinstance(find_splat_value(request.tensor), Value):
            fill_cost += prices.compute_op_cost("arith.constant", request.tensor.type, request.op)
        return super().compute_cost(request, prices) + fill_cost

    def initialize(self, planner: Planner, request: BufferRequest, buffer: Buffer) -> PlanOp:
        element = find_splat_value(request.tensor)
        assert element
        return planner.add_op(Fill(element, buffer), [element] if isinstance(element, Value) else [], is_lazy=True)


@register_strategy
class Copied(AllocatingStrategy):
    """Copies the tensor: to a new allocation, or for an insertion to the given buffer."""

    request_kinds = (RequestKind.DESTINATION, RequestKind.VIEW, RequestKind.INSERTION)
    tie_break_rank = 9
    fallback_rank = 0
    is_copy = True

    def compute_cost(self, request: BufferRequest, prices: StrategyPrices) -> float:
        if request.kind is RequestKind.INSERTION:
            return prices.compute_copy_cost(request)
        return super().compute_cost(request, prices) + prices.compute_copy_cost(request)

    def list_dependencies(self, request: BufferRequest, function: FunctionState) -> Sequence[Dependency]:
        if request.kind is RequestKind.INSERTION:
            return [request.tensor]
        return super().list_dependencies(request, function)

    def initialize(self, planner: Planner, request: BufferRequest, buffer: Buffer) -> PlanOp:
        return planner.add_copy(planner.tensors[request.tensor], buffer, planner.get_reason(request))

    def plan_insertion(self, planner: Planner, request: BufferRequest, insertion: Insertion) -> PlanOp:
        reason = planner.get_reason(request)
        copy = planner.add_copy(insertion.source, insertion.location, reason)
        planner.add_write(copy, insertion.target, insertion.location, insertion.result).reason += reason
        return copy


@register_strategy
class Framed(AllocatingStrategy):
    """Allocates, and copies the complement of the slice that the op replaces."""

    request_kinds = (RequestKind.DESTINATION,)
    tie_break_rank = 10
    is_copy = True

    def can_plan(self, request: BufferRequest) -> bool:
        return super().can_plan(request) and request.replaced_slice is not None

    def compute_cost(self, request: BufferRequest, prices: StrategyPrices) -> float:
        tensor_type = request.tensor.type
        assert isinstance(tensor_type, TensorType)
        slice_types = (tensor_type.with_shape(window.sizes) for window in self._list_slices(request))
        copy_cost = sum(prices.compute_op_cost("memref.copy", slice_type, request.op) for slice_type in slice_types)
        return super().compute_cost(request, prices) + copy_cost

    def initialize(self, planner: Planner, request: BufferRequest, buffer: Buffer) -> PlanOp:
        source = planner.tensors[request.tensor]
        copy = planner.add_op(CopySlices(source.buffer, buffer, self._list_slices(request)), is_lazy=True)
        planner.add_read(copy, source, planner.get_reason(request))
        return copy

    @staticmethod
    def _list_slices(request: BufferRequest) -> list[Window]:
        assert request.replaced_slice
        return list_complement_slices(get_shape(request.tensor.type), *request.replaced_slice)
