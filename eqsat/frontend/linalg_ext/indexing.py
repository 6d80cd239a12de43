"""Gather and scatter."""

from collections.abc import Sequence
from functools import partial, reduce

from eqsat.frontend import bounds_checks
from eqsat.frontend.builder import Builder
from eqsat.ir import affine
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import BOOL, INDEX, get_shape


def expand_gather(builder: Builder, op: Op) -> list[Value]:
    """An element that the mask disables, or whose index is out of bounds, keeps the value of the output operand."""
    source, *_, output = op.operands
    rank = len(get_shape(output.type))

    def read_element(initial_value: Value) -> list[Value]:
        loop_indices = [builder.get_loop_index(dimension) for dimension in range(rank)]
        indices, is_enabled = _compute_indices(builder, op, source, loop_indices)
        return [builder.create_conditional(is_enabled, lambda: builder.extract(source, indices), initial_value)]

    return builder.create_generic([], [(output, affine.get_identity_map(rank))], read_element)


def expand_scatter(builder: Builder, op: Op) -> list[Value]:
    """Updates apply in row-major order. One that is out of bounds is skipped, as StableHLO specifies."""
    updates, *_, original = op.operands

    def apply_update(loop_indices: list[Value], tensors: list[Value]) -> list[Value]:
        (destination,) = tensors
        indices, is_enabled = _compute_indices(builder, op, original, loop_indices)

        def write_element() -> Value:
            arguments = [builder.extract(updates, loop_indices), builder.extract(destination, indices)]
            return builder.insert(builder.inline_block(op.body, arguments)[0], destination, indices)

        return [builder.create_conditional(is_enabled, write_element, destination)]

    return builder.create_loop_nest(builder.get_sizes(updates), [original], apply_update)


def _compute_indices(
    builder: Builder, op: Op, indexed: Value, loop_indices: Sequence[Value]
) -> tuple[list[Value], Value]:
    """Return the indices into `indexed` of one element of the dense operand, and whether to access that element."""
    _, index_tensor, *masks, _ = op.operands
    dimension_map = op.get("dimension_map")
    batch_rank = len(loop_indices) - (len(get_shape(indexed.type)) - len(dimension_map))
    batch = list(loop_indices[:batch_rank])
    has_depth_dimension = len(get_shape(index_tensor.type)) > batch_rank
    is_checked = bounds_checks.CHECKED_SCATTER in op.attributes
    by_dimension = {}
    for depth, dimension in enumerate(dimension_map):
        index = builder.extract(index_tensor, [*batch, depth] if has_depth_dimension else batch)
        index = builder.convert(index, INDEX)
        if is_checked:
            from_end = builder.apply("arith.addi", index, builder.get_size(indexed, dimension))
            index = builder.select(builder.compare("slt", index, 0), from_end, index)
        by_dimension[dimension] = index
    conditions = [bounds_checks.is_in_bounds(builder, indexed, *entry) for entry in by_dimension.items()]
    if is_checked:
        for condition in conditions:
            builder.create_assert(condition, bounds_checks.MESSAGE)
    for mask in masks:
        flag = builder.extract(mask, batch)
        conditions.append(flag if flag.type is BOOL else builder.create("arith.trunci", [flag], [BOOL]).result)
    indices = [by_dimension[dimension] for dimension in sorted(by_dimension)] + list(loop_indices[batch_rank:])
    return indices, reduce(partial(builder.apply, "arith.andi"), conditions)
