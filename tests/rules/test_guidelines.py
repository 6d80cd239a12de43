"""The fuzzer rejects each wrong rule in `rules/README.md`, and accepts each right one."""

import re

import pytest

from eqsat.fuzz.case import RuleSelection, TargetRule
from eqsat.fuzz.task import FuzzTask, run_fuzz_task
from eqsat.rewrite.library import RuleFile
from tests.manuals import read_code_blocks

EXAMPLES = {
    f"{match[2]}-{match[1].lower()}": block
    for block in read_code_blocks("../rules/README.md", "lisp")
    if (match := re.match(r'; (Wrong|Right):.*:name "(.*?)"', block, re.DOTALL))
}


def test_three_guidelines_have_a_wrong_and_a_right_rule():
    assert sorted(name.rpartition("-")[2] for name in EXAMPLES) == ["right"] * 3 + ["wrong"] * 3


@pytest.mark.parametrize("example", EXAMPLES)
def test_only_the_wrong_rules_fail(example):
    rule_name, _, label = example.rpartition("-")
    rules = RuleSelection((RuleFile.from_text("example.egg", EXAMPLES[example]),))
    result = run_fuzz_task(FuzzTask(rules, TargetRule(rule_name), seed="0", example_count=20))
    if label == "wrong":
        assert result.failing_case
    else:
        assert not result.failing_case
        assert result.exercised_count == 20
