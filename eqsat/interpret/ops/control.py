"""Calls, branches and loops."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from eqsat.interpret.faults import UnsupportedError, require
from eqsat.interpret.machine import Jump, Machine, register_op
from eqsat.interpret.ops.integers import to_signed, to_unsigned
from eqsat.interpret.ops.tensors import insert_slice
from eqsat.interpret.shapes import group_operands, resolve_entries
from eqsat.interpret.values import Array, create_index
from eqsat.ir.operation import Op
from eqsat.mlir.elements import to_array, wrap_integers


@register_op("linalg.yield", "tensor.yield", lanewise=True)
@register_op("func.return", "util.return", "flow.return", "memref.alloca_scope.return")
@register_op("scf.yield", "scf.condition", "scf.reduce", "scf.reduce.return")
def _run_terminator(machine: Machine, op: Op, *values: Any) -> Jump:
    return Jump(None, values)


@register_op("func.call", "util.call")
def _run_call(machine: Machine, op: Op, *arguments: Any) -> Sequence[Any]:
    callee = machine.symbols.get(op.get("callee"))
    if callee is None:
        raise UnsupportedError(f"{op.attributes['callee']} is not in this module")
    machine.count_iterations()
    return machine.call(callee, arguments)


@register_op("func.constant")
def _run_function_constant(machine: Machine, op: Op) -> Op:
    return machine.symbols[op.get("value")]


@register_op("func.call_indirect")
def _run_call_indirect(machine: Machine, op: Op, callee: Op, *arguments: Any) -> Sequence[Any]:
    machine.count_iterations()
    return machine.call(callee, arguments)


@register_op("cf.assert", lanewise=True)
def _run_assert(machine: Machine, op: Op, condition: Array) -> None:
    require(condition.require_defined("the condition").all(), f"the assertion {op.attributes['msg']} fails")


@register_op("cf.br")
def _run_branch(machine: Machine, op: Op, *values: Any) -> Jump:
    return Jump(op.successors[0], values)


@register_op("cf.cond_br")
def _run_conditional_branch(machine: Machine, op: Op, *operands: Any) -> Jump:
    (condition,), *successor_operands = group_operands(op, operands)
    taken = 0 if int(condition) else 1
    return Jump(op.successors[taken], successor_operands[taken])


@register_op("cf.switch")
def _run_switch(machine: Machine, op: Op, *operands: Any) -> Jump:
    (flag,), default, case_operands = group_operands(op, operands)
    cases = to_array(op.attributes["case_values"], op.operands[0].type) if len(op.successors) > 1 else ()
    remaining = iter(case_operands)
    for case, successor, count in zip(cases, op.successors[1:], op.get("case_operand_segments"), strict=True):
        values = list(itertools.islice(remaining, count))
        if case == int(flag):
            return Jump(successor, values)
    return Jump(op.successors[0], default)


@register_op("scf.if")
def _run_if(machine: Machine, op: Op, condition: Array) -> Sequence[Any]:
    region = op.regions[0 if int(condition) else 1]
    return machine.run_region(region) if region else ()


@register_op("scf.index_switch")
def _run_index_switch(machine: Machine, op: Op, selector: Array) -> Sequence[Any]:
    cases = op.get("cases")
    return machine.run_region(op.regions[cases.index(int(selector)) + 1 if int(selector) in cases else 0])


@register_op("scf.execute_region", "memref.alloca_scope", "flow.dispatch.region")
def _run_execute_region(machine: Machine, op: Op, *sizes: Array) -> Sequence[Any]:
    return machine.run_region(op.regions[0])


def _compute_loop_ranges(machine: Machine, bounds: Sequence[tuple[int, int, int]]) -> list[range]:
    """Return the range of each loop in `bounds`, and count the iterations against the limit."""
    require(all(step > 0 for _, _, step in bounds), "the step of a loop is not positive")
    counts = [max(0, -((low - high) // step)) for low, high, step in bounds]
    machine.count_iterations(math.prod(counts))
    return [range(*loop_bounds) if all(counts) else range(0) for loop_bounds in bounds]


def _read_bounds(loop: Op, bounds: Sequence[Array]) -> tuple[int, int, int]:
    read = to_unsigned if "unsignedCmp" in loop.attributes else to_signed
    low, high, step = (
        int(read(bound.require_defined("a bound of the loop"), loop.operands[0].type)) for bound in bounds
    )
    return low, high, step


def _wrap_induction_variable(loop: Op, value: int) -> Array:
    return Array(wrap_integers(np.uint64(value % 2**64), loop.operands[0].type))


@register_op("scf.for")
def _run_for(machine: Machine, op: Op, *operands: Any) -> Sequence[Any]:
    carried: Sequence[Any] = operands[3:]
    for induction_value in _compute_loop_ranges(machine, [_read_bounds(op, operands[:3])])[0]:
        carried = machine.run_region(op.regions[0], [_wrap_induction_variable(op, induction_value), *carried])
    return carried


@register_op("scf.while")
def _run_while(machine: Machine, op: Op, *initial: Any) -> Sequence[Any]:
    carried: Sequence[Any] = initial
    while True:
        condition, *carried = machine.run_region(op.regions[0], carried)
        if not int(condition):
            return carried
        machine.count_iterations()
        carried = machine.run_region(op.regions[1], carried)


@register_op("scf.forall")
def _run_forall(machine: Machine, op: Op, *operands: Any) -> Sequence[Any]:
    """Run the iterations in order. Each sees the insertions of the earlier ones."""
    remaining = iter(operands)
    bounds = [resolve_entries(op, f"static{name}", remaining) for name in ("LowerBound", "UpperBound", "Step")]
    shared = dict(zip(op.body.arguments[len(bounds[0]) :], remaining, strict=True))
    for point in itertools.product(*_compute_loop_ranges(machine, list(zip(*bounds, strict=True)))):
        machine.run_region(op.regions[0], [*map(create_index, point), *shared.values()])
        for insertion in op.body.ops[-1].body.ops:
            if insertion.name != "tensor.parallel_insert_slice":
                raise UnsupportedError(f"the interpreter cannot run {insertion.name}")
            part, _, *dynamic = (machine.frame.values[operand] for operand in insertion.operands)
            target = insertion.operands[1]
            shared[target] = insert_slice(insertion, part, shared[target], dynamic)
    return list(shared.values())


@register_op("scf.forall.in_parallel")
def _run_in_parallel(machine: Machine, op: Op) -> None:
    """The enclosing `scf.forall` performs the insertions."""


@register_op("scf.parallel")
def _run_parallel(machine: Machine, op: Op, *operands: Any) -> Sequence[Any]:
    *bounds, totals = group_operands(op, operands)
    ranges = _compute_loop_ranges(machine, [_read_bounds(op, dimension) for dimension in zip(*bounds, strict=True)])
    for point in itertools.product(*ranges):
        values = machine.run_region(op.regions[0], [_wrap_induction_variable(op, value) for value in point])
        steps = zip(op.body.ops[-1].regions, totals, values, strict=True)
        totals = [machine.run_region(region, (total, value))[0] for region, total, value in steps]
    return totals


@register_op("util.optimization_barrier", "util.assume.int")
def _run_barrier(machine: Machine, op: Op, *values: Any) -> Sequence[Any]:
    return values
