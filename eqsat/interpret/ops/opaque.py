"""Unknown ops that the caller declares pure: each is an uninterpreted function of its operands and attributes."""

import hashlib

import numpy as np

from eqsat.interpret.faults import UnsupportedError
from eqsat.interpret.machine import OPAQUE, Machine, register_op
from eqsat.interpret.memory import Buffer, read_contents
from eqsat.interpret.values import Array
from eqsat.ir.operation import Op
from eqsat.ir.types import DYNAMIC, Shape
from eqsat.mlir.elements import get_dtype, is_integer, split_shaped_type, wrap_integers


@register_op(OPAQUE)
def _run_opaque_op(machine: Machine, op: Op, *operands: Array) -> list[Array]:
    if op.regions or op.successors or any(isinstance(operand, Buffer) for operand in operands):
        raise UnsupportedError("an op with a region, a successor or a memref operand cannot be opaque")
    digest = hashlib.sha256(f"{op.name} {sorted(op.attributes.items())}".encode())
    values = list(map(read_contents, operands))
    for value in values:
        digest.update(f"{value.shape}".encode() + value.data.tobytes())
    random = np.random.default_rng(list(digest.digest()))
    undefined_mask = np.True_ if any(value.mask.any() for value in values) else None
    results = []
    for result in op.results:
        shape, element = split_shaped_type(result.type)
        numbers = random.uniform(0, 4, _infer_shape(shape, values))
        results.append(
            Array(
                wrap_integers(numbers, element) if is_integer(element) else numbers.astype(get_dtype(element)),
                undefined_mask,
            )
        )
    return results


def _infer_shape(shape: Shape, operands: list[Array]) -> Shape:
    """Take the dynamic sizes of `shape` from the last operand of the same rank, which is usually the destination."""
    if DYNAMIC not in shape:
        return shape
    for operand in reversed(operands):
        if len(operand.shape) == len(shape):
            return tuple(
                operand_size if size == DYNAMIC else size
                for size, operand_size in zip(shape, operand.shape, strict=True)
            )
    raise UnsupportedError("the result has dynamic sizes, and no operand has its rank")
