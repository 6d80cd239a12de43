"""The comment above each rule is its entry in `docs/rules.md` and in `eqsat rules`, where it must stand alone."""

import re

import pytest

import eqsat
from docs import catalogue

OPERATORS = {"equality": {"="}, "refinement": {"->"}, "fact": {"=", "->", "=>"}}
CROSS_REFERENCE = re.compile(
    r"(^|\. )(And|Nor|So|Likewise|The same)\b|in the same way|on the same condition|(as|rule) (above|below)"
)


def find_entry_error(comment, kind):
    """Return why `comment` is not a valid entry for a rule of `kind`, or None."""
    first_sentence = re.split(r"(?<!\.\.)\. ", comment)[0]
    operators = set(re.findall(r" (=|->|=>) ", re.split(r", (?:if|where|when) ", first_sentence)[0]))
    if comment[:1].isupper() or not operators:
        return "it does not begin with an equation"
    if not operators & OPERATORS[kind]:
        return "its operator does not match its kind"
    if CROSS_REFERENCE.search(comment):
        return "it refers to another entry"
    return None


def test_every_entry_begins_with_its_equation_and_stands_alone():
    errors = {
        rule.name: find_entry_error(rule.command.comment, catalogue.classify_rule(rule)) for rule in eqsat.list_rules()
    }
    assert {name: error for name, error in errors.items() if error} == {}


@pytest.mark.parametrize(
    ("comment", "kind", "expected"),
    [
        ("f(x, ...) = x, if x is static. It saves a copy.", "equality", None),
        ("", "equality", "it does not begin with an equation"),
        ("A copy of x = x.", "equality", "it does not begin with an equation"),
        ("f(x) is x, if n = 1.", "equality", "it does not begin with an equation"),
        ("f(x) = x.", "refinement", "its operator does not match its kind"),
        ("f(x) -> x.", "equality", "its operator does not match its kind"),
        ("f(x) = x, in the same way.", "equality", "it refers to another entry"),
        ("f(x) = x. And so is g(x).", "equality", "it refers to another entry"),
    ],
)
def test_invalid_entries_are_detected(comment, kind, expected):
    assert find_entry_error(comment, kind) == expected


def test_every_rule_has_an_explicit_name_and_group():
    for rule in eqsat.list_rules():
        assert ":" not in rule.name and not rule.group.endswith("-rules"), rule.command.location


def test_the_catalogue_is_current():
    assert catalogue.PAGE.read_text() == catalogue.render_catalogue(), "run `python -m docs.catalogue`"
