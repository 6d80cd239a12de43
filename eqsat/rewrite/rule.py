"""The AST of rules and declarations. The body of a rule is converted on first use, since most runs need none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from functools import cached_property
from itertools import count

from eqsat.rewrite.expression import WILDCARD, Call, Expression, Variable, convert_sexpression, parse_expressions
from eqsat.rewrite.parser import Command, SExpression, create_rule_file_error, format_sexpression, quote

ANALYSIS, REQUESTS = "analysis", "requests"
"""The reserved rulesets, which run after every step."""
TRANSITIVE_GUARD = "walking"
ROOT = Variable("matched-root")
"""In the clauses of a rewrite, the e-class that its left-hand side matches."""

_SCHEDULING_RELATIONS = frozenset(
    {"favoured", "promising", "settled", "small-graph", TRANSITIVE_GUARD}
    | {"unwanted", "bufferizing", "layouts-travel", "editable"}
)
_EVALUATION_FLAGS = (":naive", ":unsafe-seminaive")


class RuleKind(StrEnum):
    RULE = auto()
    REWRITE = auto()
    BIREWRITE = auto()


class GuardRole(Enum):
    SOUNDNESS = auto()
    """The default: without the guard, the rule may be wrong."""
    SCHEDULING = auto()
    """The guard says when the rule may run, and nothing about values."""
    PROFITABILITY = auto()
    """The rule lists the guard in a `; not for soundness:` comment."""


@dataclass(frozen=True)
class Guard:
    fact: Expression
    role: GuardRole

    @property
    def is_for_soundness(self) -> bool:
        return self.role is GuardRole.SOUNDNESS


@dataclass(frozen=True)
class Clause:
    """One direction of a rule, as a query and actions."""

    name: str
    query: tuple[Expression, ...]
    actions: tuple[Expression, ...]
    flags: tuple[str, ...] = ()

    def format(self, group: str) -> str:
        """Return the clause as an egglog `rule` of the ruleset `group`. An empty `name` is omitted."""
        name_option = [":name", quote(self.name)] if self.name else []
        query, actions = (" ".join(map(str, expressions)) for expressions in (self.query, self.actions))
        return f"(rule ({query}) ({actions}) {' '.join([*name_option, ':ruleset', group, *self.flags])})"


@dataclass(frozen=True, eq=False)
class Rule:
    """A `rule`, `rewrite` or `birewrite` command. For example, `(rewrite (F x) x :when ((p x)))` has

    the guard `(p x)`, and one clause: query `(= matched-root (F x)) (p x)`, action `(union matched-root x)`.
    """

    name: str
    group: str
    command: Command
    is_built_in: bool = False

    @property
    def kind(self) -> RuleKind:
        return RuleKind(str(self.command.term[0]))

    @property
    def is_rewrite(self) -> bool:
        """False for the rules of the reserved rulesets."""
        return self.group not in (ANALYSIS, REQUESTS)

    @cached_property
    def is_transitive(self) -> bool:
        """Whether the rule declares, with the guard `(walking)`, that it matches its own results along a chain."""
        return [TRANSITIVE_GUARD] in self._guard_terms

    @cached_property
    def guards(self) -> tuple[Guard, ...]:
        """The facts of the query of a `rule`, or of the `:when` option of a rewrite."""
        profitability_facts = self.find_annotated_facts("not for soundness")

        def classify_fact(fact: Expression) -> GuardRole:
            if isinstance(fact, Call) and fact.head in _SCHEDULING_RELATIONS:
                return GuardRole.SCHEDULING
            return GuardRole.PROFITABILITY if fact in profitability_facts else GuardRole.SOUNDNESS

        return tuple(Guard(fact, classify_fact(fact)) for fact in self._convert_terms(self._guard_terms))

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        """The rule desugared as egglog does it: two clauses for a `birewrite`, and otherwise one."""
        term = self.command.term
        facts = self._convert_terms(self._guard_terms)
        flags = tuple(flag for flag in _EVALUATION_FLAGS if flag in term)
        if self.kind is RuleKind.RULE:
            return (Clause(self.name, facts, self._convert_terms(self._get_list(2)), flags),)
        left, right = self._convert_terms(term[1:3])
        directions = [(self.name, left, right)]
        if self.kind is RuleKind.BIREWRITE:
            directions.append((f"{self.name}<=", right, left))
        clauses = []
        for name, pattern, replacement in directions:
            actions = [Call("union", (ROOT, replacement))]
            if ":subsume" in term:
                pattern = _name_wildcards(pattern, count())
                actions.append(Call("subsume", (pattern,)))
            clauses.append(Clause(name, (Call("=", (ROOT, pattern)), *facts), tuple(actions), flags))
        return tuple(clauses)

    def without_guard(self, index: int) -> Rule:
        """Return this rule without `guards[index]`. Its text has no comments."""
        assert self._guard_list_index is not None
        term = list(self.command.term)
        term[self._guard_list_index] = self._guard_terms[:index] + self._guard_terms[index + 1 :]
        return replace(self, command=replace(self.command, term=term, text=format_sexpression(term)))

    def find_annotated_facts(self, label: str) -> list[Expression]:
        """Return the facts that the rule lists in comments of the form `; label: facts`."""
        lines = re.findall(rf";\s*{re.escape(label)}:(.*)", self.command.text)
        return parse_expressions("\n".join(lines), self.command.file)

    @property
    def _guard_list_index(self) -> int | None:
        if self.kind is RuleKind.RULE:
            return 1
        return self.command.term.index(":when") + 1 if ":when" in self.command.term else None

    @property
    def _guard_terms(self) -> list[SExpression]:
        index = self._guard_list_index
        return [] if index is None else self._get_list(index)

    def _get_list(self, index: int) -> list[SExpression]:
        match self.command.term[index : index + 1]:
            case [list(elements)]:
                return elements
        raise create_rule_file_error(f"rule {self.name!r} lacks a list of facts or actions", self.command.location)

    def _convert_terms(self, terms: list[SExpression]) -> tuple[Expression, ...]:
        return tuple(convert_sexpression(term, self.command.location) for term in terms)


def _name_wildcards(expression: Expression, numbers: Iterator[int]) -> Expression:
    if isinstance(expression, Call):
        return Call(expression.head, tuple(_name_wildcards(argument, numbers) for argument in expression.arguments))
    return Variable(f"matched-wildcard-{next(numbers)}") if expression == WILDCARD else expression


@dataclass(frozen=True, eq=False)
class Declaration:
    kind: str
    """The keyword, such as `constructor` or `ruleset`."""
    name: str
    command: Command
    is_built_in: bool = False

    @property
    def is_table(self) -> bool:
        return self.kind in ("constructor", "function", "relation")

    @property
    def input_sorts(self) -> tuple[str, ...]:
        """Of a table or a primitive."""
        return tuple(str(sort) for sorts in self.command.term[2:3] for sort in sorts)

    @property
    def output_sort(self) -> str | None:
        """Of a constructor, a function or a primitive."""
        has_output = self.kind in ("constructor", "function", "primitive") and len(self.command.term) > 3
        return str(self.command.term[3]) if has_output else None
