"""The built-in cost models."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from eqsat.cost import traffic
from eqsat.cost.latency import Latency
from eqsat.cost.site import Site
from eqsat.ir.types import DYNAMIC, ShapedType, get_shape


class CostModel(Protocol):
    def cost(self, site: Site) -> float:
        """Return the total cost of all executions of one op, as a finite, non-negative number."""


@dataclass(frozen=True)
class Ops:
    """The static op count."""

    def cost(self, site: Site) -> float:
        return 1.0


@dataclass(frozen=True)
class Memory:
    """Bytes allocated and copied."""

    def cost(self, site: Site) -> float:
        scratch_bytes = site.schedule.scratch_bytes if site.schedule else 0
        return site.runs * (traffic.count_allocated_bytes(site) + traffic.count_copied_bytes(site) + scratch_bytes)


@dataclass(frozen=True)
class Balanced:
    """Cycles, plus a penalty in cycles for each byte, each op and each dynamic size in a result type."""

    latency: Latency = field(default_factory=Latency)
    allocated_byte: float = 64.0
    in_place_byte: float = 0.5
    """Replaces `allocated_byte` for a result that can probably overwrite an operand."""
    copied_byte: float = 16.0
    duplicated_byte: float = 4096.0
    """Added for a transpose or broadcast of a read-only tensor, since weights dominate at small batch sizes."""
    op: float = 8.0
    dynamic_size: float = 32.0
    target_memory_scale: float = 1 / 512
    """With a target, the factor on the costs of bytes, so that run time takes priority."""
    peak_byte_factor: float = 8.0
    """In memory planning, the cost of a byte of peak memory as a multiple of that of an allocated byte."""
    max_peak_growth: float = 1.3
    """The factor by which arenas may raise the peak memory."""
    vectorization_premium: float = 0.01
    """The fraction by which the memory cost may rise to keep the operands of a reduction in separate allocations."""

    def cost(self, site: Site) -> float:
        if site.name == "arith.constant" and not isinstance(site.results[0].type, ShapedType):
            return 0.0  # As in a payload, so that moving a constant into or out of one changes no cost.
        per_byte = self.in_place_byte if traffic.may_run_in_place(site) else self.allocated_byte
        memory_cost = per_byte * traffic.count_allocated_bytes(site) + self.copied_byte * traffic.count_copied_bytes(
            site
        )
        memory_cost += self.duplicated_byte * traffic.count_duplicated_bytes(site)
        if site.target:
            memory_cost *= self.target_memory_scale
        # A cast is exempt, so that static types propagate up to a single cast.
        result_shapes = [] if site.name == "tensor.cast" else [get_shape(result.type) for result in site.results]
        dynamic_size_count = sum(shape.count(DYNAMIC) for shape in result_shapes)
        return site.runs * (
            self.latency.estimate_cycles(site) + memory_cost + self.op + self.dynamic_size * dynamic_size_count
        )


MODELS: dict[str, Callable[[], CostModel]] = {"balanced": Balanced, "ops": Ops, "memory": Memory, "latency": Latency}
