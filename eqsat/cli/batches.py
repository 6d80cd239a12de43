"""Path handling for the commands that take several inputs and an `--out-dir`."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from eqsat.cli.paths import STANDARD_STREAM, check_output_paths


def choose_output_stems(input_paths: Sequence[str]) -> list[str]:
    """Return a distinct prefix for the result files of each input."""
    from eqsat.compare.costs import create_unique_name

    stems: list[str] = []
    for path in input_paths:
        stems.append(create_unique_name("stdin" if path == STANDARD_STREAM else Path(path).stem, stems))
    return stems


def prepare_batch(arguments: argparse.Namespace, result_names: Iterable[str]) -> None:
    """Check the input and output paths, and create `--out-dir`, where the run may write `result_names`."""
    if arguments.inputs.count(STANDARD_STREAM) > 1:
        arguments.usage_error("only one input can be stdin")
    outputs = [("--html", arguments.html), ("--out-dir", arguments.out_dir)]
    if arguments.out_dir:
        outputs += [("--out-dir", arguments.out_dir / name) for name in result_names]
    check_output_paths(arguments, arguments.inputs, outputs)
    if arguments.out_dir:
        arguments.out_dir.mkdir(parents=True, exist_ok=True)
