"""Finding the fills that need no loops of their own, because a reduction's accumulators can start from their value."""

from collections.abc import Callable

from eqsat.dialects import effects
from eqsat.dialects.storage import MEMREF_VIEWS
from eqsat.ir import types
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import DYNAMIC, get_shape
from eqsat.transforms.loops.normalize import is_reorderable, list_output_loops

_CONTENT_FREE_OPS = (MEMREF_VIEWS - {"memref.reshape"}) | {"memref.alloc", "memref.dim", "memref.get_global"}
"""These neither read nor write the elements of a buffer."""


def find_fused_fills(ops: list[Op], is_fusable: Callable[[Op], bool]) -> dict[Op, dict[int, Op]]:
    """For each reduction, by output position, the directly preceding fill that its accumulators can start from."""
    fused: dict[Op, dict[int, Op]] = {}
    pending: dict[Value, Op] = {}
    for op in ops:
        if op.name in _CONTENT_FREE_OPS or effects.is_memory_effect_free(op):
            continue
        if not is_fusable(op):
            pending = {}
        elif op.name == "linalg.fill" and op.operands[0].type is types.get_element_type(op.operands[1].type):
            pending[op.operands[1]] = op
        else:
            outputs = op.operands[-len(op.body.ops[-1].operands) :]
            # A fill is not moved below another, which may overlap it.
            if pending and _writes_whole_outputs(op):
                trailing_fills = []
                while pending and next(reversed(pending)) in outputs:
                    trailing_fills.append(pending.popitem())
                fused[op] = dict(sorted((outputs.index(buffer), fill) for buffer, fill in trailing_fills))
            pending = {}
    return fused


def _writes_whole_outputs(op: Op) -> bool:
    """Whether `op` is a reduction with accumulators that stores each element of its outputs, whatever its sizes."""
    assert op.maps
    output_loops, output_count = list_output_loops(op), len(op.body.ops[-1].operands)
    if output_loops is None or len(output_loops) == op.maps[0].dims or not is_reorderable(op):
        return False
    extents = {
        loop: size
        for operand, mapping in zip(op.operands, op.maps, strict=True)
        for loop, size in zip(mapping.positions, get_shape(operand.type), strict=True)
        if size != DYNAMIC
    }
    if not all(extents.get(loop) for loop in range(op.maps[0].dims) if loop not in output_loops):
        return False
    return all(
        size == 1 or (loop is not None and mapping.positions.count(loop) == 1)
        for output, mapping in zip(op.operands[-output_count:], op.maps[-output_count:], strict=True)
        for loop, size in zip(mapping.positions, get_shape(output.type), strict=True)
    )
