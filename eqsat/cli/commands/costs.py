"""compare cost models: extract under each model, and evaluate every result under all of them"""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eqsat.cli.arguments import add_format_flags, add_run_flags, build_options
from eqsat.cli.batches import choose_output_stems, prepare_batch
from eqsat.cli.files import Content, read_input, write_outputs
from eqsat.cli.paths import STANDARD_STREAM, PathName
from eqsat.support.errors import EqsatError
from eqsat.support.tables import Cell, Table, escape_unprintable, format_json

if TYPE_CHECKING:
    from eqsat.compare.costs import CostComparison, PricedProgram

_MEMORY_METRICS = ("allocations", "allocated", "copied", "peak")
_MAX_PRINTED_DIFFERENCES = 24


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", default=[STANDARD_STREAM], metavar="IN", help="MLIR text or bytecode (default: stdin)"
    )
    parser.add_argument("--measure", action="store_true", help="also count each result's memory use in the interpreter")
    parser.add_argument("--out-dir", type=Path, metavar="DIR", help="write each result as DIR/INPUT.MODEL.mlir")
    add_format_flags(parser)
    parser.add_argument("--html", metavar="FILE", help="also write a self-contained page")
    add_run_flags(parser, single_cost=False)


def run(arguments: argparse.Namespace) -> int:
    options = build_options(arguments)

    from eqsat.compare.costs import compare_costs, load_models
    from eqsat.cost import MODELS

    model_names = list(dict.fromkeys(arguments.costs))
    if not any(name in MODELS for name in model_names):
        model_names = [*MODELS, *model_names]
    models = load_models(model_names)
    stems = choose_output_stems(arguments.inputs)
    prepare_batch(arguments, (f"{stem}.{model}.mlir" for stem in stems for model in models))
    inputs = [read_input(path) for path in arguments.inputs]
    comparisons = []
    outputs: list[tuple[PathName, Content]] = []
    for (data, name), stem in zip(inputs, stems, strict=True):
        try:
            comparison = compare_costs(data, models, options, name=name, measure=arguments.measure)
        except EqsatError as error:
            print(error, file=sys.stderr)
            continue
        comparisons.append(comparison)
        _print_notes(comparison)
        if arguments.out_dir:
            for program in comparison.programs[1:]:
                outputs.append((arguments.out_dir / f"{stem}.{program.name}.mlir", program.text))
    if arguments.html:
        outputs.append((arguments.html, _render_page(comparisons, arguments.measure)))
    if arguments.html != STANDARD_STREAM:
        outputs.append((STANDARD_STREAM, _format_report(comparisons, arguments.format, arguments.measure)))
    run_failed = len(comparisons) < len(inputs)
    write_outputs(outputs, run_failed=run_failed)
    return int(run_failed)


def _print_notes(comparison: CostComparison) -> None:
    notes = list(dict.fromkeys(note for program in comparison.programs for note in program.notes))
    for program in comparison.programs:
        if program.stop_reason and program.stop_reason.is_limit:
            notes.append(f"under {program.name}, saturation stopped at its {program.stop_reason}")
    for note in notes:
        print(f"{comparison.name}: note: {note}", file=sys.stderr)


def _format_report(comparisons: list[CostComparison], format: str, is_measured: bool) -> str:
    if format == "json":
        return format_json(list(map(_convert_to_dict, comparisons)))
    if format == "text" or not comparisons:
        return "\n".join(_format_as_text(comparison, is_measured) for comparison in comparisons)
    columns = ["file", *_list_columns(comparisons[0], is_measured, "cost: "), "estimated", "same as"]
    rows = []
    for comparison in comparisons:
        for program in comparison.programs:
            estimated = int(program.memory.estimated) if program.memory else None
            rows.append([comparison.name, *_build_row(program, is_measured), estimated, program.same_as])
    return Table(columns, rows).format_csv()


def _format_as_text(comparison: CostComparison, is_measured: bool) -> str:
    text = f"{escape_unprintable(comparison.name)}\n{_build_cost_table(comparison, is_measured).format_text()}"
    text += "".join(f"{escape_unprintable(remark)}\n" for remark in _list_remarks(comparison))
    if comparison.differences:
        text += "\n" + _build_difference_table(comparison, _MAX_PRINTED_DIFFERENCES).format_text()
    if len(comparison.differences) > _MAX_PRINTED_DIFFERENCES:
        text += f"--json lists {len(comparison.differences) - _MAX_PRINTED_DIFFERENCES} more.\n"
    return text


def _render_page(comparisons: list[CostComparison], is_measured: bool) -> str:
    from eqsat.explain.pages import render_table_page
    from eqsat.explain.sections import Section

    sections = []
    for comparison in comparisons:
        sections.append(Section(comparison.name, _build_cost_table(comparison, is_measured), _list_remarks(comparison)))
        if comparison.differences:
            sections.append(Section("Ops", _build_difference_table(comparison)))
    return render_table_page("eqsat costs", sections, _list_columns(comparisons[0], is_measured) if comparisons else ())


def _convert_to_dict(comparison: CostComparison) -> dict[str, Any]:
    data = asdict(comparison)
    for program in data["programs"]:
        del program["text"]
    return data


def _list_columns(comparison: CostComparison, is_measured: bool, cost_prefix: str = "") -> list[str]:
    columns = ["chosen by", *(cost_prefix + model for model in comparison.models), *_MEMORY_METRICS]
    if is_measured:
        columns += (f"measured {metric}" for metric in _MEMORY_METRICS)
    return columns


def _build_row(program: PricedProgram, is_measured: bool) -> list[Cell]:
    records = (program.memory, program.measured) if is_measured else (program.memory,)
    metrics = (getattr(record, metric, None) for record in records for metric in _MEMORY_METRICS)
    return [program.name, *program.costs.values(), *metrics]


def _build_cost_table(comparison: CostComparison, is_measured: bool) -> Table:
    rows = [_build_row(program, is_measured) for program in comparison.programs]
    return Table(_list_columns(comparison, is_measured), rows)


def _build_difference_table(comparison: CostComparison, max_rows: int | None = None) -> Table:
    differences = comparison.differences[:max_rows]
    rows: list[list[Cell]] = [[*difference.counts.values(), difference.op] for difference in differences]
    return Table([*(program.name for program in comparison.programs), "where the results differ"], rows)


def _list_remarks(comparison: CostComparison) -> list[str]:
    programs, remarks = comparison.programs, []
    if any(program.memory and program.memory.estimated for program in programs):
        remarks.append("The memory figures depend on estimated sizes or trip counts, or on a worst-case branch.")
    remarks += [
        f"{program.name} gives the same program as {program.same_as}." for program in programs if program.same_as
    ]
    if not comparison.differences and len({program.text for program in programs[1:]}) > 1:
        remarks.append("The results have the same ops, in other orders or with other operands.")
    return remarks
