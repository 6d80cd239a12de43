"""Translates egglog's compile errors into errors at a line of the rule file. egglog gives them only as text."""

import re
from collections.abc import Collection

from eqsat.rewrite.library import RuleLibrary, format_suggestion
from eqsat.rewrite.parser import Command, create_rule_file_error
from eqsat.support.errors import InputError, SourceLocation

_SPAN = re.compile(r"In (\d+):\d+-(?:\d+:)?\d+(?: of [^:]*)?: ")


def create_compile_error(egglog_message: str, command: Command | None, library: RuleLibrary) -> InputError:
    """Return the error for `egglog_message`, which is about `command`, or about generated code if that is None."""
    file, first_line = (command.file, command.line) if command else ("rules", 1)
    # If there are two spans, the first is that of an earlier declaration.
    span_lines = _SPAN.findall(egglog_message)
    line = first_line + (int(span_lines[-1]) - 1 if span_lines else 0)
    return create_rule_file_error(_translate_message(egglog_message, library), SourceLocation(file, line))


def strip_spans(egglog_message: str) -> str:
    return _SPAN.sub("", egglog_message).replace("Panic: ", "").strip()


def _translate_message(egglog_message: str, library: RuleLibrary) -> str:
    declarations = {declaration.name: declaration for declaration in reversed(library.declarations)}

    def list_names(kinds: Collection[str]) -> list[str]:
        return [name for name, declaration in declarations.items() if declaration.kind in kinds]

    if match := re.search(r"Shadowing is not allowed, but found (\S+)|Function already bound (\S+)", egglog_message):
        name = match[1] or match[2]
        if name not in declarations:
            return f"{name} is already bound here; choose another name"
        previous = declarations[name]
        return f"{name} is already the name of a {previous.kind} ({previous.command.location}); choose another name"
    if match := re.search(r"Unbound function (\S+)", egglog_message):
        functions = list_names(("constructor", "function", "relation", "primitive"))
        return f"there is no constructor, relation or function named {match[1]}{format_suggestion(match[1], functions)}"
    if match := re.search(r"Undefined sort (\S+)", egglog_message):
        sorts = [*list_names(("sort", "datatype")), "i64", "f64", "bool", "String"]
        return f"there is no sort named {match[1]}{format_suggestion(match[1], sorts)}"
    if match := re.search(r"Unbound symbol (\S+)", egglog_message):
        advice = "the name of an op goes in quotes" if "." in match[1] else "a variable must occur in the query"
        return f"{match[1]} is unbound; {advice}"
    if match := re.search(r"Arity mismatch, expected (\d+) args: \((\S+)", egglog_message):
        arity, name = match.groups()
        noun = "argument" if arity == "1" else "arguments"
        has_signature = name in declarations and (declarations[name].is_table or declarations[name].output_sort)
        signature = f": ({' '.join(declarations[name].input_sorts)})" if has_signature else ""
        return f"{name} takes {arity} {noun}{signature}"
    if match := re.search(r"Expect expression (.*) to have type (\S+), but get type (\S+)", egglog_message):
        expression, expected_sort, actual_sort = match.groups()
        if expression.startswith("@rewrite"):
            return f"one side of the rewrite has sort {expected_sort}, and the other {actual_sort}"
        return f"{expression} has sort {actual_sort}, where {expected_sort} is needed"
    if "Value lookup of non-constructor function" in egglog_message:
        return "an action cannot read a function; bind its value in the query, as in (= t (type x))"
    *source_lines, last_line = strip_spans(egglog_message).splitlines()
    source_text = " ".join(" ".join(source_lines).split())
    return last_line.strip() + (f", in {source_text[:120]}" if source_text else "")
