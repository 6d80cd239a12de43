"""The order of NaNs in sort and top-k. The conversion passes emit one `arith.cmpf`, which orders no NaN."""

from collections.abc import Callable, Iterator

from eqsat.frontend.builder import Builder
from eqsat.ir import types
from eqsat.ir.operation import Op, Value, walk
from eqsat.ir.types import get_bit_width

_GREATER_PREDICATES = (2, 3, 9, 10)
"""`ogt`, `oge`, `ugt` and `uge`."""


def order_nans_as_largest(program: Op) -> None:
    """The order of PyTorch and ONNX Runtime."""

    def is_less(builder: Builder, left: Value, right: Value) -> Value:
        return builder.apply("arith.andi", builder.compare("ult", left, right), builder.compare("ord", left, left))

    for op in _find_ops(program, ("iree_linalg_ext.sort", "iree_linalg_ext.topk", "iree_linalg_ext.topk_v2")):
        _replace_comparator(op, is_less)


def order_top_k_totally(program: Op) -> None:
    """XLA's top-k uses the total order of IEEE 754: -NaN < -inf < -0 < +0 < +inf < +NaN."""

    def compute_key(builder: Builder, value: Value) -> Value:
        width = get_bit_width(value.type) or 0
        integer_type = types.get_named_type(f"i{width}")
        bits = builder.create("arith.bitcast", [value], [integer_type]).result
        is_negative = builder.compare("slt", bits, builder.create_constant(0, integer_type))
        magnitude_mask = builder.create_constant(2 ** (width - 1) - 1, integer_type)
        return builder.select(is_negative, builder.apply("arith.xori", bits, magnitude_mask), bits)

    def is_less(builder: Builder, left: Value, right: Value) -> Value:
        return builder.compare("slt", compute_key(builder, left), compute_key(builder, right))

    for op in _find_ops(program, ("iree_linalg_ext.topk", "iree_linalg_ext.topk_v2")):
        _replace_comparator(op, is_less)


def _find_ops(program: Op, names: tuple[str, ...]) -> Iterator[Op]:
    for op in list(walk(program)):
        if op.name in names and op.results and len(op.body.ops) == 2 and op.body.ops[0].name == "arith.cmpf":
            yield op


def _replace_comparator(op: Op, is_less: Callable[[Builder, Value, Value], Value]) -> None:
    comparison, terminator = op.body.ops
    left, right = comparison.operands
    if comparison.get("predicate") in _GREATER_PREDICATES:
        left, right = right, left
    builder = Builder(comparison.location)
    terminator.operands = [is_less(builder, left, right)]
    op.body.ops = [*builder.ops, terminator]
    if op.name == "iree_linalg_ext.topk":
        # These outputs only hold the initial -inf, which must not displace a NaN.
        for output in op.operands[-2:]:
            if output.op is not None and output.op.name == "linalg.fill":
                op.operands[op.operands.index(output)] = output.op.operands[1]
