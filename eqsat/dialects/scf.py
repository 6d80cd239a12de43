"""The scf dialect."""

from collections.abc import Iterator

from eqsat.dialects.arith import get_constant_int
from eqsat.dialects.definition import (
    BranchKind,
    Effects,
    IterArg,
    LoopBounds,
    LoopLike,
    OpDefinition,
    Transfer,
    has_static_shapes,
    list_trailing_iter_args,
    register_op,
)
from eqsat.dialects.enodes import Fact, InternTables
from eqsat.ir.operation import Op, get_blocks


def _get_for_bounds(loop: Op) -> list[LoopBounds]:
    return [LoopBounds(*map(get_constant_int, loop.operands[:3]))]


def _get_forall_bounds(loop: Op) -> list[LoopBounds]:
    names = ("staticLowerBound", "staticUpperBound", "staticStep")
    columns = map(loop.get_mixed_values, names, loop.get_operand_groups()[:3], strict=True)
    return [LoopBounds(*map(get_constant_int, bounds)) for bounds in zip(*columns, strict=True)]


def _get_parallel_bounds(loop: Op) -> list[LoopBounds]:
    return [LoopBounds(*map(get_constant_int, bounds)) for bounds in zip(*loop.get_operand_groups()[:3], strict=True)]


def _list_forall_facts(loop: Op, tables: InternTables) -> Iterator[Fact]:
    """Iterations only insert into the shared outputs, so those keep their sizes."""
    shared_outputs = list_trailing_iter_args(loop)
    yield from (("same-sizes-as", (output.result, output.initial)) for output in shared_outputs)
    yield from (("same-sizes-as", (output.argument, output.initial)) for output in shared_outputs)


def _get_while_iter_args(loop: Op) -> list[IterArg]:
    before, after = get_blocks(loop)
    columns = zip(loop.operands, before.arguments, after.ops[-1].operands, strict=True)
    return [IterArg(initial, argument, yielded, None) for initial, argument, yielded in columns]


def _list_while_transfers(loop: Op) -> list[Transfer]:
    before, after = get_blocks(loop)
    forwarded = before.ops[-1].operands[1:]
    return [
        (loop.operands, before.arguments),
        (after.ops[-1].operands, before.arguments),
        (forwarded, after.arguments),
        (forwarded, loop.results),
    ]


register_op(
    "scf.for",
    OpDefinition(
        effects=Effects.RECURSIVE, loop=LoopLike(_get_for_bounds, list_trailing_iter_args), allows_code_motion=True
    ),
)
register_op(
    "scf.while",
    OpDefinition(
        effects=Effects.RECURSIVE,
        loop=LoopLike(lambda loop: [LoopBounds(None, None, None)], _get_while_iter_args),
        allows_code_motion=True,
        list_transfers=_list_while_transfers,
    ),
)
register_op(
    "scf.forall",
    OpDefinition(
        effects=Effects.RECURSIVE,
        has_trailing_destinations=True,
        loop=LoopLike(_get_forall_bounds, list_trailing_iter_args, is_parallel=True),
        allows_code_motion=True,
        list_facts=_list_forall_facts,
    ),
)
register_op(
    "scf.parallel", OpDefinition(loop=LoopLike(_get_parallel_bounds, is_parallel=True), allows_code_motion=True)
)
register_op(
    "scf.if",
    OpDefinition(
        effects=Effects.RECURSIVE,
        is_speculatable=has_static_shapes,
        branch=BranchKind.CONDITIONAL,
        allows_code_motion=True,
    ),
)
register_op(
    "scf.index_switch", OpDefinition(effects=Effects.RECURSIVE, branch=BranchKind.CONDITIONAL, allows_code_motion=True)
)
register_op(
    "scf.execute_region",
    OpDefinition(effects=Effects.RECURSIVE, branch=BranchKind.UNCONDITIONAL, allows_code_motion=True),
)
register_op("scf.yield", OpDefinition(effects=Effects.TERMINATOR, is_speculatable=has_static_shapes))
register_op(("scf.condition", "scf.forall.in_parallel"), OpDefinition(effects=Effects.TERMINATOR))
