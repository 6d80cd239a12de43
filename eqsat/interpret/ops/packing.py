"""`linalg.pack` and `linalg.unpack`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from eqsat.interpret.faults import require, require_shape
from eqsat.interpret.machine import Machine, register_op
from eqsat.interpret.memory import read_contents, store_result
from eqsat.interpret.shapes import group_operands, resolve_entries
from eqsat.interpret.values import Array
from eqsat.ir.operation import Op
from eqsat.ir.types import Shape


class _Tiling:
    """A pack pads to `padded`, reshapes to `split` (outer and tile for each axis), and transposes by `order`."""

    def __init__(self, op: Op, dynamic: Iterable[Array], unpacked: Shape, packed: Shape) -> None:
        tiles = dict(
            zip(op.get("inner_dims_pos"), resolve_entries(op, "static_inner_tiles", iter(dynamic)), strict=True)
        )
        require(all(tile > 0 for tile in tiles.values()), "a tile size is not positive")
        outer_order: Sequence[int] = op.get("outer_dims_perm") or range(len(unpacked))
        self.split: list[int] = []
        self.padded: list[int] = []
        outer_axis = []
        for axis, size in enumerate(unpacked):
            tile = tiles.get(axis, 1)
            outer_axis.append(len(self.split))
            self.split += [-(-size // tile), tile] if axis in tiles else [size]
            self.padded.append(-(-size // tile) * tile)
        self.order = [*(outer_axis[axis] for axis in outer_order), *(outer_axis[axis] + 1 for axis in tiles)]
        self.unpadded = tuple(map(slice, unpacked))
        require_shape(packed, [self.split[axis] for axis in self.order])


@register_op("linalg.pack")
def _run_pack(machine: Machine, op: Op, *operands: Any) -> Array | None:
    (source,), (target,), padding, dynamic = group_operands(op, operands)
    tiling, unpacked = _Tiling(op, dynamic, source.shape, target.shape), read_contents(source)
    if not padding:
        require_shape(source.shape, tiling.padded)
    elif list(source.shape) != tiling.padded:
        unpacked = padding[0].broadcast(tiling.padded).update(tiling.unpadded, unpacked)
    return store_result(
        unpacked.rearrange(lambda data: data.reshape(tiling.split).transpose(tiling.order)), target, source
    )


@register_op("linalg.unpack")
def _run_unpack(machine: Machine, op: Op, source: Any, target: Any, *dynamic: Array) -> Array | None:
    tiling = _Tiling(op, dynamic, target.shape, source.shape)
    inverse_order = np.argsort(tiling.order).tolist()
    unpacked = read_contents(source).rearrange(
        lambda data: data.transpose(inverse_order).reshape(tiling.padded)[tiling.unpadded]
    )
    return store_result(unpacked, target, source)
