"""The fuzzer finds faults in generated loops and in native code."""

import os
from collections import Counter
from pathlib import Path
from random import Random

from eqsat import fuzz_rules
from eqsat.fuzz import isolation
from eqsat.fuzz.case import Case, RuleSelection
from eqsat.fuzz.checks import check_case
from eqsat.fuzz.choices import ChoiceSequence
from eqsat.fuzz.plan import Plan
from eqsat.fuzz.task import FuzzTask

LOOKUP = """func.func @main(%t: tensor<7xf32>, %i: index {fuzz.value = 3}, %j: index {fuzz.value = VALUE}) -> f32 {
  %sum = arith.addi %i, %j : index
  %x = tensor.extract %t[%sum] : tensor<7xf32>
  return %x : f32
}"""
SUM_AS_PRODUCT = '(rewrite (Op2 t "arith.addi" "" a b) (Op2 t "arith.muli" "" a b) :name "sum-as-product")'
SEED_THAT_PREFERS_THE_PRODUCT = 0


def replay_lookup(run_fuzz_command, value, *flags):
    case = Case(
        LOOKUP.replace("VALUE", str(value)),
        SEED_THAT_PREFERS_THE_PRODUCT,
        True,
        bufferize=True,
        target="generic",
        native=True,
    )
    Path("case.mlir").write_text(case.to_file())
    Path("wrong.egg").write_text(SUM_AS_PRODUCT)
    return run_fuzz_command("--replay=case.mlir", *flags)


def test_a_wrong_native_result_is_attributed_to_its_rule(run_fuzz_command):
    status, output = replay_lookup(run_fuzz_command, 2, "--rules=wrong.egg")
    assert status == 1
    assert "FAILED rule sum-as-product" in output and "in native code, result 0" in output


def test_a_read_past_the_end_is_a_finding(run_fuzz_command):
    assert replay_lookup(run_fuzz_command, 3)[0] == 0
    status, output = replay_lookup(run_fuzz_command, 3, "--rules=wrong.egg")
    assert status == 1
    assert "native code crashes" in output


def crash_in_first_case(task, journal):
    journal.write_bytes(b"\x01\x02")
    os._exit(9)


def test_a_crash_keeps_the_choices_of_its_case(monkeypatch):
    monkeypatch.setattr(isolation, "run_fuzz_task", crash_in_first_case)
    failing_case = isolation.run_isolated_task(FuzzTask(RuleSelection(), None, "0", 1, native=True)).failing_case
    assert (failing_case.choice_bytes, failing_case.failure.category) == (b"\x01\x02", "crash")


def test_a_schedule_rule_is_checked_as_native_code():
    report = fuzz_rules(Plan(only=["register-tile"], examples=3, native=True))
    assert report and report.native >= 3


def test_the_pipeline_varies_targets_and_signatures():
    generator = (FuzzTask(RuleSelection(), None, "", 0)).create_case_generator()
    cases = [generator.generate_case(ChoiceSequence.from_bytes(b"", Random(seed))).case for seed in range(150)]
    assert {case.target for case in cases} == {None, "avx2", "avx512", "generic"}
    assert any(case.out_params and "memref" in case.text for case in cases)
    scheduled = [case for case in cases if case.target][:10]
    firings = Counter(name for case in scheduled for name in check_case(case, RuleSelection()).matches)
    assert firings["vectorize-elementwise"] and firings["vectorize-reduction"]
