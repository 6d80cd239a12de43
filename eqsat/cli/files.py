"""Reading inputs and writing outputs."""

import io
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from eqsat import limits
from eqsat.cli.paths import STANDARD_STREAM as STANDARD_STREAM
from eqsat.cli.paths import STDOUT, Descriptor, PathName, find_descriptor
from eqsat.support.errors import InputError

_CHUNK_BYTES = 2**20

type Content = str | bytes | Callable[[BinaryIO], object]
"""An output that is too large to hold twice comes as a function that writes it."""


def read_input(path: str) -> tuple[bytes, str]:
    """Return the bytes of the file `path`, or of stdin for `-`, and its name for diagnostics."""
    if path == STANDARD_STREAM:
        if sys.stdin is None:
            raise InputError("the stream is closed; name an input file", "<stdin>")
        if sys.stdin.isatty():
            print("<stdin>: note: reading the program from the terminal; end it with Ctrl-D", file=sys.stderr)
        return _read_stream(sys.stdin.buffer, "<stdin>"), "<stdin>"
    if Path(path).is_file():
        limits.check_input_size(Path(path).stat().st_size, path)
        return Path(path).read_bytes(), path
    with open(path, "rb") as stream:
        return _read_stream(stream, path), path


def _read_stream(stream: BinaryIO, name: str) -> bytes:
    """Check the size limit after each chunk, since a pipe or a device may be infinite."""
    buffer = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        buffer.write(chunk)
        limits.check_input_size(buffer.tell(), name)
    return buffer.getvalue()


def write_output(path: PathName, content: Content) -> None:
    """Write the only output of a command. See `write_outputs`."""
    write_outputs([(path, content)])


def write_outputs(outputs: Iterable[tuple[PathName, Content]], *, run_failed: bool = False) -> None:
    """Write each content to its path. Regular files are replaced last, and only if every output could be written.

    Descriptors, pipes and devices are appended to. If `run_failed` is true, the content is a partial result, and
    existing regular files are left unchanged.
    """
    streams: list[tuple[PathName, Content]] = []
    staged: list[tuple[Path, Path, PathName]] = []
    try:
        for path, content in outputs:
            if find_descriptor(path) or (os.path.exists(path) and not os.path.isfile(path)):
                streams.append((path, content))
            elif run_failed and os.path.exists(path):
                print(f"{path}: note: left unchanged, because the run failed", file=sys.stderr)
            else:
                target = Path(path).resolve()
                temporary = target.with_name(f".eqsat-{os.urandom(8).hex()}.partial")
                staged.append((temporary, target, path))
                with _name_in_errors(path), temporary.open("wb") as stream:
                    if target.exists():
                        shutil.copymode(target, temporary)
                    _write_content(stream, content)
        try:
            for path, content in streams:
                _append_to_stream(path, content)
        except BrokenPipeError:
            # A reader such as `head` closed the pipe. The results are still complete.
            _replace_files(staged)
            raise
        _replace_files(staged)
    finally:
        for temporary, _, _ in staged:
            with suppress(OSError):
                temporary.unlink()


def _replace_files(staged: Iterable[tuple[Path, Path, PathName]]) -> None:
    for temporary, target, path in staged:
        with _name_in_errors(path):
            temporary.replace(target)


def _append_to_stream(path: PathName, content: Content) -> None:
    descriptor = find_descriptor(path)
    sys.stdout.flush()
    if descriptor == Descriptor(STDOUT):
        _write_to_stdout(content)
    elif descriptor and descriptor.is_own:
        # Opening the path again would not share the descriptor's file offset, and fails for a socket.
        with _name_in_errors(path), open(descriptor.number, "wb", closefd=False) as stream:
            _write_content(stream, content)
    else:
        with _name_in_errors(path), open(path, "ab") as stream:
            _write_content(stream, content)


def _write_to_stdout(content: Content) -> None:
    if not isinstance(sys.stdout.buffer, io.FileIO):
        _write_content(sys.stdout.buffer, content)
        sys.stdout.buffer.flush()
        return
    # Python runs unbuffered, and MLIR prints one token at a time.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        _write_content(stream, content)


def _write_content(stream: BinaryIO, content: Content) -> None:
    if callable(content):
        content(stream)
    else:
        stream.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def _name_in_errors(path: PathName) -> Iterator[None]:
    """Report an OSError under `path` as the user spelled it, and not under a temporary name."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
