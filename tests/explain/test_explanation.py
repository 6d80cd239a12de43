import json
import runpy
from pathlib import Path

import pytest

from eqsat import Options, explain_run, optimize
from eqsat.cli import main
from eqsat.rewrite.library import RuleFile
from tests.manuals import EXAMPLES, check_page

PROGRAMS = [
    path for name in ("core", "reported") for path in sorted(Path(__file__).parents[1].glob(f"programs/{name}/*.mlir"))
]
TENSOR = "tensor<4xf32>"
DONATED_TENSOR = f"{TENSOR} {{bufferization.writable = true}}"


def explain_program(text, **options):
    return explain_run(text, Options(allow_unregistered_dialect=True, **options), name="in", egraphs=True)


def test_documented_examples(tmp_path, monkeypatch, capsys):
    check_page("explain.md", tmp_path, monkeypatch, capsys)


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_explanation_accounts_for_the_output(path):
    explanation = explain_program(path.read_text(), bufferize=True)
    text = optimize(path.read_text(), Options(allow_unregistered_dialect=True, bufferize=True)).text()
    assert explanation.result.text() == text
    before, after = explanation.tensor_costs
    assert sum(change.saved for change in explanation.changes) == pytest.approx(before - after, abs=1e-6)
    assert all(change.rules and change.location.startswith("in:") for change in explanation.changes)
    assert sum("allocation" in remark.kind for remark in explanation.remaining) >= text.count("memref.alloc")
    assert any("copy" in remark.kind for remark in explanation.remaining) >= ("memref.copy" in text)
    assert all(remark.reasons for remark in explanation.remaining)


def test_savings_sum_to_the_total_over_several_rounds():
    explanation = explain_program(
        """func.func @f(%x: tensor<3xf32>) -> tensor<5xf32> {
      %e = tensor.empty() : tensor<2xf32>
      %r = tensor.concat dim(0) %e, %x : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
      return %r : tensor<5xf32> }""",
        bufferize=True,
    )
    assert sum(change.saved for change in explanation.changes) == pytest.approx(
        explanation.tensor_costs[0] - explanation.tensor_costs[1]
    )


def test_only_rules_in_the_derivation_are_listed():
    rules = """
    (pure "my.a") (pure "my.z") (relation cancellable (Value Value))
    (rewrite (Op1 t "my.a" _ x) (Op1 t "my.b" "" (Op1 t "my.c" "" x)) :name "expand")
    (rewrite (Op1 t "my.a" "" x) (Op1 t "my.d" "" (Op1 t "my.e" "" x)) :name "dead-end")
    (rule ((= e (Op1 t "my.b" "" (Op1 t "my.c" "" x)))) ((cancellable e x)) :name "notice")
    (rule ((cancellable e x)) ((union e x)) :name "cancel")
    (birewrite (Op1 t "my.z" "" (Op1 t "my.z" "" x)) (Op1 t "my.y" "" x) :name "pair")"""
    program = """func.func @f(%x: i32, %w: i32) -> (i32, i32) {
      %y = "my.a"(%x) : (i32) -> i32
      %z = "my.z"(%w) : (i32) -> i32
      %zz = "my.z"(%z) : (i32) -> i32
      return %y, %zz : i32, i32 }"""
    explanation = explain_program(program, rules=[RuleFile.from_text("r.egg", rules)], cost="ops")
    assert [
        (change.location, change.rules, change.removed, change.added, change.saved) for change in explanation.changes
    ] == [
        ("in:2:12", ("expand", "notice", "cancel"), ("my.a",), (), 1),
        ("in:4:13", ("pair",), ("my.z", "my.z"), ("my.y",), 1),
    ]
    usage_by_rule = {usage.rule: (usage.changes, usage.matches > 0) for usage in explanation.rules}
    assert (usage_by_rule["dead-end"], usage_by_rule["pair"], usage_by_rule["fuse-producer"]) == (
        (0, True),
        (1, True),
        (0, False),
    )
    enodes = explanation.egraphs[0][explanation.changes[1].eclass].enodes
    assert [(enode.label, enode.selected, enode.marginal_cost) for enode in enodes] == [
        ("my.y", True, None),
        ("my.z", False, 1),
    ]


def test_changes_that_need_no_rule():
    explanation = explain_program("""func.func @f(%x: f32, %n: index) -> f32 {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %a = math.exp %x : f32
      %b = math.exp %x : f32
      %unused = math.log %x : f32
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %a) -> f32 {
        %same = math.sin %b : f32
        %t = arith.addf %s, %same : f32
        scf.yield %t : f32
      }
      return %r : f32 }""")
    assert {change.location.split(":")[1]: change.rules for change in explanation.changes} == {
        "5": ("(common subexpression)",),
        "6": ("(dead code)",),
        "8": ("(loop invariant)",),
    }


@pytest.mark.parametrize(
    ("argument", "suffix", "expected_reason"),
    [
        (TENSOR, f"return %new : {TENSOR}", "argument 0 of @f is read-only"),
        (
            DONATED_TENSOR,
            f"%r = arith.addf %new, %x : {TENSOR}\n return %r : {TENSOR}",
            "linalg.generic at in:3:6 reads the old contents",
        ),
    ],
)
def test_copy_remark_names_the_conflict(argument, suffix, expected_reason):
    prefix = f"func.func @f(%x: {argument}, %v: f32, %i: index) -> {TENSOR} {{\n"
    prefix += f"%new = tensor.insert %v into %x[%i] : {TENSOR}\n"
    (copy,) = [
        remark for remark in explain_program(f"{prefix}{suffix} }}", bufferize=True).remaining if "copy" in remark.kind
    ]
    assert (copy.location, copy.op) == ("in:2:8", "tensor.insert")
    assert expected_reason in copy.reasons[0]


def test_a_copy_in_a_loop_names_the_next_iteration():
    explanation = explain_program(
        f"""func.func @f(%x: {DONATED_TENSOR}, %v: f32, %n: index) {{
      scf.for %i = %n to %n step %n {{
        %new = tensor.insert %v into %x[%i] : {TENSOR}
        %e = tensor.extract %new[%n] : {TENSOR}
        vector.print %e : f32
      }}
      return }}""",
        bufferize=True,
        order="commit",
    )
    assert "the next iteration" in explanation.remaining[0].reasons[0]


def test_timeline_peak_equals_reported_peak():
    chain = runpy.run_path(str(EXAMPLES / "matmul_chain.py"))["chain"]
    explanation = explain_program(chain([16, 8, 32, 16, 48, 16, 32, 16, 1]), bufferize=True)
    (timeline,) = explanation.timelines
    assert timeline.peak == explanation.result.report.memory.peak
    views = [buffer for buffer in timeline.buffers if buffer.arena_index is not None]
    assert views
    for view in views:
        arena = timeline.buffers[view.arena_index]
        assert arena.first < view.first < view.last < arena.last


def test_json_lists_the_round_of_each_change(capsys):
    assert main(["explain", str(EXAMPLES / "back-and-forth.mlir"), "--order=structured; fusion", "--json"]) == 0
    changes = json.loads(capsys.readouterr().out)["changes"]
    round_by_rule = {rule: change["trip"] for change in changes for rule in change["rules"]}
    assert round_by_rule["single-result"] < round_by_rule["fuse-producer"]
