"""The affine dialect. Its regions are isolated, because an op that moves may stop being a valid affine operand."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import accumulate, pairwise

from eqsat.dialects.arith import get_constant_int
from eqsat.dialects.definition import (
    BranchKind,
    DialectDefinition,
    Effects,
    LoopBounds,
    LoopLike,
    OpDefinition,
    list_trailing_iter_args,
    register_dialect,
    register_op,
)
from eqsat.dialects.enodes import ENode, Fact, InternTables, to_index_field
from eqsat.ir.affine import AffineMap, Expr, Variable
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import INDEX
from eqsat.mlir.elements import to_array

_OPERATORS = {"*": "arith.muli", "floordiv": "arith.floordivsi", "ceildiv": "arith.ceildivsi", "mod": "affine.mod"}


def _is_map_speculatable(op: Op) -> bool:
    return not any(result.can_divide_by_zero for result in op.get("map").results)


def _list_map_facts(combiner: str, op: Op, tables: InternTables) -> Iterator[Fact]:
    """Yield the result of `op` as a term, in which the op `combiner` reduces the results of its map."""
    affine_map = op.get("map")
    if affine_map.results and _is_map_speculatable(op):
        terms = [_convert_expr(result, op.operands, affine_map.dims) for result in affine_map.results]
        yield "affine-form", (op.result, reduce(partial(_create_binary_term, combiner), terms))


def _create_binary_term(op_name: str, left: ENode | Value, right: ENode | Value) -> ENode | Value:
    return ENode("Affine", INDEX, (op_name, left, right))


def _convert_expr(expression: Expr, operands: Sequence[Value], dim_count: int) -> ENode | Value:
    terms: list[ENode | Value] = []
    for atom, factor in expression.terms:
        if isinstance(atom, Variable):
            term: ENode | Value = operands[atom.position + (dim_count if atom.prefix == "s" else 0)]
        else:
            left, right = (_convert_expr(side, operands, dim_count) for side in (atom.left, atom.right))
            term = _create_binary_term(_OPERATORS[atom.operator], left, right)
        terms.append(term if factor == 1 else _create_binary_term("arith.muli", term, _wrap_to_index(factor)))
    if expression.offset or not terms:
        terms.append(_wrap_to_index(expression.offset))
    return reduce(partial(_create_binary_term, "arith.addi"), terms)


def _wrap_to_index(value: int) -> ENode | Value:
    """Return `value` modulo 2**64. Collecting the terms of a map can give a factor that needs more bits."""
    return to_index_field((value + 2**63) % 2**64 - 2**63)


def _evaluate_bound(affine_map: AffineMap, operands: Sequence[Value]) -> list[int] | None:
    """Return the results of `affine_map`, or None unless they are defined and all `operands` are constants."""
    constants = list(map(get_constant_int, operands))
    if None in constants or any(result.can_divide_by_zero for result in affine_map.results):
        return None
    dims, symbols = constants[: affine_map.dims], constants[affine_map.dims :]
    return [result.evaluate(dims, symbols) for result in affine_map.results]


def _get_for_bounds(loop: Op) -> list[LoopBounds]:
    lower_operands, upper_operands, _ = loop.get_operand_groups()
    lower = _evaluate_bound(loop.get("lowerBoundMap"), lower_operands)
    upper = _evaluate_bound(loop.get("upperBoundMap"), upper_operands)
    return [LoopBounds(max(lower) if lower else None, min(upper) if upper else None, loop.get("step"))]


def _get_parallel_bounds(loop: Op) -> list[LoopBounds]:
    def split_by_dimension(results: list[int], attribute_name: str) -> list[list[int]]:
        groups = loop.attributes[attribute_name]
        offsets = accumulate(to_array(groups, groups.value.type).tolist(), initial=0)
        return [results[start:stop] for start, stop in pairwise(offsets)]

    lower_map, steps = loop.get("lowerBoundsMap"), [step.value for step in loop.get("steps")]
    lower_count = lower_map.dims + lower_map.symbols
    lower = _evaluate_bound(lower_map, loop.operands[:lower_count])
    upper = _evaluate_bound(loop.get("upperBoundsMap"), loop.operands[lower_count:])
    if not lower or not upper:
        return [LoopBounds(None, None, step) for step in steps]
    lower_bounds = map(max, split_by_dimension(lower, "lowerBoundsGroups"))
    upper_bounds = map(min, split_by_dimension(upper, "upperBoundsGroups"))
    return list(map(LoopBounds, lower_bounds, upper_bounds, steps, strict=True))


register_dialect("affine.", DialectDefinition(is_generated=True))
for _name, _combiner in {"affine.apply": "", "affine.min": "arith.minsi", "affine.max": "arith.maxsi"}.items():
    register_op(
        _name, OpDefinition(is_speculatable=_is_map_speculatable, list_facts=partial(_list_map_facts, _combiner))
    )
register_op("affine.for", OpDefinition(loop=LoopLike(_get_for_bounds, list_trailing_iter_args)))
register_op("affine.parallel", OpDefinition(loop=LoopLike(_get_parallel_bounds, is_parallel=True)))
register_op("affine.if", OpDefinition(branch=BranchKind.CONDITIONAL))
register_op("affine.yield", OpDefinition(effects=Effects.NO_ACCESS))
