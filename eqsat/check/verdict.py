"""The result of a check."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from eqsat.interpret import Array, MemoryCounts

_MAX_PRINTED_ELEMENTS = 64


class Status(StrEnum):
    AGREES = "agrees"
    DIFFERS = "differs"
    """AFTER computes a different result, faults, or has a different signature."""
    UNSUPPORTED = "unsupported"
    """One of the programs cannot be run."""
    NO_VALID_INPUT = "no valid input"
    NOTHING_COMPARED = "nothing compared"
    """Both programs run, but no output element of BEFORE is defined."""


@dataclass(frozen=True)
class Verdict:
    """The result of a check. It is true only if the programs agree."""

    status: Status
    message: str
    function: str | None = None
    inputs: tuple[Array, ...] = field(default=(), compare=False, repr=False)
    """The arguments on which the programs differ."""
    trials: int = 0
    """The number of valid inputs on which they agree."""
    compared: int = 0
    """The number of defined elements that were compared."""
    memory: MemoryCounts = field(default_factory=MemoryCounts)
    """The maximum of each count of AFTER, over the random inputs."""

    @property
    def ok(self) -> bool:
        return self.status is Status.AGREES

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        lines = [self.message if self.function is None else f"@{self.function}: {self.message}"]
        for index, value in enumerate(self.inputs):
            text = np.array2string(np.asarray(value.data), threshold=_MAX_PRINTED_ELEMENTS, separator=", ", edgeitems=2)
            sizes = f" ({'x'.join(map(str, value.shape))})" if value.shape else ""
            lines.append(f"  argument {index}{sizes} = {' '.join(text.split())}")
        return "\n".join(lines)
