"""Tables, formatted as aligned text or as CSV."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass

type Cell = str | int | float | None
"""None is an unknown value."""

# A spreadsheet evaluates a cell that starts with one of these as a formula.
_FORMULA_PREFIXES = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def format_text(self) -> str:
        """Return the table in aligned columns. Numeric columns are right-aligned."""
        lines = [list(map(format_cell, row)) for row in (self.columns, *self.rows)]
        for column in range(len(self.columns)):
            width = max(len(line[column]) for line in lines)
            is_numeric = not any(isinstance(row[column], str) for row in self.rows)
            for line in lines:
                line[column] = line[column].rjust(width) if is_numeric else line[column].ljust(width)
        return "".join("  ".join(line).rstrip() + "\n" for line in lines)

    def format_csv(self) -> str:
        stream = io.StringIO()
        rows = (map(_escape_csv_cell, row) for row in (self.columns, *self.rows))
        csv.writer(stream, lineterminator="\n").writerows(rows)
        return stream.getvalue()


def format_json(data: object) -> str:
    return json.dumps(data, indent=2) + "\n"


def escape_unprintable(text: str) -> str:
    """Escape control characters, which a terminal would interpret, and the surrogates of a non-UTF-8 file name."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def format_cell(cell: Cell) -> str:
    if cell is None:
        return "-"
    if isinstance(cell, str):
        return escape_unprintable(cell)
    return f"{cell:,.0f}" if cell == round(cell, 0) or abs(cell) >= 1000 else f"{cell:.4g}"


def _escape_csv_cell(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    prefix = "'" if cell.lstrip().startswith(_FORMULA_PREFIXES) else ""
    return prefix + escape_unprintable(cell)
