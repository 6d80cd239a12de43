"""show which rules made each change, and why each allocation and copy remains"""

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING

from eqsat.cli.arguments import add_run_flags, build_options
from eqsat.cli.files import read_input, write_outputs
from eqsat.cli.paths import STANDARD_STREAM, check_output_paths
from eqsat.explain import sections
from eqsat.support.tables import escape_unprintable, format_json

if TYPE_CHECKING:
    from eqsat.explain.run import Explanation

_DEFAULT_MAX_ROWS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", nargs="?", default=STANDARD_STREAM, metavar="IN", help="MLIR text or bytecode (default: stdin)"
    )
    parser.add_argument("--html", metavar="FILE", help="also write a self-contained page")
    parser.add_argument(
        "--all", action="store_true", help=f"print every row, not the first {_DEFAULT_MAX_ROWS} of each table"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_run_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    options = build_options(arguments)
    check_output_paths(arguments, [arguments.input], [("--html", arguments.html)])
    data, name = read_input(arguments.input)

    from eqsat.explain.pages import explanation_page
    from eqsat.explain.run import explain_run

    explanation = explain_run(data, options, name=name, egraphs=bool(arguments.html))
    outputs = [(arguments.html, explanation_page(explanation))] if arguments.html else []
    if arguments.html != STANDARD_STREAM:
        text = _format_as_json(explanation) if arguments.json else _format_as_text(explanation, arguments)
        outputs.append((STANDARD_STREAM, text))
    write_outputs(outputs)
    return 0


def _format_as_json(explanation: Explanation) -> str:
    records = {key: list(map(asdict, getattr(explanation, key))) for key in ("changes", "remaining", "rules")}
    return format_json({"report": explanation.result.report.as_dict(), **records})


def _format_as_text(explanation: Explanation, arguments: argparse.Namespace) -> str:
    text_sections = [sections.build_changes_section(explanation)]
    if arguments.bufferize:
        text_sections.append(sections.build_allocations_section(explanation))
    text_sections.append(sections.build_rules_section(explanation))
    tables = (section.format_text(None if arguments.all else _DEFAULT_MAX_ROWS) for section in text_sections)
    return "\n".join([f"{escape_unprintable(explanation.name)}: {sections.format_summary(explanation)}\n", *tables])
