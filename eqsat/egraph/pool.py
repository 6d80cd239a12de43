"""Reuses compiled egglog instances, since compiling a rule library takes longer than optimising a small program."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from eqsat.egraph.engine import Engine, RuleStatistics, compile_library, run_commands
from eqsat.rewrite.expression import Call
from eqsat.rewrite.library import RuleLibrary

_MAX_IDLE_ENGINES = 8
# Every use leaves state in egglog that slows down later ones.
_MAX_REUSES_AFTER_POP = 24
_MAX_REUSES_AFTER_CLEARING = 99
_CLEAR_RULESET, _INITIALIZE_RULESET, _INITIALIZE_TRIGGER = "pool-clear", "pool-initialize", "pool-trigger"


class _PooledEngine(NamedTuple):
    engine: Engine
    use_count: int = 0


class EnginePool:
    """Keeps one idle engine for each library.

    By default each use is enclosed in egglog's `(push)` and `(pop)`. With `clear_tables`, rules delete every row
    instead. That halves the time for a tiny program, but e-class ids then depend on earlier uses, and so may the
    output. Declarations also persist, so such a pool cannot serve a `MatchLimitScheduler` with user rules.
    """

    def __init__(self, *, clear_tables: bool = False) -> None:
        self._clear_tables = clear_tables
        self._idle: dict[RuleLibrary, _PooledEngine] = {}

    @contextmanager
    def acquire(self, library: RuleLibrary) -> Iterator[Engine]:
        """Lend an engine with the rules of `library` and no program. After an exception it is not reused."""
        engine, use_count = self._take_cleared(library) if self._clear_tables else self._take_pushed(library)
        yield engine
        if not self._clear_tables:
            run_commands(engine.native_egraph, "(pop)")
        if use_count < (_MAX_REUSES_AFTER_CLEARING if self._clear_tables else _MAX_REUSES_AFTER_POP):
            self._idle[library] = _PooledEngine(engine, use_count + 1)
        if len(self._idle) > _MAX_IDLE_ENGINES:
            del self._idle[next(iter(self._idle))]

    def _take_pushed(self, library: RuleLibrary) -> _PooledEngine:
        idle = self._idle.pop(library, None)
        native_egraph = idle.engine.native_egraph if idle else compile_library(library)
        run_commands(native_egraph, "(push)")
        return _PooledEngine(Engine(library, native_egraph), idle.use_count if idle else 0)

    def _take_cleared(self, library: RuleLibrary) -> _PooledEngine:
        idle = self._idle.pop(library, None)
        if idle and _try_clear_tables(idle.engine):
            return idle
        engine = SHARED_POOL._take_pushed(library).engine
        engine.execute(_build_reset_rules(library))
        return _PooledEngine(engine)


SHARED_POOL = EnginePool()


def _try_clear_tables(engine: Engine) -> bool:
    """Return `engine` to its initial contents, or return False if some rows cannot be deleted."""
    engine.execute(f"(run {_CLEAR_RULESET} 1)")
    if any(engine.get_table_sizes().values()):
        return False
    engine.execute(f"({_INITIALIZE_TRIGGER}) (run {_INITIALIZE_RULESET} 1)")
    engine.statistics = RuleStatistics()
    return True


def _build_reset_rules(library: RuleLibrary) -> str:
    """Return rules that clear each table, and rules that repeat those with an empty query, which run only once."""
    trigger = Call(_INITIALIZE_TRIGGER)
    commands = [f"(ruleset {_CLEAR_RULESET}) (ruleset {_INITIALIZE_RULESET}) (relation {_INITIALIZE_TRIGGER} ())"]
    rows = [str(trigger)]
    for declaration in library.declarations:
        if declaration.is_table:
            fields = " ".join(f"field-{index}" for index in range(len(declaration.input_sorts)))
            rows.append(f"({declaration.name} {fields})")
    commands += [f"(rule ({row}) ((delete {row})) :ruleset {_CLEAR_RULESET})" for row in rows]
    for rule in library.rules:
        for clause in rule.clauses:
            if not clause.query:
                commands.append(replace(clause, name="", query=(trigger,)).format(_INITIALIZE_RULESET))
    return "\n".join(commands)
