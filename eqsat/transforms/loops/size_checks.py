"""The extents of a structured op's loops, and the assertions that its dynamic sizes fit them."""

from collections.abc import Sequence

from eqsat.ir.operation import Op, Value
from eqsat.ir.polynomial import ONE, ZERO, Polynomial
from eqsat.kernels.nest import Loop
from eqsat.transforms.loops.buffers import emit_size
from eqsat.transforms.loops.builder import KernelBuilder


def emit_extents(builder: KernelBuilder, op: Op) -> list[Polynomial]:
    """Return the extent of each loop of `op`, static if any operand's is, and assert that its other sizes agree."""
    assert op.maps
    sizes: list[list[Polynomial]] = [[] for _ in range(op.maps[0].dims)]
    for operand, mapping in zip(op.operands, op.maps, strict=True):
        for dimension, loop in enumerate(mapping.positions):
            if loop is not None:
                sizes[loop].append(emit_size(builder, operand, dimension))
    extents = [min(candidates, key=lambda size: size.constant is None) for candidates in sizes]
    conditions = {
        builder.emit_comparison("eq", size, extent): None
        for extent, candidates in zip(extents, sizes, strict=True)
        for size in candidates
        if size != extent
    }
    if conditions:
        message = "the operands of a structured op have inconsistent dynamic sizes"
        builder.emit_assertion(builder.emit_conjunction(conditions), message)
    return extents


def emit_bounds_check(
    builder: KernelBuilder, loops: Sequence[Loop], operand: Value, dimension: int, index: Polynomial
) -> None:
    """Assert that a linear `index`, such as that of a convolution's window, is in bounds unless a loop is empty."""
    last_iteration = {}
    for loop in loops:
        stride = index.get_coefficient(loop.variable) or ZERO
        last_iteration[loop.variable] = loop.extent - 1 if (stride.constant or 0) > 0 else ZERO
    size, largest_index = emit_size(builder, operand, dimension), index.substitute(last_iteration)
    if size.constant is not None and largest_index.constant is not None:
        return
    is_nonempty = ONE
    for loop in loops:
        is_nonempty = builder.emit_minimum(is_nonempty, loop.extent)
    condition = builder.emit_comparison("sle", (largest_index + 1) * is_nonempty, size)
    builder.emit_assertion(condition, f"an operand of a structured op is too small in dimension {dimension}")
