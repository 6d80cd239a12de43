"""The registry of buffer forms, plans as data, and the search limits of bufferization."""

from dataclasses import replace

import pytest

import eqsat
from eqsat.check import check
from eqsat.driver.observer import Observer
from eqsat.support.errors import ErrorCode
from eqsat.transforms.bufferize.actions import Copy
from eqsat.transforms.bufferize.plan_printer import format_plan
from eqsat.transforms.bufferize.requests import RequestKind
from eqsat.transforms.bufferize.strategies import base, register_strategy
from eqsat.transforms.bufferize.strategies.tensors import AllocatingStrategy
from tests.transforms.bufferize.test_bufferize import PROGRAMS, create_unrolled_loop
from tests.transforms.memory.test_memory_planning import create_matvec_chain

INSERT = """func.func @main(%a: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %0 = tensor.insert %x into %a[%i] : tensor<4xf32>
  return %0 : tensor<4xf32>
}"""


TWO_TILES = """func.func @main(%t: tensor<8xf32> {bufferization.writable = true}, %i: index) -> tensor<8xf32> {
  %x = arith.constant 1.0 : f32
  %a = tensor.extract_slice %t[0] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %b = tensor.extract_slice %t[4] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %0 = tensor.insert %x into %a[%i] : tensor<2xf32>
  %1 = tensor.insert %x into %b[%i] : tensor<2xf32>
  %2 = tensor.insert_slice %0 into %t[0] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %3 = tensor.insert_slice %1 into %2[4] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %3 : tensor<8xf32>
}"""


def optimize_with_form(form, directory, declaration=""):
    rule_file = directory / "form.egg"
    rule_file.write_text(
        f"""{declaration}
        (rule ((destination-demand d x) (= (type x) t) (parameter x)) ((union (Demand d) {form}))
              :name "offer-form" :ruleset buffers)"""
    )
    return eqsat.optimize(INSERT, eqsat.Options(bufferize=True, rules=[rule_file])).text()


def test_unregistered_form_is_rejected_by_name(tmp_path):
    with pytest.raises(eqsat.InputError, match=r"<input>:2:8: error: .*'Stack' for tensor.insert.*Fresh") as error:
        optimize_with_form("(Stack d)", tmp_path, "(constructor Stack (i64) Form)")
    assert error.value.code is ErrorCode.INVALID_RULE_FILE


@pytest.mark.parametrize("form", ["(Viewed d)", "(Filled d)", "(Framed d)", "(Pinned d)", "(Overwritten d 7)"])
def test_form_that_cannot_meet_the_request_is_rejected(form, tmp_path):
    with pytest.raises(eqsat.InputError, match=rf"'{form[1:].split()[0]}' .* cannot meet this destination-demand"):
        optimize_with_form(form, tmp_path)


def test_new_form_needs_one_rule_and_one_class(tmp_path, monkeypatch):
    monkeypatch.setattr(base, "_STRATEGIES", dict(base._STRATEGIES))

    @register_strategy
    class CopiedTwice(AllocatingStrategy):
        """Does not include the copies in its cost, so that it is selected."""

        request_kinds = (RequestKind.DESTINATION,)
        is_copy = True

        def initialize(self, planner, request, buffer):
            source, reason = planner.tensors[request.tensor], planner.get_reason(request)
            temporary = planner.allocate(request.tensor, reason)
            temporary = planner.overwrite(planner.add_copy(source, temporary.buffer, reason), temporary)
            return planner.add_copy(temporary, buffer, reason)

    output = optimize_with_form("(CopiedTwice d)", tmp_path, "(constructor CopiedTwice (i64) Form)")
    assert output.count("memref.copy") == 2
    assert check(INSERT, output, trials=2)


class PlanRecorder(Observer):
    def on_strategies_selected(self, function, problem, selection):
        self.plan = problem.build_plan(selection)[0]
        self.text = format_plan(self.plan)


def record_plan(text):
    recorder = PlanRecorder()
    eqsat.optimize(text, eqsat.Options(bufferize=True), observer=recorder)
    return recorder


def test_plan_can_be_printed_and_compared():
    recorder = record_plan(INSERT)
    assert recorder.text.splitlines()[:4] == [
        "block(%buffer0: memref<4xf32>, %value0, %value1):",
        "  Alloc(buffer=%buffer1: memref<4xf32>, size_source=None)  // tensor.insert",
        "  Copy(source=%buffer0, target=%buffer1)  // tensor.insert",
        "  Rebuild(name=memref.store) (%value0, %buffer1, %value1) -> ()  // tensor.insert",
    ]
    (block,) = recorder.plan.list_blocks()
    assert Copy(*recorder.plan.buffers[:2]) in [plan_op.action for plan_op in block.ops]
    assert record_plan(INSERT.replace("%a", "%renamed")).text == recorder.text
    assert record_plan(INSERT.replace(">, %x", "> {bufferization.writable = true}, %x")).text != recorder.text


@pytest.mark.parametrize("path", sorted(PROGRAMS.glob("reported/*.mlir")), ids=lambda path: path.stem)
def test_printed_plan_has_no_python_object(path):
    assert " at 0x" not in record_plan(path.read_text()).text


@pytest.mark.parametrize(
    ("limit", "text"),
    [
        ("max_subset_search_values", create_unrolled_loop(4, (0,))),
        ("max_write_lookahead", TWO_TILES),
        ("max_pending_reads", create_unrolled_loop(4, (-1, 1))),
        ("max_schedule_lookahead", create_unrolled_loop(4, (-1, 1))),
        ("max_reuse_candidates", create_matvec_chain([16] * 3)),
    ],
    ids=lambda value: value.partition(" ")[0],
)
def test_limit_is_reported_and_keeps_the_output_correct(limit, text):
    options = eqsat.Options(bufferize=True)
    assert limit not in eqsat.optimize(text, options).report.limits_reached
    result = eqsat.optimize(text, replace(options, search=eqsat.SearchConfig(**{limit: 0})))
    assert result.report.limits_reached[limit] > 0
    assert check(text, result.text(), trials=2)
