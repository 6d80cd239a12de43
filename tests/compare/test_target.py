"""With a target, the tools evaluate the structured ops that the report prices, and not generated loops."""

import pytest

import eqsat
from tests.cost.samples import SCALED

OPTIONS = eqsat.Options(bufferize=True, target="avx2")


@pytest.fixture(scope="module")
def report():
    return eqsat.optimize(SCALED, OPTIONS).report


def test_cost_comparison_agrees_with_the_report(report):
    programs = eqsat.compare_costs(SCALED, ["balanced"], OPTIONS).programs
    assert [program.costs["balanced"] for program in programs] == pytest.approx([report.cost_before, report.cost_after])


def test_order_comparison_agrees_with_the_report(report):
    assert eqsat.compare_orders(SCALED, OPTIONS, budget=1).joint.cost == pytest.approx(report.cost_after)


def test_explanation_agrees_with_the_report(report):
    explanation = eqsat.explain_run(SCALED, OPTIONS)
    assert explanation.result.report.cost_after == report.cost_after
    assert explanation.changes
    assert explanation.remaining
