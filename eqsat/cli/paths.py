"""Identifying the file behind a path, so that no output overwrites an input or another output."""

import argparse
import os
import re
import stat
from collections.abc import Iterable
from typing import NamedTuple

STANDARD_STREAM = "-"
STDIN, STDOUT, STDERR = 0, 1, 2
_DESCRIPTOR_PATH = re.compile(r"(?:/dev|/proc/(?P<process>\d+)(?:/task/\d+)?)/fd/(?P<number>\d{1,9})", re.ASCII)
_MAX_SYMLINK_DEPTH = 40

type PathName = str | os.PathLike[str]
type _FileKey = tuple[int, int] | str


class Descriptor(NamedTuple):
    number: int
    is_own: bool = True
    """False if it belongs to another process."""


def find_descriptor(path: PathName) -> Descriptor | None:
    """Return the file descriptor that an output `path` such as `-`, /dev/stderr or /dev/fd/3 names."""
    path = os.fspath(path)
    if path == STANDARD_STREAM:
        return Descriptor(STDOUT)
    # `realpath` alone would follow the last link too, to the file that the descriptor has open.
    for _ in range(_MAX_SYMLINK_DEPTH):
        directory = os.path.realpath(os.path.dirname(path))
        if match := _DESCRIPTOR_PATH.fullmatch(os.path.join(directory, os.path.basename(path))):
            return Descriptor(int(match["number"]), match["process"] in (None, str(os.getpid())))
        if not os.path.islink(path):
            break
        path = os.path.join(directory, os.readlink(path))
    return None


def check_output_paths(
    arguments: argparse.Namespace,
    inputs: Iterable[PathName | None],
    outputs: Iterable[tuple[str, PathName | None]],
    *,
    in_place_flag: str | None = None,
) -> None:
    """Exit with a usage error if an output is the same file as an input or as another output.

    `outputs` holds pairs of a flag and its path, which is None if the flag is absent. The rule and cost files in
    `arguments` count as inputs. Only the output of `in_place_flag` may be one of `inputs`.
    """
    configuration_files = _index_by_file(_list_configuration_files(arguments))
    input_files = _index_by_file(inputs)
    written: dict[_FileKey, tuple[str, bool]] = {}
    if (stdout_key := _get_file_key(STDOUT)) is not None:
        written[stdout_key] = ("stdout", True)
    for flag, path in outputs:
        if not path or (key := _get_file_key(STDOUT if path == STANDARD_STREAM else path)) is None:
            continue
        if input_name := configuration_files.get(key) or (flag != in_place_flag and input_files.get(key)):
            arguments.usage_error(f"{flag} would overwrite the input {input_name}")
        # Writes to descriptors follow each other, so several outputs can share one.
        is_descriptor = find_descriptor(path) is not None
        if key in written and not (is_descriptor and written[key][1]):
            arguments.usage_error(f"{written[key][0]} and {flag} name the same file, {path}")
        written[key] = (flag, is_descriptor)


def _list_configuration_files(arguments: argparse.Namespace) -> list[str]:
    costs = [cost for cost in (getattr(arguments, "cost", None), *getattr(arguments, "costs", ())) if cost]
    cost_files = [cost for cost in costs if os.path.exists(cost)]
    if cost_files:
        from eqsat.cost import MODELS

        cost_files = [cost for cost in cost_files if cost not in MODELS]
    return [*getattr(arguments, "rules", ()), *cost_files]


def _index_by_file(input_paths: Iterable[PathName | None]) -> dict[_FileKey | None, str]:
    return {
        _get_file_key(STDIN if path == STANDARD_STREAM else path): "<stdin>" if path == STANDARD_STREAM else str(path)
        for path in input_paths
        if path
    }


def _get_file_key(file: PathName | int) -> _FileKey | None:
    """Return a key that all names of `file` share, or None if it is a terminal, a socket or the like."""
    try:
        status = os.stat(file)
    except OSError:
        return None if isinstance(file, int) else os.path.realpath(file)
    return None if stat.S_ISCHR(status.st_mode) or stat.S_ISSOCK(status.st_mode) else (status.st_dev, status.st_ino)
