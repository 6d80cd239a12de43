"""Deriving, from the query of a rule, the pattern of ops that a program needs in order to match it.

This is backward chaining with unification, as in Prolog: a fact of a relation is replaced by the query of a rule that
derives it, until only constructors remain. Other constraints, such as arithmetic on shapes, are not solved. The
generator meets them by chance, since it often repeats values and sizes.
"""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from eqsat.fuzz.choices import ChoiceSequence
from eqsat.fuzz.edge_cases import EdgeCase
from eqsat.rewrite.expression import WILDCARD, Call, Expression, Literal, Variable, walk_calls
from eqsat.rewrite.library import RuleLibrary
from eqsat.rewrite.rule import Clause, Rule
from eqsat.support.graphs import UnionFind, list_post_order

_MAX_DERIVATION_DEPTH = 5
_MAX_DERIVATIONS = 48
_LOADER_RULES = Path(__file__).with_name("loader.egg")
_DYNAMIC_SIZE = Literal("-1")
ILLEGAL_OP_RELATIONS = frozenset({"unwanted", "bufferizing"})


@dataclass(eq=False)
class Pattern:
    """A term with variables. A pattern that occurs twice stands for the same value at both positions."""

    head: str | None = None
    fields: list[Pattern] = field(default_factory=list)
    literal: int | str | None = None
    members: list[tuple[Pattern, Pattern]] = field(default_factory=list)
    """For a list: pairs of an index and the entry at that index."""
    type: Pattern | None = None
    traits: set[str] = field(default_factory=set)
    """The relations and functions that take it as their first argument, such as `elementwise` for a kernel."""


ANY = Pattern()


@dataclass(frozen=True)
class GenerationTarget:
    """What the generator should put into a program."""

    roots: tuple[Pattern, ...] = ()
    keywords: frozenset[str] = frozenset()
    """The ops, types, functions and numbers that the rule mentions, and "static" or "dynamic" for its sizes."""
    needs_illegal_ops: bool = False
    """Whether the rule matches only an op that is marked as illegal."""
    edge_cases: frozenset[EdgeCase] = frozenset()
    """The edge cases to generate more often than usual."""


class _Derivation(NamedTuple):
    """A clause that inserts a row into a table."""

    clause: Clause
    row: tuple[Expression, ...]
    """The arguments, followed by the value if the table is a function."""
    is_recursive: bool
    """Whether the clause also reads the table."""


class _Goal(NamedTuple):
    table: str
    row: list[Pattern]
    depth: int


def create_generation_target(
    rule: Rule, library: RuleLibrary, constructors: Collection[str], choices: ChoiceSequence
) -> GenerationTarget:
    """Return one random way in which `rule` can match, in terms of the `constructors` that the generator supports."""
    clause = rule.clauses[0] if len(rule.clauses) == 1 else choices.choose("direction", rule.clauses)
    return _PatternSolver(library, constructors, choices).solve(clause)


@lru_cache(maxsize=4)
def _collect_relations(library: RuleLibrary) -> set[str]:
    return {declaration.name for declaration in library.declarations if declaration.kind == "relation"}


@lru_cache(maxsize=4)
def _collect_derivations(library: RuleLibrary) -> dict[str, list[_Derivation]]:
    """Return the derivations of each relation, function and constructor."""
    tables = {declaration.name for declaration in library.declarations if declaration.kind != "primitive"}
    derivations = defaultdict(list)
    for rule in library.with_file(_LOADER_RULES.read_text(), _LOADER_RULES.name).rules:
        for clause in rule.clauses:
            read_tables = {call.head for call in walk_calls(clause.query)}
            for table, row in _list_inserted_rows(clause, library):
                if table in tables:
                    derivations[table].append(_Derivation(clause, row, table in read_tables))
    return dict(derivations)


