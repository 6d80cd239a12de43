"""The command line. Results go to stdout and diagnostics to stderr. docs/commands.md lists the exit statuses."""

import argparse
import atexit
import errno
import gc
import importlib
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence

import eqsat
from eqsat.cli import commands
from eqsat.cli.parser import CommandParser
from eqsat.cli.paths import STDERR, STDOUT
from eqsat.support.errors import EqsatError

_GC_THRESHOLD = 200_000


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Without `arguments`, eqsat owns the process and reads `sys.argv`."""
    owns_process = arguments is None
    if owns_process:
        # Imports create little garbage, and collecting at exit only takes time.
        gc.set_threshold(_GC_THRESHOLD)
        atexit.register(gc.freeze)
    parsed = _create_parser().parse_args(arguments, argparse.Namespace(owns_process=owns_process))
    if owns_process:
        _replace_closed_streams()
    try:
        status: int = parsed.run(parsed)
        sys.stdout.flush()
    except EqsatError as error:
        print(error, file=sys.stderr)
        return 1
    except BrokenPipeError:
        _discard_stdout()
        return 128 + signal.SIGPIPE
    except OSError as error:
        is_stdout_closed = sys.__stdout__ is None and error.errno == errno.EBADF and not error.filename
        message = "stdout is closed" if is_stdout_closed else error.strerror
        print(f"{error.filename or 'eqsat'}: error: {message}", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:
            _discard_stdout()
        return 1
    except MemoryError:
        print("eqsat: error: out of memory", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status


def _replace_closed_streams() -> None:
    """Occupy a closed stdout or stderr, so that no file gets its descriptor. Writes to such a stdout still fail."""
    if sys.stdout is None:
        _redirect_to_null_device(STDOUT, os.O_RDONLY)
        sys.stdout = os.fdopen(STDOUT, "w", closefd=False)
    if sys.stderr is None:
        _redirect_to_null_device(STDERR, os.O_WRONLY)
        sys.stderr = os.fdopen(STDERR, "w", errors="backslashreplace", closefd=False)


def _discard_stdout() -> None:
    """Python flushes stdout again at exit, and would report the same error."""
    _redirect_to_null_device(sys.stdout.fileno(), os.O_WRONLY)


def _redirect_to_null_device(descriptor: int, flags: int) -> None:
    null_descriptor = os.open(os.devnull, flags)
    if null_descriptor != descriptor:
        os.dup2(null_descriptor, descriptor)
        os.close(null_descriptor)
    os.set_inheritable(descriptor, True)


def _create_parser() -> argparse.ArgumentParser:
    parser = CommandParser(prog="eqsat", description=eqsat.__doc__)
    parser.add_argument("--version", action="version", version=f"eqsat {eqsat.__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{module.name}")
        subparser = subparsers.add_parser(module.name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run, usage_error=subparser.error)
    return parser
