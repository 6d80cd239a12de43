"""Parses a rule file into S-expressions, keeping the location, text and comment of each top-level command."""

import re
from dataclasses import dataclass

from eqsat.limits import MAX_TERM_DEPTH
from eqsat.support.errors import ErrorCode, InputError, SourceLocation

type SExpression = str | list[SExpression]
"""An atom as written (a string keeps its quotes), or a list."""

_TOKEN = re.compile(r'\n\s*|;[^\n]*|"(?:[^"\\]|\\.)*"|[()]|[^\s()";]+|"', re.DOTALL)
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}


@dataclass(frozen=True)
class Command:
    term: list[SExpression]
    text: str
    file: str
    line: int
    comment: str
    """The comment lines directly above the command, joined into one paragraph."""

    @property
    def location(self) -> SourceLocation:
        return SourceLocation(self.file, self.line)

    def get_option(self, keyword: str) -> SExpression | None:
        """Return what follows `keyword`, such as `:name`."""
        return self.term[self.term.index(keyword) + 1] if keyword in self.term[:-1] else None


def create_rule_file_error(message: str, location: SourceLocation | str) -> InputError:
    return InputError(message, location, code=ErrorCode.INVALID_RULE_FILE)


def parse_commands(text: str, file: str) -> list[Command]:
    """Parse `text`. `file` names it in locations."""
    commands: list[Command] = []
    open_lists: list[list[SExpression]] = []
    comment_lines: list[str] = []
    line = start_line = 1
    start_offset = previous_end_line = 0

    def create_error(message: str) -> InputError:
        return create_rule_file_error(message, SourceLocation(file, line))

    for match in _TOKEN.finditer(text):
        token = match[0]
        if token[0].isspace():
            if token.count("\n") > 1 and not open_lists:
                comment_lines = []
        elif token[0] == ";":
            if not open_lists and line > previous_end_line:
                comment_lines.append(token.lstrip("; ").rstrip())
        elif token == "(":
            if not open_lists:
                start_offset, start_line = match.start(), line
            open_lists.append([])
            if len(open_lists) > MAX_TERM_DEPTH:
                raise create_error(f"terms are nested more than {MAX_TERM_DEPTH} deep")
        elif token == '"':
            raise create_error("this string is never closed")
        elif not open_lists:
            raise create_error(f"expected a command in parentheses, found {token[:40]}")
        elif token != ")":
            open_lists[-1].append(token)
        elif len(open_lists) > 1:
            closed_list = open_lists.pop()
            open_lists[-1].append(closed_list)
        else:
            command_text = text[start_offset : match.end()]
            commands.append(Command(open_lists.pop(), command_text, file, start_line, " ".join(comment_lines)))
            comment_lines, previous_end_line = [], line
        line += token.count("\n")
    if open_lists:
        raise create_rule_file_error("this parenthesis is never closed", SourceLocation(file, start_line))
    return commands


def format_sexpression(term: SExpression) -> str:
    return term if isinstance(term, str) else f"({' '.join(map(format_sexpression, term))})"


def list_atoms(term: SExpression) -> list[str]:
    return [term] if isinstance(term, str) else [atom for element in term for atom in list_atoms(element)]


def quote(text: str) -> str:
    """Return `text` as an egglog string literal."""
    return f'"{"".join(_ESCAPES.get(character, character) for character in text)}"'


def unquote(atom: str) -> str:
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), atom[1:-1])
