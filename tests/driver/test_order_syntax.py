import pytest

from eqsat import InputError, Options, optimize
from eqsat.driver.order_syntax import Loop, Pass, list_named_groups, parse_order
from eqsat.driver.rule_groups import SUPPORT_GROUPS, list_tensor_groups
from eqsat.rewrite.library import RuleFile, load_built_in_library, load_library
from tests.manuals import EXAMPLES

A, B, C = "casts", "fills", "fusion"


def create_pass(*groups):
    return Pass(tuple(step if isinstance(step, tuple) else (step,) for step in groups))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("casts + fills, fusion", (create_pass((A, B), C),)),
        ("casts, fills; fusion", (create_pass(A, B), create_pass(C))),
        ("casts, commit, fills", (create_pass(A), create_pass(B))),
        ("casts, (fills; fusion), casts", (create_pass(A, B), create_pass(C, A))),
        ("(casts, fills)*2", (create_pass(A, B, A, B),)),
        ("(casts; fills)*2", (create_pass(A), create_pass(B), create_pass(A), create_pass(B))),
        ("(casts, commit)*2", (create_pass(A), create_pass(A))),
        ("casts, fills*, fusion", (create_pass(A), Loop((create_pass(B),)), create_pass(C))),
        ("casts+(fills+casts)", (create_pass((A, B)),)),
    ],
)
def test_parsing(text, expected):
    assert parse_order(text, load_built_in_library()) == expected


def test_passes_has_every_group_once_with_the_users_before_fusion():
    library = load_library([RuleFile.from_text("mine.egg", '(rewrite (Op1 t "a.b" "" x) x)')])
    order = parse_order("passes", library)
    groups = list_named_groups(order)
    assert len(order) == len(groups)
    assert sorted(groups + list(SUPPORT_GROUPS)) == sorted(list_tensor_groups(library))
    assert groups.index("mine-rules") < groups.index("decompose") < groups.index("fusion")


def test_a_users_group_cannot_hide_the_default_order():
    library = load_library([RuleFile.from_text("mine.egg", '(rewrite (Op1 t "a.b" "" x) x :ruleset all)')])
    assert "fusion" in list_named_groups(parse_order("all", library))


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("casts; fusoin", 8, "did you mean 'fusion'"),
        ("", 1, "expected the name"),
        ("casts,, fills", 7, "expected the name"),
        ("casts fills", 7, "expected ';'"),
        ("casts; (fills", 8, "never closed"),
        ("casts)", 6, "unmatched"),
        ("casts + (fills; fusion)", 9, "this is a sequence"),
        ("casts*0", 7, "from 1 to"),
        ("(commit*400)*400", 14, "from 1 to"),
        ("in-place", 1, "always comes last"),
        ("fuse-producer", 1, "its group is 'fusion'"),
        ("(" * 500, 17, "nested"),
    ],
)
def test_an_error_marks_its_column(text, column, message):
    with pytest.raises(InputError, match=message) as raised:
        parse_order(text, load_built_in_library())
    assert str(raised.value).splitlines()[-1].index("^") == 1 + column


@pytest.mark.parametrize(
    ("order", "op_count"),
    [
        ("fusion", 6),
        ("structured; fusion", 4),
        ("structured, fusion", 4),
        ("structured + fusion", 2),
        ("structured, fusion, structured", 2),
        ("(structured; fusion)*", 2),
        ("commit", 6),
    ],
)
def test_the_order_determines_the_cost(order, op_count):
    result = optimize((EXAMPLES / "back-and-forth.mlir").read_text(), Options(order=order, cost="ops"))
    assert result.report.cost_after == op_count


def test_a_sequence_keeps_the_alternatives_that_a_commit_drops():
    rules = """
    (pure "my.a") (pure "my.b") (pure "my.c")
    (rewrite (Op1 t "my.a" "" x) (Op1 t "my.b" "" (Op1 t "my.c" "" x)) :ruleset expand)
    (rewrite (Op1 t "my.b" "" (Op1 t "my.c" "" x)) x :ruleset cancel)"""
    program = 'func.func @f(%x: i32) -> i32 { %y = "my.a"(%x) : (i32) -> i32\n return %y : i32 }'

    def keeps_op(order):
        options = Options(order=order, rules=[RuleFile.from_text("r.egg", rules)], allow_unregistered_dialect=True)
        return "my.a" in optimize(program, options).text()

    assert [keeps_op(order) for order in ("expand, cancel", "expand; cancel", "cancel, expand")] == [False, True, True]


def test_any_order_can_be_bufferized():
    program = """func.func @f(%x: tensor<2xf32>) -> tensor<4xf32> {
      %y = tensor.concat dim(0) %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
      return %y : tensor<4xf32> }"""
    assert "tensor" not in optimize(program, Options(order="fusion", bufferize=True)).text()
