"""A roofline model: the time of an op is the maximum of its arithmetic time and its memory time."""

import math
from dataclasses import dataclass

from eqsat.cost import traffic
from eqsat.cost.caches import LINE_BYTES, PAGE_BYTES
from eqsat.cost.site import Site, ValueInfo, saturating_product
from eqsat.cost.vectorized import estimate_vectorized_cycles
from eqsat.dialects import control
from eqsat.ir.affine import AffineMap, Variable
from eqsat.ir.types import get_byte_width, get_element_type
from eqsat.kernels.kernel import Kernel

# Weights are in units of one addition.
_OP_WEIGHTS = {
    "arith.divf": 8.0,
    "arith.maximumf": 4.0,
    "arith.minimumf": 4.0,
    "math.fpowi": 4.0,  # Its exponent is nearly always a small constant.
    "math.sqrt": 10.0,
    "math.rsqrt": 18.0,
}
_LIBRARY_CALL_WEIGHT = 40.0
_INTEGER_DIVISION_WEIGHT = 30.0
_FREE_OPS = frozenset(
    {"arith.constant", "linalg.index", "arith.index_cast", "arith.bitcast", "scf.yield", "affine.yield"}
)
_INLINE_MATH_OPS = frozenset({"math.absf", "math.absi", "math.copysign", "math.sqrt", "math.rsqrt"})
_UNVECTORIZABLE_OPS = control.LOOPS | control.CONDITIONAL_BRANCHES | {"tensor.extract", "memref.load", "cf.assert"}
_MAX_UNROLLED_TRIP_COUNT = 8
_UNROLLED_ENTRY_FACTOR = 0.5


@dataclass(frozen=True)
class Latency:
    """Cycles on one core. A structured op runs as a plain loop nest, or as vector loops if there is a target."""

    operations_per_cycle: float = 2.0
    vector_lanes: float = 4.0
    bytes_per_cycle: float = 16.0
    dependence_cycles: float = 3.0
    """The latency of the loop-carried dependence of a reduction."""
    strided_access_cycles: float = 4.0
    """The cache miss penalty, if the innermost loop touches more lines than the cache retains."""
    cache_bytes: float = 49152.0
    loop_entry_cycles: float = 8.0
    allocation_cycles: float = 100.0

    def cost(self, site: Site) -> float:
        return site.runs * self.estimate_cycles(site)

    def estimate_cycles(self, site: Site) -> float:
        """Return the cycles of one execution of the op."""
        if site.schedule:
            return site.schedule.cycles
        if site.kernel and traffic.is_structured(site):
            return self._estimate_structured_cycles(site, site.kernel)
        if site.name in ("memref.alloc", "memref.dealloc"):
            return self.allocation_cycles
        written_bytes = site.operands[-1].bytes if site.name == "linalg.fill" else traffic.count_allocated_bytes(site)
        weight = _sum_op_weights(site.kernel) if site.kernel else _get_op_weight(site.name)
        element_count, lane_count = 1.0, 1.0
        if written_bytes:
            element_count, lane_count = (
                max((result.elements for result in site.results), default=1.0),
                self.vector_lanes,
            )
        arithmetic_cycles = element_count * weight / self.operations_per_cycle / lane_count
        memory_cycles = (written_bytes + 2 * traffic.count_copied_bytes(site)) / self.bytes_per_cycle
        return max(arithmetic_cycles, memory_cycles)

    def _estimate_structured_cycles(self, site: Site, kernel: Kernel) -> float:
        read_bytes = sum(operand.bytes for operand, is_read in zip(site.operands, kernel.reads, strict=True) if is_read)
        written_bytes = sum(output.bytes for output in site.operands[kernel.inputs :])
        memory_cycles = (read_bytes + written_bytes) / self.bytes_per_cycle
        if site.target:
            return estimate_vectorized_cycles(kernel, site.operands, site.target) + memory_cycles
        return max(self._estimate_loop_nest_cycles(kernel, site.operands), memory_cycles)

    def _estimate_loop_nest_cycles(self, kernel: Kernel, operands: tuple[ValueInfo, ...]) -> float:
        trip_counts = kernel.get_trip_counts([operand.shape for operand in operands])
        iteration_count = saturating_product(trip_counts)
        weight = _sum_op_weights(kernel)
        inner_loop = max((loop for loop, trip_count in enumerate(trip_counts) if trip_count > 1), default=None)
        if inner_loop is None or not iteration_count:
            return weight / self.operations_per_cycle + 1.0
        trip_count = trip_counts[inner_loop]
        accesses = [
            (_compute_stride(indexing_map, operands[index], inner_loop), get_element_type(operands[index].type))
            for index, indexing_map in kernel.list_mapped_operands()
            if kernel.reads[index] or index >= kernel.inputs
        ]
        access_count = sum(stride > 0 for stride, _ in accesses) + sum(kernel.reads[kernel.inputs :])
        miss_count = sum(
            self._estimate_miss_rate(stride * get_byte_width(element_type), trip_count)
            for stride, element_type in accesses
        )
        body_cycles = (weight + access_count) / self.operations_per_cycle + miss_count * self.strided_access_cycles
        is_contiguous = all(stride <= 1 for stride, _ in accesses)
        if kernel.reductions[inner_loop]:
            # Half of the other work overlaps with the latency of the accumulation.
            body_cycles = max(body_cycles, self.dependence_cycles + body_cycles / 2)
        elif is_contiguous and trip_count > 4 * self.vector_lanes and _is_vectorizable(kernel):
            body_cycles /= self.vector_lanes
        entry_factor = _UNROLLED_ENTRY_FACTOR if trip_count <= _MAX_UNROLLED_TRIP_COUNT else 1.0
        return iteration_count * (body_cycles + self.loop_entry_cycles / trip_count * entry_factor)

    def _estimate_miss_rate(self, stride_bytes: int, trip_count: int) -> float:
        """A stride that is a multiple of a large power of two maps to few cache sets, and causes conflict misses."""
        if stride_bytes < LINE_BYTES:
            return 0.0
        usable_line_count = self.cache_bytes / max(LINE_BYTES, math.gcd(stride_bytes, PAGE_BYTES))
        return min(1.0, max(0.0, trip_count / usable_line_count - 0.5))


def _compute_stride(indexing_map: AffineMap, operand: ValueInfo, loop: int) -> int:
    """Return the distance in elements between the accesses of two consecutive iterations of `loop`."""
    stride, dimension_stride = 0, 1
    for index, size in zip(reversed(indexing_map.results), reversed(operand.shape), strict=True):
        if loop in index.dims:
            stride += dimension_stride * dict(index.terms).get(Variable("d", loop), 2)
        dimension_stride *= size
    return abs(stride)


def _is_library_call(op_name: str) -> bool:
    return op_name.startswith("math.") and op_name not in _INLINE_MATH_OPS


def _is_vectorizable(kernel: Kernel) -> bool:
    return not any(op.name in _UNVECTORIZABLE_OPS or _is_library_call(op.name) for op in kernel.steps)


def _sum_op_weights(kernel: Kernel) -> float:
    return sum(_get_op_weight(op.name) for op in kernel.steps)


def _get_op_weight(op_name: str) -> float:
    if op_name in _FREE_OPS:
        return 0.0
    if op_name in _OP_WEIGHTS:
        return _OP_WEIGHTS[op_name]
    if _is_library_call(op_name):
        return _LIBRARY_CALL_WEIGHT
    if op_name.startswith("arith.") and ("div" in op_name or "rem" in op_name):
        return _INTEGER_DIVISION_WEIGHT
    return 1.0
