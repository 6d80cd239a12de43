"""Finds the operands of an op with regions, and of its terminators, that only one argument or result depends on."""

from collections.abc import Iterator, Mapping
from itertools import count

from eqsat.dialects.control import PARALLEL_INSERT_SLICE
from eqsat.ir.operation import Op
from eqsat.ir.types import DYNAMIC, get_shape
from eqsat.transforms.encoding.skeleton import RegionSlot, SkeletonOp


def list_slots(op: Op, skeleton_op_of: Mapping[Op, SkeletonOp]) -> Iterator[RegionSlot]:
    skeleton_op = skeleton_op_of[op]
    if op.name == "scf.index_switch":
        yields = [skeleton_op_of[region[0].ops[-1]] for region in op.regions]
        for index, result in enumerate(op.results):
            yield RegionSlot(None, result, [(nested, index) for nested in yields])
    elif op.name == "flow.dispatch.region" and len(op.regions[0]) == 1 and skeleton_op.removable:
        # One with effects could be left without results, and MLIR cannot read that back from its text.
        sizes = count()
        for index, result in enumerate(op.results):
            size_operands = [(skeleton_op, next(sizes)) for size in get_shape(result.type) if size == DYNAMIC]
            yield RegionSlot(None, result, [(skeleton_op_of[op.body.ops[-1]], index), *size_operands])
    elif op.name == "scf.while":
        before, after = (region[0] for region in op.regions)
        for index, argument in enumerate(before.arguments):
            yield RegionSlot(argument, None, [(skeleton_op, index), (skeleton_op_of[after.ops[-1]], index)])
        for index, (argument, result) in enumerate(zip(after.arguments, op.results, strict=True)):
            yield RegionSlot(argument, result, [(skeleton_op_of[before.ops[-1]], 1 + index)])
    elif op.name == "scf.forall" and all(nested.name == PARALLEL_INSERT_SLICE for nested in op.body.ops[-1].body.ops):
        for index_from_end in range(-len(op.results), 0):
            argument = op.body.arguments[index_from_end]
            insertions = [
                skeleton_op_of[nested] for nested in op.body.ops[-1].body.ops if nested.operands[1] is argument
            ]
            yield RegionSlot(
                argument, op.results[index_from_end], [(skeleton_op, len(op.operands) + index_from_end)], insertions
            )
