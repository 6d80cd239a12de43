"""Traversal that treats a structured op and its payload as one op."""

from collections.abc import Iterator

from eqsat.ir.operation import Op, get_blocks


def walk_outside_payloads(root: Op) -> Iterator[Op]:
    """Yield `root` and its nested ops in pre-order, except for those in the body of a structured op."""
    stack = [root]
    while stack:
        op = stack.pop()
        yield op
        if op.maps is None:
            stack += reversed([nested for block in get_blocks(op) for nested in block.ops])
