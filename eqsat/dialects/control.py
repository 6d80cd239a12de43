"""Control-flow queries, derived from the op definitions."""

from eqsat.dialects.definition import BranchKind, IterArg, Transfer, get_definition, select_op_names
from eqsat.ir.operation import Op, Value, get_blocks

FUNCTIONS = select_op_names(lambda op: op.is_function)
CALLS = select_op_names(lambda op: op.is_call)
RETURNS = select_op_names(lambda op: op.is_return)
BRANCHES = select_op_names(lambda op: op.branch)
CONDITIONAL_BRANCHES = select_op_names(lambda op: op.branch is BranchKind.CONDITIONAL)
JUMPS = select_op_names(lambda op: op.jump)
LOOPS = select_op_names(lambda op: op.loop)
SEQUENTIAL_LOOPS = select_op_names(lambda op: op.loop and not op.loop.is_parallel)
PARALLEL_INSERT_SLICE = "tensor.parallel_insert_slice"
WRITABLE = "bufferization.writable"


def get_argument_attribute(function: Op, index: int, name: str) -> object:
    """Return the value of the attribute `name` of argument `index`, or None."""
    argument_attributes = function.get("arg_attrs")
    attribute = argument_attributes[index].value.get(name) if argument_attributes else None
    return attribute.value if attribute else None


def is_donated(function: Op, index: int) -> bool:
    return get_argument_attribute(function, index, WRITABLE) is True


def is_public(function: Op) -> bool:
    return bool(function.get("sym_visibility") != "private")


def get_trip_counts(op: Op) -> tuple[int | None, ...]:
    """Return the trip count of each dimension of `op`, or None where it is not constant. A non-loop has none."""
    loop = get_definition(op.name).loop
    if loop is None:
        return ()
    trip_counts: list[int | None] = []
    for lower, upper, step in loop.get_bounds(op):
        if lower is None or upper is None or not step:
            trip_counts.append(None)
        else:
            trip_counts.append(max(0, -((lower - upper) // step)))
    return tuple(trip_counts)


def get_iter_args(op: Op) -> list[IterArg]:
    """Return the values that `op` carries between iterations. A non-loop has none."""
    loop = get_definition(op.name).loop
    return loop.get_iter_args(op) if loop else []


def list_exits(op: Op) -> list[Op]:
    """Return the terminators that leave the regions of `op`."""
    return [block.ops[-1] for block in get_blocks(op) if block.ops and not block.ops[-1].successors]


def get_successor_operands(branch: Op) -> tuple[list[Value], list[list[Value]]]:
    """Return the own operands of an op in `JUMPS`, and those that it passes to each successor."""
    jump = get_definition(branch.name).jump
    assert jump
    return jump.get_operands(branch)


def set_successor_operands(branch: Op, own_operands: list[Value], edges: list[list[Value]]) -> None:
    """The inverse of `get_successor_operands`."""
    jump = get_definition(branch.name).jump
    assert jump
    branch.operands = [*own_operands, *(value for edge in edges for value in edge)]
    jump.update_attributes(branch, own_operands, edges)


def list_transfers(op: Op) -> list[Transfer]:
    """Return pairs of value lists in which `op` may forward each value of the first to its peer in the second."""
    definition = get_definition(op.name)
    if definition.list_transfers:
        return definition.list_transfers(op)
    if definition.jump:
        edges = definition.jump.get_operands(op)[1]
        return [(operands, block.arguments) for operands, block in zip(edges, op.successors, strict=True)]
    if definition.branch:
        return [(terminator.operands, op.results) for terminator in list_exits(op)]
    iter_args = get_iter_args(op)
    initial_values = [iter_arg.initial for iter_arg in iter_args]
    yielded_values = [iter_arg.yielded for iter_arg in iter_args if iter_arg.yielded]
    arguments = [iter_arg.argument for iter_arg in iter_args]
    source_lists = [sources for sources in (initial_values, yielded_values) if sources]
    return [(sources, targets) for sources in source_lists for targets in (arguments, op.results)]
