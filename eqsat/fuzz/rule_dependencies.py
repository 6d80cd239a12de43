"""Selecting the rules for a check. Every compiled rule slows down every program, so most checks use few."""

from functools import lru_cache

from eqsat.fuzz.patterns import ILLEGAL_OP_RELATIONS
from eqsat.rewrite.expression import Call, walk_calls
from eqsat.rewrite.library import RuleLibrary
from eqsat.rewrite.rule import Rule
from eqsat.transforms.context import BUFFER_GROUPS, FAST_MATH_GROUP, SCHEDULE_GROUPS

_SHAPE_GROUP = "shapes"
_ACTIONS_WITHOUT_FACTS = frozenset({"union", "refines", "let", "subsume"})


def needs_buffers(rule: Rule) -> bool:
    return rule.group in BUFFER_GROUPS


def needs_fast_math(rule: Rule) -> bool:
    return rule.group == FAST_MATH_GROUP


def needs_target(rule: Rule) -> bool:
    return rule.group in SCHEDULE_GROUPS


@lru_cache(maxsize=8)
def find_unrelated_rules(library: RuleLibrary, rule_names: tuple[str, ...]) -> tuple[str, ...]:
    """Return the rewrites that can be disabled while testing `rule_names`.

    Those are all except the named rules, the `shapes` group, and rules that write a table that the named rules read,
    or read one that they write.
    """
    tested_rules = [rule for rule in library.rewrites if rule.name in rule_names]
    read_tables = {table for rule in tested_rules for table in _collect_read_tables(rule)}
    written_tables = {table for rule in tested_rules for table in _collect_written_tables(rule)}
    return tuple(
        rule.name
        for rule in library.rewrites
        if rule not in tested_rules
        and rule.group != _SHAPE_GROUP
        and read_tables.isdisjoint(_collect_written_tables(rule))
        and written_tables.isdisjoint(_collect_read_tables(rule))
    )


@lru_cache(maxsize=8)
def find_optional_rules(library: RuleLibrary) -> tuple[str, ...]:
    """Return the rewrites that bufferization does not need."""
    return tuple(
        rule.name
        for rule in library.rewrites
        if not (needs_buffers(rule) or rule.group == _SHAPE_GROUP or ILLEGAL_OP_RELATIONS & _collect_read_tables(rule))
    )


@lru_cache(maxsize=8)
def find_producer_rules(library: RuleLibrary, rule: Rule) -> list[Rule]:
    """Return the other rules in the group of `rule` that build its root constructor, which no input may contain."""
    root_constructors = set()
    for clause in rule.clauses:
        constructors = [call.head for call in walk_calls(clause.query) if call.head in library.constructors]
        root_constructors.update(constructors[:1])

    def is_producer(other: Rule) -> bool:
        return any(call.head in root_constructors for clause in other.clauses for call in walk_calls(clause.actions))

    return [
        other for other in library.rewrites if other.group == rule.group and other is not rule and is_producer(other)
    ]


def _collect_read_tables(rule: Rule) -> set[str]:
    return {call.head for clause in rule.clauses for call in walk_calls(clause.query)}


def _collect_written_tables(rule: Rule) -> set[str]:
    tables = set()
    for clause in rule.clauses:
        for action in clause.actions:
            match action:
                case Call("set", (Call(table), _)) | Call(table):
                    tables.add(table)
    return tables - _ACTIONS_WITHOUT_FACTS