def _list_inserted_rows(clause: Clause, library: RuleLibrary) -> Iterator[tuple[str, tuple[Expression, ...]]]:
    for action in clause.actions:
        match action:
            case Call("set", (Call(table, arguments), value)):
                yield table, (*arguments, value)
            case _:
                # A nested call that is not a constructor only reads its table.
                for call in walk_calls([action]):
                    if call is action or call.head in library.constructors:
                        yield call.head, call.arguments


class _PatternSolver:
    def __init__(self, library: RuleLibrary, constructors: Collection[str], choices: ChoiceSequence) -> None:
        self._library, self._constructors, self._choices = library, constructors, choices
        self._derivations = _collect_derivations(library)
        self._relations = _collect_relations(library)
        self._unified: UnionFind[Pattern] = UnionFind()
        self._patterns: list[Pattern] = []
        self._goals: deque[_Goal] = deque()
        self._keywords: set[str] = set()
        self._needs_illegal_ops = False
        self._is_deriving_relation = False
        """The premises of a relation give keywords. Those of a function do not, since it has a value anyway."""

    def solve(self, clause: Clause) -> GenerationTarget:
        self._assume_facts(clause.query, {}, 0)
        for _ in range(_MAX_DERIVATIONS):
            if self._goals:
                self._derive_goal(self._goals.popleft())
        self._merge_duplicates()
        find = self._unified.find
        patterns = [pattern for pattern in self._patterns if find(pattern) is pattern]
        for pattern in patterns:
            pattern.fields = list(map(find, pattern.fields))
            pattern.members = list({find(index): find(entry) for index, entry in pattern.members}.items())
            pattern.type = pattern.type and find(pattern.type)
        op_patterns = [pattern for pattern in patterns if pattern.head in self._constructors]
        nested = set(list_post_order([child for pattern in op_patterns for child in pattern.fields], _list_children))
        roots = [pattern for pattern in op_patterns if pattern not in nested] or op_patterns[:1]
        return GenerationTarget(tuple(roots), frozenset(self._keywords), self._needs_illegal_ops)

    def _merge_duplicates(self) -> None:
        """Unify the patterns that stand for the same op. One result of a branch or a loop is enough."""
        first_by_key: dict[tuple[object, ...], Pattern] = {}
        for pattern in self._patterns:
            if pattern.head in self._constructors and pattern.fields:
                key_fields = {"If": pattern.fields[:1], "Exit": pattern.fields[:1], "Linalg": pattern.fields[1:]}
                key = (pattern.head, *map(self._unified.find, key_fields.get(str(pattern.head), pattern.fields)))
                self._unify(first_by_key.setdefault(key, pattern), pattern)

    def _assume_facts(self, facts: Iterable[Expression], variables: dict[str, Pattern], depth: int) -> None:
        for fact in facts:
            self._convert_expression(fact, variables, depth)

    def _derive_goal(self, goal: _Goal) -> None:
        """Unify `goal` with a random derivation, and assume the query of that derivation."""
        table, row, depth = goal
        derivations = [
            derivation for derivation in self._derivations[table] if self._has_same_literals(row, derivation)
        ]
        if depth >= self._choices.choose_int("recursion_depth", 1, 2):
            derivations = [derivation for derivation in derivations if not derivation.is_recursive] or derivations
        if not derivations or depth >= _MAX_DERIVATION_DEPTH:
            return
        derivation = self._choices.choose("derivation", derivations)
        variables: dict[str, Pattern] = {}
        self._is_deriving_relation = table in self._relations and depth == 0
        for pattern, expression in zip(row, derivation.row, strict=False):
            self._unify(pattern, self._convert_expression(expression, variables, depth + 1))
        self._assume_facts(derivation.clause.query, variables, depth + 1)

    def _has_same_literals(self, row: list[Pattern], derivation: _Derivation) -> bool:
        for pattern, expression in zip(row, derivation.row, strict=False):
            required, actual = self._unified.find(pattern).literal, _get_literal_value(expression)
            if required is not None and actual is not None and required != actual:
                return False
        return True

    def _convert_expression(self, expression: Expression, variables: dict[str, Pattern], depth: int) -> Pattern:
        if isinstance(expression, Call):
            return self._convert_call(expression, variables, depth)
        if isinstance(expression, Variable) and expression != WILDCARD:
            if expression.name not in variables:
                variables[expression.name] = self._add_pattern(Pattern())
            return variables[expression.name]
        literal = _get_literal_value(expression)
        if isinstance(literal, str):
            self._keywords.update(literal.split())
        elif literal is not None and depth == 0:
            self._keywords.add("dynamic" if expression == _DYNAMIC_SIZE else str(literal))
        return self._add_pattern(Pattern(literal=literal))

    def _convert_call(self, call: Call, variables: dict[str, Pattern], depth: int) -> Pattern:
        head = call.head
        arguments = [self._convert_expression(argument, variables, depth) for argument in call.arguments]
        result = self._add_pattern(Pattern())
        if arguments:
            self._record_hints(call, arguments[0], depth)
        if head == "=":
            for argument in arguments:
                self._unify(result, argument)
        elif head == "type" and arguments:
            self._unify(arguments[0], self._add_pattern(Pattern(type=result)))
        elif head == "vec-get" and len(arguments) == 2:
            self._unified.find(arguments[0]).members.append((arguments[1], result))
        elif head == "output" and len(arguments) > 1:
            self._unify(arguments[1], self._add_pattern(Pattern(literal=-1)))  # Outputs are the last operands.
        elif head in ILLEGAL_OP_RELATIONS:
            self._needs_illegal_ops = True
        elif head in self._constructors or head == "vec-of" or self._is_record_constructor(head):
            result.head, result.fields = head, arguments
            input_sorts, _ = self._library.constructors.get(head, ((), ""))
            if input_sorts[:1] == ("Type",) and head in self._constructors:
                result.type, *result.fields = arguments
        elif head in self._derivations and head not in ("DynamicDim", "reduction-loops"):
            self._goals.append(_Goal(head, [*arguments, result], depth))
        return result

    def _record_hints(self, call: Call, first_argument: Pattern, depth: int) -> None:
        """Record the trait and the keywords that `call` implies, whether or not it is solved."""
        head = call.head
        self._unified.find(first_argument).traits.add(head)
        if head in ("DynamicDim", "more-static-type") or (
            head == "vec-contains" and call.arguments[-1] == _DYNAMIC_SIZE
        ):
            self._keywords.update(("dynamic", head))
        elif depth == 0 or self._is_deriving_relation:
            self._keywords.add("static" if head == "is-static" else head)

    def _is_record_constructor(self, head: str) -> bool:
        return head in self._library.constructors and self._library.constructors[head][1] not in ("Value", "Mark")

    def _add_pattern(self, pattern: Pattern) -> Pattern:
        self._patterns.append(pattern)
        return pattern

    def _unify(self, first: Pattern, second: Pattern) -> None:
        """Merge two patterns. Unification never fails: where they conflict, `first` takes precedence."""
        first, second = self._unified.find(first), self._unified.find(second)
        if first is second:
            return
        if first.head is None and second.head is not None:
            first, second = second, first
        self._unified.union(first, second)
        first.members += second.members
        first.traits |= second.traits
        if first.literal is None:
            first.literal = second.literal
        pairs = list(zip(first.fields, second.fields, strict=False)) if first.head == second.head else []
        if first.type and second.type:
            pairs.append((first.type, second.type))
        first.type = first.type or second.type
        for pair in pairs:
            self._unify(*pair)


def _list_children(pattern: Pattern) -> list[Pattern]:
    return [*pattern.fields, *(entry for _, entry in pattern.members)]


def _get_literal_value(expression: Expression) -> int | str | None:
    """Return the value of an integer or a string literal, and otherwise None."""
    value = expression.value if isinstance(expression, Literal) else None
    return value if isinstance(value, int | str) and not isinstance(value, bool) else None
