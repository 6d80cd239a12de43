"""Applies rules to an e-graph until saturation or a limit, like egg's `Runner`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol

from eqsat.egraph.graph import EGraph


class StopReason(StrEnum):
    SATURATED = "saturated"
    """No rule changes the e-graph."""
    STALLED = "stalled"
    """Rewriting the cheapest program further has saved little or nothing."""
    ITERATION_LIMIT = "iteration-limit"
    NODE_LIMIT = "node-limit"
    RULE_LIMIT = "rule-limit"
    """A user rule exceeded its match or memory limit, and the other groups continued without its group."""
    TIMEOUT = "timeout"

    @property
    def is_limit(self) -> bool:
        return self not in (StopReason.SATURATED, StopReason.STALLED)


class RuleScheduler(Protocol):
    """Decides which rules take part in each step."""

    def before_step(self, groups: Sequence[str]) -> Sequence[str]:
        """Return those of `groups` that may run in the next step."""

    def after_step(self) -> None:
        """Account for the step that has just run."""


type Hook = Callable[[int], StopReason | None]
"""Called with the number of e-nodes before each step of `Runner.run`. A result other than None ends the run."""


class RunResult(NamedTuple):
    changed: bool
    stop_reason: StopReason
    """`ITERATION_LIMIT` stands for the runner's `step_limit`."""


@dataclass(frozen=True)
class Runner:
    """For example, `Runner(egraph, step_limit=10, node_limit=500).run(["casts", "slices"])`."""

    egraph: EGraph
    step_limit: int
    node_limit: int | None = None
    schedulers: Sequence[RuleScheduler] = ()
    hooks: Sequence[Hook] = ()

    def run(self, groups: Sequence[str]) -> RunResult:
        """Run steps with the rules of `groups`. The limits are checked between steps."""
        for step_index in range(self.step_limit):
            stop_reason = self._check_limits()
            if stop_reason or not self.run_step(groups):
                return RunResult(step_index > 0, stop_reason or StopReason.SATURATED)
        return RunResult(self.step_limit > 0, StopReason.ITERATION_LIMIT)

    def run_step(self, groups: Sequence[str]) -> bool:
        """Apply the rules of `groups` once, as far as the schedulers allow. Return whether the e-graph changed."""
        for scheduler in self.schedulers:
            groups = scheduler.before_step(groups)
        changed = self.egraph.run_step(groups)
        for scheduler in reversed(self.schedulers):
            scheduler.after_step()
        return changed

    def _check_limits(self) -> StopReason | None:
        if self.node_limit is None and not self.hooks:
            return None
        node_count = self.egraph.count_nodes()
        if self.node_limit is not None and node_count > self.node_limit:
            return StopReason.NODE_LIMIT
        for hook in self.hooks:
            if stop_reason := hook(node_count):
                return stop_reason
        return None
