"""Turning a choice sequence into a case: a program, and the options that it is checked under."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import NamedTuple

from eqsat.check.compare import Tolerance
from eqsat.fuzz.case import Case, TargetRule
from eqsat.fuzz.choices import ChoiceSequence
from eqsat.fuzz.edge_cases import EdgeCase, infer_edge_cases
from eqsat.fuzz.generate import OP_GENERATORS, Scenario, generate_program
from eqsat.fuzz.generate.fast_math import get_fast_math_tolerance
from eqsat.fuzz.native import can_run_target, is_comparable
from eqsat.fuzz.patterns import GenerationTarget, create_generation_target
from eqsat.fuzz.rule_dependencies import find_producer_rules, needs_buffers, needs_fast_math, needs_target
from eqsat.fuzz.search_overrides import sample_search_overrides
from eqsat.rewrite.library import RuleLibrary
from eqsat.rewrite.rule import Rule

_MAY_LACK_A_BUFFER_FORM = ("flow.tensor.bitcast", "flow.tensor.transfer", "tensor.scatter", "ml_program", "util.global")
_SCENARIO_WEIGHTS = {Scenario.TENSORS: 40, Scenario.MIXED: 18, Scenario.LOOP_NESTS: 5, Scenario.ARENAS: 1}
_SCENARIOS = [scenario for scenario, weight in _SCENARIO_WEIGHTS.items() for _ in range(weight)]
_NATIVE_SCENARIOS = (*[Scenario.LOOP_NESTS] * 5, *[Scenario.TENSORS] * 4, Scenario.MIXED)
_CPU_TARGETS = ("avx2", "avx512", "generic")
_THREAD_COUNTS = (1, 1, 2, 3)
_SEARCH_OVERRIDE_PROBABILITY = 0.4


class GeneratedCase(NamedTuple):
    case: Case
    matches_target: bool
    """Whether the program has every pattern that was asked for. If not, the caller should try again."""


@dataclass(frozen=True)
class CaseGenerator:
    """Generates cases for `target`, or cases with arbitrary ops for the whole pipeline if that is None."""

    library: RuleLibrary
    target: TargetRule | None
    native: bool
    tolerance: Tolerance

    @cached_property
    def edge_cases(self) -> list[EdgeCase]:
        """The edge cases that the removed guard excluded, if the target is a mutant."""
        if len(self._rules) < 2:
            return []
        original, mutant = self._rules
        remaining_facts = [guard.fact for guard in mutant.guards]
        return infer_edge_cases(guard.fact for guard in original.guards if guard.fact not in remaining_facts)

    @cached_property
    def _rules(self) -> list[Rule]:
        """The target's rule, preceded by its original if it is a mutant."""
        names = (self.target.name, self.target.original_name) if self.target else ()
        return [rule for rule in self.library.rewrites if rule.name in names]

    def generate_case(self, choices: ChoiceSequence) -> GeneratedCase:
        case, matches_target = self._generate_interpreted_case(choices)
        tolerance = self.tolerance
        if self._rules and needs_fast_math(self._rules[-1]):
            case = replace(case, fast_math=True)
            if tolerance.is_exact:
                tolerance = get_fast_math_tolerance(case.text)
        case = replace(case, rtol=tolerance.rtol, atol=tolerance.atol)
        if not case.pipeline:
            return GeneratedCase(case, matches_target)
        is_mutant = len(self._rules) > 1
        if not is_mutant and choices.choose_bool("override_search", _SEARCH_OVERRIDE_PROBABILITY):
            # The bytes of the seed stand for dozens of decisions, which would crowd out the program's in a mutation.
            seed = bytes(choices.choose_index("search_seed", 256) for _ in range(3))
            case = replace(case, search=sample_search_overrides(Random(seed)))
        if not self.native:
            return GeneratedCase(case, matches_target)
        if not case.bufferize or case.allow_unknown_ops or not is_comparable(case.text):
            return GeneratedCase(case, False)  # If the caller keeps it, the interpreter checks it.
        case = _choose_cpu_target(case, list(filter(can_run_target, _CPU_TARGETS)), choices)
        return GeneratedCase(replace(case, native=True, keep_signatures=False, out_params=False), matches_target)

    def _generate_interpreted_case(self, choices: ChoiceSequence) -> GeneratedCase:
        rule = self._rules[-1] if self._rules else None
        seed = choices.choose_index("seed", 256)
        decompose = choices.choose_bool("decompose", 0.15)
        bufferize = not choices.choose_bool("skip_bufferization", 0.1)
        # A mutant rarely needs other rules in order to fail.
        uses_all_rules = choices.choose_bool("all_rules", 0.1 if len(self._rules) > 1 else 0.3)
        signatures = choices.choose("signatures", ("memrefs",) * 5 + ("kept", "out", "out"))
        target = self._choose_generation_target(choices, uses_all_rules)
        if rule and needs_fast_math(rule):
            scenario = Scenario.FAST_MATH
        elif rule:
            scenario = Scenario.LOOP_NESTS if needs_target(rule) else Scenario.TENSORS
        else:
            scenario = choices.choose("scenario", _NATIVE_SCENARIOS if self.native else _SCENARIOS)
        target = replace(target, edge_cases=self._choose_edge_cases(choices))
        program = generate_program(choices, target, scenario)
        text, is_mixed = program.text, scenario is Scenario.MIXED

        if rule and not needs_buffers(rule):
            alone = None if uses_all_rules else rule.name
            case = Case(text, seed, alone=alone, decompose=decompose or target.needs_illegal_ops)
        # Many faults around memrefs are in the tensor rewrites, so mixed programs skip bufferization more often.
        elif not rule and (not bufferize or (is_mixed and choices.choose_bool("skip_mixed_bufferization", 0.15))):
            case = Case(text, seed, pipeline=True)
        else:
            case = Case(
                text,
                seed,
                pipeline=True,
                few_rules=not (uses_all_rules or (is_mixed and choices.choose_bool("all_rules_for_mixed", 0.5))),
                bufferize=True,
                keep_signatures=signatures == "kept",
                out_params=signatures == "out" and program.static_results,
                allow_unknown_ops=program.is_malformed or any(name in text for name in _MAY_LACK_A_BUFFER_FORM),
                alignment=choices.choose("alignment", (1, 1, 4, 64)) if scenario is Scenario.ARENAS else None,
            )
            is_loop_nest = scenario in (Scenario.LOOP_NESTS, Scenario.FAST_MATH)
            if is_loop_nest or (not rule and choices.choose_bool("has_cpu_target", 0.08)):
                case = _choose_cpu_target(case, _CPU_TARGETS, choices)
        return GeneratedCase(case, program.matches_target)

    def _choose_generation_target(self, choices: ChoiceSequence, uses_all_rules: bool) -> GenerationTarget:
        rules: Sequence[Rule] = self._rules
        if not rules:
            if not (uses_all_rules and choices.choose_bool("target_any_rule", 0.5)):
                return GenerationTarget()
            rules = self.library.rewrites
        elif uses_all_rules and choices.choose_bool("target_producer", 0.3):
            rules = find_producer_rules(self.library, rules[-1]) or rules
        return create_generation_target(choices.choose("rule", rules), self.library, OP_GENERATORS, choices)

    def _choose_edge_cases(self, choices: ChoiceSequence) -> frozenset[EdgeCase]:
        """Return some of `edge_cases`, and sometimes an arbitrary one, since any rule may lack a guard."""
        edge_cases = [edge_case for edge_case in self.edge_cases if choices.choose_bool("guard_edge_case", 0.45)]
        if choices.choose_bool("has_extra_edge_case", 0.25):
            edge_cases.append(choices.choose("extra_edge_case", list(EdgeCase)))
        return frozenset(edge_cases)


def _choose_cpu_target(case: Case, target_names: Sequence[str], choices: ChoiceSequence) -> Case:
    target = choices.choose("cpu_target", target_names)
    return replace(case, target=target, threads=choices.choose("thread_count", _THREAD_COUNTS))
