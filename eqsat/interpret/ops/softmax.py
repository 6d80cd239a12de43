"""`linalg.softmax`, computed as MLIR decomposes it."""

import operator
from functools import reduce
from typing import Any

import numpy as np

from eqsat.interpret.faults import require_shape
from eqsat.interpret.machine import Machine, register_op
from eqsat.interpret.memory import read_contents, store_result
from eqsat.interpret.ops.floats import add, apply_rounded, get_c_function, ignore_nans, maximum
from eqsat.interpret.values import Array
from eqsat.ir.operation import Op


@register_op("linalg.softmax")
def _run_softmax(machine: Machine, op: Op, source: Any, target: Any) -> Array | None:
    require_shape(source.shape, target.shape)
    value, axis = read_contents(source), op.get("dimension")
    if 0 not in value.shape:
        rows = np.moveaxis(value.data, axis, 0)
        largest = reduce(lambda best, row: apply_rounded(ignore_nans(maximum), best, row), rows)
        powers = apply_rounded(get_c_function("exp"), apply_rounded(operator.sub, rows, largest))
        total = reduce(lambda partial, row: apply_rounded(add, partial, row), powers)
        undefined = None if value.undefined is None else value.mask.any(axis, keepdims=True)
        value = Array(np.moveaxis(apply_rounded(operator.truediv, powers, total), 0, axis), undefined)
    return store_result(value, target, source)
