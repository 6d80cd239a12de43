"""check that AFTER refines BEFORE, by running both on random inputs"""

import argparse

from eqsat.cli.arguments import add_tolerance_flags
from eqsat.cli.files import STANDARD_STREAM, read_input


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="BEFORE", help="the reference program, or - for stdin")
    parser.add_argument("after", metavar="AFTER", help="the program to check, on tensors or memrefs, or - for stdin")
    parser.add_argument("--entry", metavar="NAME", help="check only this function (default: every public one)")
    parser.add_argument("--seed", type=int, default=0, help="seed of the inputs (default: 0)")
    parser.add_argument("--trials", type=int, metavar="N", help="inputs per function (default: 16, fewer if large)")
    parser.add_argument(
        "--opaque", action="append", default=[], metavar="OP", help="run this unknown op as an arbitrary pure function"
    )
    parser.add_argument("--allow-unregistered-dialect", action="store_true", help="as in mlir-opt")
    add_tolerance_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.before == arguments.after == STANDARD_STREAM:
        arguments.usage_error("only one of BEFORE and AFTER can be stdin")
    if arguments.trials is not None and arguments.trials < 1:
        arguments.usage_error("--trials must be at least 1")

    from eqsat.check import check_programs
    from eqsat.frontend import read_for_interpreter

    before, after = (
        read_for_interpreter(*read_input(path), arguments.allow_unregistered_dialect, opaque=arguments.opaque)
        for path in (arguments.before, arguments.after)
    )
    entry = arguments.entry and arguments.entry.removeprefix("@")
    verdict = check_programs(
        before.program,
        after.program,
        seed=arguments.seed,
        trials=arguments.trials,
        entry=entry,
        opaque=arguments.opaque,
        rtol=arguments.rtol,
        atol=arguments.atol,
    )
    print(verdict)
    return 0 if verdict else 1
