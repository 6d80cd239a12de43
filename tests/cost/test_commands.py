"""`eqsat costs`, the report, the dumps, `--check`, and the examples of the manual."""

import csv
import json
import shlex
from pathlib import Path

import pytest
from egglog import bindings

import eqsat
from eqsat import Options
from eqsat.check import check
from eqsat.cli import main
from eqsat.driver.evaluate import CostEvaluator
from eqsat.support.tables import Table
from tests.cost.samples import CORPUS, SCALED, read_examples


@pytest.fixture(autouse=True)
def _enter_test_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scaled.mlir").write_text(SCALED)


@pytest.fixture
def run(capfd):
    def run_command(line, status=0):
        assert main(shlex.split(line)) == status
        return capfd.readouterr()

    return run_command


def test_three_models_choose_the_three_programs_of_the_manual(run):
    command, *documented = read_examples("console")[0].splitlines()
    output_lines = run(command.removeprefix("$ eqsat ") + " --out-dir out").out.splitlines()
    # The costs are not compared, so that tuning a model does not break this test.
    assert output_lines[output_lines.index("") :] == documented[documented.index("") :]
    assert [line.split()[-4:] for line in output_lines[:6]] == [line.split()[-4:] for line in documented[:6]]
    results = [Path(f"out/scaled.{model}.mlir").read_text() for model in ("memory", "balanced", "latency")]
    assert [text.count(" ins(") for text in results] == [1, 2, 3]
    assert all(check(SCALED, text, trials=1) for text in results)


def test_documented_cost_files_and_python_example(run):
    Path("device.toml").write_text(read_examples("toml")[0])
    Path("launches.py").write_text(read_examples("python")[0])
    (comparison,) = json.loads(run("costs scaled.mlir --cost device.toml --cost launches.py --json").out)
    assert comparison["models"] == ["balanced", "ops", "memory", "latency", "device", "launches"]
    for model in comparison["models"]:
        costs = {program["name"]: program["costs"][model] for program in comparison["programs"]}
        assert costs[model] == min(costs.values())
    exec(read_examples("python")[1], {})


def test_csv_with_measured_counts_and_a_failing_input(run):
    Path("=sum.mlir").write_text(CORPUS["one-fill-two-accumulations"])
    Path("broken.mlir").write_text("func.func")
    captured = run("costs broken.mlir =sum.mlir --bufferize --measure --csv --cost ops", status=1)
    assert "broken.mlir:1" in captured.err
    rows = list(csv.DictReader(captured.out.splitlines()))
    assert [(row["file"], row["chosen by"]) for row in rows] == [("'=sum.mlir", "input"), ("'=sum.mlir", "ops")]
    for metric in ("allocations", "allocated", "copied", "peak"):
        assert [row[metric] for row in rows] == [row[f"measured {metric}"] for row in rows]
    assert int(rows[0]["allocated"]) > int(rows[1]["allocated"]) > 0


def test_inputs_with_equal_stems_get_distinct_result_files(run):
    Path("other").mkdir()
    Path("other/scaled.mlir").write_text(CORPUS["one-fill-two-accumulations"])
    run("costs scaled.mlir other/scaled.mlir --cost ops --out-dir out")
    assert sorted(path.name for path in Path("out").iterdir()) == ["scaled-2.ops.mlir", "scaled.ops.mlir"]


def test_unbufferizable_program_has_costs_but_no_footprint():
    text = 'func.func @main(%x: tensor<4xf32>) { "my.op"(%x) : (tensor<4xf32>) -> ()\n return }'
    program = eqsat.compare_costs(text, ["ops"], Options(allow_unregistered_dialect=True)).programs[1]
    assert (program.costs, program.memory) == ({"ops": 3}, None)
    assert "my.op" in program.notes[0]


def test_table_escapes_formulas_and_control_characters():
    table = Table(["name", "cost"], [["-1+1", -1], ["a\x1b[2J\n", None]])
    assert table.format_csv() == "name,cost\n'-1+1,-1\na\\x1b[2J\\n,\n"
    assert table.format_text().splitlines()[2].split() == ["a\\x1b[2J\\n", "-"]


def test_report_has_costs_of_all_copy_form_and_output(run):
    output = run("opt scaled.mlir --bufferize --cost memory --extractor exact --report report.json").out
    report = json.loads(Path("report.json").read_text())
    memory = report["memory"]
    assert report["cost_after"] == eqsat.price(output, "memory") == memory["allocated"] + memory["copied"]
    assert report["lower_bound"] == report["cost_after"]
    input_program = eqsat.compare_costs(SCALED, ["memory"], Options(bufferize=True)).programs[0]
    assert report["cost_before"] == eqsat.price(input_program.text, "memory") > report["cost_after"]
    assert input_program.text.count("linalg.") == SCALED.count("linalg.")


def test_report_metrics_are_computed_lazily(run, monkeypatch):
    for method in ("compute_cost", "compute_footprint", "bufferize_program"):
        monkeypatch.setattr(CostEvaluator, method, lambda *_, **__: pytest.fail("the report was computed"))
    assert "memref.alloc" in run("opt scaled.mlir --bufferize").out


def test_dynamic_sizes_are_estimates():
    text = "func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> { return %x : tensor<?x?xf32> }"
    memory = eqsat.optimize(text, Options(bufferize=True, dynamic_size=10)).report.memory
    assert (memory.allocated, memory.copied, memory.peak, memory.estimated) == (400, 400, 400, True)


def test_the_dumped_egraph_has_the_alternatives_at_their_costs(run):
    run("opt scaled.mlir --cost ops --dump-egraph graph.json")
    graph = json.loads(Path("graph.json").read_text())
    nodes, tree_costs = graph["nodes"], {}
    for _ in nodes:
        for node in nodes.values():
            cost = node["cost"] + sum(tree_costs.get(nodes[child]["eclass"], 1e9) for child in node["children"])
            tree_costs[node["eclass"]] = min(cost, tree_costs.get(node["eclass"], 1e9))
    assert len(nodes) > len(tree_costs) == len(graph["class_data"])
    assert [tree_costs[root] for root in graph["root_eclasses"]] >= [
        eqsat.price(run("opt scaled.mlir --cost ops").out, "ops")
    ]
    assert max(tree_costs.values()) < 1e9
    assert {"linalg.exp", "linalg.generic", "func.return"} <= {node["op"].split()[0] for node in nodes.values()}


def test_a_fresh_egglog_replays_the_dumped_program(run):
    run("opt scaled.mlir --bufferize --dump-egglog run.egg --report report.json")
    outputs = bindings.EGraph().parse_and_run_program(Path("run.egg").read_text())
    matches = {}
    for output in outputs:
        for rule, count in output.report.num_matches_per_rule.items() if hasattr(output, "report") else ():
            matches[rule] = matches.get(rule, 0) + count
    reported = json.loads(Path("report.json").read_text())["matches"]
    assert reported["fuse-producer"] > 0
    assert {rule: matches.get(rule) for rule in reported} == reported


def test_check_accepts_sound_and_rejects_unsound_rules(run):
    Path("sum.mlir").write_text(
        "func.func @main(%a: f32, %b: f32) -> f32 { %c = arith.addf %a, %b : f32\n return %c : f32 }"
    )
    Path("wrong.egg").write_text('(rewrite (Op2 t "arith.addf" attributes a b) a)')
    assert "agree" in run("opt sum.mlir --check").err
    assert (
        "the output differs from the input" in run("opt sum.mlir --check --rules wrong.egg -o out.mlir", status=1).err
    )
    assert not Path("out.mlir").exists()
