"""The flags that several commands share, and their conversion to `Options`."""

import argparse

from eqsat.options import Options
from eqsat.support.search_config import Budget
from eqsat.target import TARGET_NAMES


def parse_positive_integer(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive integer")
    return int(text)


def parse_seconds(text: str) -> float:
    if not float(text) >= 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a non-negative number of seconds")
    return float(text)


def add_tolerance_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "tolerance", "A float passes if |after - before| <= ATOL + RTOL * |before|. By default the bits must be equal."
    )
    group.add_argument("--rtol", type=float, default=0.0, help="relative tolerance")
    group.add_argument("--atol", type=float, default=0.0, help="absolute tolerance")


def add_format_flags(parser: argparse.ArgumentParser) -> None:
    """Add `--json` and `--csv`, which set `format`. Its default is "text"."""
    group = parser.add_mutually_exclusive_group()
    for name in ("json", "csv"):
        group.add_argument(
            f"--{name}", dest="format", action="store_const", const=name, default="text", help=f"print {name.upper()}"
        )


def add_rule_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("rules")
    group.add_argument("--rules", action="append", default=[], metavar="FILE.egg", help="add the rules in a file")
    group.add_argument("--without", action="append", default=[], metavar="NAME", help="disable a rule or a group")


def add_run_flags(parser: argparse.ArgumentParser, *, single_order: bool = True, single_cost: bool = True) -> None:
    """Add the flags that `build_options` reads. A comparison tool takes several orders or cost models instead."""
    parser.set_defaults(order=None)
    if single_order:
        parser.add_argument("--order", metavar="SPEC", help="rule schedule: all (default), passes, 'a + b, c; d'")
    parser.add_argument("--allow-unregistered-dialect", action="store_true", help="accept ops of unknown dialects")
    parser.add_argument(
        "--import", dest="import_dialects", action="store_true", help="import StableHLO, TOSA, torch and ONNX to linalg"
    )
    add_rule_flags(parser)

    group = parser.add_argument_group("bufferization")
    group.add_argument("--bufferize", action="store_true", help="convert tensors to memrefs, with deallocations")
    group.add_argument("--keep-signatures", action="store_true", help="leave tensors in function signatures")
    group.add_argument("--allow-unknown-ops", action="store_true", help="leave unbufferizable ops on tensors")
    group.add_argument("--out-params", action="store_true", help="write results into buffers that the caller passes")
    group.add_argument(
        "--alignment",
        type=parse_positive_integer,
        default=Options.alignment,
        metavar="N",
        help="alignment of allocations, in bytes (default: %(default)s)",
    )

    group = parser.add_argument_group("native code")
    group.add_argument("--target", choices=TARGET_NAMES, help="generate vector loops for this CPU family")
    group.add_argument(
        "--threads", type=parse_positive_integer, metavar="N", help="distribute large ops over at most N threads"
    )
    group.add_argument("--fast-math", action="store_true", help="allow FMA, reassociated sums and reciprocals")

    group = parser.add_argument_group("extraction")
    parser.set_defaults(cost=Options.cost)
    if single_cost:
        group.add_argument("--cost", metavar="NAME|FILE", help="balanced (default), ops, memory, latency, or a file")
    else:
        cost_help = "a model to compare; unless one is built in, all built-in models are added"
        group.add_argument("--cost", dest="costs", action="append", default=[], metavar="NAME|FILE", help=cost_help)
    group.add_argument(
        "--extractor", choices=["greedy", "exact"], default=Options.extractor, help="(default: %(default)s)"
    )
    group.add_argument(
        "--dynamic-size", type=parse_positive_integer, metavar="N", help="estimate of a dynamic size (default: 32)"
    )
    group.add_argument(
        "--trip-count", type=parse_positive_integer, metavar="N", help="estimate of an unknown trip count (default: 16)"
    )
    group.add_argument("--forbid", action="append", default=[], metavar="OP", help="never emit this op")

    group = parser.add_argument_group("limits")
    group.add_argument(
        "--max-iterations",
        type=parse_positive_integer,
        default=Budget.iterations,
        metavar="N",
        help="(default: %(default)s)",
    )
    group.add_argument(
        "--max-nodes", type=parse_positive_integer, metavar="N", help="(default: 20000, plus 20 per input e-node)"
    )
    group.add_argument(
        "--timeout", type=parse_seconds, metavar="SECONDS", help="stop the search, and use the best program so far"
    )
    for flag, default, description in (
        ("--max-branches", Budget.branches, "branch-and-bound nodes of the exact extractor, per subproblem"),
        ("--max-solver-rounds", Budget.solver_rounds, "rounds of lazy constraints in the exact extractor"),
    ):
        group.add_argument(
            flag, type=parse_positive_integer, default=default, metavar="N", help=f"{description} (default: {default})"
        )


def build_options(arguments: argparse.Namespace) -> Options:
    for flag in ("keep_signatures", "allow_unknown_ops", "out_params", "target"):
        if getattr(arguments, flag) and not arguments.bufferize:
            arguments.usage_error(f"--{flag.replace('_', '-')} requires --bufferize")
    if arguments.threads and not arguments.target:
        arguments.usage_error("--threads requires --target")
    if arguments.keep_signatures and arguments.out_params:
        arguments.usage_error("--out-params cannot be combined with --keep-signatures: it changes signatures")
    if arguments.alignment.bit_count() != 1:
        arguments.usage_error(f"--alignment must be a power of two, got {arguments.alignment}")
    return Options(
        bufferize=arguments.bufferize,
        keep_signatures=arguments.keep_signatures,
        allow_unknown_ops=arguments.allow_unknown_ops,
        out_params=arguments.out_params,
        alignment=arguments.alignment,
        cost=arguments.cost,
        dynamic_size=arguments.dynamic_size,
        trip_count=arguments.trip_count,
        extractor=arguments.extractor,
        forbid=tuple(arguments.forbid),
        rules=tuple(arguments.rules),
        without=tuple(arguments.without),
        order=arguments.order,
        budget=Budget(
            iterations=arguments.max_iterations,
            nodes=arguments.max_nodes,
            timeout=arguments.timeout,
            branches=arguments.max_branches,
            solver_rounds=arguments.max_solver_rounds,
        ),
        allow_unregistered_dialect=arguments.allow_unregistered_dialect,
        import_dialects=arguments.import_dialects,
        target=arguments.target,
        threads=arguments.threads,
        fast_math=arguments.fast_math,
    )
