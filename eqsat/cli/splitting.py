"""Splitting an input into independent pieces, as `mlir-opt --split-input-file` does."""

import codecs
import os
import re
from collections.abc import Iterator

DEFAULT_MARKER = "// -----"
_STRING_LITERAL = rb'"(?:[^"\\\n]++|\\.)*+"?'


def split_input(data: bytes, marker: str) -> Iterator[tuple[int, bytes]]:
    """Yield each piece of `data` with the number of its first line.

    `marker` may be anywhere in a line, and the text after it belongs to the next piece. As in mlir-opt, a marker that
    `0` follows is ignored. So is one that `-` follows or that is in a string literal, where mlir-opt would fail.
    """
    from eqsat.mlir.screening import BYTECODE_MAGIC

    if data.startswith(BYTECODE_MAGIC):
        yield 1, data
        return
    data = data.removeprefix(codecs.BOM_UTF8)
    pattern = rb"(?P<marker>%b(?![-0])(?:[ \t]*\r?\n)?)|%b" % (re.escape(os.fsencode(marker)), _STRING_LITERAL)
    line, start, indentation = 1, 0, b""
    for match in re.finditer(pattern, data):
        if match.lastgroup == "marker":
            yield line, indentation + data[start : match.start()]
            line += data.count(b"\n", start, match.end())
            start = match.end()
            # A piece that starts within a line keeps the file's column numbers.
            indentation = b" " * (start - data.rfind(b"\n", 0, start) - 1)
    yield line, indentation + data[start:]
