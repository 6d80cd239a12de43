"""Finds the rule behind a failure by bisection, so that the error names the rule and not eqsat."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from eqsat.egraph.engine import Engine, MergeConflictError, RuleFailedError, compile_library
from eqsat.options import Options
from eqsat.rewrite.library import load_library
from eqsat.rewrite.rule import Rule
from eqsat.support.bisection import minimize_failing_set
from eqsat.support.errors import EqsatError, ErrorCode, InternalError, UnsoundRuleError

_CONFLICT_DESCRIPTIONS = {
    "type": "values of different types",
    "constant": "different constants",
    "literal": "different constants",
}

type _FailureTest = Callable[[frozenset[Rule]], bool]
"""Whether the failure occurs with the given rules disabled."""


def run_with_rule_diagnosis[Result](run: Callable[[Options], Result], options: Options) -> Result:
    """Return `run(options)`. If it fails only because of a user rule, raise an `UnsoundRuleError` at that rule."""
    try:
        return run(options)
    except Exception as error:
        diagnosis = _diagnose_failed_run(run, options, error) if options.rules and _may_hide_rule(error) else None
        if diagnosis is None:
            raise
        raise diagnosis from None


def diagnose_merge_conflict(engine: Engine, conflict: MergeConflictError) -> UnsoundRuleError:
    """Return an error at the rule that caused `conflict`, by replaying the commands of `engine` with fewer rules."""
    library = engine.library

    @cache
    def conflicts_without(disabled: frozenset[Rule]) -> bool:
        reduced_library = library.without_rules(rule.name for rule in disabled)
        replay = Engine(reduced_library, compile_library(reduced_library))
        try:
            for text in engine.statistics.commands:
                replay.execute(text)
        except (MergeConflictError, RuleFailedError) as error:
            return isinstance(error, MergeConflictError)
        return False

    name = conflict.function_name
    symptom = f"made {_CONFLICT_DESCRIPTIONS.get(name, f'two values of {name}')} equal"
    rule = _find_faulty_rule(library.user_rewrites, conflicts_without)
    rule = rule or _find_faulty_rule(library.rewrites, conflicts_without)
    if rule is None:
        return UnsoundRuleError(f"the built-in analyses {symptom}")
    return UnsoundRuleError(f"the rule {rule.name} {symptom}, so it is unsound", rule.command.location)


def _find_faulty_rule(candidates: Sequence[Rule], fails_without: _FailureTest) -> Rule | None:
    """Return the last rule of the shortest prefix of `candidates` that fails, or None if the failure needs none."""
    required = minimize_failing_set(
        candidates[::-1], lambda kept: fails_without(frozenset(candidates).difference(kept))
    )
    return required[0] if required else None


def _may_hide_rule(error: Exception) -> bool:
    if isinstance(error, EqsatError):
        return error.code not in (ErrorCode.UNSOUND_RULE, ErrorCode.INVALID_RULE_FILE)
    return not isinstance(error, OSError)


def _diagnose_failed_run(
    run: Callable[[Options], object], options: Options, error: Exception
) -> UnsoundRuleError | None:
    """Return None unless the user's rules are the cause of `error`."""

    @cache
    def fails_without(disabled: frozenset[Rule]) -> bool:
        without = (*options.without, *sorted(rule.name for rule in disabled))
        try:
            # The order may name a group that has no rules left.
            run(replace(options, without=without, order=None))
        except Exception:
            return True
        return False

    candidates = load_library(options.rules, options.without).user_rewrites
    if not candidates or fails_without(frozenset(candidates)):
        return None
    symptom, details = _describe_symptom(error)
    if fails_without(frozenset()) and (rule := _find_faulty_rule(candidates, fails_without)):
        return UnsoundRuleError(f"the rule {rule.name} {symptom}", rule.command.location, details=details)
    if isinstance(error, EqsatError) and not isinstance(error, InternalError):
        return None
    files = ", ".join(map(str, options.rules))
    return UnsoundRuleError(f"in this order, one of these rules {symptom}", files, details=details)


def _describe_symptom(error: Exception) -> tuple[str, str]:
    """Return the predicate of a sentence about the faulty rule, and the details."""
    if not isinstance(error, EqsatError):
        return "builds an e-node whose fields are invalid for its constructor", ""
    if error.code is ErrorCode.RULE_FAILED:
        return f"failed: {error.message}", ""
    if error.code is ErrorCode.INVALID_OUTPUT:
        return "builds something invalid:", error.details
    return "builds something invalid:", str(error) if error.location else error.description
