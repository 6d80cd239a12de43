"""Inlines the calls across which a tensor names memory, or a buffer that the bufferizer frees changes its owner.

A signature on memrefs expresses neither, and whether either happens depends on the call site.
"""

from collections.abc import Collection

from eqsat.analysis.aliases import AliasGraph, EdgeKind
from eqsat.analysis.memory import MATERIALIZE, RESOLVED, TO_BUFFER, TO_TENSOR
from eqsat.dialects import control
from eqsat.ir.operation import Op, Value, clone_op, create_op, walk
from eqsat.ir.types import is_tensor
from eqsat.support.graphs import list_post_order
from eqsat.transforms.bufferize.diagnostics import create_bufferization_error
from eqsat.transforms.bufferize.escapes import is_unfreed_allocation


def inline_boundary_calls(program: Op) -> None:
    graph = AliasGraph(program)
    while calls := _find_boundary_calls(program, graph):
        value_map: dict[Value, Value] = {}
        # Every callee is cloned before any is changed.
        bodies = {call: _clone_callee(call, graph, value_map) for call in calls}
        for block in dict.fromkeys(graph.block_of[call] for call in calls):
            block.ops = [inlined for op in block.ops for inlined in bodies.get(op, [op])]
        for op in walk(program):
            op.operands = [_resolve(value, value_map) for value in op.operands]
        graph = AliasGraph(program)


def _resolve(value: Value, value_map: dict[Value, Value]) -> Value:
    while value in value_map:
        value = value_map[value]
    return value


def _find_boundary_calls(program: Op, graph: AliasGraph) -> list[Op]:
    roots: list[Value] = []
    destinations: list[Value] = []
    buffers: list[Value] = []
    for op in walk(program):
        if op.name == TO_TENSOR and "writable" in op.attributes:
            roots.append(op.result)
        elif op.name in control.FUNCTIONS and op.regions[0] and control.is_public(op):
            roots += [argument for index, argument in enumerate(op.body.arguments) if control.is_donated(op, index)]
        elif op.name == TO_BUFFER:
            buffers.append(op.result)
        if op.name in (MATERIALIZE, TO_BUFFER) and op.attributes.keys().isdisjoint(("read_only", RESOLVED)):
            destinations.append(op.operands[-1])
    memory_aliases = graph.find_aliases(root for root in roots if is_tensor(root.type))
    written = graph.find_sources(destinations)
    owned = graph.find_aliases(buffers, EdgeKind.CALL)
    loaded_memrefs = graph.find_sources(op.operands[0] for op in walk(program) if op.name == TO_TENSOR)
    adopted = graph.find_aliases(
        (memref for memref in loaded_memrefs if is_unfreed_allocation(memref, graph)), EdgeKind.CALL
    )

    def returns_any(callee: Op, values: Collection[Value]) -> bool:
        return any(value in values for terminator in control.list_exits(callee) for value in terminator.operands)

    return [
        call
        for call, callee in graph.callee_of.items()
        if any(
            operand in memory_aliases and argument in written
            for operand, argument in zip(call.operands, callee.body.arguments, strict=True)
        )
        or any(result in memory_aliases and result in written for result in call.results)
        or returns_any(callee, owned)
        or (returns_any(callee, adopted) and not _is_recursive(callee, graph))
    ]


def _clone_callee(call: Op, graph: AliasGraph, value_map: dict[Value, Value]) -> list[Op]:
    """Return the ops that replace `call`, and add the values that replace its results to `value_map`."""
    callee = graph.callee_of[call]
    if _is_recursive(callee, graph):
        raise create_bufferization_error(
            call,
            f"cannot bufferize this call of the recursive function @{call.get('callee')}: "
            f"it passes the destination of a {MATERIALIZE}, or the operand or result of a {TO_BUFFER}",
        )
    copy = clone_op(callee, {})
    value_map.update(zip(copy.body.arguments, call.operands, strict=True))
    copy.body.arguments = []
    if len(copy.regions[0]) == 1:
        *ops, terminator = copy.body.ops
        value_map.update(zip(call.results, terminator.operands, strict=True))
        return ops
    for terminator in control.list_exits(copy):
        terminator.name, terminator.attributes, terminator.original = "scf.yield", {}, None
    region = create_op(
        "scf.execute_region", (), [result.type for result in call.results], None, copy.regions, call.location
    )
    value_map.update(zip(call.results, region.results, strict=True))
    return [region]


def _is_recursive(function: Op, graph: AliasGraph) -> bool:
    def list_callees(caller: Op) -> list[Op]:
        return [graph.callee_of[op] for op in walk(caller) if op in graph.callee_of]

    return function in list_post_order(list_callees(function), list_callees)
