"""The results of an scf.index_switch, scf.execute_region or scf.forall if one region runs once, or none runs.

The relations are declared in `rules/canonicalize/control.egg`.
"""

from collections.abc import Callable, Iterator

from eqsat.dialects import control
from eqsat.dialects.arith import get_constant_int
from eqsat.dialects.enodes import ENode, Fact, to_index_field
from eqsat.ir.operation import Op, create_op
from eqsat.transforms.encoding.skeleton import SkeletonOp

_KNOWN_ATTRIBUTES = frozenset(
    {"cases", "staticLowerBound", "staticUpperBound", "staticStep", "operandSegmentSizes"}
    | {"static_offsets", "static_sizes", "static_strides"}
)


def list_inlining_facts(skeleton_op: SkeletonOp, convert_in_body: Callable[[Op], None]) -> Iterator[Fact]:
    """Yield the facts. `convert_in_body` numbers the result of a synthetic op as if it were last in the body."""
    op, number = skeleton_op.op, skeleton_op.number
    if op.name == "scf.forall":
        yield from _list_forall_facts(skeleton_op, convert_in_body)
    elif op.name in ("scf.index_switch", "scf.execute_region") and _is_inlinable(op):
        if op.name == "scf.index_switch":
            yield "index-switch", (number, op.operands[0], op.get("cases"))
        else:
            yield "trip-counts", (number, ())
        for region_index, (block,) in enumerate(op.regions):
            for pair in zip(op.results, block.ops[-1].operands, strict=True):
                yield "equal-if-inlined", (number, region_index, *pair)


def _is_inlinable(op: Op) -> bool:
    """An attribute such as `mapping` or `no_inline` requires the op to stay."""
    return _KNOWN_ATTRIBUTES.issuperset(op.attributes) and all(len(region) == 1 for region in op.regions)


def _list_forall_facts(skeleton_op: SkeletonOp, convert_in_body: Callable[[Op], None]) -> Iterator[Fact]:
    op, number = skeleton_op.op, skeleton_op.number
    counts = tuple(-1 if count is None else count for count in control.get_trip_counts(op))
    lower_bounds = map(get_constant_int, op.get_mixed_values("staticLowerBound", op.get_operand_groups()[0]))
    starts = [(item, to_index_field(lower or 0)) for item, lower in zip(op.body.arguments, lower_bounds, strict=False)]
    yield from (("forall-index", (*start, count)) for start, count in zip(starts, counts, strict=True) if count >= 0)
    insertions = op.body.ops[-1].body.ops
    if not (
        _is_inlinable(op)
        and all(item.name == control.PARALLEL_INSERT_SLICE and _is_inlinable(item) for item in insertions)
    ):
        return
    yield "trip-counts", (number, counts)
    initial, shared = op.get_operand_groups()[-1], op.body.arguments[len(counts) :]
    yield from (("equal-if-inlined", (number, -1, *pair)) for pair in zip(op.results, initial, strict=True))
    if set(counts) - {1}:
        return
    latest = dict(zip(shared, shared, strict=True))
    for item in insertions:
        part, target, *window = item.operands
        insert_slice = create_op("tensor.insert_slice", [part, latest[target], *window], [target.type], item.attributes)
        convert_in_body(insert_slice)
        latest[target] = insert_slice.result
    # An op in the body that is not speculatable must not leave the scope around the loop.
    scoped_initial_values = (ENode("Within", item.type, (skeleton_op.scope.number, item)) for item in initial)
    pairs = [*starts, *zip(shared, scoped_initial_values, strict=True), *zip(op.results, latest.values(), strict=True)]
    yield from (("equal-if-inlined", (number, 0, *pair)) for pair in pairs)
