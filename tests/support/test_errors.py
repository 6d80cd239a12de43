"""Errors carry a code and a location, and only `EqsatError.__str__` formats them."""

import ast
import pickle
from pathlib import Path

import pytest

import eqsat
from eqsat import EqsatError, ErrorCode, InputError, Options, SourceLocation
from eqsat.rewrite.library import RuleFile

PROGRAM = """func.func @main(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}"""


@pytest.mark.parametrize(
    ("location", "details", "expected"),
    [
        (None, "", "error: bad"),
        (Path("a.mlir"), "", "a.mlir: error: bad"),
        (SourceLocation("a.egg", 3), "", "a.egg:3: error: bad"),
        (SourceLocation("a.mlir", 3, 7), "  more", "a.mlir:3:7: error: bad\n  more"),
    ],
)
def test_formatting_survives_pickling(location, details, expected):
    error = InputError("bad", location, code=ErrorCode.INPUT_LIMIT, details=details)
    copy = pickle.loads(pickle.dumps(error))
    assert str(error) == str(copy) == expected
    assert (copy.code, copy.location) == (ErrorCode.INPUT_LIMIT, error.location)


@pytest.mark.parametrize(
    ("source", "options", "code", "location"),
    [
        ("\n  bad", Options(), ErrorCode.INVALID_INPUT, ("a:b.mlir", 2, 3)),
        ("\n" + "module {" * 1000, Options(), ErrorCode.INPUT_LIMIT, ("a:b.mlir", 2, None)),
        (PROGRAM, Options(forbid=["arith.muli"]), ErrorCode.ILLEGAL_OP, ("a:b.mlir", 2, 8)),
        (PROGRAM, Options(order="casts casts"), ErrorCode.INVALID_OPTION, ("--order", 1, 7)),
        (PROGRAM, Options(extractor="best"), ErrorCode.INVALID_OPTION, None),
        (PROGRAM, Options(rules=[RuleFile.from_text("r.egg", "\n(")]), ErrorCode.INVALID_RULE_FILE, ("r.egg", 2, None)),
    ],
    ids=["syntax", "nesting", "forbid", "order", "extractor", "rule-file"],
)
def test_an_error_has_a_code_and_a_location(source, options, code, location):
    with pytest.raises(EqsatError) as raised:
        eqsat.optimize(source, options, name="a:b.mlir")
    assert (raised.value.code, raised.value.location) == (code, location)


def test_no_message_contains_the_error_prefix():
    offenders = []
    for path in Path(eqsat.__file__).parent.rglob("*.py"):
        text = path.read_text()
        for node in ast.walk(ast.parse(text)) if "error: " in text else ():
            is_error = isinstance(node, ast.Call) and ast.unparse(node.func).endswith("Error")
            if is_error and node.args and "error: " in ast.unparse(node.args[0]):
                offenders.append(f"{path}:{node.lineno}")
    assert offenders == []
