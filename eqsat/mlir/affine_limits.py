"""Refusing very long affine expressions, which MLIR parses in quadratic time and our walks recurse on."""

import re

from eqsat import limits
from eqsat.support.errors import ErrorCode, InputError, SourceLocation

# An affine expression contains none of these bytes, and one of them precedes it: in a map, in a set, and in the
# subscripts and bounds of the affine ops.
_DELIMITERS = rb",:=<>\[\]{}"
_LONG_EXPRESSION = re.compile(rb"[%b][^%b]{%d,}" % (_DELIMITERS, _DELIMITERS, limits.MAX_AFFINE_OPERATORS + 1))
_SYMBOL_OPERATORS = (b"+", b"-", b"*")
_KEYWORD_OPERATOR = re.compile(rb"(?<![A-Za-z_%])(?:floordiv|ceildiv|mod)\b")
# Bytecode stores an attribute that has no binary encoding as null-terminated text. MLIR 22 has none for these two.
_TEXT_IN_BYTECODE = re.compile(rb"affine_(?:map|set)<[^\0]*")


def check_affine_text(code: bytes, name: str, first_line: int | None = None) -> None:
    """Raise InputError if an expression in `code`, which has no strings or comments, has too many operators."""
    for match in _LONG_EXPRESSION.finditer(code):
        operator_count = sum(map(match[0].count, _SYMBOL_OPERATORS)) + len(_KEYWORD_OPERATOR.findall(match[0]))
        if operator_count > limits.MAX_AFFINE_OPERATORS:
            location = SourceLocation(
                name, None if first_line is None else first_line + code.count(b"\n", 0, match.start())
            )
            raise InputError(
                f"an affine expression has {operator_count:,} operators,"
                f" which is over the limit of {limits.MAX_AFFINE_OPERATORS}",
                location,
                code=ErrorCode.INPUT_LIMIT,
            )


def check_affine_text_in_bytecode(data: bytes, name: str) -> None:
    for match in _TEXT_IN_BYTECODE.finditer(data):
        check_affine_text(match[0], name)
