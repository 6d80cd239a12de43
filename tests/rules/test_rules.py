"""Runs the cases in `tests/rules/*/*.mlir`, which `// -----` separates.

Each case is optimised, matched against its FileCheck lines, and executed before and after. Its other directives are:

    // FLAGS: --cost ops      flags of `eqsat opt`
    // FIRES: a-rule ...      these rules match
    // SILENT: a-rule ...     these rules do not match
    // COUNTS: memref.copy=0  the number of these ops in the output
    // NOT-RUN: a reason      the interpreter does not support one of its ops

Each rule has a case where it fires. Each soundness guard has a SILENT case in which that guard alone fails, unless
the rule has a `; no silent case:` comment for it. See `rules/README.md`.
"""

import argparse
import io
import re
import shlex
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pytest
from filecheck.finput import FInput
from filecheck.matcher import Matcher
from filecheck.options import Options as FileCheckOptions
from filecheck.parser import Parser, pattern_for_opts

import eqsat
from eqsat.check import Status, check
from eqsat.cli.arguments import add_run_flags, build_options
from eqsat.egraph.pool import SHARED_POOL, EnginePool
from eqsat.rewrite.library import load_built_in_library


@dataclass(frozen=True)
class Case:
    name: str
    text: str

    def get_arguments(self, directive):
        return [word for line in re.findall(rf"^// {directive}: (.*)", self.text, re.M) for word in shlex.split(line)]


def read_cases():
    for file in sorted(Path(__file__).parent.glob("*/*.mlir"), key=lambda path: path.name):
        line = 1
        for text in file.read_text().split("// -----\n"):
            yield Case(f"{file.name}:{line}", text)
            line += text.count("\n") + 1


CASES = list(read_cases())
RULES = {rule.name: rule for rule in eqsat.list_rules()}


def passes_filecheck(case, output):
    options = FileCheckOptions(case.name)
    directives = Parser(options, io.StringIO(case.text), *pattern_for_opts(options))
    return Matcher(options, FInput("output", output), directives).run() == 0


@cache
def build_probes():
    """Return the probes of each rule, as egglog text by name.

    A probe has no actions, and matches wherever its rule would without one soundness guard.
    """
    probes = {name: {} for name in RULES}
    with SHARED_POOL.acquire(load_built_in_library()) as engine:
        for rule in RULES.values():
            exempt_facts = rule.find_annotated_facts("no silent case")
            for index, guard in enumerate(rule.guards):
                if not guard.is_for_soundness or guard.fact in exempt_facts:
                    continue
                name = f"{rule.name} without {guard.fact}".replace('"', "'")
                mutant = replace(rule.without_guard(index).clauses[0], name=name)
                try:
                    engine.execute(mutant.format(rule.group))
                except eqsat.InputError:
                    continue  # The fact binds a variable that the rule needs, so it is not a guard.
                probes[rule.name][name] = replace(mutant, actions=()).format(rule.group)
    return probes


class ProbingPool(EnginePool):
    """Adds `probes` to each engine. As a rule file, they would recompile the library for every case."""

    def __init__(self, probes):
        super().__init__()
        self._probes = probes

    @contextmanager
    def acquire(self, library):
        with SHARED_POOL.acquire(library) as engine:
            engine.execute("\n".join(self._probes))
            yield engine


@cache
def optimize_case(case):
    """Return the output and the report. `report.matches` includes the probes of the SILENT rules."""
    parser = argparse.ArgumentParser()
    add_run_flags(parser)
    options = build_options(parser.parse_args(case.get_arguments("FLAGS")))
    probes = [text for name in case.get_arguments("SILENT") for text in build_probes()[name].values()]
    result = eqsat.optimize(case.text, options, engine_pool=ProbingPool(probes))
    return result.text(), result.report


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    output, report = optimize_case(case)
    matched_rules = set(report.matches)
    assert not report.stop_reason.is_limit
    assert set(case.get_arguments("FIRES")) - matched_rules == set(), output
    assert set(case.get_arguments("SILENT")) & matched_rules == set(), output
    expected_counts = dict(argument.split("=") for argument in case.get_arguments("COUNTS"))
    assert {name: str(len(re.findall(rf"{name}\b", output))) for name in expected_counts} == expected_counts, output
    if not expected_counts or "// CHECK" in case.text:
        assert passes_filecheck(case, output), output
    tolerance = 1e-4 if "--fast-math" in case.text else 0.0
    verdict = check(case.text, output, trials=3, allow_unregistered=True, rtol=tolerance, atol=tolerance)
    # A case about `tensor.empty` has only sizes to compare.
    expected = [Status.UNSUPPORTED] if "// NOT-RUN: " in case.text else [Status.AGREES, Status.NOTHING_COMPARED]
    assert verdict.status in expected, verdict


def test_filecheck_can_fail():
    assert not passes_filecheck(Case("inline", "// CHECK: tensor.pad\n"), "tensor.empty\n")
    assert not passes_filecheck(Case("inline", "// CHECK-NOT: tensor.pad\n// CHECK: return\n"), "tensor.pad\nreturn\n")


def test_every_rule_fires_in_some_case():
    assert set(RULES) - {name for case in CASES for name in case.get_arguments("FIRES")} == set()


@pytest.mark.parametrize("rule_name", RULES)
def test_every_guard_is_the_only_failing_one_in_some_case(rule_name):
    unmatched_probes = set(build_probes()[rule_name])
    for case in CASES:
        if unmatched_probes and rule_name in case.get_arguments("SILENT"):
            _, report = optimize_case(case)
            unmatched_probes -= set(report.matches)
    assert not unmatched_probes


@pytest.mark.parametrize(("subtrahend", "expected"), [("%a", True), ("%b", False)])
def test_a_probe_matches_only_where_its_guard_alone_fails(subtrahend, expected):
    text = f"""// SILENT: subtract-self
        func.func @main(%a: i4, %b: i4) -> i4 {{
          %0 = arith.subi %a, {subtrahend} : i4
          return %0 : i4
        }}"""
    _, report = optimize_case(Case("inline", text))
    assert ("subtract-self without (= max-value (max-signed-value t))" in report.matches) is expected


def test_cases_name_only_rules_that_exist():
    names = {name for case in CASES for name in case.get_arguments("FIRES") + case.get_arguments("SILENT")}
    assert names - set(RULES) == set()
