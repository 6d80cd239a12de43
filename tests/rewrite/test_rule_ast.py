from dataclasses import replace

import pytest

from eqsat import InputError
from eqsat.egraph.engine import Engine, compile_library
from eqsat.rewrite.expression import Call, Literal, Variable, parse_expressions
from eqsat.rewrite.library import RuleLibrary, load_built_in_library
from eqsat.rewrite.rule import GuardRole


def parse_rule(text):
    (rule,) = RuleLibrary((), ()).with_file(text, "r.egg").rules
    return rule


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('(rule ((p x)) ((q x)) :name "r" :naive)', ['(rule ((p x)) ((q x)) :name "r" :ruleset g :naive)']),
        (
            '(birewrite (F x) (G x) :when ((p x)) :name "r")',
            [
                '(rule ((= matched-root (F x)) (p x)) ((union matched-root (G x))) :name "r" :ruleset g)',
                '(rule ((= matched-root (G x)) (p x)) ((union matched-root (F x))) :name "r<=" :ruleset g)',
            ],
        ),
        (
            '(rewrite (F x _) x :subsume :name "r")',
            [
                "(rule ((= matched-root (F x matched-wildcard-0)))"
                ' ((union matched-root x) (subsume (F x matched-wildcard-0))) :name "r" :ruleset g)'
            ],
        ),
    ],
    ids=["rule", "birewrite", "subsume"],
)
def test_desugaring(text, expected):
    assert [clause.format("g") for clause in parse_rule(text).clauses] == expected


def test_desugared_rules_build_the_same_egraph_as_egglog():
    library = load_built_in_library().with_file(
        """(datatype T (A) (B) (F T T) (G T) (H T)) (relation ok (T))
        (birewrite (G x) (H x) :when ((ok x)) :ruleset g)
        (rewrite (F x _) (G x) :subsume :ruleset g)
        (rewrite (F x y) (F y x) :ruleset late)""",
        "r.egg",
    )

    def desugar_rule(rule):
        text = "\n".join(clause.format(rule.group) for clause in rule.clauses)
        return replace(rule, command=replace(rule.command, text=text))

    def run_library(library):
        engine = Engine(library, compile_library(library))
        engine.execute("(ok (B)) (F (A) (B)) (H (B)) (run g 5) (run late 1)")
        return engine.get_table_sizes()

    sizes = run_library(library)
    assert (sizes["F"], sizes["G"], sizes["H"]) == (1, 2, 1)
    assert run_library(replace(library, rules=tuple(map(desugar_rule, library.rules)))) == sizes


def test_atoms_are_variables_or_typed_literals():
    (call,) = parse_expressions('(f x1 - -1 2.5 true "a\\"b" () (g))', "r.egg")
    assert call.arguments[:2] == (Variable("x1"), Variable("-"))
    assert all(isinstance(argument, Literal) for argument in call.arguments[2:7])
    assert [argument.value for argument in call.arguments[2:7]] == [-1, 2.5, True, 'a"b', None]
    assert call.arguments[7] == Call("g")


def test_guards_have_roles_and_can_be_removed():
    rule = parse_rule("""(rewrite (F x) x :when ((p x) (q  x) (walking))
        ; not for soundness: (q x) ; it only saves time
        )""")
    assert [guard.role for guard in rule.guards] == [GuardRole.SOUNDNESS, GuardRole.PROFITABILITY, GuardRole.SCHEDULING]
    assert rule.is_transitive
    mutant = parse_rule(rule.without_guard(2).command.text)
    assert [str(guard.fact) for guard in mutant.guards] == ["(p x)", "(q x)"]
    assert not mutant.is_transitive


def test_a_comment_or_a_string_does_not_make_a_rule_transitive():
    assert not parse_rule('(rewrite (F "(walking)") ; (walking)\n (G))').is_transitive


@pytest.mark.parametrize("text", ["(rule x ())", "(rule (((f) x)) ())"])
def test_a_malformed_body_is_an_input_error(text):
    with pytest.raises(InputError, match=r"^r\.egg:1: error: "):
        _ = parse_rule(text).clauses
