"""The limit on the operators of one affine expression."""

import io

import pytest
from iree.compiler import ir

import eqsat
from eqsat import limits

CONTEXTS = {
    "map": "func.func private @f() attributes {a = affine_map<(d0)[s0] -> (EXPRESSION)>}",
    "set": "func.func private @f() attributes {a = affine_set<(d0)[s0] : (EXPRESSION >= 0)>}",
    "layout": "func.func private @f(memref<4xf32, affine_map<(d0)[s0] -> (EXPRESSION)>>)",
    "apply": """func.func @f(%i: index) -> index { %0 = affine.apply affine_map<(d0)[s0] -> (EXPRESSION)>(%i)[%i]
        return %0 : index }""",
}


def create_program(context, operator_count, operation=" floordiv 3"):
    return CONTEXTS[context].replace("EXPRESSION", "d0" + operation * operator_count)


def create_balanced_expression(depth):
    if depth == 0:
        return "s0"
    left = create_balanced_expression(depth - 1)
    return f"({left}) * ({left})"


@pytest.mark.parametrize("context", CONTEXTS)
def test_the_limit_is_exact(context):
    assert eqsat.optimize(create_program(context, limits.MAX_AFFINE_OPERATORS)).text().count("floordiv") >= 256
    with pytest.raises(eqsat.InputError, match=r"<input>:3: error: an affine expression has 257 operators"):
        eqsat.optimize("\n\n" + create_program(context, limits.MAX_AFFINE_OPERATORS + 1))


@pytest.mark.parametrize("operation", ["+s0", "-1", "*s0", " mod 3", " ceildiv s0", " + // a, b\n(s0)"])
def test_a_huge_expression_is_refused(operation):
    with pytest.raises(eqsat.InputError, match="400,000 operators"):
        eqsat.optimize(create_program("map", 400_000, operation))


def test_a_subscript_is_an_affine_expression():
    subscript = "%i" + " + %i" * 1000
    with pytest.raises(eqsat.InputError, match="1,000 operators"):
        eqsat.optimize(f"func.func @f(%m: memref<?xf32>, %i: index) {{ affine.load %m[{subscript}] : memref<?xf32> }}")


def test_separate_expressions_strings_and_comments_do_not_count():
    results = ", ".join(["d0 + 1"] * 1000)
    operators = "+" * 1000
    program = f'func.func private @f() attributes {{a = affine_map<(d0) -> ({results})>, b = "{operators}"}}'
    assert results in eqsat.optimize(f"{program} // {operators}").text()


@pytest.mark.parametrize("context", ["map", "set", "layout"])
@pytest.mark.parametrize(
    ("expression", "message"),
    [("d0" + " floordiv 3" * 64, "at most 63 operators deep"), (create_balanced_expression(9), "511 operators")],
    ids=["deep", "wide"],
)
def test_bytecode_is_limited_too(context, expression, message):
    stream = io.BytesIO()
    with ir.Context():
        ir.Module.parse(CONTEXTS[context].replace("EXPRESSION", expression)).operation.write_bytecode(stream)
    with pytest.raises(eqsat.InputError, match=message):
        eqsat.optimize(stream.getvalue())
