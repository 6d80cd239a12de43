"""Write `docs/rules.md` from the rule files. Run `python -m docs.catalogue`."""

import html
import re
from pathlib import Path

import eqsat
from eqsat.rewrite.expression import Call
from eqsat.rewrite.rule import Rule

PAGE = Path(__file__).with_name("rules.md")
_INTRODUCTION = """\
# The rules

Every built-in rewrite, by group (egglog ruleset). `--without NAME` disables a rule or a group, and `eqsat rules`
prints this list. A rule only adds an alternative to the e-graph: extraction chooses by cost.

| Kind | Written | Meaning |
|---|---|---|
| equality | `a = b` | The two sides become one e-class. |
| refinement | `a -> b` | `b` may replace `a` but not conversely, because `a` may fail or leave elements undefined. |
| fact | `p => q`, or as above | The rule adds to a relation that other rules, extraction or loop generation read. |

| Notation | Meaning |
|---|---|
| `slice`, `collapse`, `expand` | `tensor.extract_slice`, `tensor.collapse_shape`, `tensor.expand_shape` |
| `widen`, `narrow` | A `tensor.cast` that only makes sizes dynamic; one that only makes them static |
| `within(x)` | `x` as a [non-speculatable op in an inner scope](architecture.md#soundness) sees it |
| `[a, b, ...]` | A small tensor with known elements |

`python -m docs.catalogue` writes this page from the comments in `rules/`.
"""


def classify_rule(rule: Rule) -> str:
    """Return the kind of `rule`, as the page's introduction defines it."""
    action_heads = {action.head for clause in rule.clauses for action in clause.actions if isinstance(action, Call)}
    if "refines" in action_heads:
        return "refinement"
    return "equality" if "union" in action_heads else "fact"


def _escape_table_cell(text: str) -> str:
    return re.sub(r"([*|])", r"\\\1", html.escape(text, quote=False))


def render_catalogue() -> str:
    rules = eqsat.list_rules()
    lines = [_INTRODUCTION]
    for group in dict.fromkeys(rule.group for rule in rules):
        group_rules = [rule for rule in rules if rule.group == group]
        files = dict.fromkeys(rule.command.file for rule in group_rules)
        lines += [f"## {group}\n", f"In {', '.join(f'[{file}](../{file})' for file in files)}.\n"]
        lines += ["| Rule | Kind | Equation |", "|---|---|---|"]
        for rule in group_rules:
            lines.append(f"| `{rule.name}` | {classify_rule(rule)} | {_escape_table_cell(rule.command.comment)} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render_catalogue(), encoding="utf-8")
