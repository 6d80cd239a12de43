"""Indices that come from tensor data.

Out of bounds, such an index is an error in PyTorch and ONNX, and StableHLO's gather clamps it. The conversion passes
often do neither, and native code would access unrelated memory.
"""

from collections.abc import Callable

from eqsat.frontend.builder import Builder
from eqsat.ir.attributes import UNIT
from eqsat.ir.operation import Block, Op, Value, walk

CHECKED_SCATTER = "eqsat.check_bounds"
"""The attribute of a scatter op for which a negative index counts from the end, and one out of bounds is an error."""
MESSAGE = "index out of bounds"

type _IndexGuard = Callable[[Builder, Value, int, Value], Value]
"""Takes a tensor, one of its dimensions and an index, and returns the index to use."""


def is_in_bounds(builder: Builder, tensor: Value, dimension: int, index: Value) -> Value:
    return builder.compare("ult", index, builder.get_size(tensor, dimension))


def assert_indices_in_bounds(program: Op) -> None:
    for op in list(walk(program)):
        if op.name == "iree_linalg_ext.scatter":
            op.attributes = {**op.attributes, CHECKED_SCATTER: UNIT}
        elif op.name == "linalg.generic" and not _contains_op(op, "cf.assert"):
            # Grid sampling reads at any coordinate, and then selects the padding value for those out of bounds.
            _guard_indices(op.body, _clamp_index if _contains_op(op, "arith.fptosi") else _assert_in_bounds)


def clamp_indices(program: Op) -> None:
    for op in list(walk(program)):
        # The general lowering of gather clamps already.
        if op.name == "linalg.generic" and not _contains_op(op, "arith.minsi"):
            _guard_indices(op.body, _clamp_index)


def _contains_op(generic: Op, name: str) -> bool:
    return any(op.name == name for op in generic.body.ops)


def _assert_in_bounds(builder: Builder, tensor: Value, dimension: int, index: Value) -> Value:
    builder.create_assert(is_in_bounds(builder, tensor, dimension, index), MESSAGE)
    return index


def _clamp_index(builder: Builder, tensor: Value, dimension: int, index: Value) -> Value:
    last_index = builder.apply("arith.subi", builder.get_size(tensor, dimension), 1)
    return builder.apply("arith.minsi", builder.apply("arith.maxsi", index, 0), last_index)


def _guard_indices(body: Block, guard: _IndexGuard) -> None:
    data_dependent = set(body.arguments)
    new_ops = []
    for op in body.ops:
        if op.name == "tensor.extract":
            builder = Builder(op.location)
            tensor, *indices = op.operands
            op.operands[1:] = [
                guard(builder, tensor, dimension, index) if index in data_dependent else index
                for dimension, index in enumerate(indices)
            ]
            new_ops += builder.ops
        if op.name == "tensor.extract" or not data_dependent.isdisjoint(op.operands):
            data_dependent.update(op.results)
        new_ops.append(op)
    body.ops = new_ops
