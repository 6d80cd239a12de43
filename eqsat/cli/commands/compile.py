"""compile a program to a shared library and a C header"""

import argparse
import re
import shutil
from functools import partial
from pathlib import Path

from eqsat.cli.arguments import build_options
from eqsat.cli.files import Content, read_input, write_outputs
from eqsat.cli.native import add_native_flags
from eqsat.cli.paths import PathName, check_output_paths, find_descriptor
from eqsat.cli.progress import Progress
from eqsat.support.tables import format_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", dest="output", required=True, metavar="OUT.so", help="the shared library")
    parser.add_argument("--header", metavar="OUT.h", help="the C header (default: the library's path, with .h)")
    parser.add_argument(
        "--prefix", type=_parse_identifier, metavar="NAME", help="of the C names (default: the library's name)"
    )
    add_native_flags(parser)


def _parse_identifier(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z]\w*", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not a C identifier that starts with a letter")
    return text


def run(arguments: argparse.Namespace) -> int:
    options, library_path = build_options(arguments), Path(arguments.output)
    if not library_path.name:
        arguments.usage_error(f"-o needs a file name, but is {arguments.output!r}")
    if not arguments.header and (find_descriptor(arguments.output) or library_path.is_char_device()):
        arguments.usage_error("-o is not a regular file, so --header must name the header")
    header_path = arguments.header or library_path.with_suffix(".h")
    output_paths = [("-o", arguments.output), ("--header", header_path), ("--report", arguments.report)]
    check_output_paths(arguments, [arguments.source], output_paths)
    data, name = read_input(arguments.source)

    import tempfile

    from eqsat.backend.header import create_symbol_prefix, format_header
    from eqsat.backend.shared_library import link_shared_library
    from eqsat.driver.compile import build_native_program

    prefix = arguments.prefix or create_symbol_prefix(library_path.name)
    with Progress(1).track_piece() as on_stage:
        program, report = build_native_program(
            data, options, entry=arguments.entry, name=name, on_stage=on_stage, symbol_prefix=prefix
        )
    with (
        tempfile.TemporaryDirectory() as directory,
        link_shared_library(program, Path(directory)).open("rb") as library,
    ):
        outputs: list[tuple[PathName, Content]] = [
            (arguments.output, partial(shutil.copyfileobj, library)),
            (header_path, format_header(program)),
        ]
        if arguments.report:
            outputs.append((arguments.report, format_json(report.as_dict())))
        write_outputs(outputs)
    return 0
