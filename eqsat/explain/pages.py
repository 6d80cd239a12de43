"""Self-contained HTML pages. The templates escape every value, and the scripts create only text nodes from them."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import jinja2

from eqsat.explain import sections
from eqsat.explain.sections import Section
from eqsat.support.tables import Cell, format_cell

if TYPE_CHECKING:
    from eqsat.explain.alternatives import EClassSummary
    from eqsat.explain.lifetimes import Timeline
    from eqsat.explain.run import Explanation

_MAX_LINE_LENGTH = 400


def render_table_page(title: str, page_sections: Sequence[Section], bar_columns: Sequence[str] = ("cost",)) -> str:
    """Return a page of tables. The cells of `bar_columns` get a background bar in proportion to their value."""
    return _render_template("tables.html", title=title, sections=page_sections, bar_columns=bar_columns)


def explanation_page(explanation: Explanation) -> str:
    """Return the page of `eqsat explain --html`. It shows e-graphs if `explain_run` was given `egraphs=True`."""
    data = {
        "name": explanation.name,
        "before": _split_and_truncate_lines(explanation.before),
        "after": _split_and_truncate_lines(explanation.after),
        "inputCost": explanation.tensor_costs[0],
        "iterations": [[iteration.cost, iteration.nodes] for iteration in explanation.result.report.iterations],
        "changes": [[change.location, change.trip, change.eclass] for change in explanation.changes],
        "remaining": [remark.location for remark in explanation.remaining],
        "timelines": list(map(_encode_timeline, explanation.timelines)),
        "egraphs": {
            round_index: {eclass: _encode_eclass(summary) for eclass, summary in eclasses.items()}
            for round_index, eclasses in explanation.egraphs.items()
        },
    }
    return _render_template(
        "explain.html",
        title=f"eqsat explain {explanation.name}",
        summary=sections.format_summary(explanation),
        changes=sections.build_changes_section(explanation),
        remaining=sections.build_allocations_section(explanation),
        rules=sections.build_rules_section(explanation),
        data=data,
    )


def _encode_timeline(timeline: Timeline) -> dict[str, object]:
    buffers = [
        [buffer.first, buffer.last, buffer.byte_count, buffer.arena_index, buffer.type, buffer.location]
        for buffer in timeline.buffers
    ]
    return {
        "name": timeline.function,
        "opNames": timeline.op_names,
        "liveBytes": timeline.live_bytes,
        "buffers": buffers,
    }


def _encode_eclass(eclass: EClassSummary) -> list[object]:
    """Arrays keep the page of a large model small. `egraph.js` decodes them."""
    enodes = [[enode.label, enode.cost, enode.operands, enode.selected, enode.marginal_cost] for enode in eclass.enodes]
    return [eclass.type, eclass.location, eclass.omitted_count, enodes]


def _split_and_truncate_lines(text: str) -> list[str]:
    lines = text.removesuffix("\n").split("\n")
    return [line if len(line) <= _MAX_LINE_LENGTH else f"{line[:_MAX_LINE_LENGTH]} ..." for line in lines]


def _find_max_number(cells: Sequence[Cell]) -> float:
    return max((cell for cell in cells if isinstance(cell, int | float)), default=0)


def _render_template(template: str, **values: Any) -> str:
    # A file name that is not UTF-8 contains surrogates, which cannot be encoded.
    return _get_environment().get_template(template).render(values).encode(errors="replace").decode()


@cache
def _get_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters.update(format_cell=format_cell, max_number=_find_max_number)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
