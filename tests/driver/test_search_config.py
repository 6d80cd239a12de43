"""Any search configuration gives a right program, and the report names the limits that acted."""

from dataclasses import fields
from pathlib import Path

import pytest

import eqsat
from benchmarks import synthetic
from eqsat import Budget, Options, SearchConfig
from eqsat.check import check
from tests.manuals import EXAMPLES, read_code_blocks

REPORTED = Path(__file__).parents[1] / "programs" / "reported"
PROGRAM = (EXAMPLES / "back-and-forth.mlir").read_text()
FIELD_NAMES = [field.name for field in fields(SearchConfig)]


@pytest.mark.parametrize("extractor", ["greedy", "exact"])
@pytest.mark.parametrize("value", [0, 1])
@pytest.mark.parametrize("name", ["splat-pack-keeps-pad-value", "pad-around-computed-interior"])
def test_the_smallest_limits_give_a_right_program(name, value, extractor):
    text = (REPORTED / f"{name}.mlir").read_text()
    search = SearchConfig(**dict.fromkeys(FIELD_NAMES, value))
    result = eqsat.optimize(text, Options(bufferize=True, extractor=extractor, search=search))
    assert "prune_threshold" in result.report.limits_reached
    assert check(text, result.text())


def test_a_small_program_reaches_no_limit():
    assert eqsat.optimize(PROGRAM).report.as_dict()["limits_reached"] == {}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("iterations", Options(budget=Budget(iterations=1))),
        ("steps", Options(budget=Budget(steps=1))),
        ("nodes", Options(budget=Budget(nodes=1))),
        ("unguided_nodes", Options(budget=Budget(unguided_nodes=1))),
        ("prune_threshold", Options(search=SearchConfig(prune_threshold=1))),
        ("subsume_threshold", Options(search=SearchConfig(subsume_threshold=1))),
        ("max_order_repetitions", Options(order="(structured; fusion)*", search=SearchConfig(max_order_repetitions=1))),
    ],
)
def test_the_report_names_a_limit_that_acted(name, options):
    assert eqsat.optimize(PROGRAM, options).report.limits_reached[name] > 0


def test_the_transitive_allowance_bounds_the_egraph_of_a_chain():
    def run_round(allowance):
        search = SearchConfig(transitive_node_allowance=allowance, max_rounds=1)
        return eqsat.optimize(synthetic.SHAPES["slices"](40), Options(search=search)).report

    limited, unlimited = run_round(0), run_round(10**6)
    assert "transitive_node_allowance" in limited.limits_reached.keys() - unlimited.limits_reached.keys()
    assert limited.iterations[0].nodes < unlimited.iterations[0].nodes


@pytest.mark.parametrize("value", [-1, 1.5, None, "3"])
def test_an_invalid_limit_is_rejected(value):
    with pytest.raises(eqsat.InputError, match=r"SearchConfig\.max_rounds must be a non-negative integer"):
        SearchConfig(max_rounds=value)


def test_the_manual_is_true_and_lists_every_limit():
    (example,) = read_code_blocks("limits.md", "python")
    exec(example, {})
    manual = (EXAMPLES.parent / "limits.md").read_text()
    assert [name for name in FIELD_NAMES if f"`{name}`" not in manual] == []
