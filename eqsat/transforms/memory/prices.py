"""The prices that memory planning minimises, derived from the cost model."""

from eqsat.cost import CostModel
from eqsat.ir import types
from eqsat.transforms.bufferize.plan import Buffer
from eqsat.transforms.bufferize.pricing import list_sites
from eqsat.transforms.saturation.pricing import CostCache

_PROBE_BYTES = 2**20
BYTE_TYPE = types.get_named_type("i8")


class MemoryPrices:
    """The cost of an allocation is taken to be affine in its size, and is sampled from `model` at two sizes."""

    def __init__(self, model: CostModel, cost_cache: CostCache) -> None:
        self._cost_cache = cost_cache
        small_cost, large_cost = (self._sample_cost("memref.alloc", size) for size in (_PROBE_BYTES, 2 * _PROBE_BYTES))
        self.allocated_byte = max(0.0, large_cost - small_cost) / _PROBE_BYTES
        self.allocation = max(0.0, small_cost - self.allocated_byte * _PROBE_BYTES)
        """The part of the cost of an allocation and its deallocation that does not depend on the size."""
        self.view = self._sample_cost("memref.view", _PROBE_BYTES)
        self.peak_byte: float = self.allocated_byte * getattr(model, "peak_byte_factor", 8.0)
        """The cost of one more byte at the peak of live memory."""
        self.max_peak_growth: float = getattr(model, "max_peak_growth", 1.3)
        """The factor by which all arenas of a block together may raise its peak."""
        self.vectorization_premium: float = getattr(model, "vectorization_premium", 0.01)
        """The fraction by which the cost may rise so that the operands of a reduction are separate allocations."""

    def _sample_cost(self, name: str, byte_count: int) -> float:
        buffer = self._cost_cache.describe_type(types.get_memref_type((byte_count,), BYTE_TYPE))
        return self._cost_cache.compute_site_cost(list_sites(name, buffer, self._cost_cache.describe_type(BYTE_TYPE)))

    def estimate_bytes(self, storage: Buffer) -> float:
        if size := storage.symbolic_size:
            return size.coefficient * float(self._cost_cache.estimates.dynamic_size) ** len(size.factors)
        return self._cost_cache.describe_type(storage.memref_type or storage.tensor_type).bytes
