"""Results as titled tables, for both the terminal and the HTML pages."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from eqsat.support.tables import Cell, Table, escape_unprintable, format_cell

if TYPE_CHECKING:
    from eqsat.compare.orders.compare import OrderComparison, RankingEntry
    from eqsat.explain.run import Explanation

_MAX_LISTED_FAILURES = 3
_RANKING_COLUMNS = (
    *("result", "cost", "vs joint", "allocations", "copies", "peak"),
    *("nodes", "seconds", "kind", "orders", "order"),
)


class Section(NamedTuple):
    title: str
    table: Table
    notes: Sequence[str] = ()

    def format_text(self, max_rows: int | None = None) -> str:
        rows, notes = self.table.rows, list(self.notes)
        if max_rows and len(rows) > max_rows:
            notes.append(f"{len(rows) - max_rows} more; --all shows them")
        table = Table(self.table.columns, rows[:max_rows]).format_text() if rows else ""
        return f"{escape_unprintable(self.title)}\n{table}" + "".join(f"{escape_unprintable(note)}\n" for note in notes)


def format_summary(explanation: Explanation) -> str:
    report = explanation.result.report
    text = f"cost on tensors {' -> '.join(map(format_cell, explanation.tensor_costs))} ({report.stop_reason})"
    if memory := report.memory:
        text += f"; on buffers {format_cell(report.cost_after)}, allocations {memory.allocations:,}"
        text += f", bytes copied {memory.copied:,}, bytes at the peak {memory.peak:,}"
    return text


def build_changes_section(explanation: Explanation) -> Section:
    rows = [
        (
            change.saved,
            _strip_file_name(change.location, explanation.name),
            ", ".join(change.rules),
            f"{_format_op_counts(change.removed)} -> {_format_op_counts(change.added)}",
        )
        for change in explanation.changes
    ]
    return Section("Changes", Table(("saved", "at", "rules", "ops"), rows), () if rows else ("Nothing changed.",))


def build_allocations_section(explanation: Explanation) -> Section:
    rows = [
        (
            _strip_file_name(remark.location, explanation.name),
            remark.op,
            remark.kind,
            remark.type,
            _strip_file_name("; ".join(remark.reasons), explanation.name),
        )
        for remark in explanation.remaining
    ]
    return Section("Allocations and copies that remain", Table(("at", "op", "what", "type", "why"), rows))


def build_rules_section(explanation: Explanation) -> Section:
    matched = [usage for usage in explanation.rules if usage.matches]
    rows = [
        (usage.rule, usage.group, usage.changes, usage.matches, round(usage.seconds * 1000, 2)) for usage in matched
    ]
    other_seconds = sum(usage.seconds for usage in explanation.rules if not usage.matches)
    note = f"{len(explanation.rules) - len(matched)} other rules never matched, and took {other_seconds * 1000:.0f} ms."
    return Section("Rules", Table(("rule", "group", "changes", "matches", "ms"), rows), (note,))


def build_ranking_section(comparison: OrderComparison) -> Section:
    joint_cost = comparison.joint.cost if comparison.joint else None
    rows = [_build_ranking_row(entry, joint_cost) for entry in comparison.ranking]
    title = f"{comparison.name}: {comparison.tried} of {comparison.possible} orders of {', '.join(comparison.groups)}"
    notes = [f"{order} failed: {error}" for order, error in comparison.failures[:_MAX_LISTED_FAILURES]]
    if len(comparison.failures) > _MAX_LISTED_FAILURES:
        notes.append(f"{len(comparison.failures) - _MAX_LISTED_FAILURES} more orders failed.")
    if any(entry.outcome.out_of_budget for entry in comparison.ranking):
        notes.append("Some saturations stopped at a limit.")
    if comparison.joint_loses:
        notes.append("An order beats joint saturation. Under the default limits that is a bug; please report it.")
    if comparison.interrupted:
        notes.append("Interrupted: only the completed orders are listed.")
    elif not comparison.groups:
        title = f"{comparison.name}: no rule group matches"
    return Section(title, Table(_RANKING_COLUMNS, rows), notes)


def build_pairs_section(comparison: OrderComparison) -> Section:
    rows = [(pair.first, pair.second, pair.saving, pair.order) for pair in comparison.pairs]
    notes = () if rows else ("None, among the orders that were tried.",)
    return Section("Pairs whose order matters", Table(("first", "then", "saves", "as in"), rows), notes)


def _build_ranking_row(entry: RankingEntry, joint_cost: float | None) -> tuple[Cell, ...]:
    outcome = entry.outcome
    return (
        entry.result,
        outcome.cost,
        round(outcome.cost / joint_cost, 3) if joint_cost else None,
        outcome.allocations,
        outcome.copies,
        outcome.peak,
        outcome.nodes,
        round(outcome.seconds, 2),
        str(outcome.kind),
        len(entry.orders),
        outcome.order,
    )


def _strip_file_name(text: str, file_name: str) -> str:
    """Shorten each location in the file `file_name` to its line and column."""
    return re.sub(rf"(^| at ){re.escape(file_name)}:(?=\d)", r"\1", text)


def _format_op_counts(op_names: Sequence[str]) -> str:
    return (
        ", ".join(name if count == 1 else f"{count} {name}" for name, count in Counter(op_names).items()) or "nothing"
    )
