"""optimise a program, and optionally bufferize it"""

import argparse
import gc
import os
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

from eqsat.cli.arguments import add_run_flags, build_options
from eqsat.cli.files import Content, read_input, write_outputs
from eqsat.cli.paths import STANDARD_STREAM, PathName, check_output_paths
from eqsat.cli.progress import Progress
from eqsat.cli.splitting import DEFAULT_MARKER, split_input
from eqsat.support.errors import EqsatError, ErrorCode
from eqsat.support.tables import format_json

if TYPE_CHECKING:
    from eqsat.report import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", nargs="?", default=STANDARD_STREAM, metavar="IN", help="MLIR text or bytecode (default: stdin)"
    )
    parser.add_argument("-o", dest="output", default=STANDARD_STREAM, metavar="OUT", help="(default: stdout)")
    parser.add_argument("--report", metavar="FILE.json", help="write the costs, the stop reason and the stage times")
    parser.add_argument("--check", action="store_true", help="run input and output, and fail unless they agree")
    parser.add_argument("--dump-egraph", metavar="FILE.json", help="write the e-graph in egraph-serialize's format")
    parser.add_argument("--dump-egglog", metavar="FILE.egg", help="write a program that replays the run in egglog")
    parser.add_argument(
        "--mlir-version",
        type=int,
        choices=(22, 24),
        help="print the syntax of this MLIR version (default: 24 if the input needs it, otherwise 22)",
    )
    add_run_flags(parser)
    group = parser.add_argument_group("as in mlir-opt")
    group.add_argument(
        "--split-input-file",
        nargs="?",
        const=DEFAULT_MARKER,
        metavar="=MARKER",
        help="process each piece between markers separately (default: `%(const)s`)",
    )
    group.add_argument(
        "--output-split-marker", default=DEFAULT_MARKER, metavar="MARKER", help="(default: `%(default)s`)"
    )
    group.add_argument("--emit-bytecode", action="store_true")
    group.add_argument("--mlir-print-op-generic", action="store_true")
    group.add_argument("--mlir-print-debuginfo", action="store_true")
    group.add_argument("--mlir-elide-elementsattrs-if-larger", type=_parse_element_count, metavar="N")


def run(arguments: argparse.Namespace) -> int:
    options = build_options(arguments)
    if arguments.split_input_file and arguments.emit_bytecode:
        arguments.usage_error("--emit-bytecode cannot be combined with --split-input-file: it writes one module")
    if arguments.split_input_file and (arguments.dump_egraph or arguments.dump_egglog):
        arguments.usage_error("--dump-egraph and --dump-egglog cannot be combined with --split-input-file")
    if arguments.emit_bytecode and arguments.mlir_version == 22:
        arguments.usage_error("--emit-bytecode cannot be combined with --mlir-version 22: it writes MLIR 24")
    output_paths = {
        "-o": arguments.output,
        "--report": arguments.report,
        "--dump-egraph": arguments.dump_egraph,
        "--dump-egglog": arguments.dump_egglog,
    }
    check_output_paths(arguments, [arguments.input], output_paths.items(), in_place_flag="-o")
    data, name = read_input(arguments.input)

    from eqsat.driver.dumps import Dumps
    from eqsat.driver.pipeline import optimize, resolve_cost_model
    from eqsat.mlir import Printing, print_to

    printing = Printing(
        arguments.mlir_print_op_generic,
        arguments.mlir_print_debuginfo,
        arguments.mlir_elide_elementsattrs_if_larger,
        mlir_version=arguments.mlir_version,
    )
    options, dumps = resolve_cost_model(options), Dumps() if arguments.dump_egraph or arguments.dump_egglog else None
    modules: list[bytes] = []
    reports: list[dict[str, object] | None] = []
    pieces = list(split_input(data, arguments.split_input_file)) if arguments.split_input_file else [(1, data)]
    if arguments.owns_process and len(pieces) == 1:
        gc.disable()  # The process exits after this run, so collecting garbage only takes time.
    progress, context = Progress(len(pieces)), None
    for first_line, piece in pieces:
        try:
            with progress.track_piece() as on_stage:
                result = optimize(
                    piece, options, name=name, first_line=first_line, observer=dumps, on_stage=on_stage, context=context
                )
            context = result.module.context
            if arguments.check:
                _check_equivalence(piece, result.module, name, first_line, options.allow_unregistered_dialect)
            if arguments.emit_bytecode or arguments.split_input_file:
                modules.append(result.bytecode() if arguments.emit_bytecode else result.text(printing).encode())
        except EqsatError as error:
            if not arguments.split_input_file:
                raise
            print(error, file=sys.stderr)
            modules.append(b"")
            reports.append(None)
            continue
        _print_limit_notes(result.report, name)
        reports.append(result.report.as_dict() if arguments.report else {})
    outputs: list[tuple[PathName, Content]] = []
    if arguments.report:
        outputs.append((arguments.report, format_json(reports if arguments.split_input_file else reports[0])))
    if dumps and arguments.dump_egraph:
        outputs.append((arguments.dump_egraph, dumps.egraph()))
    if dumps and arguments.dump_egglog:
        outputs.append((arguments.dump_egglog, dumps.egglog()))
    separator = os.fsencode(arguments.output_split_marker + "\n") if arguments.output_split_marker else b""
    program: Content = separator.join(modules) if modules else partial(print_to, result.module, printing)
    run_failed = None in reports
    write_outputs([*outputs, (arguments.output, program)], run_failed=run_failed)
    return int(run_failed)


def _print_limit_notes(report: Report, name: str) -> None:
    if report.stop_reason.is_limit:
        unsaturated_rules = "".join(f"; the rule {rule} was still growing" for rule in report.growing)
        print(f"{name}: note: saturation stopped at its {report.stop_reason}{unsaturated_rules}", file=sys.stderr)
    if report.gap:
        print(f"{name}: note: the exact extractor stopped with a gap of {report.gap:g}", file=sys.stderr)


def _parse_element_count(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and int(text) < 2**63):
        raise argparse.ArgumentTypeError(f"{text!r} is not an integer from 0 to 2**63 - 1")
    return int(text)


def _check_equivalence(source: bytes, module: Any, name: str, first_line: int, allow_unregistered: bool) -> None:
    from eqsat.check import Status, check_programs
    from eqsat.frontend import read_for_interpreter

    before = read_for_interpreter(source, name, allow_unregistered, first_line)
    verdict = check_programs(before.program, read_for_interpreter(module, "<output>", allow_unregistered).program)
    if not verdict:
        problem = "the output differs from the input" if verdict.status is Status.DIFFERS else "cannot check the output"
        raise EqsatError(f"{problem}: {verdict}", name, code=ErrorCode.RESULT_MISMATCH)
    print(f"{name}: note: {verdict}", file=sys.stderr)
