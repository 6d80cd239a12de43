"""A wrapper around one egglog instance, and the compilation of a rule library into one."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eqsat.egraph import bulk_load
from eqsat.egraph.extension import bindings
from eqsat.rewrite.diagnostics import create_compile_error, strip_spans
from eqsat.rewrite.library import RuleLibrary, load_built_in_library
from eqsat.rewrite.parser import Command
from eqsat.rewrite.rule import ANALYSIS, REQUESTS, Declaration, Rule
from eqsat.support.errors import ErrorCode, InputError


class MergeConflictError(Exception):
    """Two e-classes were merged that have different values of an analysis, such as `type` or `constant`."""

    def __init__(self, function_name: str) -> None:
        super().__init__(function_name)
        self.function_name = function_name


class RuleFailedError(InputError):
    """egglog stopped while it applied a rule."""

    code = ErrorCode.RULE_FAILED

    def __init__(self, reason: str) -> None:
        super().__init__(reason)

    @property
    def description(self) -> str:
        return f"a rule failed: {self.message}"


@dataclass
class RuleStatistics:
    matches: Counter[str] = field(default_factory=Counter)
    """By rule name."""
    seconds: dict[str, float] = field(default_factory=dict)
    """By rule name."""
    commands: list[str] = field(default_factory=list, repr=False)
    """Every egglog command after the preamble, so that the run can be replayed."""


def run_commands(native_egraph: Any, text: str) -> list[Any]:
    """Run the egglog commands in `text`. A Rust panic, which is not an `Exception`, becomes a `RuleFailedError`."""
    try:
        outputs: list[Any] = native_egraph.parse_and_run_program(text)
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # The class cannot be imported.
            raise
        raise RuleFailedError(f"egglog panics: {error}") from None
    return outputs


class Engine:
    """An egglog instance in which `library` is compiled. Take one from an `EnginePool`."""

    def __init__(self, library: RuleLibrary, native_egraph: Any) -> None:
        self.library = library
        self.native_egraph = native_egraph
        self.statistics = RuleStatistics()
        self._combined_rulesets: dict[tuple[str, ...], str] = {}
        self._load_count = 0

    def execute(self, text: str, replay_text: str | None = None) -> list[Any]:
        """Run and log the commands in `text`. If they read files, `replay_text` is an equivalent that does not."""
        self.statistics.commands.append(replay_text or text)
        try:
            return run_commands(self.native_egraph, text)
        except bindings.EggSmolError as error:
            if "Illegal merge" in error.context:
                raise MergeConflictError(error.context.split()[-1]) from None
            raise RuleFailedError(strip_spans(error.context)) from None

    def add_actions(self, actions: Sequence[str]) -> None:
        """Run `actions`, in any order."""
        if not actions:
            return
        self._load_count += 1
        ruleset = f"load-{self._load_count}"
        inline_text = bulk_load.format_as_rules(actions, ruleset)
        if len(actions) < bulk_load.MIN_ACTIONS_FOR_TABLES:
            self.execute(inline_text)
            return
        with tempfile.TemporaryDirectory() as directory:
            self.execute(bulk_load.write_as_tables(actions, ruleset, Path(directory)), inline_text)

    def run_step(self, groups: Sequence[str]) -> bool:
        """Apply the rules of `groups` once, as one ruleset. Return whether the e-graph changed."""
        key = tuple(groups)
        if key not in self._combined_rulesets:
            self._combined_rulesets[key] = f"together-{len(self._combined_rulesets)}"
            self.execute(f"(unstable-combined-ruleset {self._combined_rulesets[key]} {' '.join(key)})")
        report = self.execute(f"(run {self._combined_rulesets[key]} 1)")[0].report
        statistics = self.statistics
        for clause_name, match_count in report.num_matches_per_rule.items():
            if match_count:
                statistics.matches[_get_rule_name(clause_name)] += match_count
        for clause_name, duration in report.search_and_apply_time_per_rule.items():
            name = _get_rule_name(clause_name)
            statistics.seconds[name] = statistics.seconds.get(name, 0.0) + duration.total_seconds()
        return bool(report.updated)

    def run_analyses(self) -> None:
        self.execute(f"(run-schedule (saturate (run {ANALYSIS})))")

    def read_terms(self, table: str, decode: Callable[[str, tuple[Any, ...]], Any]) -> list[Any]:
        """Return the rows of a small `table` without `Value` columns. Unlike a snapshot, this copies no other table.

        `decode` converts each constructor and its fields. Vectors become tuples.
        """
        output = run_commands(self.native_egraph, f"(print-function {table})")[0]
        term_dag = output.termdag
        values: list[Any] = []
        for term in map(term_dag.get, range(term_dag.size())):
            if isinstance(term, bindings.TermApp):
                name, fields = term.name, tuple(map(values.__getitem__, term.args))
                values.append(fields if name in ("vec-of", "vec-empty") else decode(name, fields))
            else:
                values.append(term.value.value)
        return [values[row] for row, _ in output.terms]

    def get_table_sizes(self) -> dict[str, int]:
        return dict(self.native_egraph.parse_and_run_program("(print-size)")[0].sizes)


def _get_rule_name(clause_name: str) -> str:
    """egglog names the two directions of a birewrite `name=>` and `name<=`."""
    return clause_name.removesuffix("=>").removesuffix("<=")


def compile_library(library: RuleLibrary) -> Any:
    """Return a new egglog instance with the rules of `library`, or raise `InputError` at the first invalid command."""
    # Tree decomposition makes our queries slower to plan and to run.
    native_egraph = bindings.EGraph(no_decomp=True)
    for text, command in build_preamble(library):
        try:
            run_commands(native_egraph, text)
        except bindings.EggSmolError as error:
            raise create_compile_error(error.context, command, library) from None
    return native_egraph


def build_preamble(library: RuleLibrary) -> list[tuple[str, Command | None]]:
    """Return `library` as egglog commands, each with its source unless it is generated.

    The built-in rules precede the user's declarations, whose names would otherwise clash with their variables.
    """

    def list_commands(is_built_in: bool) -> list[tuple[str, Command | None]]:
        declarations = [declaration for declaration in library.declarations if declaration.is_built_in == is_built_in]
        return _list_commands(declarations, (rule for rule in library.rules if rule.is_built_in == is_built_in))

    # egglog plans a query on its first run, and `(push)` keeps the plans. No rewrite matches the empty e-graph.
    groups = " ".join(load_built_in_library().groups)
    warm_up = f"(run-schedule (saturate (run {ANALYSIS})) (run {REQUESTS}) {groups})"
    return [*list_commands(is_built_in=True), (warm_up, None), *list_commands(is_built_in=False)]


def _list_commands(declarations: list[Declaration], rules: Iterable[Rule]) -> list[tuple[str, Command | None]]:
    """Add a rule that sets `type` for each `Value` constructor whose first field is a `Type`."""
    commands: list[tuple[str, Command | None]] = [(entry.command.text, entry.command) for entry in declarations]
    for declaration in declarations:
        name, sorts = declaration.name, declaration.input_sorts
        if declaration.kind == "constructor" and declaration.output_sort == "Value" and sorts[:1] == ("Type",):
            fields = " ".join(f"x{index}" for index in range(len(sorts)))
            text = f'(rule ((= e ({name} {fields}))) ((set (type e) x0)) :name "type-of-{name}" :ruleset {ANALYSIS})'
            commands.append((text, None))
    return commands + [(rule.command.text, rule.command) for rule in rules]
