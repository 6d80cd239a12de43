"""The errors that stop a run of the interpreter."""

from collections.abc import Sequence

from eqsat.ir.operation import Op
from eqsat.support.errors import EqsatError, ErrorCode


class Fault(EqsatError):
    code = ErrorCode.EXECUTION_FAILED
    op: Op | None = None
    """The innermost op that was running."""
    work = 0
    """The work done until the run stopped."""

    def __str__(self) -> str:
        return f"{self.op.format_location()}: {self.op.name}: {self.args[0]}" if self.op else str(self.args[0])


class UndefinedBehaviourError(Fault):
    """The program has undefined behaviour on this input."""


class SizeMismatchError(UndefinedBehaviourError):
    """Two sizes that must be equal differ. `sizes` has both."""

    def __init__(self, message: str, sizes: tuple[int, int] = (0, 0)) -> None:
        super().__init__(message)
        self.sizes = sizes


class UnsupportedError(Fault):
    """The interpreter does not implement an op or a type."""


class LimitError(Fault):
    """The run exceeds one of the limits in `eqsat.interpret.limits`."""


class TooManyIterationsError(LimitError):
    """The run exceeds its iteration limit, and may not terminate."""


def require(condition: object, message: str) -> None:
    """Raise `UndefinedBehaviourError` with `message` unless `condition` is true."""
    if not condition:
        raise UndefinedBehaviourError(message)


def require_shape(actual: Sequence[int], expected: Sequence[int]) -> None:
    if len(actual) != len(expected):
        raise UndefinedBehaviourError(f"the rank is {len(actual)} and must be {len(expected)}")
    for sizes in zip(actual, expected, strict=True):
        if sizes[0] != sizes[1]:
            raise SizeMismatchError(f"the sizes are {list(actual)} and must be {list(expected)}", sizes)
