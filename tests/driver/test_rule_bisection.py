from dataclasses import replace

import pytest

from eqsat import ErrorCode, Options, UnsoundRuleError, optimize
from eqsat.driver.observer import Observer
from eqsat.rewrite.library import RuleFile

PROGRAM = """func.func @main(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}"""
HARMLESS_RULE = '(rewrite (Op1 t "my.op" "" x) x)\n'
ENABLING_RULE = '(relation seen (Value)) (rule ((= e (Op2 t "arith.muli" a x x))) ((seen e)))\n'


@pytest.mark.parametrize(
    ("action", "symptom"),
    [("(union e (Index 7))", "made values of different types equal"), ('(panic "stop")', "failed: stop")],
    ids=["merge-conflict", "panic"],
)
@pytest.mark.parametrize("copy_count", [1, 2])
def test_the_first_faulty_rule_is_named_among_harmless_ones(action, symptom, copy_count):
    text = HARMLESS_RULE + ENABLING_RULE + f"(rule ((seen e)) ({action}))\n" * copy_count + HARMLESS_RULE
    with pytest.raises(UnsoundRuleError, match=f"the rule my:3 {symptom}") as raised:
        optimize(PROGRAM, Options(rules=[RuleFile.from_text("my.egg", text)]))
    assert (raised.value.code, raised.value.location) == (ErrorCode.UNSOUND_RULE, ("my.egg", 3, None))


def test_a_faulty_built_in_rule_is_named():
    class FaultyLibrary(Observer):
        def configure_context(self, context):
            text = '(rewrite (Op2 t "arith.muli" a x x) (Index 7) :name "faulty" :ruleset arithmetic)'
            return replace(context, library=context.library.with_file(text, "faulty.egg", is_built_in=True))

    with pytest.raises(UnsoundRuleError, match=r"^faulty\.egg:1: error: the rule faulty made values"):
        optimize(PROGRAM, observer=FaultyLibrary())
