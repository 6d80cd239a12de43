"""Comparing the symbols that two programs export."""

from eqsat.check.compare import find_difference
from eqsat.check.interface import is_compatible_type
from eqsat.interpret import UnsupportedError, ops
from eqsat.interpret.functions import is_public, list_symbols
from eqsat.interpret.limits import MAX_ITERATIONS
from eqsat.interpret.machine import Machine
from eqsat.interpret.memory import read_contents
from eqsat.interpret.values import Array
from eqsat.ir.operation import Op
from eqsat.mlir.elements import UnreadableError


def find_symbol_difference(before: Op, after: Op) -> str | None:
    """Describe the first difference in the names of public symbols, or in a public global."""
    old, new = (
        {name: (op, module) for name, op, module in list_symbols(program) if is_public(op)}
        for program in (before, after)
    )
    for name in old:
        if name not in new:
            return f"AFTER does not have the public symbol @{name}"
    for name in new:
        if name not in old:
            return f"@{name} is public only in AFTER"
    problems = (_compare_globals(name, old[name], new[name]) for name in old if ops.is_global(old[name][0]))
    return next(filter(None, problems), None)


def _compare_globals(name: str, before: tuple[Op, Op], after: tuple[Op, Op]) -> str | None:
    old, new = before[0], after[0]
    if not ops.is_global(new) or not is_compatible_type(old.get("type"), new.get("type")):
        return f"@{name} has the type {old.get('type')} before and {new.get('type', new.name)} after"
    if ops.is_mutable(old) != ops.is_mutable(new):
        return f"@{name} is mutable in only one of the programs"
    expected, actual = _read_initial_value(*before), _read_initial_value(*after)
    if expected is None or actual is None:
        return None if expected is actual else f"@{name} has an initial value in only one of the programs"
    return find_difference(f"the initial value of @{name}", expected, actual)


def _read_initial_value(symbol: Op, module: Op) -> Array | None:
    try:
        return read_contents(ops.load_global(Machine(module, MAX_ITERATIONS, ()), symbol.get("sym_name")))
    except UnsupportedError, UnreadableError:
        return None
