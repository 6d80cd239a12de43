"""Integer polynomials over numbered symbols, in a canonical form so that equal polynomials compare equal."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

type Monomial = tuple[int, ...]
"""A product of symbols in ascending order. The empty product belongs to the constant term."""


@dataclass(frozen=True, slots=True)
class Polynomial:
    terms: tuple[tuple[Monomial, int], ...] = ()
    """Each monomial with its non-zero coefficient, in ascending order."""

    @staticmethod
    def from_constant(value: int) -> Polynomial:
        return Polynomial((((), value),) if value else ())

    @staticmethod
    def from_symbol(symbol: int) -> Polynomial:
        return Polynomial((((symbol,), 1),))

    @staticmethod
    def from_terms(terms: Iterable[tuple[Monomial, int]]) -> Polynomial:
        coefficients: dict[Monomial, int] = {}
        for monomial, coefficient in terms:
            coefficients[monomial] = coefficients.get(monomial, 0) + coefficient
        return Polynomial(tuple(sorted(term for term in coefficients.items() if term[1])))

    @property
    def constant(self) -> int | None:
        """The value, or None if the polynomial has a symbol."""
        if not self.terms:
            return 0
        monomial, coefficient = self.terms[-1]
        return None if monomial else coefficient

    @property
    def symbols(self) -> list[int]:
        return sorted({symbol for monomial, _ in self.terms for symbol in monomial})

    def __add__(self, other: Polynomial | int) -> Polynomial:
        return Polynomial.from_terms(self.terms + _to_polynomial(other).terms)

    def __sub__(self, other: Polynomial | int) -> Polynomial:
        return self + other * -1

    def __mul__(self, other: Polynomial | int) -> Polynomial:
        return Polynomial.from_terms(
            (tuple(sorted(left + right)), left_coefficient * right_coefficient)
            for left, left_coefficient in self.terms
            for right, right_coefficient in _to_polynomial(other).terms
        )

    def get_coefficient(self, symbol: int) -> Polynomial | None:
        """Return the factor of `symbol`, or None if the polynomial is not linear in it."""
        terms = [(monomial, coefficient) for monomial, coefficient in self.terms if symbol in monomial]
        if any(monomial.count(symbol) > 1 for monomial, _ in terms):
            return None
        return Polynomial.from_terms(
            (tuple(factor for factor in monomial if factor != symbol), coefficient) for monomial, coefficient in terms
        )

    def substitute(self, replacements: Mapping[int, Polynomial]) -> Polynomial:
        terms: list[tuple[Monomial, int]] = []
        for monomial, coefficient in self.terms:
            product = Polynomial(((tuple(symbol for symbol in monomial if symbol not in replacements), coefficient),))
            for symbol in monomial:
                if symbol in replacements:
                    product *= replacements[symbol]
            terms += product.terms
        return Polynomial.from_terms(terms)

    def evaluate(self, get_value: Callable[[int], int]) -> int:
        return sum(coefficient * math.prod(map(get_value, monomial)) for monomial, coefficient in self.terms)


ZERO, ONE = Polynomial.from_constant(0), Polynomial.from_constant(1)


def _to_polynomial(value: Polynomial | int) -> Polynomial:
    return Polynomial.from_constant(value) if isinstance(value, int) else value
