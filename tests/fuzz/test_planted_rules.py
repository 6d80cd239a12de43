"""Each file under `planted/` has one unsound rule, which is named after the file."""

from pathlib import Path

import pytest

from eqsat.fuzz.campaign import fuzz_rules, replay
from eqsat.fuzz.plan import Plan

PLANTED = sorted(Path(__file__).with_name("planted").glob("*.egg"))


@pytest.mark.parametrize("file", PLANTED, ids=lambda file: file.stem)
def test_an_unsound_rule_is_found_and_shrunk(file):
    (finding,) = fuzz_rules(Plan(rules=[file], only=[file.stem], examples=200)).findings
    assert file.stem in finding.rules
    assert finding.op_count <= 6
    assert replay(finding.case.to_file()) is None
