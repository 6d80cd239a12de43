"""Expresses the size of each temporary as a constant times dynamic sizes, in a form in which equal sizes are equal.

Importers compute one size in several ways, such as `b * s * 128 / (b * 128)` for `s`, and assert that others are equal.
"""

import math
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from eqsat.dialects.arith import get_constant_int
from eqsat.ir import types
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import INDEX, MemRefType, get_bit_width
from eqsat.support.graphs import UnionFind
from eqsat.support.search_config import SearchLimits
from eqsat.transforms.bufferize.plan import Buffer, PlanBlock, Size, SymbolicSize

# The bit widths of the elements whose layout is the same on every target.
_PORTABLE_WIDTHS = (8, 16, 32, 64)
# Larger products could overflow an index.
_MAX_COEFFICIENT = 2**48
_MAX_FACTORS = 8
_MIN_MAX_OPS = frozenset({"arith.maxsi", "arith.maxui", "arith.minsi", "arith.minui"})
_EQUAL_PREDICATE = 0


class _Monomial(NamedTuple):
    coefficient: int
    factors: tuple[Value, ...] = ()


def infer_symbolic_sizes(block: PlanBlock, temporaries: Collection[Buffer], limits: SearchLimits) -> None:
    """Set the `symbolic_size` of each of `temporaries` that can be a view of an arena.

    Only the assertions that precede an allocation apply to it.
    """
    analysis = _SizeAnalysis(limits)
    allocations = {storage.defining_op: storage for storage in temporaries}
    for plan_op in block.ops:
        if storage := allocations.get(plan_op):
            storage.symbolic_size = analysis.compute_byte_size(storage)
        elif plan_op.source.name == "cf.assert":
            analysis.assume(plan_op.source.operands[0])


class _SizeAnalysis:
    def __init__(self, limits: SearchLimits) -> None:
        self._limits = limits
        self._equal_sizes = UnionFind[Value]()
        self._first_uses: dict[Value, int] = {}
        """Of two equal sizes, the one that was used first stays the representative."""
        self._monomials: dict[Value, _Monomial | None] = {}

    def compute_byte_size(self, storage: Buffer) -> SymbolicSize | None:
        memref_type = storage.memref_type
        if not isinstance(memref_type, MemRefType) or memref_type.space or storage.guard_loops:
            return None
        if memref_type.element is INDEX or get_bit_width(memref_type.element) not in _PORTABLE_WIDTHS:
            return None
        sizes = list(map(self._get_size_monomial, storage.sizes))
        coefficient = math.prod(size.coefficient for size in sizes) * types.get_byte_width(memref_type.element)
        if not 0 < coefficient < _MAX_COEFFICIENT:
            return None
        factors = tuple(factor for size in sizes for factor in size.factors)
        representatives = list(map(self._equal_sizes.find, factors))
        for representative in representatives:
            self._first_uses.setdefault(representative, len(self._first_uses))
        return SymbolicSize(coefficient, factors, frozenset(Counter(representatives).items()))

    def assume(self, condition: Value) -> None:
        op = condition.op
        if op and op.name == "arith.cmpi" and op.get("predicate") == _EQUAL_PREDICATE:
            match [self._get_size_monomial(operand) for operand in op.operands]:
                case [_Monomial(1, [left]), _Monomial(1, [right])]:
                    representatives = map(self._equal_sizes.find, (left, right))
                    self._equal_sizes.union(
                        *sorted(representatives, key=lambda size: self._first_uses.get(size, math.inf))
                    )

    def _get_size_monomial(self, size: Size) -> _Monomial:
        return _Monomial(size) if isinstance(size, int) else self._find_monomial(size, 1) or _Monomial(1, (size,))

    def _find_monomial(self, value: Value, depth: int) -> _Monomial | None:
        """Return None unless `value` is a product of dimensions, which unlike other integers are never negative."""
        if value not in self._monomials:
            monomial = None
            if (
                value.op
                and value.type in (INDEX, types.I64)
                and not self._limits.is_exceeded("max_size_expression_depth", depth)
            ):
                monomial = self._evaluate(value.op, depth + 1)
            is_valid = (
                monomial and 0 < monomial.coefficient < _MAX_COEFFICIENT and len(monomial.factors) <= _MAX_FACTORS
            )
            self._monomials[value] = monomial if is_valid else None
        return self._monomials[value]

    def _evaluate(self, op: Op, depth: int) -> _Monomial | None:
        if op.name == "arith.constant":
            return _Monomial(get_constant_int(op.result) or 0)
        if op.name in ("tensor.dim", "memref.dim"):
            return _Monomial(1, (op.result,))
        if op.name == "arith.index_cast":
            return self._find_monomial(op.operands[0], depth)
        if op.name not in ("arith.muli", "arith.divsi", "arith.divui", *_MIN_MAX_OPS):
            return None
        left, right = (self._find_monomial(operand, depth) for operand in op.operands)
        if not (left and right):
            return None
        if op.name == "arith.muli":
            return _Monomial(left.coefficient * right.coefficient, left.factors + right.factors)
        # After a division has executed, its divisor is not zero.
        quotient = self._divide_exactly(left, right)
        if op.name in _MIN_MAX_OPS:
            return left if quotient == _Monomial(1) else None
        return quotient

    def _divide_exactly(self, dividend: _Monomial, divisor: _Monomial) -> _Monomial | None:
        find, factors = self._equal_sizes.find, list(dividend.factors)
        for divisor_factor in divisor.factors:
            equal_factor = next((factor for factor in factors if find(factor) is find(divisor_factor)), None)
            if equal_factor is None:
                return None
            factors.remove(equal_factor)
        coefficient, remainder = divmod(dividend.coefficient, divisor.coefficient)
        return None if remainder else _Monomial(coefficient, tuple(factors))
