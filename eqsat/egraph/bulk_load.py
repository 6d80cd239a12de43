"""Turns many actions into few egglog commands, since compiling an action takes far longer than running it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

from eqsat.rewrite.parser import quote

MIN_ACTIONS_FOR_TABLES = 200
_MIN_TABLE_ROWS = 8
_ACTIONS_PER_RULE = 16
_INTEGER = re.compile(r"(?<= )(-?\d+)(?=[ )])")


def format_as_rules(actions: Sequence[str], ruleset: str, extra_rules: str = "") -> str:
    """Return commands that declare `ruleset` and run `actions` in it. In a rule they compile several times faster."""
    batches = map("\n".join, batched(actions, _ACTIONS_PER_RULE, strict=False))
    rules = (f'(rule () ({text}) :name "{ruleset}-{index}" :ruleset {ruleset})\n' for index, text in enumerate(batches))
    return f"(ruleset {ruleset})\n{''.join(rules)}{extra_rules}(run {ruleset} 1)"


def write_as_tables(actions: Sequence[str], ruleset: str, directory: Path) -> str:
    """Like `format_as_rules`, but actions that differ only in integers share one rule, and a file in `directory`."""
    rows_by_template: dict[tuple[str, ...], list[tuple[str, list[str]]]] = defaultdict(list)
    for action in actions:
        parts = [action] if '"' in action else _INTEGER.split(action)
        rows_by_template[tuple(parts[::2])].append((action, parts[1::2]))
    inline_actions, rules = [], []
    for table_index, ((prefix, *suffixes), rows) in enumerate(rows_by_template.items()):
        if len(rows) < _MIN_TABLE_ROWS or not suffixes:
            inline_actions += [action for action, _ in rows]
            continue
        table, path = f"{ruleset}-table-{table_index}", directory / f"{table_index}.tsv"
        path.write_text("".join("\t".join(integers) + "\n" for _, integers in rows))
        columns = [f"column-{index}" for index in range(len(suffixes))]
        action = prefix + "".join(column + suffix for column, suffix in zip(columns, suffixes, strict=True))
        rules.append(
            f"(relation {table} ({' i64' * len(columns)})) (input {table} {quote(str(path))})\n"
            f'(rule (({table} {" ".join(columns)})) ({action}) :name "{table}" :ruleset {ruleset})\n'
        )
    return format_as_rules(inline_actions, ruleset, "".join(rules))
