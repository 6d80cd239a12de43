"""The cf dialect."""

from eqsat.dialects.definition import Effects, JumpLike, OpDefinition, register_op
from eqsat.ir import attributes
from eqsat.ir.operation import Op, Value

type _Edges = list[list[Value]]


def _get_conditional_operands(branch: Op) -> tuple[list[Value], _Edges]:
    condition, true_operands, false_operands = branch.get_operand_groups()
    return condition, [true_operands, false_operands]


def _get_switch_operands(switch: Op) -> tuple[list[Value], _Edges]:
    flag, default_operands, case_operands = switch.get_operand_groups()
    remaining = iter(case_operands)
    case_edges = [[next(remaining) for _ in range(size)] for size in switch.get("case_operand_segments")]
    return flag, [default_operands, *case_edges]


def _update_segment_sizes(branch: Op, own_operands: list[Value], edges: _Edges) -> None:
    segment_sizes = attributes.create_segment_sizes(len(own_operands), len(edges[0]), sum(map(len, edges[1:])))
    branch.attributes = {**branch.attributes, **segment_sizes}


def _update_switch_attributes(switch: Op, own_operands: list[Value], edges: _Edges) -> None:
    _update_segment_sizes(switch, own_operands, edges)
    case_sizes = attributes.create_integer_array(map(len, edges[1:]), 32)
    switch.attributes = {**switch.attributes, "case_operand_segments": case_sizes}


for _name, _jump in {
    "cf.br": JumpLike(lambda branch: ([], [list(branch.operands)]), lambda branch, own_operands, edges: None),
    "cf.cond_br": JumpLike(_get_conditional_operands, _update_segment_sizes),
    "cf.switch": JumpLike(_get_switch_operands, _update_switch_attributes),
}.items():
    register_op(_name, OpDefinition(effects=Effects.NO_ACCESS, jump=_jump))
register_op("cf.assert", OpDefinition(effects=Effects.NO_ACCESS))
