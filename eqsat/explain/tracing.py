"""Instruments rules to log their matches, as a substitute for proof production in egglog.

Each clause gets one more action, which inserts a row into a relation of its own. The row holds the fields of the
rows that the clause matched and created, so egglog's rebuilding canonicalises it when e-classes merge.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from typing import TypeGuard

from eqsat.rewrite.expression import WILDCARD, Call, Expression, Variable
from eqsat.rewrite.library import RuleLibrary
from eqsat.rewrite.rule import Clause, Rule

VALUE_SORT = "Value"
# The built-in relations through which one rewrite enables another. Logging the others is slow and explains little.
_TRACED_RELATIONS = ("pending-transform", "refines", "runs-once", "splat-origin", "uniform", "undefined")


@dataclass(frozen=True)
class MatchLog:
    """The columns of `relation` are the fields of the matched rows, those of the created rows, and merged e-classes."""

    relation: str
    rule: Rule
    matched_tables: tuple[str, ...]
    created_tables: tuple[str, ...]


@dataclass(frozen=True)
class InstrumentedLibrary:
    library: RuleLibrary
    logs: tuple[MatchLog, ...]
    table_sorts: dict[str, tuple[str, ...]]
    """The input sorts of each traced constructor and relation."""


@lru_cache(maxsize=4)
def instrument_library(library: RuleLibrary) -> InstrumentedLibrary:
    """Return `library` with each rule replaced by the instrumented form of its clauses."""
    table_sorts = _collect_traced_tables(library)
    rules = []
    logs: list[MatchLog] = []
    for rule in library.rules:
        commands = []
        for clause in rule.clauses:
            analysis = _ClauseAnalysis(table_sorts, clause)
            if not analysis.created_rows and not analysis.merged_eclasses:
                commands.append(clause.format(rule.group))
                continue
            relation = f"log-of-rule-{len(logs)}"
            matched_tables = tuple(row.head for row in analysis.matched_rows)
            logs.append(MatchLog(relation, rule, matched_tables, tuple(row.head for row in analysis.created_rows)))
            actions = (*clause.actions, Call(relation, analysis.list_log_columns()))
            commands.append(f"(relation {relation} ({' '.join(analysis.list_log_sorts())}))")
            commands.append(replace(clause, query=tuple(analysis.query), actions=actions).format(rule.group))
        rules.append(replace(rule, command=replace(rule.command, text="\n".join(commands))))
    return InstrumentedLibrary(replace(library, rules=tuple(rules)), tuple(logs), table_sorts)


def _collect_traced_tables(library: RuleLibrary) -> dict[str, tuple[str, ...]]:
    """Return the input sorts of the e-node constructors, of `_TRACED_RELATIONS` and of the user's relations."""
    table_sorts = {name: sorts for name, (sorts, output) in library.constructors.items() if output == VALUE_SORT}
    del table_sorts["ValueNumber"]
    relations = {relation.name: relation for relation in library.declarations if relation.kind == "relation"}
    user_relations = [name for name, relation in relations.items() if not relation.is_built_in]
    return table_sorts | {name: relations[name].input_sorts for name in (*_TRACED_RELATIONS, *user_relations)}


class _ClauseAnalysis:
    """Finds the traced rows that a clause matches and creates. `query` binds each matched field to a variable."""

    def __init__(self, table_sorts: Mapping[str, tuple[str, ...]], clause: Clause) -> None:
        self._table_sorts = table_sorts
        self._fresh_variables = (Variable(f"logged-field-{number}") for number in count())
        self._eclass_variables: set[Expression] = set()
        self.matched_rows: list[Call] = []
        self.created_rows: list[Call] = []
        self.merged_eclasses: list[Expression] = []
        self.query: list[Expression] = []
        for fact in clause.query:
            self.query.append(self._flatten_pattern(fact))
        for action in clause.actions:
            self._visit_action(action)

    def list_log_sorts(self) -> list[str]:
        field_sorts = [sort for row in self.matched_rows + self.created_rows for sort in self._table_sorts[row.head]]
        return field_sorts + [VALUE_SORT] * len(self.merged_eclasses)

    def list_log_columns(self) -> tuple[Expression, ...]:
        fields = [field for row in self.matched_rows + self.created_rows for field in row.arguments]
        return (*fields, *self.merged_eclasses)

    def _is_traced_row(self, expression: Expression) -> TypeGuard[Call]:
        return isinstance(expression, Call) and expression.head in self._table_sorts

    def _flatten_pattern(self, pattern: Expression) -> Expression:
        """Return `pattern` with a variable or a literal in each field of a traced row, so that an action can use it."""
        if not isinstance(pattern, Call):
            return next(self._fresh_variables) if pattern == WILDCARD else pattern
        arguments = tuple(map(self._flatten_pattern, pattern.arguments))
        if pattern.head in self._table_sorts:
            arguments = tuple(map(self._bind_to_variable, arguments))
            self.matched_rows.append(Call(pattern.head, arguments))
            fields = zip(arguments, self._table_sorts[pattern.head], strict=True)
            self._eclass_variables.update(field for field, sort in fields if sort == VALUE_SORT)
        elif pattern.head == "=" and any(map(self._is_traced_row, arguments)):
            self._eclass_variables.update(argument for argument in arguments if isinstance(argument, Variable))
        return Call(pattern.head, arguments)

    def _bind_to_variable(self, field: Expression) -> Expression:
        if not isinstance(field, Call):
            return field
        variable = next(self._fresh_variables)
        self.query.append(Call("=", (variable, field)))
        return variable

    def _visit_action(self, action: Expression) -> None:
        if not isinstance(action, Call) or action.head in ("delete", "subsume"):
            return
        if action.head in self._table_sorts:
            self.created_rows.append(action)
        elif action.head == "union" and not self._is_traced_row(action.arguments[1]):
            eclasses = [
                side for side in action.arguments if self._is_traced_row(side) or side in self._eclass_variables
            ]
            self.merged_eclasses += eclasses[:1]
        for argument in action.arguments:
            self._visit_action(argument)
