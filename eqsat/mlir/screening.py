"""Refusing input that is too large, or that would crash MLIR's parser, before the parser sees it."""

import codecs
import re
import subprocess
import sys
from itertools import islice
from pathlib import Path

from eqsat import limits
from eqsat.mlir.affine_limits import check_affine_text, check_affine_text_in_bytecode
from eqsat.mlir.scanner import NOT_BRACKETS
from eqsat.support.errors import ErrorCode, InputError, SourceLocation

BYTECODE_MAGIC = b"ML\xefR"
_UTF16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NO_BRACKETS = re.compile(NOT_BRACKETS)
_OPENERS, _CLOSERS = b"([{<", b")]}>"
_OTHER_BYTES = bytes(set(range(256)) - set(_OPENERS + _CLOSERS + b"\n"))
_ALIAS = re.compile(rb"\n[ \t]*[#!](?!loc\d)[\w.$]+\s*=")
_MAX_UNSCREENED_ALIASES = 2000


class OwnBytecode(bytes):
    """Written by eqsat, and so known to be safe to read."""


def screen_input(data: bytes, name: str, first_line: int) -> None:
    limits.check_input_size(len(data), name)
    if data.startswith(_UTF16_BOMS):
        raise InputError("this is UTF-16 text; save it as UTF-8", name)
    if data.startswith(BYTECODE_MAGIC):
        if not isinstance(data, OwnBytecode):
            check_affine_text_in_bytecode(data, name)
            check_affine_text(_NO_BRACKETS.sub(b"", _parse_in_child_process(data, name)), name)
        return
    code = _NO_BRACKETS.sub(b"", data)
    _check_bracket_depth(code, name, first_line)
    check_affine_text(code, name, first_line)


def screen_aliases(text: bytes, name: str) -> None:
    """Aliases can nest without brackets, each in the next. `text` has the spellings that the bindings parse."""
    if any(islice(_ALIAS.finditer(text), _MAX_UNSCREENED_ALIASES, None)):
        _parse_in_child_process(text, name)


def _check_bracket_depth(code: bytes, name: str, line: int) -> None:
    depth = 0
    for byte in code.translate(None, _OTHER_BYTES):
        if byte in _OPENERS:
            depth += 1
            if depth > limits.MAX_BRACKET_DEPTH:
                raise InputError(
                    f"brackets are nested more than {limits.MAX_BRACKET_DEPTH} deep",
                    SourceLocation(name, line),
                    code=ErrorCode.INPUT_LIMIT,
                )
        elif byte in _CLOSERS:
            depth -= depth > 0
        else:
            line += 1


def _parse_in_child_process(data: bytes, name: str) -> bytes:
    """Return the module as text, with large constants elided."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("parser_probe.py"))]
    process = subprocess.run(command, input=data, capture_output=True)
    if process.returncode < 0:
        raise InputError("MLIR's parser crashes on this input; it is damaged, or nested far too deep", name)
    return process.stdout
