"""The cycles of a structured op on tensors that will be vectorized, estimated before any schedule exists."""

from collections.abc import Sequence

from eqsat.cost.instructions import get_scalar_cycles, get_vector_cycles
from eqsat.cost.site import ValueInfo, saturating_product
from eqsat.ir.operation import Value
from eqsat.ir.types import get_byte_width, get_element_type
from eqsat.kernels.kernel import Kernel
from eqsat.target import Target

_CALL_CYCLES = 40.0
_ACCESS_CYCLES, _TRANSPOSITION_CYCLES = 0.5, 2.0
"""For one vector."""
_GATHER_CYCLES = 2.0
"""For one element."""
_REUSED_SHARE = 0.25
"""A value that is invariant in some loop is computed once for several points, by hoisting or in a register tile."""
_PER_LANE_OPS = frozenset({"tensor.extract", "memref.load", "scf.if", "scf.for"})


def estimate_vectorized_cycles(kernel: Kernel, operands: Sequence[ValueInfo], target: Target) -> float:
    extents = kernel.get_trip_counts([operand.shape for operand in operands])
    all_loops = frozenset(loop for loop, extent in enumerate(extents) if extent > 1)
    lane_count = target.vector_bytes // max(4, min(8, get_byte_width(get_element_type(operands[-1].type))))
    vector_count = saturating_product(extents) / lane_count
    varying_loops: dict[Value, frozenset[int]] = {}
    cycles, vector_loop = _CALL_CYCLES, _find_contiguous_loop(kernel, len(operands) - 1, all_loops)

    def count_vectors(loops: frozenset[int]) -> float:
        return vector_count * (1.0 if loops >= all_loops else _REUSED_SHARE if loops else 0.0)

    for position, mapping in kernel.list_mapped_operands():
        loops = all_loops.intersection(loop for index in mapping.results for loop in index.dims)
        is_output = position >= kernel.inputs
        varying_loops[kernel.body.arguments[position]] = all_loops if is_output else loops
        if kernel.reads[position] or is_output:
            cycles += _ACCESS_CYCLES * count_vectors(loops)
            if vector_loop in loops and _find_contiguous_loop(kernel, position, all_loops) != vector_loop:
                cycles += _TRANSPOSITION_CYCLES * operands[position].elements / lane_count
    for op in kernel.steps:
        loops = frozenset[int]().union(*(varying_loops.get(operand, ()) for operand in op.operands))
        if op.name == "linalg.index":
            loops = all_loops & {op.get("dim")}
        varying_loops.update(dict.fromkeys(op.results, loops))
        if op.name in _PER_LANE_OPS:
            cycles += (_GATHER_CYCLES + get_scalar_cycles(op.name)) * lane_count * count_vectors(loops)
        else:
            cycles += get_vector_cycles(op.name, lane_count) * count_vectors(loops)
    return cycles


def _find_contiguous_loop(kernel: Kernel, position: int, loops: frozenset[int]) -> int | None:
    """Return the first of `loops` in the innermost dimension of an operand that has one."""
    mapping = kernel.maps[position]
    for index in reversed(mapping.results if mapping else ()):
        if index.dims & loops:
            return min(index.dims & loops)
    return None
