"""Index arithmetic of the affine dialect."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from eqsat.interpret.faults import require
from eqsat.interpret.ops.elementwise import register_elementwise
from eqsat.interpret.values import Data
from eqsat.ir.attributes import DYNAMIC_ENTRY
from eqsat.ir.operation import Op


@register_elementwise("affine.apply", "affine.min", "affine.max")
def _compute_affine_map(op: Op, *operands: Data) -> Data:
    mapping = op.get("map")
    try:
        with np.errstate(divide="raise"):
            values = [
                expression.evaluate(operands[: mapping.dims], operands[mapping.dims :])
                for expression in mapping.results
            ]
    except FloatingPointError, ZeroDivisionError:
        values = []
    require(values, "division by zero")
    return np.asarray(reduce(np.minimum if op.name == "affine.min" else np.maximum, values), np.int64)


def _read_basis(op: Op, dynamic: Iterator[Data]) -> Sequence[Data]:
    basis = [next(dynamic) if size == DYNAMIC_ENTRY else np.int64(size) for size in op.get("static_basis")]
    require(all((size > 0).all() for size in basis), "the basis is not positive")
    return basis


@register_elementwise("affine.delinearize_index")
def _compute_delinearize_index(op: Op, linear: Data, *dynamic: Data) -> tuple[Data, ...]:
    digits = []
    for size in list(reversed(_read_basis(op, iter(dynamic))))[: len(op.results) - 1]:
        linear, digit = np.divmod(linear, size)
        digits.append(digit)
    return linear, *reversed(digits)


@register_elementwise("affine.linearize_index")
def _compute_linearize_index(op: Op, *operands: Data) -> Data:
    count = op.get("operandSegmentSizes")[0]
    basis = _read_basis(op, iter(operands[count:]))
    linear = operands[0]
    for digit, size in zip(operands[1:count], basis[len(basis) - count + 1 :], strict=True):
        linear = linear * size + digit
    return linear
