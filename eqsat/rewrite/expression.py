"""The expressions of the rule AST. Facts and actions are calls too: `(= a b)`, `(union a b)`.

`str()` of an expression is its egglog text.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from eqsat.rewrite.parser import SExpression, create_rule_file_error, format_sexpression, parse_commands, unquote
from eqsat.support.errors import SourceLocation

_INTEGER = re.compile(r"[-+]?[0-9]+")
_FLOAT = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|NaN|-?inf")
_KEYWORD_VALUES = {"true": True, "false": False, "()": None}


@dataclass(frozen=True)
class Variable:
    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Literal:
    text: str

    @cached_property
    def value(self) -> int | float | bool | str | None:
        """None for the unit value, `()`."""
        if self.text in _KEYWORD_VALUES:
            return _KEYWORD_VALUES[self.text]
        if self.text.startswith('"'):
            return unquote(self.text)
        return int(self.text) if _INTEGER.fullmatch(self.text) else float(self.text)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Call:
    head: str
    arguments: tuple[Expression, ...] = ()

    def __str__(self) -> str:
        return f"({' '.join([self.head, *map(str, self.arguments)])})"


type Expression = Variable | Literal | Call

WILDCARD = Variable("_")
"""Each occurrence is a distinct variable."""


def convert_sexpression(term: SExpression, location: SourceLocation) -> Expression:
    """Return `term` as an expression, or raise `InputError` at `location`."""
    if isinstance(term, str):
        is_literal = term.startswith('"') or term in _KEYWORD_VALUES or _FLOAT.fullmatch(term)
        return Literal(term) if is_literal else Variable(term)
    if not term:
        return Literal("()")
    head, *arguments = term
    if not isinstance(head, str):
        raise create_rule_file_error(f"expected a function name, found {format_sexpression(head)[:40]}", location)
    return Call(head, tuple([convert_sexpression(argument, location) for argument in arguments]))


def parse_expressions(text: str, file: str) -> list[Expression]:
    """Parse a sequence of calls. `file` names `text` in errors."""
    return [convert_sexpression(command.term, command.location) for command in parse_commands(text, file)]


def walk_expressions(expressions: Iterable[Expression]) -> Iterator[Expression]:
    """Yield `expressions` and all their subexpressions, in pre-order."""
    for expression in expressions:
        yield expression
        if isinstance(expression, Call):
            yield from walk_expressions(expression.arguments)


def walk_calls(expressions: Iterable[Expression]) -> Iterator[Call]:
    return (expression for expression in walk_expressions(expressions) if isinstance(expression, Call))
