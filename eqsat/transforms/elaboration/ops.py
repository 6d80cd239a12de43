"""Creation of ops from an `OperationState`, and dead code elimination."""

from collections import Counter
from collections.abc import Callable

from eqsat.dialects import ENode, OperationState
from eqsat.ir import types
from eqsat.ir.operation import Op, Value, create_op, get_blocks, walk
from eqsat.kernels import regions


def build_ops(enode: ENode, op_state: OperationState, operands: list[Value], location: object) -> list[Op]:
    """Return the ops for `op_state`. The last one has the results of `enode`."""
    if op_state.build:
        return op_state.build(operands, location)
    results = types.unpack_result_types(enode.type)
    if op_state.kernel:
        return [regions.write_structured(op_state.kernel, operands, results, location)]
    return [create_op(op_state.name, operands, results, op_state.attributes, location=location)]


def copy_inner_locations(source: Op, target: Op) -> None:
    """Copy the locations of nested ops and block arguments from `source` to `target`, whose regions have the same
    structure.
    """
    for old, new in zip(walk(source), walk(target), strict=False):
        new.location = old.location
        for old_block, new_block in zip(get_blocks(old), get_blocks(new), strict=False):
            for old_argument, new_argument in zip(old_block.arguments, new_block.arguments, strict=False):
                new_argument.location = old_argument.location


def remove_dead_ops(program: Op, removable: Callable[[Op], bool]) -> None:
    all_ops = list(walk(program))
    uses = Counter(value for op in all_ops for value in op.operands)
    dead: set[Op] = set()
    for op in reversed(all_ops):
        if op.results and not any(uses[result] for result in op.results) and removable(op):
            dead.add(op)
            uses.subtract(
                value for nested in walk(op) if nested is op or nested not in dead for value in nested.operands
            )
    if not dead:
        return
    for op in all_ops:
        for block in get_blocks(op):
            block.ops = [nested for nested in block.ops if nested not in dead]
