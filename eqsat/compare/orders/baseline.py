"""Runs an upstream pass pipeline in a child process, because passes can crash."""

import shlex
import subprocess
import sys

from eqsat.options import Options
from eqsat.support.errors import ErrorCode, InputError

# The entry point of the `iree-opt` script. It does not depend on PATH.
_IREE_OPT = (sys.executable, "-m", "iree.compiler.tools.scripts.iree_opt")
_MAX_DIAGNOSTIC_LINES = 6
_MAX_DIAGNOSTIC_LINE_LENGTH = 300


def run_passes(passes: str, program: bytes, options: Options) -> bytes:
    """Return the bytecode of `program` after `passes`: flags (`--canonicalize --cse`) or a pipeline (`cse,sccp`)."""
    command = [*_IREE_OPT, "--no-implicit-module", "--emit-bytecode", *_parse_pass_flags(passes.strip())]
    if options.allow_unregistered_dialect:
        command.append("--allow-unregistered-dialect")
    try:
        process = subprocess.run(command, input=program, capture_output=True)
    except ValueError as error:
        raise InputError(f"cannot run the baseline {passes!r}: {error}", code=ErrorCode.INVALID_OPTION) from None
    if process.returncode or not process.stdout.strip():
        lines = process.stderr.decode(errors="replace").strip().splitlines() or ["iree-opt printed no program"]
        details = "\n".join(line[:_MAX_DIAGNOSTIC_LINE_LENGTH] for line in lines[:_MAX_DIAGNOSTIC_LINES])
        raise InputError(f"the baseline {passes!r} failed:", code=ErrorCode.INVALID_OPTION, details=details)
    return process.stdout


def _parse_pass_flags(passes: str) -> list[str]:
    if not passes.startswith("-"):
        pipeline = passes if passes.startswith("builtin.module(") else f"builtin.module({passes})"
        return [f"--pass-pipeline={pipeline}"]
    try:
        return shlex.split(passes)
    except ValueError as error:
        raise InputError(f"cannot parse the baseline {passes!r}: {error}", code=ErrorCode.INVALID_OPTION) from None
