"""Sequential control flow: the scf and cf dialects."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from eqsat.backend.builder import BasicBlock, Operand
from eqsat.backend.descriptors import NativeValue, flatten_types, flatten_values, unflatten_values
from eqsat.backend.emitter import Emitter, get_types, register_lowering
from eqsat.backend.llvm_types import convert_type
from eqsat.ir.operation import Op, Value
from eqsat.mlir.elements import to_array


@register_lowering("cf.assert")
def _lower_assert(emitter: Emitter, op: Op, condition: Operand) -> None:
    emitter.emit_check(condition, op, f"assertion failed: {op.get('msg')}")


def _emit_edges(
    emitter: Emitter, op: Op, edge_blocks: Sequence[BasicBlock], operands: Sequence[Sequence[Value]]
) -> None:
    """Each edge has a block of its own, because two edges to one successor may pass different values."""
    for edge_block, successor, values in zip(edge_blocks, op.successors, operands, strict=True):
        emitter.block = edge_block
        emitter.emit_jump(emitter.basic_blocks[successor], emitter.flatten(values))


def _emit_switch(emitter: Emitter, type_name: object, selector: Operand, cases: Sequence[int]) -> list[BasicBlock]:
    """Return the default block, followed by the block of each case."""
    default_block, *case_blocks = blocks = [emitter.create_block() for _ in range(len(cases) + 1)]
    table = " ".join(
        f"{type_name} {case}, label %{block.label}" for case, block in zip(cases, case_blocks, strict=True)
    )
    emitter.emit_void(f"switch {type_name} {selector}, label %{default_block.label} [{table}]")
    return blocks


@register_lowering("cf.br")
def _lower_jump(emitter: Emitter, op: Op, *values: Any) -> None:
    _emit_edges(emitter, op, [emitter.block], [op.operands])


@register_lowering("cf.cond_br")
def _lower_branch(emitter: Emitter, op: Op, condition: Operand, *values: Any) -> None:
    _emit_edges(emitter, op, emitter.emit_branch(condition), op.get_operand_groups()[1:])


@register_lowering("cf.switch")
def _lower_switch(emitter: Emitter, op: Op, selector: Operand, *values: Any) -> None:
    selector_type = op.operands[0].type
    cases = to_array(op.attributes["case_values"], selector_type) if len(op.successors) > 1 else np.empty(0)
    _, default_operands, case_operands = op.get_operand_groups()
    remaining = iter(case_operands)
    operands = [default_operands, *(list(islice(remaining, count)) for count in op.get("case_operand_segments"))]
    blocks = _emit_switch(emitter, convert_type(selector_type), selector, [int(case) for case in cases])
    _emit_edges(emitter, op, blocks, operands)


def _emit_alternatives(emitter: Emitter, op: Op, entry_blocks: Sequence[BasicBlock]) -> list[NativeValue]:
    """Emit each region of `op` in its entry block, and merge the values that they yield."""
    result_types = get_types(op.results)
    exit_block = emitter.create_block(flatten_types(result_types))
    for entry_block, region in zip(entry_blocks, op.regions, strict=True):
        emitter.block = entry_block
        emitter.emit_jump(exit_block, emitter.flatten(emitter.emit_block(region[0])) if region else ())
    return emitter.enter_block(exit_block, result_types)


@register_lowering("scf.if")
def _lower_if(emitter: Emitter, op: Op, condition: Operand) -> list[NativeValue]:
    return _emit_alternatives(emitter, op, emitter.emit_branch(condition))


@register_lowering("scf.index_switch")
def _lower_index_switch(emitter: Emitter, op: Op, selector: Operand) -> list[NativeValue]:
    return _emit_alternatives(emitter, op, _emit_switch(emitter, "i64", selector, op.get("cases")))


@register_lowering("scf.execute_region", "memref.alloca_scope")
def _lower_region(emitter: Emitter, op: Op) -> list[NativeValue]:
    return emitter.emit_region(op.regions[0], (), get_types(op.results))


def emit_for(
    emitter: Emitter, op: Op, bounds: Sequence[Operand], initial_values: Sequence[NativeValue]
) -> list[NativeValue]:
    """Emit a loop whose body takes the induction variable, followed by the loop-carried values."""
    carried_types = get_types(op.results)

    def emit_body(index: Operand, fields: Sequence[Operand]) -> Sequence[Operand]:
        return emitter.flatten(emitter.emit_block(op.body, [index, *unflatten_values(emitter, carried_types, fields)]))

    result_fields = emitter.emit_loop(
        bounds,
        emit_body,
        flatten_types(carried_types),
        flatten_values(carried_types, initial_values),
        index_type=str(convert_type(op.body.arguments[0].type)),
        is_unsigned="unsignedCmp" in op.attributes,
    )
    return unflatten_values(emitter, carried_types, result_fields)


@register_lowering("scf.for")
def _lower_for(emitter: Emitter, op: Op, *operands: Any) -> list[NativeValue]:
    return emit_for(emitter, op, operands[:3], operands[3:])


@register_lowering("scf.while")
def _lower_while(emitter: Emitter, op: Op, *initial_values: Any) -> list[NativeValue]:
    emitter.may_loop = True
    carried_types = get_types(op.operands)
    header = emitter.create_block(flatten_types(carried_types))
    emitter.emit_jump(header, emitter.flatten(op.operands))
    condition, *forwarded = emitter.get_values(emitter.emit_block(op.body, emitter.enter_block(header, carried_types)))
    emitter.block, exit_block = emitter.emit_branch(condition)
    emitter.emit_jump(header, emitter.flatten(emitter.emit_block(op.regions[1][0], forwarded)))
    emitter.block = exit_block
    return forwarded
