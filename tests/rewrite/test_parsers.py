"""The parsers of rule files, orders and cost files accept any text, or raise `InputError`."""

import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import eqsat
from eqsat.cost.weights import parse_weights
from eqsat.driver import order_syntax
from eqsat.rewrite import parser
from eqsat.rewrite.library import RuleFile, load_built_in_library
from tests.driver.test_limits import INTEGER_PROGRAM, create_options_with_rules


def create_seeded_settings(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


# ---- Rule files

TOKENS = (
    *("rule", "rewrite", "birewrite", "relation", "constructor", "function", "sort", "datatype", "ruleset", "pure"),
    *("primitive", ":name", ":ruleset", ":when", ":merge", "Value", "Type", "i64", "Index", "Cast", "union", "="),
    *("x", "t", "_", "1", '"a"', '""', '"\\', '"\\q"', "größe", ";", "\0", "fusion", "buffers"),
)
TERMS = st.recursive(st.sampled_from(TOKENS), lambda inner: st.lists(inner, max_size=4), max_leaves=8)
COMMANDS = st.builds(
    lambda head, rest: parser.format_sexpression([head, *rest]),
    st.sampled_from(TOKENS[:11]),
    st.lists(TERMS, max_size=5),
)


@create_seeded_settings(150)
@given(st.lists(COMMANDS | st.text('()";\\ a\n', max_size=8), max_size=3).map("\n".join))
def test_any_text_is_listed_as_rules_or_refused_with_its_location(text):
    try:
        rules = eqsat.list_rules([RuleFile.from_text("mine.egg", text)])
    except eqsat.InputError as error:
        assert str(error).startswith("mine.egg:")
    else:
        assert rules[: len(eqsat.list_rules())] == eqsat.list_rules()


@create_seeded_settings(15)
@given(COMMANDS)
def test_any_command_gives_a_correct_result_or_is_refused(text):
    with suppress(eqsat.InputError):
        assert "arith.xori" in eqsat.optimize(INTEGER_PROGRAM, create_options_with_rules(text)).text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(" * 100_000, "nested more than"),
        ('(include "other.egg")', "only declarations and rules"),
        ('(rule () ((py-eval "1" (py-dict) (py-dict))))', "cannot call Python"),
    ],
    ids=["deep", "include", "python"],
)
def test_a_rule_file_only_declares(text, message):
    with pytest.raises(eqsat.InputError, match=f"^mine.egg:1: error: .*{message}"):
        eqsat.optimize(INTEGER_PROGRAM, create_options_with_rules(text))


def test_a_rule_file_that_cannot_be_read_is_an_input_error(tmp_path):
    for path, cause in ((tmp_path / "missing.egg", "No such file"), (tmp_path, "Is a directory")):
        with pytest.raises(eqsat.InputError, match=f"{path.name}: error: {cause}"):
            eqsat.optimize(INTEGER_PROGRAM, eqsat.Options(rules=[path]))


# ---- Orders

ORDER_TOKENS = ("fusion", "casts", "all", "passes", "commit", "buffers", "größe", "(" * 2000, *";,+()* \n\0")


@create_seeded_settings(300)
@given(st.lists(st.sampled_from(ORDER_TOKENS), max_size=8).map(" ".join))
def test_any_text_is_an_order_of_known_groups_or_refused(text):
    with suppress(eqsat.InputError):
        assert set(order_syntax.list_named_groups(order_syntax.parse_order(text, load_built_in_library()))) <= set(
            load_built_in_library().groups
        )


# ---- Cost files

KEYS = ("weights", "weights.cycle", "machine", "estimates.trip_count", "estimates.dynamic_size", "ops", 'ops.""')
KEYS += ("ops.arith", "ops.arith.xori", "ops.arith.xori.per_byte", 'ops."größe.\\u0000"', "ops" + ".a" * 2000)
VALUES = ("0", "2", "-1", "1.5", "1e100", "1e999", "nan", "9" * 400, "9" * 5000, "true", '"1"', "{}", "[1]", "[" * 2000)


@create_seeded_settings(60)
@given(st.lists(st.builds("{} = {}".format, st.sampled_from(KEYS), st.sampled_from(VALUES)), max_size=2).map("\n".join))
def test_any_text_is_a_cost_model_with_finite_costs_or_refused(text):
    try:
        model = parse_weights(text, "mine.toml")
    except eqsat.InputError as error:
        assert str(error).startswith("mine.toml: error: ")
    else:
        assert 0 <= eqsat.price(INTEGER_PROGRAM, model) < math.inf
