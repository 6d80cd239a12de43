"""The flags that `eqsat run` and `eqsat compile` share."""

import argparse

from eqsat.cli.arguments import add_run_flags
from eqsat.target import HOST


def add_native_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", help="MLIR text or bytecode, an ONNX model, or - for stdin")
    parser.add_argument("--entry", metavar="NAME", help="the function to compile (default: main, or the only one)")
    parser.add_argument("--report", metavar="FILE.json", help="write the costs, the stop reason and the stage times")
    add_run_flags(parser)
    parser.set_defaults(bufferize=True, target=HOST)
