"""Puts the ops of a block in a canonical topological order.

Later stages break ties by position, so programs that differ only in the order of pure ops bufferize identically.
"""

from eqsat.dialects import effects
from eqsat.ir.operation import Block, Op, find_captured_values
from eqsat.support.graphs import list_post_order


def canonicalize_op_order(block: Block) -> None:
    """No op moves across one with side effects. Between two of those, ops are ordered as their users need them."""
    producers: dict[Op, list[Op]] = {}
    heights: dict[Op, int] = {}
    segments: list[list[Op]] = [[]]
    for op in block.ops:
        operands = op.operands + find_captured_values(op) if op.regions else op.operands
        defining_ops = dict.fromkeys(value.op for value in operands if value.op and value.op in heights)
        # As in Sethi-Ullman numbering, the highest operand tree comes first, which shortens the other live ranges.
        producers[op] = sorted(defining_ops, key=heights.__getitem__, reverse=True)
        heights[op] = 1 + heights[producers[op][0]] if producers[op] else 0
        if op is not block.ops[-1] and effects.is_removable(op):
            segments[-1].append(op)
        else:
            # All its operands are live until this op, and the lowest tree may free inputs of the others.
            producers[op].sort(key=heights.__getitem__)
            segments += [[op], []]
    reversed_ops: list[Op] = []
    priorities: dict[Op, tuple[int, int]] = {}
    for segment in reversed(segments):
        roots = sorted(segment, key=lambda op: priorities.get(op, (1, 0)))
        for op in reversed(_sort_topologically(roots, producers)):
            reversed_ops.append(op)
            priorities.update((producer, (-len(reversed_ops), rank)) for rank, producer in enumerate(producers[op]))
    block.ops = reversed_ops[::-1]


def _sort_topologically(ops: list[Op], producers: dict[Op, list[Op]]) -> list[Op]:
    members = set(ops)
    return list_post_order(ops, lambda op: filter(members.__contains__, producers[op]))
