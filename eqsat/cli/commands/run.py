"""compile a program to native code and run it"""

import argparse
import re
import sys
import time
from collections.abc import Callable
from functools import partial

from eqsat.cli.arguments import build_options
from eqsat.cli.files import Content, read_input, write_outputs
from eqsat.cli.native import add_native_flags
from eqsat.cli.paths import STDOUT, Descriptor, PathName, check_output_paths, find_descriptor
from eqsat.cli.progress import Progress
from eqsat.support.tables import escape_unprintable, format_json
from eqsat.target import HOST

_DEFAULT_DYNAMIC_SIZE = 32
_BENCHMARK_SECONDS = 1.0
_MIN_BENCHMARK_CALLS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--input",
        dest="input_paths",
        action="extend",
        nargs="+",
        default=[],
        metavar="X.npy",
        help="the next argument; an .npz file holds several",
    )
    parser.add_argument("--random-inputs", action="store_true", help="sample the arguments that --input does not give")
    parser.add_argument(
        "--shape",
        dest="shapes",
        action="append",
        type=_parse_shape,
        default=[],
        metavar="ARGUMENT=2x16",
        help="the sizes of a random argument, by index or name (default: --dynamic-size for each dynamic size)",
    )
    parser.add_argument("--seed", type=_parse_seed, default=0, help="of the random arguments (default: 0)")
    parser.add_argument("--output", "-o", metavar="OUT.npz", help="write the results")
    parser.add_argument("--benchmark", action="store_true", help="repeat the call for a second, and print its time")
    parser.add_argument("--profile", action="store_true", help="print each kernel's time and its share of the limit")
    add_native_flags(parser)


def _parse_shape(text: str) -> tuple[str, tuple[int, ...]]:
    match = re.fullmatch(r"(.+)=(\d{1,18}(?:x\d{1,18})*)", text, re.ASCII)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form 0=2x16 or input_ids=2x16")
    return match[1], tuple(map(int, match[2].split("x")))


def _parse_seed(text: str) -> int:
    if not (text.isascii() and text.isdecimal()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a non-negative integer")
    return int(text)


def run(arguments: argparse.Namespace) -> int:
    options = build_options(arguments)
    if arguments.shapes and not arguments.random_inputs:
        arguments.usage_error("--shape needs --random-inputs")
    output_paths = [("--output", arguments.output), ("--report", arguments.report)]
    check_output_paths(arguments, [arguments.source, *arguments.input_paths], output_paths)
    data, name = read_input(arguments.source)

    from eqsat.driver.compile import compile
    from eqsat.runtime import array_files, sampling

    # A missing or damaged file is reported before the compilation, which takes much longer.
    loaded_arrays = [array for path in arguments.input_paths for array in array_files.load_arrays(path)]
    with Progress(1).track_piece() as on_stage:
        executable = compile(
            data, options, entry=arguments.entry, name=name, on_stage=on_stage, profile=arguments.profile
        )
    signature = executable.signature
    inputs = array_files.assign_arguments(signature, loaded_arrays)
    if arguments.random_inputs:
        dynamic_size = options.dynamic_size or _DEFAULT_DYNAMIC_SIZE
        inputs |= sampling.sample_arguments(signature, inputs, dict(arguments.shapes), dynamic_size, arguments.seed)
    arrays = array_files.order_arguments(signature, inputs)

    # A result may alias a donated argument, which the benchmark overwrites.
    results = [
        result.copy() if arguments.benchmark or arguments.profile else result for result in executable.run(arrays)
    ]
    named_results = array_files.name_results(signature, results)
    lines = [
        f"{escape_unprintable(key)}: {array_files.summarise_array(result)}" for key, result in named_results.items()
    ]
    if arguments.benchmark:
        lines.append(_measure_calls(partial(executable.run, arrays)))
    if arguments.profile:
        from eqsat.cli.profile_table import format_profile

        lines.append(format_profile(executable, arrays, options.target or HOST))
    outputs: list[tuple[PathName, Content]] = []
    if arguments.output:
        outputs.append((arguments.output, partial(array_files.write_archive, named_results)))
    if arguments.report:
        outputs.append((arguments.report, format_json(executable.report.as_dict())))
    write_outputs(outputs)
    is_stdout_taken = any(find_descriptor(path) == Descriptor(STDOUT) for path, _ in outputs)
    for line in lines:
        print(line, file=sys.stderr if is_stdout_taken else sys.stdout)
    return 0


def _measure_calls(call: Callable[[], object]) -> str:
    import statistics

    durations: list[float] = []
    deadline = time.perf_counter() + _BENCHMARK_SECONDS
    while (start := time.perf_counter()) < deadline or len(durations) < _MIN_BENCHMARK_CALLS:
        call()
        durations.append(1e3 * (time.perf_counter() - start))
    return (
        f"time: median {statistics.median(durations):.3f} ms, minimum {min(durations):.3f} ms, {len(durations)} calls"
    )
