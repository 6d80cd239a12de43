"""From positions in the text that MLIR parsed to positions in the user's file."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from eqsat.support.errors import SourceLocation

UNNAMED_FILE = "-"
"""What the bindings call the file of any text that they parse."""


class Edit(NamedTuple):
    """Replaces `text[start:end]`. It keeps every line break, and changes the length only within one line."""

    start: int
    end: int
    replacement: bytes


class _Shift(NamedTuple):
    """An edit's columns: where it starts and ends in the edited line, and in the original line."""

    edited_start: int
    edited_end: int
    start: int
    end: int


class SourceMap:
    def __init__(self, name: str, first_line: int = 1) -> None:
        self.name = name
        self._first_line = first_line
        self._shifts: dict[int, list[_Shift]] = defaultdict(list)

    def apply_edits(self, text: bytes, edits: Iterable[Edit]) -> bytes:
        """Return the edited text, and record how its columns move."""
        view = memoryview(text)
        parts: list[bytes | memoryview] = []
        copied = counted = line_start = 0
        line = 1
        for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
            if start < copied:
                continue  # Only in malformed text, which the parser reports.
            parts += view[copied:start], replacement
            copied = end
            if len(replacement) == end - start:
                continue
            if line_breaks := text.count(b"\n", counted, start):
                line += line_breaks
                line_start = text.rindex(b"\n", counted, start) + 1
            counted = start
            shifts = self._shifts[line]
            column = start - line_start + 1
            edited = column + (shifts[-1].edited_end - shifts[-1].end if shifts else 0)
            shifts.append(_Shift(edited, edited + len(replacement), column, column + end - start))
        return b"".join([*parts, view[copied:]]) if parts else text

    def get_position(self, line: int, column: int) -> tuple[int, int]:
        """Return the original line and column. A position inside a replacement maps to the start of the edit."""
        shifts = self._shifts.get(line, ())
        if index := bisect_right(shifts, column, key=lambda shift: shift.edited_start):
            shift = shifts[index - 1]
            column = shift.start if column < shift.edited_end else column - shift.edited_end + shift.end
        return line + self._first_line - 1, column

    def get_location(self, original: bytes, offset: int) -> SourceLocation:
        """Return the location of a byte offset in the original text."""
        line = self._first_line + original.count(b"\n", 0, offset)
        return SourceLocation(self.name, line, offset - original.rfind(b"\n", 0, offset))
