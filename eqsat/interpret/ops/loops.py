"""Running a scalar body on many points of a loop nest at once."""

import itertools
from collections.abc import Sequence

import numpy as np

from eqsat.interpret.machine import LANEWISE_OPS, Machine
from eqsat.interpret.shapes import create_index_grid
from eqsat.interpret.values import Array, create_index, create_undefined, join_arrays
from eqsat.ir.operation import Op
from eqsat.ir.types import Shape, get_element_type
from eqsat.mlir.elements import split_shaped_type

_OPS_WITH_UNIFORM_AXIS = ("tensor.dim", "memref.dim")


def is_lanewise(op: Op) -> bool:
    """Return whether the body of `op` can run on many points at once."""
    varying_values = set(op.body.arguments)
    for inner in op.body.ops:
        if inner.name not in LANEWISE_OPS or any(
            split_shaped_type(result.type)[1] is not result.type for result in inner.results
        ):
            return False
        if inner.name in _OPS_WITH_UNIFORM_AXIS and inner.operands[1] in varying_values:
            return False
        if inner.name != "arith.constant":
            varying_values.update(inner.results)
    return True


def evaluate_body(machine: Machine, op: Op, shape: Shape, selected_indices: Sequence[Array] | None = None) -> Array:
    """Return the values that the body of `op` yields at each index of `shape`.

    If `selected_indices` is given, it has one array for each axis, and replaces those indices.
    """
    if 0 in shape:
        return create_undefined(shape, get_element_type(op.result.type))
    indices = (
        [create_index(axis_indices) for axis_indices in create_index_grid(shape)]
        if selected_indices is None
        else selected_indices
    )
    if is_lanewise(op):
        value: Array = machine.run_region(op.regions[0], indices)[0]
        return value.broadcast(shape)
    columns = [np.broadcast_to(axis_indices.data, shape) for axis_indices in indices]
    points = itertools.product(*map(range, shape))
    values = [
        machine.run_region(op.regions[0], [create_index(column[point]) for column in columns])[0] for point in points
    ]
    return join_arrays(values, np.stack).reshape(shape)
