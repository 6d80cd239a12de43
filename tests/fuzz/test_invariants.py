"""Unsound rules that preserve every value, each with a program that exposes it."""

import pytest

from eqsat.fuzz.case import Case, RuleSelection
from eqsat.fuzz.checks import check_case
from eqsat.rewrite.library import RuleFile

PAD = """%r = tensor.pad %x low[{low}] high[0] {{ ^bb0(%i: index): tensor.yield %s : f32 }}
    : tensor<4xf32> to {result_type}"""
PAD_AS_CAST = "(rule ((= e (Pad t x low high padding))) ((refines e (Cast t x))))"
CASES = {
    "a new cast changes the encoding": (PAD_AS_CAST, PAD.format(low=0, result_type='tensor<4xf32, "tiled">')),
    "its sizes disagree": (PAD_AS_CAST, PAD.format(low=1, result_type="tensor<5xf32>")),
    "cannot refine": (
        "(rule ((= e (Cast t x))) ((refines e x)))",
        "%r = tensor.cast %x : tensor<4xf32> to tensor<?xf32>",
    ),
    "the fields of a Collapse": (
        "(rule ((= e (Cast t x))) ((refines e (Collapse t x (vec-of 0 2)))))",
        "%r = tensor.cast %x : tensor<4xf32> to tensor<?xf32>",
    ),
    "a cf.assert is dropped": ("(rule ((assertion n c)) ((runs-once n -1)))", 'cf.assert %c, "holds"'),
    "the regions of an scf.if run": ("(rule ((branch n c)) ((runs-once n 0)))", "scf.if %c { scf.yield }"),
}


@pytest.mark.parametrize("message", CASES)
def test_an_invariant_violation_is_a_failure(message):
    rule, op = CASES[message]
    case = Case(f"func.func @main(%x: tensor<4xf32>, %s: f32, %c: i1) {{\n{op}\nreturn }}")
    assert check_case(case, RuleSelection()).failure is None
    assert message in check_case(case, RuleSelection((RuleFile.from_text("wrong.egg", rule),))).failure.message
