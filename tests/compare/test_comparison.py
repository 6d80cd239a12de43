import csv
import json
from dataclasses import replace
from itertools import count, permutations

import pytest

import eqsat
from eqsat import InputError, Options
from eqsat.cli import main
from eqsat.compare.orders import search, trials
from eqsat.compare.orders.trials import TrialKind
from eqsat.explain import sections
from tests.manuals import EXAMPLES, check_page

NAMES = ("transposed-twice", "unused-result", "back-and-forth")
SMALL = EXAMPLES / "unused-result.mlir"
FEW_GROUPS = Options(without=("empties", "reshapes"))


def summarize_comparison(comparison):
    return [(entry.outcome.cost, entry.outcome.text, entry.orders) for entry in comparison.ranking], comparison.pairs


def test_documented_examples(tmp_path, monkeypatch, capsys):
    check_page("orders.md", tmp_path, monkeypatch, capsys)


def test_no_order_is_best_on_all_examples_and_joint_saturation_is():
    comparisons = [eqsat.compare_orders((EXAMPLES / f"{name}.mlir").read_text(), FEW_GROUPS) for name in NAMES]
    assert all(result.tried == result.possible and not result.joint_loses for result in comparisons)
    assert [(result.pairs[0].first, result.pairs[0].second) for result in comparisons[:2]] == [
        ("fusion", "structured"),
        ("structured", "fusion"),
    ]
    assert [
        entry.outcome.kind for entry in comparisons[2].ranking if entry.outcome.cost == comparisons[2].joint.cost
    ] == [TrialKind.JOINT]


@pytest.mark.parametrize("bufferize", [False, True])
def test_each_outcome_equals_optimize_with_that_order(bufferize):
    for entry in eqsat.compare_orders(SMALL.read_text(), Options(bufferize=bufferize)).ranking:
        result = eqsat.optimize(SMALL.read_text(), Options(bufferize=bufferize, order=entry.orders[-1]))
        assert result.text() == entry.outcome.text
        assert result.report.cost_after == pytest.approx(entry.outcome.cost)


def test_no_group_runs_twice_on_one_program(monkeypatch):
    runs, original = [], trials.run_pass
    monkeypatch.setattr(trials, "run_pass", lambda *arguments: runs.append(arguments) or original(*arguments))
    comparison = eqsat.compare_orders(SMALL.read_text())
    prefixes = {order[:length] for order in permutations(comparison.groups) for length in range(1, len(order) + 1)}
    assert "layouts" not in comparison.groups
    assert 0 < len(runs) < len(prefixes)


def run_search(budget, seed):
    costs = {}
    for batch in search.generate_batches(tuple("abcdefg"), budget, seed, costs):
        assert costs.keys().isdisjoint(batch)
        costs.update((order, 10.0 + 3 * (order.index("b") < order.index("f"))) for order in batch)
    return costs


def test_search_is_deterministic_respects_budget_and_finds_the_pair():
    assert list(run_search(90, 1)) == list(run_search(90, 1)) != list(run_search(90, 2))
    assert [len(run_search(budget, 0)) for budget in (1, 2, 90, 5039, 9999)] == [1, 2, 90, 5039, 5040]
    assert [
        (pair.first, pair.second, pair.saving) for pair in search.find_order_sensitive_pairs(run_search(90, 1))
    ] == [("f", "b", 3)]


def test_parallel_results_equal_serial_results():
    distributed = pytest.importorskip("distributed")
    expected = summarize_comparison(eqsat.compare_orders(SMALL.read_text(), FEW_GROUPS))
    assert summarize_comparison(eqsat.compare_orders(SMALL.read_text(), FEW_GROUPS, jobs=2)) == expected
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        assert (
            summarize_comparison(eqsat.compare_orders(SMALL.read_text(), FEW_GROUPS, cluster=local.scheduler_address))
            == expected
        )


def test_interrupt_keeps_completed_trials(monkeypatch, capsys):
    calls, original = count(), trials.run_trial

    def run_trial(trial):
        if next(calls) == 3:
            raise KeyboardInterrupt
        return original(trial)

    monkeypatch.setattr(trials, "run_trial", run_trial)
    assert main(["orders", str(SMALL), str(SMALL), "--json"]) == 130
    (report,) = json.loads(capsys.readouterr().out)
    assert (report["tried"], report["interrupted"]) == (2, True)
    assert sum(len(entry["orders"]) for entry in report["ranking"]) == 3


def test_losing_to_an_order_is_reported(capsys):
    assert main(["orders", str(EXAMPLES / "back-and-forth.mlir"), "--budget=1", "--max-nodes=1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["ranking"][0]["out_of_budget"]
    comparison = eqsat.compare_orders(SMALL.read_text())
    worst = comparison.ranking[-1]
    swapped = (comparison.ranking[1], replace(worst, outcome=replace(worst.outcome, kind=TrialKind.JOINT)))
    assert (
        "beats joint saturation" in sections.build_ranking_section(replace(comparison, ranking=swapped)).format_text()
    )


def test_baselines_are_evaluated_on_tensors_and_memrefs():
    upstream = "one-shot-bufferize{bufferize-function-boundaries}"
    comparison = eqsat.compare_orders(
        SMALL.read_text(), Options(bufferize=True), baselines=["--cse", upstream], budget=1
    )
    outcomes = {
        entry.outcome.order: entry.outcome for entry in comparison.ranking if entry.outcome.kind is TrialKind.BASELINE
    }
    assert outcomes.keys() == {"--cse (bufferized by eqsat)", upstream}
    assert all(outcome.cost > comparison.joint.cost and outcome.allocations >= 2 for outcome in outcomes.values())


@pytest.mark.parametrize("passes", ["no-such-pass", "--cse ; touch injected", "--cse $(touch injected)", "--cse '"])
def test_invalid_baseline_is_an_error_and_runs_no_shell(passes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="baseline"):
        eqsat.compare_orders(SMALL.read_text(), baselines=[passes])
    assert not list(tmp_path.iterdir())


def test_csv_and_results_on_disk_with_one_bad_input(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=1+1.mlir").write_text(SMALL.read_text())
    (tmp_path / "bad.mlir").write_text("func.func")
    assert main(["orders", "bad.mlir", "=1+1.mlir", "--csv", "--out-dir=out"]) == 1
    captured = capsys.readouterr()
    rows = list(csv.DictReader(captured.out.splitlines()))
    assert "bad.mlir:1" in captured.err
    assert {row["input"] for row in rows} == {"'=1+1.mlir"}
    for row in rows:
        assert eqsat.price((tmp_path / f"out/=1+1.{row['result']}.mlir").read_text()) == float(row["cost"])
