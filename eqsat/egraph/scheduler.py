"""The rule schedulers: a match limit for user rules, and a node limit for transitive rules."""

import base64
import pickle
import resource
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path

from eqsat.egraph.encoding import Term
from eqsat.egraph.engine import Engine, run_commands
from eqsat.egraph.graph import EGraph
from eqsat.egraph.runner import RuleScheduler
from eqsat.rewrite.expression import WILDCARD, Call, Literal, Variable, walk_expressions
from eqsat.rewrite.rule import TRANSITIVE_GUARD, Clause, Rule
from eqsat.support.search_config import SearchLimits

_remaining_matches: ContextVar[Iterator[int]] = ContextVar("remaining_matches")


class _MatchLimitError(Exception):
    pass


def _count_match() -> None:
    if next(_remaining_matches.get(), None) is None:
        raise _MatchLimitError


_PICKLED_COUNT_MATCH = Literal(f'"{base64.b64encode(pickle.dumps(_count_match)).decode()}"')
_COUNT_MATCH_ACTION = Call("py-call", (Call("py-object", (_PICKLED_COUNT_MATCH,)),))


class MatchLimitScheduler(RuleScheduler):
    """Disables the group of a user rule that exceeds its match or memory limit. Compare egg's `BackoffScheduler`.

    The node limit is checked between steps and counts only values, while one step of a rule can add any power of the
    e-graph's size, to any table. egglog cannot limit a step, so a counting rule runs first. It has the same query,
    adds nothing, and calls Python for each match, which raises an exception at the limit.
    """

    def __init__(self, engine: Engine, node_limit: int, limits: SearchLimits) -> None:
        self.disabled_rules: list[Rule] = []
        self._engine, self._node_limit, self._limits = engine, node_limit, limits
        self._counting_rulesets = {
            rule: f"counting-rule-{index}" for index, rule in enumerate(engine.library.user_rewrites)
        }
        self._allocated_bytes = self._resident_bytes_before = 0
        self._matches_before: Counter[str] = Counter()
        self._latest_matches: Counter[str] = Counter()
        for rule, ruleset in self._counting_rulesets.items():
            counting_rules = (_create_counting_clause(clause).format(ruleset) for clause in rule.clauses)
            run_commands(engine.native_egraph, f"(ruleset {ruleset}) {' '.join(counting_rules)}")

    def before_step(self, groups: Sequence[str]) -> Sequence[str]:
        for rule in self._counting_rulesets:
            if rule.group in self._filter_enabled(groups) and self._exceeds_match_limit(rule):
                self.disabled_rules.append(rule)
        self._matches_before = self._engine.statistics.matches.copy()
        if self._counting_rulesets:
            self._resident_bytes_before = _get_resident_bytes()
        return self._filter_enabled(groups)

    def after_step(self) -> None:
        matches = self._engine.statistics.matches - self._matches_before
        self._latest_matches = matches or self._latest_matches
        if matched_rules := [rule for rule in self._counting_rulesets if rule.name in matches]:
            self._allocated_bytes += _get_resident_bytes() - self._resident_bytes_before
            if self._limits.is_exceeded("max_rule_bytes", self._allocated_bytes):
                self.disabled_rules += matched_rules

    def list_unsaturated_rules(self) -> list[str]:
        """Return the names of the user rules that are disabled, or matched in the latest step with any match."""
        rules = self._counting_rulesets
        return [rule.name for rule in rules if rule in self.disabled_rules or rule.name in self._latest_matches]

    def _filter_enabled(self, groups: Sequence[str]) -> list[str]:
        disabled_groups = {rule.group for rule in self.disabled_rules}
        return [group for group in groups if group not in disabled_groups]

    def _exceeds_match_limit(self, rule: Rule) -> bool:
        config = self._limits.config
        step_limit = config.step_matches_per_node * self._node_limit
        round_limit = config.round_matches_per_node * self._node_limit - self._engine.statistics.matches[rule.name]
        _remaining_matches.set(iter(range(min(step_limit, round_limit))))
        try:
            run_commands(self._engine.native_egraph, f"(run {self._counting_rulesets[rule]} 1)")
        except _MatchLimitError:
            self._limits.record("step_matches_per_node" if step_limit <= round_limit else "round_matches_per_node")
            return True
        return False


def _create_counting_clause(clause: Clause) -> Clause:
    # egglog merges matches that differ only in variables that the actions ignore, so the same variables must be used.
    bound = set(walk_expressions(clause.query)) - {WILDCARD}
    used = dict.fromkeys(term for term in walk_expressions(clause.actions) if isinstance(term, Variable))
    uses = (Call("ordering-max", (variable, variable)) for variable in used if variable in bound)
    return replace(clause, name="", actions=(*uses, _COUNT_MATCH_ACTION))


def _get_resident_bytes() -> int:
    """The peak size, which is all that macOS offers, hides any growth below an earlier peak of the process."""
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


class TransitiveRuleLimit(RuleScheduler):
    """Disables the transitive rules, by deleting their guard, once the steps in which they match add too many e-nodes.

    Such a rule matches its own results, and so makes a quadratic number of e-nodes from a chain of ops.
    """

    def __init__(self, egraph: EGraph, input_node_count: int, limits: SearchLimits) -> None:
        config = limits.config
        self._egraph, self._limits = egraph, limits
        self._rule_names = [rule.name for rule in egraph.engine.library.rewrites if rule.is_transitive]
        self._allowance = config.transitive_node_allowance + config.transitive_nodes_per_input_node * input_node_count
        self._consecutive_steps = self._match_count_before = 0
        self._node_count_before: int | None = None
        """None in a step that is not charged."""

    def before_step(self, groups: Sequence[str]) -> Sequence[str]:
        is_charged = self._consecutive_steps >= self._limits.config.transitive_free_steps
        self._node_count_before = self._egraph.count_nodes() if is_charged else None
        self._match_count_before = self._count_matches()
        return groups

    def after_step(self) -> None:
        if self._count_matches() == self._match_count_before:
            self._consecutive_steps = 0
            return
        self._consecutive_steps += 1
        if self._node_count_before is not None:
            self._allowance -= self._egraph.count_nodes() - self._node_count_before
            if self._allowance < 0:
                self._limits.record("transitive_node_allowance")
                self._egraph.add_facts([Term("delete", (Term(TRANSITIVE_GUARD, ()),))])

    def _count_matches(self) -> int:
        return sum(self._egraph.engine.statistics.matches[name] for name in self._rule_names)
