"""Describes which elements of its storage a view selects, and tests two views for overlap and containment.

Every predicate is conservative: it returns False if the property cannot be proved.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eqsat.dialects.enodes import Window
from eqsat.ir import affine
from eqsat.ir.affine import Expr
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import Shape
from eqsat.support.search_config import SearchLimits

_ZERO, _ONE = affine.get_constant_expr(0), affine.get_constant_expr(1)
_EXPANDED_OPS = frozenset({"arith.constant", "arith.addi", "arith.subi", "arith.muli", "affine.apply"})


class StridedRange(NamedTuple):
    offset: Expr
    size: Expr
    stride: Expr

    @property
    def last(self) -> Expr:
        if not (self.size.terms or self.stride.terms):
            return Expr(self.offset.terms, self.offset.offset + (self.size.offset - 1) * self.stride.offset)
        return self.offset + (self.size + affine.get_constant_expr(-1)).combine("*", self.stride)


class SliceStep(NamedTuple):
    ranges: tuple[StridedRange, ...]
    retained_dims: tuple[int, ...]


class ReshapeStep(NamedTuple):
    """For a dynamic reshape, `result_shape` is an object that is equal only to itself."""

    source_shape: Shape | object
    result_shape: Shape | object


type SubsetPath = tuple[SliceStep | ReshapeStep, ...]
"""The steps from a storage to a view of it."""


class IndexAnalysis:
    """Expresses index values as affine sums of symbols, so that `i` and `i + 4` are known to differ."""

    def __init__(self, limits: SearchLimits) -> None:
        self._limits = limits
        self._expressions: dict[Value, Expr] = {}

    def get_slice_step(self, window: Window) -> SliceStep:
        ranges = (StridedRange(*map(self._get_expression, entries)) for entries in zip(*window[:3], strict=True))
        return SliceStep(tuple(ranges), window.retained_dims)

    def _get_expression(self, index: int | Value, depth: int = 1) -> Expr:
        if isinstance(index, int):
            return affine.get_constant_expr(index)
        if index not in self._expressions:
            expression = self._expand(index.op, depth) if index.op else None
            self._expressions[index] = expression or affine.get_symbol_expr(len(self._expressions))
        return self._expressions[index]

    def _expand(self, op: Op, depth: int) -> Expr | None:
        if op.name not in _EXPANDED_OPS or self._limits.is_exceeded("max_index_expression_depth", depth):
            return None
        operands = [self._get_expression(operand, depth + 1) for operand in op.operands]
        match op.name:
            case "arith.constant":
                return affine.get_constant_expr(op.get("value"))
            case "arith.addi":
                return operands[0] + operands[1]
            case "arith.subi":
                return operands[0] + operands[1].scale(-1)
            case "arith.muli":
                return operands[0].combine("*", operands[1])
        affine_map: affine.AffineMap = op.get("map")
        return affine_map.results[0].substitute(operands[: affine_map.dims], operands[affine_map.dims :])


def extend_path(path: SubsetPath, step: SliceStep | ReshapeStep) -> SubsetPath:
    """Append `step` to `path`. Consecutive steps of one kind are composed, so that equal views have equal paths."""
    last = path[-1] if path else None
    if isinstance(step, ReshapeStep):
        if isinstance(last, ReshapeStep):
            path, step = path[:-1], ReshapeStep(last.source_shape, step.result_shape)
        return path if step.source_shape == step.result_shape else (*path, step)
    if not isinstance(last, SliceStep):
        return (*path, step)
    ranges = list(last.ranges)
    for dim, inner in zip(last.retained_dims, step.ranges, strict=True):
        outer = ranges[dim]
        offset = outer.offset + inner.offset.combine("*", outer.stride)
        ranges[dim] = StridedRange(offset, inner.size, inner.stride.combine("*", outer.stride))
    return (*path[:-1], SliceStep(tuple(ranges), tuple(last.retained_dims[dim] for dim in step.retained_dims)))


def list_complement_slices(shape: Shape, offsets: Sequence[int], sizes: Sequence[int]) -> list[Window]:
    """Return disjoint slices that cover `shape`, except for the unit-stride slice with `offsets` and `sizes`."""
    rank, slices = len(shape), []
    for axis, (extent, offset, size) in enumerate(zip(shape, offsets, sizes, strict=True)):
        for start, stop in ((0, offset), (offset + size, extent)):
            slice_offsets = (*offsets[:axis], start, *[0] * (rank - axis - 1))
            slice_sizes = (*sizes[:axis], stop - start, *shape[axis + 1 :])
            if min(slice_sizes) > 0:
                slices.append(Window(slice_offsets, slice_sizes, (1,) * rank, tuple(range(rank))))
    return slices


def _list_ranges(path: SubsetPath) -> Iterator[StridedRange]:
    return (dim_range for step in path if isinstance(step, SliceStep) for dim_range in step.ranges)


def is_whole_storage(path: SubsetPath) -> bool:
    return not any(isinstance(step, SliceStep) for step in path)


def has_distinct_elements(path: SubsetPath) -> bool:
    """Return whether no stride is zero, or dynamic and so possibly zero, in a dimension with several indices."""
    return all(
        size in (_ZERO, _ONE) or (not stride.terms and stride.offset != 0) for _, size, stride in _list_ranges(path)
    )


def is_empty(path: SubsetPath) -> bool:
    return bool(path) and any(dim_range.size == _ZERO for dim_range in _list_ranges(path))


def are_disjoint(first: SubsetPath, second: SubsetPath) -> bool:
    if is_empty(first + second):
        return True
    for first_step, second_step in zip(first, second, strict=False):
        if first_step != second_step:
            return (
                isinstance(first_step, SliceStep)
                and isinstance(second_step, SliceStep)
                and any(map(_are_ranges_disjoint, first_step.ranges, second_step.ranges, strict=False))
            )
    return False


def contains(outer: SubsetPath, inner: SubsetPath) -> bool:
    while outer and isinstance(outer[-1], ReshapeStep):
        outer = outer[:-1]
    if not outer:
        return True
    if len(inner) < len(outer) or outer[:-1] != inner[: len(outer) - 1]:
        return False
    outer_step, inner_step = outer[-1], inner[len(outer) - 1]
    return (
        isinstance(outer_step, SliceStep)
        and isinstance(inner_step, SliceStep)
        and all(map(_contains_range, outer_step.ranges, inner_step.ranges, strict=False))
    )


def _is_at_least(larger: Expr, smaller: Expr, margin: int = 0) -> bool:
    return larger.terms == smaller.terms and larger.offset - smaller.offset >= margin


def _is_ascending(dim_range: StridedRange) -> bool:
    return not dim_range.stride.terms and dim_range.stride.offset > 0


def _are_ranges_disjoint(first: StridedRange, second: StridedRange) -> bool:
    if not (_is_ascending(first) and _is_ascending(second)):
        return False
    if _is_at_least(second.offset, first.last, 1) or _is_at_least(first.offset, second.last, 1):
        return True
    may_interleave = first.stride == second.stride and first.offset.terms == second.offset.terms
    return may_interleave and (first.offset.offset - second.offset.offset) % first.stride.offset != 0


def _contains_range(outer: StridedRange, inner: StridedRange) -> bool:
    if outer == inner:
        return True
    is_within_bounds = _is_at_least(inner.offset, outer.offset) and _is_at_least(outer.last, inner.last)
    return outer.stride == _ONE and _is_ascending(inner) and is_within_bounds
