"""The description of an op that a cost model receives."""

import math
from dataclasses import dataclass
from enum import Enum
from functools import cache, cached_property

from eqsat.ir.attributes import Attributes
from eqsat.ir.types import DYNAMIC, Shape, ShapedType, Type, get_byte_width, get_element_type
from eqsat.kernels.kernel import Kernel
from eqsat.kernels.schedule import Schedule
from eqsat.target import Target

_MAX_PRODUCT = 2**64


@dataclass(frozen=True)
class Estimates:
    """The values that stand in for dynamic sizes and unknown trip counts."""

    dynamic_size: int = 32
    trip_count: int = 16

    def estimate_shape(self, shape: Shape) -> Shape:
        return tuple(self.dynamic_size if size == DYNAMIC else size for size in shape)

    def estimate_trip_counts(self, trip_counts: tuple[int | None, ...]) -> tuple[int, ...]:
        return tuple(self.trip_count if count is None else count for count in trip_counts)


class Contents(Enum):
    """What the analyses know about the elements of a tensor."""

    COMPUTED = "computed"
    BORROWED = "borrowed"
    """A read-only argument or a constant, or a view of one."""
    UNIFORM = "uniform"
    """A splat."""
    UNDEFINED = "undefined"


@dataclass(frozen=True, eq=False)
class ValueInfo:
    """An operand or a result. Create one with `intern_value_info`, so that equal ones are identical."""

    type: Type
    shape: Shape
    """From the shape analysis, with an estimate for each dynamic size. A cast to `?` does not change it."""
    contents: Contents

    @cached_property
    def elements(self) -> float:
        return saturating_product(self.shape)

    @cached_property
    def bytes(self) -> float:
        """0 for a scalar."""
        return self.elements * get_byte_width(get_element_type(self.type)) if isinstance(self.type, ShapedType) else 0.0


intern_value_info = cache(ValueInfo)


@dataclass(frozen=True, slots=True)
class ScheduleEstimate:
    """One schedule that the rules offer for a structured op."""

    schedule: Schedule
    cycles: float
    scratch_bytes: int


@dataclass(frozen=True, slots=True)
class KernelSummary:
    """One generated function, and the work of one call of it."""

    function: str
    op: str
    location: str
    extents: tuple[int | None, ...]
    """Of its loops, with None for a dynamic one. Then the counts are None too."""
    schedule: Schedule
    operation_count: int | None
    """Scalar operations, of which a multiply-add is two."""
    byte_count: int | None
    """The sizes of its operands."""


@dataclass(frozen=True, slots=True)
class Site:
    """One op in its context. For example, `site.runs * site.results[0].bytes` is the bytes that it defines."""

    name: str
    attributes: Attributes
    operands: tuple[ValueInfo, ...]
    """For a structured op: the inputs, the captured values and the outputs."""
    results: tuple[ValueInfo, ...]
    loops: tuple[int, ...] = ()
    """The trip counts of the loops around the op, outermost first."""
    kernel: Kernel | None = None
    """The maps and body of a structured op, a tensor.generate or a tensor.pad with a computed border."""
    target: Target | None = None
    """The CPU family, if loops will be generated for one."""
    schedule: ScheduleEstimate | None = None
    """Set while the schedules of a structured op on memrefs are compared."""

    @property
    def runs(self) -> float:
        """The number of times that the op executes."""
        return saturating_product(self.loops)


def saturating_product(factors: Shape | list[int]) -> float:
    """Return the product of `factors`, clamped so that it converts to a finite float."""
    return float(min(math.prod(factors), _MAX_PRODUCT))
