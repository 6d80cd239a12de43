"""The input program in terms of the e-classes of one snapshot."""

from collections.abc import Callable
from typing import Any

from eqsat.dialects import ENode, OperationState, control
from eqsat.egraph.encoding import ValueRef
from eqsat.egraph.snapshot import Snapshot
from eqsat.ir.operation import Block
from eqsat.ir.types import DYNAMIC, Type, get_shape
from eqsat.transforms.encoding import EGraphInput, SkeletonOp

type IllegalOpPredicate = Callable[[ENode, OperationState, list[Type]], bool]
"""Whether an op must be eliminated if possible, given its operand types."""


def get_skeleton_eclass(skeleton_op: SkeletonOp) -> int:
    """Return the negative number that stands for `skeleton_op` in extraction, so that an unused one costs nothing."""
    return -1 - skeleton_op.number


class InputView:
    """What extraction and elaboration need to know about the skeleton. It stays valid when the e-graph changes."""

    def __init__(self, egraph_input: EGraphInput, snapshot: Snapshot, is_illegal_op: IllegalOpPredicate | None) -> None:
        self.egraph_input, self.snapshot = egraph_input, snapshot
        self.eclass_by_value_number = snapshot.eclass_by_value_number
        self.inlinable_regions: dict[int, int] = dict(snapshot.read_rows("runs-once"))
        """By the number of a skeleton op: the index of its one region that runs, exactly once, or -1 if none runs."""
        self.slots: dict[tuple[Any, ...], tuple[int, ...]] = {}
        """By type, loop and iteration argument: the e-classes of the initial and the yielded value."""
        for type_, loop, slot, *values in snapshot.read_rows("Exit"):
            self.slots.setdefault((type_, loop, slot), tuple(values))
        self.retyped_operands = _find_retyped_operands(snapshot, is_illegal_op)
        """By e-class: the same tensor with a more static type, which `scf.forall` can take instead."""

    def get_skeleton_op(self, eclass: int) -> SkeletonOp:
        """The inverse of `get_skeleton_eclass`."""
        return self.egraph_input.skeleton_ops[-1 - eclass]

    def get_live_blocks(self, skeleton_op: SkeletonOp) -> list[Block]:
        """Return the blocks of `skeleton_op` that may run."""
        region_index = self.inlinable_regions.get(skeleton_op.number)
        if region_index is None:
            return list(skeleton_op.nested_ops)
        return skeleton_op.op.regions[region_index] if region_index >= 0 else []

    def get_operand_eclass(self, skeleton_op: SkeletonOp, index: int) -> int:
        """Return the e-class that `skeleton_op` takes as its operand `index`, after retyping."""
        eclass = self.eclass_by_value_number[skeleton_op.operands[index]]
        slot = skeleton_op.optional_operands.get(index)
        is_shared_output = slot is not None and slot.insertions is not None
        is_insertion = skeleton_op.removable and skeleton_op.op.name == control.PARALLEL_INSERT_SLICE
        if is_shared_output or (is_insertion and index == 0):
            return self.retyped_operands.get(eclass, eclass)
        return eclass

    def resolve_input_enode(self, number: int) -> ENode:
        """Return the e-node of the input value `number`, with an e-class in place of each `ValueRef`."""

        def resolve_field(field: Any) -> Any:
            if type(field) is ValueRef:
                return self.eclass_by_value_number[field.number]
            if type(field) is tuple:
                return tuple(map(resolve_field, field))
            if isinstance(field, tuple):
                return type(field)(*map(resolve_field, field))
            return field

        enode = self.egraph_input.nodes[number]
        return ENode(enode.constructor, enode.type, resolve_field(enode.fields))


def _find_retyped_operands(snapshot: Snapshot, is_illegal_op: IllegalOpPredicate | None) -> dict[int, int]:
    """Keep the most static type for each e-class. Retyping may need a `tensor.cast`, which must then be legal."""
    types, cast = snapshot.types, OperationState("tensor.cast", (), {})
    rows = sorted(snapshot.read_rows("taken-as"), key=lambda row: -get_shape(types[row[1]]).count(DYNAMIC))
    return {
        original: retyped
        for original, retyped in rows
        if not (is_illegal_op and is_illegal_op(ENode("Cast", types[original], (retyped,)), cast, [types[retyped]]))
    }
