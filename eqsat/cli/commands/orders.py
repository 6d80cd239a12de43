"""compare orders of the rule groups with joint saturation"""

import argparse
import re
import signal
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from eqsat.cli.arguments import add_format_flags, add_run_flags, build_options, parse_positive_integer
from eqsat.cli.batches import choose_output_stems, prepare_batch
from eqsat.cli.files import Content, read_input, write_outputs
from eqsat.cli.paths import STANDARD_STREAM, PathName
from eqsat.compare.orders import DEFAULT_BUDGET
from eqsat.explain.sections import Section, build_pairs_section, build_ranking_section
from eqsat.support.errors import EqsatError
from eqsat.support.tables import Table, format_json

if TYPE_CHECKING:
    from eqsat.compare.orders.compare import OrderComparison

_COMPARISON_KEYS = ("groups", "tried", "possible", "joint_loses", "interrupted")
_OUTCOME_KEYS = ("kind", "cost", "allocations", "copies", "peak", "nodes", "seconds", "out_of_budget")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", default=[STANDARD_STREAM], metavar="IN", help="MLIR text or bytecode (default: stdin)"
    )
    parser.add_argument(
        "--order", dest="orders", action="append", default=[], metavar="SPEC", help="also run this order"
    )
    parser.add_argument(
        "--baseline", action="append", default=[], metavar="PASSES", help="also run upstream passes: 'canonicalize,cse'"
    )
    parser.add_argument(
        "--budget",
        type=parse_positive_integer,
        default=DEFAULT_BUDGET,
        metavar="N",
        help="maximum permutations per input (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="seed of the search (default: %(default)s)")
    add_format_flags(parser)
    parser.add_argument("--html", metavar="FILE", help="also write a self-contained page")
    parser.add_argument("--out-dir", type=Path, metavar="DIR", help="write each distinct result as DIR/INPUT.RANK.mlir")
    workers = parser.add_mutually_exclusive_group()
    workers.add_argument(
        "--jobs", type=parse_positive_integer, default=1, metavar="N", help="number of processes (default: %(default)s)"
    )
    workers.add_argument("--cluster", metavar="ADDRESS", help="run on the workers of a Dask scheduler")
    add_run_flags(parser, single_order=False)


def run(arguments: argparse.Namespace) -> int:
    options = build_options(arguments)
    stems = choose_output_stems(arguments.inputs)
    prepare_batch(arguments, _list_conflicting_names(arguments, stems))
    inputs = list(map(read_input, arguments.inputs))

    from eqsat.compare.orders.compare import compare_orders
    from eqsat.explain.pages import render_table_page
    from eqsat.support.parallel import SchedulerUnreachableError

    comparisons: list[OrderComparison] = []
    outputs: list[tuple[PathName, Content]] = []
    status = 0
    search_options = {key: getattr(arguments, key) for key in ("orders", "budget", "seed", "jobs", "cluster")}
    for (data, name), stem in zip(inputs, stems, strict=True):
        try:
            comparison = compare_orders(data, options, name=name, baselines=arguments.baseline, **search_options)
        except EqsatError as error:
            if len(inputs) == 1:
                raise
            print(error, file=sys.stderr)
            status = 1
            if isinstance(error, SchedulerUnreachableError):
                break
            continue
        except KeyboardInterrupt:
            status = 128 + signal.SIGINT
            break
        comparisons.append(comparison)
        if arguments.out_dir:
            texts = {entry.result: entry.outcome.text for entry in comparison.ranking}
            outputs += [(arguments.out_dir / f"{stem}.{rank}.mlir", text) for rank, text in texts.items()]
        if comparison.cluster_error:
            print(comparison.cluster_error, file=sys.stderr)
            status = 1
            break
        if comparison.interrupted:
            status = 128 + signal.SIGINT
            break
    if arguments.html:
        outputs.append((arguments.html, render_table_page("eqsat orders", _build_sections(comparisons))))
    if arguments.html != STANDARD_STREAM:
        outputs.append((STANDARD_STREAM, _format_report(comparisons, arguments.format)))
    write_outputs(outputs, run_failed=status != 0)
    return status


def _build_sections(comparisons: Sequence[OrderComparison]) -> list[Section]:
    return [build(comparison) for comparison in comparisons for build in (build_ranking_section, build_pairs_section)]


def _format_report(comparisons: Sequence[OrderComparison], format: str) -> str:
    if format == "json":
        return format_json(list(map(_convert_to_dict, comparisons)))
    if format == "text" or not comparisons:
        return "\n".join(section.format_text() for section in _build_sections(comparisons))
    tables = [build_ranking_section(comparison).table for comparison in comparisons]
    rows = [
        (comparison.name, *row) for comparison, table in zip(comparisons, tables, strict=True) for row in table.rows
    ]
    return Table(("input", *tables[0].columns), rows).format_csv()


def _convert_to_dict(comparison: OrderComparison) -> dict[str, object]:
    ranking = [
        {"result": entry.result, **{key: getattr(entry.outcome, key) for key in _OUTCOME_KEYS}, "orders": entry.orders}
        for entry in comparison.ranking
    ]
    return {
        "input": comparison.name,
        **{key: getattr(comparison, key) for key in _COMPARISON_KEYS},
        "ranking": ranking,
        "pairs": list(map(asdict, comparison.pairs)),
        "failures": [{"order": order, "error": error} for order, error in comparison.failures],
    }


def _list_conflicting_names(arguments: argparse.Namespace, stems: Sequence[str]) -> list[str]:
    """Return the names that a result could have and that are in use. The number of results is not known yet."""
    if not arguments.out_dir:
        return []
    names = {path.name for path in arguments.out_dir.glob("*.mlir")}
    if arguments.html:
        names.add(Path(arguments.html).resolve().name)
    matches = (re.fullmatch(r"(.*)\.[1-9][0-9]*\.mlir", name, re.DOTALL) for name in sorted(names))
    return [match[0] for match in matches if match and match[1] in stems]
