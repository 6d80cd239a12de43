"""The invariants that `rules/schema.egg` states for e-nodes. Rules rely on them, and so does MLIR's verifier."""

from eqsat.dialects import ENode
from eqsat.dialects.enodes import Tiling
from eqsat.egraph.snapshot import Snapshot
from eqsat.ir.types import DYNAMIC, Shape, TensorType, Type, get_shape


def conforms_to_schema(node: ENode, snapshot: Snapshot) -> bool:
    constructor, result_type, fields = node
    match constructor:
        case "SplatConstant" | "Dense":
            return isinstance(result_type, TensorType) and result_type.static
        case "Dim":
            return fields[1] in range(len(get_shape(snapshot.types[fields[0]])))
        case "Reshape":
            return _is_static_reshape(snapshot.types[fields[0]], result_type)
        case "Collapse" | "Expand" | "Pack" | "Unpack":
            shapes = get_shape(snapshot.types[fields[0]]), get_shape(result_type)
            low_rank_shape, high_rank_shape = shapes if constructor in ("Expand", "Pack") else shapes[::-1]
            if constructor in ("Pack", "Unpack"):
                return _is_valid_tiling(fields[2], low_rank_shape, high_rank_shape, snapshot.integers)
            groups = fields[1]
            return len(groups) == len(low_rank_shape) and (
                not low_rank_shape or (min(groups) > 0 and sum(groups) == len(high_rank_shape))
            )
    return True


def _is_static_reshape(source_type: Type, result_type: Type) -> bool:
    if not (isinstance(source_type, TensorType) and isinstance(result_type, TensorType)):
        return False
    return source_type.encoding == result_type.encoding and all(
        size > 0 for size in (*source_type.shape, *result_type.shape)
    )


def _is_valid_tiling(tiling: Tiling, unpacked: Shape, packed: Shape, integers: dict[int, int]) -> bool:
    """Return whether `tiling` is well formed, and each static tile size of `packed` equals its constant operand."""
    (dims, tiles, order), inner = tiling, packed[len(unpacked) :]
    return (
        sorted(order) == list(range(len(unpacked)))
        and len(set(dims) & set(order)) == len(dims) == len(tiles) == len(packed) - len(unpacked)
        and all(size in (DYNAMIC, integers.get(tile)) for size, tile in zip(inner, tiles, strict=True))
    )
