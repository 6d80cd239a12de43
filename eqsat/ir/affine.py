"""Affine expressions and maps, kept as sums of terms so that equal sums compare equal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple


class Variable(NamedTuple):
    prefix: str
    """`d` for a dimension, `s` for a symbol."""
    position: int

    def __str__(self) -> str:
        return f"{self.prefix}{self.position}"


class Nonlinear(NamedTuple):
    operator: str
    """`floordiv`, `ceildiv`, `mod`, or `*` of two expressions that are not constant."""
    left: Expr
    right: Expr

    def __str__(self) -> str:
        return f"(({self.left}) {self.operator} ({self.right}))"


def _apply_operator(operator: str, left: Any, right: Any) -> Any:
    if operator == "*":
        return left * right
    if operator == "mod":
        return left % right
    return left // right if operator == "floordiv" else -(-left // right)


@dataclass(frozen=True)
class Expr:
    terms: tuple[tuple[Variable | Nonlinear, int], ...] = ()
    offset: int = 0

    @cached_property
    def dim(self) -> int | None:
        """The position of the dimension, if the expression is a dimension and nothing more."""
        match self.terms, self.offset:
            case ((Variable("d", position), 1),), 0:
                return position
        return None

    @cached_property
    def dims(self) -> frozenset[int]:
        """Every dimension that the expression mentions."""
        return frozenset(variable.position for variable in self.list_variables() if variable.prefix == "d")

    @property
    def is_linear(self) -> bool:
        return all(isinstance(atom, Variable) for atom, _ in self.terms)

    @property
    def can_divide_by_zero(self) -> bool:
        parts = (atom for atom, _ in self.terms if isinstance(atom, Nonlinear))
        return any(
            (part.operator != "*" and (bool(part.right.terms) or part.right.offset <= 0))
            or part.left.can_divide_by_zero
            or part.right.can_divide_by_zero
            for part in parts
        )

    def list_variables(self) -> Iterator[Variable]:
        for atom, _ in self.terms:
            if isinstance(atom, Variable):
                yield atom
            else:
                yield from atom.left.list_variables()
                yield from atom.right.list_variables()

    def __add__(self, other: Expr) -> Expr:
        factors = dict(self.terms)
        for atom, factor in other.terms:
            factors[atom] = factors.get(atom, 0) + factor
        terms = sorted((term for term in factors.items() if term[1]), key=lambda term: str(term[0]))
        return Expr(tuple(terms), self.offset + other.offset)

    def scale(self, factor: int) -> Expr:
        terms = tuple((atom, term_factor * factor) for atom, term_factor in self.terms) if factor else ()
        return Expr(terms, self.offset * factor)

    def combine(self, operator: str, other: Expr) -> Expr:
        """Return `self operator other`, for an `operator` of `Nonlinear`."""
        if operator == "*" and not (self.terms and other.terms):
            return self.scale(other.offset) if self.terms else other.scale(self.offset)
        if not self.terms and not other.terms and other.offset > 0:
            return get_constant_expr(_apply_operator(operator, self.offset, other.offset))
        return Expr(((Nonlinear(operator, self, other), 1),))

    def substitute(self, dims: Sequence[Expr], symbols: Sequence[Expr] = ()) -> Expr:
        if self.dim is not None:
            return dims[self.dim]
        total = get_constant_expr(self.offset)
        for atom, factor in self.terms:
            if isinstance(atom, Variable):
                value = (dims if atom.prefix == "d" else symbols)[atom.position]
            else:
                value = atom.left.substitute(dims, symbols).combine(atom.operator, atom.right.substitute(dims, symbols))
            total += value.scale(factor)
        return total

    def evaluate(self, dims: Sequence[Any], symbols: Sequence[Any] = ()) -> Any:
        """Return the value at `dims` and `symbols`, which are integers or arrays of them."""
        total = self.offset
        for atom, factor in self.terms:
            if isinstance(atom, Variable):
                value = (dims if atom.prefix == "d" else symbols)[atom.position]
            else:
                value = _apply_operator(
                    atom.operator, atom.left.evaluate(dims, symbols), atom.right.evaluate(dims, symbols)
                )
            total = total + value * factor
        return total

    def __str__(self) -> str:
        parts = [str(atom) if factor == 1 else f"{atom} * {factor}" for atom, factor in self.terms]
        return " + ".join([*parts, str(self.offset)] if self.offset or not parts else parts)


@cache
def get_dim_expr(position: int) -> Expr:
    return Expr(((Variable("d", position), 1),))


def get_symbol_expr(position: int) -> Expr:
    return Expr(((Variable("s", position), 1),))


def get_constant_expr(value: int) -> Expr:
    return Expr((), value)


@dataclass(frozen=True, eq=False)
class AffineMap:
    """Interned: build one with `get_affine_map`."""

    dims: int
    symbols: int
    results: tuple[Expr, ...]

    @cached_property
    def positions(self) -> tuple[int | None, ...]:
        """For each result, the dimension that it is, or None if it is anything else."""
        return tuple(result.dim for result in self.results)

    def substitute(self, dims: Sequence[Expr], count: int) -> AffineMap:
        """Return the map over `count` new dimensions. `dims` gives each old dimension in terms of them."""
        return get_affine_map(count, (result.substitute(dims) for result in self.results))

    def __str__(self) -> str:
        dims = ", ".join(f"d{position}" for position in range(self.dims))
        symbols = f"[{', '.join(f's{position}' for position in range(self.symbols))}]" if self.symbols else ""
        return f"affine_map<({dims}){symbols} -> ({', '.join(map(str, self.results))})>"


_interned = cache(AffineMap)


def get_affine_map(dims: int, results: Iterable[Expr], symbols: int = 0) -> AffineMap:
    return _interned(dims, symbols, tuple(results))


def get_projection_map(dims: int, positions: Iterable[int]) -> AffineMap:
    return get_affine_map(dims, map(get_dim_expr, positions))


@cache
def get_identity_map(dims: int) -> AffineMap:
    return get_projection_map(dims, range(dims))
