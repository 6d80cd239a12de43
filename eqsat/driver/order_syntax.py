"""A recursive-descent parser for `--order`. By rising precedence: `a; b`, `a, b`, `a + b`, `a*`."""

import re
from dataclasses import dataclass

from eqsat.driver.rule_groups import JOINT, list_orderable_groups, list_tensor_groups
from eqsat.rewrite.library import RuleLibrary, format_suggestion
from eqsat.support.errors import ErrorCode, InputError, SourceLocation
from eqsat.transforms.context import BUFFER_GROUPS

_TOKEN = re.compile(r"[;,+()*]|[^\s;,+()*]+")
_PASSES, _COMMIT = "passes", "commit"
_MAX_NESTING_DEPTH = 16
_MAX_REPETITION_STEPS = 1000


@dataclass(frozen=True)
class Pass:
    """One e-graph. The groups of each step run together, and the next step starts when they add nothing more."""

    steps: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Loop:
    """`body` is repeated while the cost falls."""

    body: Order


type Order = tuple[Pass | Loop, ...]
"""Each stage ends with a commit: the next one starts from the extracted program."""

_EMPTY_PASS = Pass(())


def parse_order(text: str, library: RuleLibrary) -> Order:
    return _Parser(text, library).parse_order()


def list_named_groups(order: Order) -> list[str]:
    groups: list[str] = []
    for stage in order:
        if isinstance(stage, Loop):
            groups += list_named_groups(stage.body)
        else:
            groups += [group for step in stage.steps for group in step]
    return groups


def _join_without_commit(first: Order, second: Order) -> Order:
    """Concatenate the orders, and merge the two stages that meet unless one is a loop."""
    if first and second and isinstance(last := first[-1], Pass) and isinstance(following := second[0], Pass):
        return (*first[:-1], Pass(last.steps + following.steps), *second[1:])
    return first + second


def _remove_empty_passes(order: Order) -> Order:
    return tuple(stage for stage in order if stage != _EMPTY_PASS)


def _count_steps(order: Order) -> int:
    return sum(_count_steps(stage.body) if isinstance(stage, Loop) else len(stage.steps) or 1 for stage in order)


class _Parser:
    def __init__(self, text: str, library: RuleLibrary) -> None:
        self._text, self._library = re.sub(r"\s", " ", text), library
        self._tokens = [(match[0], match.start()) for match in _TOKEN.finditer(self._text)] + [("", len(text))]
        self._index = self._depth = 0

    def parse_order(self) -> Order:
        order = self._parse_commits()
        if self._token == ")":
            raise self._create_error("this parenthesis is unmatched")
        if self._token:
            raise self._create_error("expected ';', ',' or '+' before this")
        return _remove_empty_passes(order)

    @property
    def _token(self) -> str:
        """The next token, or the empty string at the end."""
        return self._tokens[self._index][0]

    def _accept(self, token: str) -> bool:
        if self._token != token:
            return False
        self._index += 1
        return True

    def _create_error(self, message: str, token_index: int | None = None) -> InputError:
        token, offset = self._tokens[self._index if token_index is None else token_index]
        details = f"  {self._text}\n  {' ' * offset}{'^' * max(len(token), 1)}"
        location = SourceLocation("--order", 1, offset + 1)
        return InputError(message, location, code=ErrorCode.INVALID_OPTION, details=details)

    def _parse_commits(self) -> Order:
        order = self._parse_sequence()
        while self._accept(";"):
            order += self._parse_sequence()
        return order

    def _parse_sequence(self) -> Order:
        order = self._parse_union()
        while self._accept(","):
            order = _join_without_commit(order, self._parse_union())
        return order

    def _parse_union(self) -> Order:
        operands = [(self._index, self._parse_repetition())]
        while self._accept("+"):
            operands.append((self._index, self._parse_repetition()))
        if len(operands) == 1:
            return operands[0][1]
        groups: list[str] = []
        for token_index, operand in operands:
            if len(operand) != 1 or isinstance(operand[0], Loop) or len(operand[0].steps) != 1:
                raise self._create_error("'+' joins groups, and this is a sequence", token_index)
            groups += list_named_groups(operand)
        return (Pass((tuple(dict.fromkeys(groups)),)),)

    def _parse_repetition(self) -> Order:
        body = self._parse_primary()
        if not self._accept("*"):
            return body
        digits = self._token
        if not (digits.isascii() and digits.isdecimal()):
            return (Loop(_remove_empty_passes(body)),)
        if len(digits) > 4 or not 0 < int(digits) * max(_count_steps(body), 1) <= _MAX_REPETITION_STEPS:
            raise self._create_error(f"a repetition has from 1 to {_MAX_REPETITION_STEPS} steps")
        order, has_commit = body, len(body) > 1
        for _ in range(int(digits) - 1):
            order = order + body if has_commit else _join_without_commit(order, body)
        self._index += 1
        return order

    def _parse_primary(self) -> Order:
        start_index = self._index
        if self._accept("("):
            self._depth += 1
            if self._depth > _MAX_NESTING_DEPTH:
                raise self._create_error(f"parentheses are nested more than {_MAX_NESTING_DEPTH} deep", start_index)
            order = self._parse_commits()
            if not self._token:
                raise self._create_error("this parenthesis is never closed", start_index)
            if not self._accept(")"):
                raise self._create_error("expected ';', ',', '+' or ')' before this")
            self._depth -= 1
            return order
        if self._token in ("", ";", ",", "+", "*", ")"):
            raise self._create_error("expected the name of a group")
        order = self._resolve_name(self._token)
        self._index += 1
        return order

    def _resolve_name(self, name: str) -> Order:
        groups = list_tensor_groups(self._library)
        if name == JOINT:
            return (Pass((tuple(groups),)),)
        if name == _PASSES:
            return tuple(Pass(((group,),)) for group in list_orderable_groups(self._library))
        if name == _COMMIT:
            return (_EMPTY_PASS, _EMPTY_PASS)
        if name in groups:
            return (Pass(((name,),)),)
        if name in BUFFER_GROUPS:
            raise self._create_error(f"{name} always comes last, with --bufferize, and cannot be ordered")
        for rule in self._library.rewrites:
            if rule.name == name:
                raise self._create_error(f"{name} is a rule, and an order names groups; its group is {rule.group!r}")
        suggestion = format_suggestion(name, [*groups, JOINT, _PASSES, _COMMIT])
        raise self._create_error(f"there is no group named {name!r}{suggestion}")
