"""The costs of the memref ops that strategies emit."""

from eqsat.cost import Site, ValueInfo
from eqsat.ir.operation import Op
from eqsat.ir.types import TensorType, Type, get_element_type
from eqsat.transforms.bufferize import layouts
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.requests import BufferRequest
from eqsat.transforms.saturation.pricing import CostCache

_FORBIDDEN_COST = 2.0**50


class StrategyPrices:
    """Prices ops of `function` under the cost model of `cost_cache`."""

    def __init__(self, function: FunctionState, cost_cache: CostCache) -> None:
        self._function, self._cost_cache = function, cost_cache
        self._costs: dict[tuple[str, Type, tuple[int | None, ...]], float] = {}

    def compute_op_cost(self, name: str, tensor_type: Type, source: Op) -> float:
        """Return the cost of the op `name` on buffers of `tensor_type`, at the position of the op `source`."""
        return self._compute_cost(name, tensor_type, self._function.op_positions[source].trip_counts)

    def compute_copy_cost(self, request: BufferRequest) -> float:
        return self.compute_op_cost("memref.copy", request.tensor.type, request.op)

    def compute_allocation_cost(self, request: BufferRequest) -> float:
        """Include the deallocation. A static allocation executes once, since it is hoisted out of its loops."""
        tensor_type = request.tensor.type
        if isinstance(tensor_type, TensorType) and tensor_type.static:
            return self._compute_cost("memref.alloc", tensor_type, ())
        return self.compute_op_cost("memref.alloc", tensor_type, request.op)

    def _compute_cost(self, name: str, tensor_type: Type, trip_counts: tuple[int | None, ...]) -> float:
        key = name, tensor_type, trip_counts
        if key not in self._costs:
            buffer = self._cost_cache.describe_type(layouts.get_identity_type(tensor_type))
            scalar = self._cost_cache.describe_type(get_element_type(tensor_type))
            sites = list_sites(name, buffer, scalar, self._cost_cache.estimates.estimate_trip_counts(trip_counts))
            self._costs[key] = self._cost_cache.compute_site_cost(sites)
            if name in self._function.options.forbid:
                self._costs[key] += _FORBIDDEN_COST
        return self._costs[key]


def list_sites(name: str, buffer: ValueInfo, scalar: ValueInfo, loops: tuple[int, ...] = ()) -> list[Site]:
    """Describe the op `name`, and the ops that it implies, on `buffer` and its element `scalar`."""
    match name:
        case "memref.alloc":
            return [Site(name, {}, (), (buffer,), loops), Site("memref.dealloc", {}, (buffer,), (), loops)]
        case "memref.get_global":
            return [Site(name, {}, (), (buffer,), loops), Site("memref.global", {}, (), ())]
        case "memref.copy":
            return [Site(name, {}, (buffer, buffer), (), loops)]
        case "linalg.fill":
            return [Site(name, {}, (scalar, buffer), (), loops)]
        case "arith.constant":
            return [Site(name, {}, (), (scalar,), loops)]
    return [Site(name, {}, (buffer,), (buffer,), loops)]
