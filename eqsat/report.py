"""The statistics of a run. Those that are expensive to compute are computed on first use."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from eqsat.cost.footprint import Footprint
from eqsat.cost.site import KernelSummary
from eqsat.egraph.runner import StopReason
from eqsat.transforms.saturation.saturate import Iteration


@dataclass(frozen=True)
class LazyMetrics:
    """Callbacks that compute the attributes of `Report` of the same names."""

    cost_before: Callable[[], float]
    cost_after: Callable[[], float]
    memory: Callable[[], Footprint | None] = lambda: None


@dataclass(frozen=True)
class Report:
    stop_reason: StopReason
    iterations: tuple[Iteration, ...]
    seconds: dict[str, float]
    """By stage."""
    matches: dict[str, int]
    """By rule name."""
    gap: float | None
    """With the exact extractor: an upper bound on the possible saving, in the last e-graph and among buffer forms."""
    _metrics: LazyMetrics = field(repr=False, compare=False)
    growing: tuple[str, ...] = ()
    """The user rules that were still matching when a limit was reached."""
    target: str | None = None
    """The CPU family that loops were generated for. It is never `host`, but what that resolved to."""
    kernels: tuple[KernelSummary, ...] = ()
    """With a target: each generated function and its schedule."""
    limits_reached: dict[str, int] = field(default_factory=dict)
    """By field of `Budget` or `SearchConfig`: how often that limit cut the search short."""

    @cached_property
    def cost_before(self) -> float:
        """The cost of the input; with `bufferize`, of its all-copy form."""
        return self._metrics.cost_before()

    @cached_property
    def cost_after(self) -> float:
        return self._metrics.cost_after()

    @property
    def lower_bound(self) -> float | None:
        return None if self.gap is None else max(0.0, self.cost_after - self.gap)

    @cached_property
    def memory(self) -> Footprint | None:
        """With `bufferize`: the allocations and copies of the output."""
        return self._metrics.memory()

    def as_dict(self) -> dict[str, Any]:
        """Return every attribute as JSON-serialisable data."""
        return {
            "cost_before": self.cost_before,
            "cost_after": self.cost_after,
            "lower_bound": self.lower_bound,
            "gap": self.gap,
            "stop_reason": self.stop_reason,
            "growing": list(self.growing),
            "limits_reached": self.limits_reached,
            "target": self.target,
            "kernels": [asdict(kernel) | {"schedule": kernel.schedule._asdict()} for kernel in self.kernels],
            "memory": self.memory and asdict(self.memory),
            "iterations": list(map(asdict, self.iterations)),
            "seconds": self.seconds,
            "matches": self.matches,
        }
