"""Lexical scanning of MLIR text: enough to find brackets and dictionary entries. MLIR's parser reports the errors."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# The first alternative is for speed: constants are very long strings with no escapes.
STRING = rb'"[^"]*+(?<!\\)"|"(?:[^"\\\n]|\\.)*+"'
COMMENT = rb"//[^\n]*+"
SPACE = rb"(?:\s|%s)*+" % COMMENT
NOT_BRACKETS = rb"%s|%s|->|<=|>=(?=\s*[-\d])" % (STRING, COMMENT)
"""Tokens whose bracket characters open and close nothing."""

_PUNCTUATION = re.compile(rb"%s|\(|\[|\{|<|\)|\]|\}|>|," % NOT_BRACKETS)
_DEPTH_CHANGES = dict.fromkeys(b"([{<", 1) | dict.fromkeys(b")]}>", -1)
_SPACE = re.compile(SPACE)
_NAME = re.compile(rb"[#!]?[\w.$]+")
_KEY = re.compile(rb'%s("[^"\n]*"|[\w.$]+)%s[=:]?%s' % (SPACE, SPACE, SPACE))
_STRING_OR_SPACE = re.compile(rb"(%s)|(?:\s|%s)++" % (STRING, COMMENT))


class Entry(NamedTuple):
    """`key = value` in a dictionary. `text[start:end]` is the whole entry, without the commas around it."""

    key: str
    start: int
    value_start: int
    end: int


def skip_space(text: bytes, position: int) -> int:
    """Return the position of the next token."""
    space = _SPACE.match(text, position)
    assert space
    return space.end()


def find_separators(text: bytes, opening: int) -> Iterator[int]:
    """Yield the positions of the commas directly inside the bracket at `opening`, then that of its closing bracket."""
    depth = 0
    for token in _PUNCTUATION.finditer(text, opening):
        start, end = token.span()
        if end - start > 1:
            continue
        change = _DEPTH_CHANGES.get(text[start], 0)
        depth += change
        if depth == 0:
            yield start
            return
        if depth == 1 and change == 0:
            yield start
    yield len(text)


def skip_group(text: bytes, position: int, bracket: bytes) -> int:
    """Return the position of the next token, after the bracketed group if `bracket` is the next token."""
    position = skip_space(text, position)
    if not text.startswith(bracket, position):
        return position
    *_, closing = find_separators(text, position)
    return skip_space(text, closing + 1)


def skip_term(text: bytes, position: int) -> int:
    """Return the position of the token after a type or attribute of the form `name` or `name<...>`."""
    name = _NAME.match(text, skip_space(text, position))
    return skip_group(text, name.end(), b"<") if name else position


def list_entries(text: bytes, opening: int) -> list[Entry]:
    """Return the entries of the dictionary whose `{` is at `opening`."""
    entries = []
    start = opening + 1
    for end in find_separators(text, opening):
        if key := _KEY.match(text, start, end):
            entries.append(Entry(key[1].strip(b'"').decode(errors="replace"), key.start(1), key.end(), end))
        start = end + 1
    return entries


def join_lines(text: bytes) -> bytes:
    """Return `text` on one line, without comments."""
    return _STRING_OR_SPACE.sub(lambda token: token[1] or b" ", text).strip()
