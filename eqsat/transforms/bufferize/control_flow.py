"""Normal forms of regions with several blocks, in which each block can own the buffers that it uses."""

from collections.abc import Callable

from eqsat.dialects import control
from eqsat.ir.operation import Block, Op, Region, Value, create_op, find_captured_values, walk
from eqsat.transforms.bufferize.diagnostics import create_bufferization_error


def pass_as_block_arguments(region: Region, is_passed: Callable[[Value], bool]) -> None:
    """Give each block the live values that satisfy `is_passed` as arguments."""
    live = _find_live_values(region, is_passed)
    for block in region:
        value_map = {value: Value(value.type) for value in live[block]}
        block.arguments += value_map.values()
        branch = block.ops[-1]
        if any(live[successor] for successor in branch.successors):
            if branch.name not in control.JUMPS:
                raise create_bufferization_error(branch, f"cannot pass tensors or their buffers through {branch.name}")
            own_operands, edges = control.get_successor_operands(branch)
            edges = [edge + list(live[successor]) for edge, successor in zip(edges, branch.successors, strict=True)]
            control.set_successor_operands(branch, own_operands, edges)
        for op in (nested for outer in block.ops for nested in walk(outer)):
            op.operands = [value_map.get(value, value) for value in op.operands]


def _find_live_values(region: Region, is_passed: Callable[[Value], bool]) -> dict[Block, dict[Value, None]]:
    """Return, for each block, the values of other blocks that it or a later block uses.

    Entry arguments and values from outside `region` stay visible, and are omitted. This is backward liveness analysis.
    """
    defined = {block: {*block.arguments, *(result for op in block.ops for result in op.results)} for block in region}
    region_values = set().union(*defined.values()).difference(region[0].arguments)
    live = {
        block: dict.fromkeys(
            value
            for op in block.ops
            for value in op.operands + (find_captured_values(op) if op.regions else [])
            if is_passed(value) and value in region_values and value not in defined[block]
        )
        for block in region
    }
    changed = True
    while changed:
        changed = False
        for block in reversed(region):
            for successor in block.ops[-1].successors:
                additions = [
                    value for value in live[successor] if value not in defined[block] and value not in live[block]
                ]
                live[block].update(dict.fromkeys(additions))
                changed = changed or bool(additions)
    return live


def list_conditional_jumps(region: Region) -> dict[Block, Op]:
    """Return the terminator of each block of `region` that ends in a jump other than cf.br."""
    return {block: block.ops[-1] for block in region if block.ops[-1].name in control.JUMPS - {"cf.br"}}


def split_edges(branch: Op, passed: list[Value]) -> list[Block]:
    """Insert a block that receives `passed` as arguments on each edge of `branch`, and return the new blocks."""
    own_operands, edges = control.get_successor_operands(branch)
    blocks = []
    for edge, successor in zip(edges, branch.successors, strict=True):
        value_map = {value: Value(value.type) for value in passed}
        jump = create_op("cf.br", [value_map.get(value, value) for value in edge], location=branch.location)
        jump.successors = [successor]
        blocks.append(Block(list(value_map.values()), [jump]))
    branch.successors = blocks
    control.set_successor_operands(branch, own_operands, [passed] * len(blocks))
    return blocks
