"""The errors that eqsat reports. The command line prints them and exits with status 1."""

from enum import StrEnum, auto
from os import PathLike
from typing import NamedTuple


class SourceLocation(NamedTuple):
    """A file or an option, and a 1-based position in it if one is known."""

    file: str
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part is not None)


UNKNOWN_LOCATION = SourceLocation("<unknown>")


class ErrorCode(StrEnum):
    """The cause of an error. Code that handles an error tests this, never the message."""

    INVALID_INPUT = auto()
    INPUT_LIMIT = auto()
    INVALID_OPTION = auto()
    INVALID_RULE_FILE = auto()
    INVALID_COST_MODEL = auto()
    MISSING_DEPENDENCY = auto()
    CANNOT_IMPORT = auto()
    ILLEGAL_OP = auto()
    """No enabled rule eliminates a forbidden op."""
    CANNOT_BUFFERIZE = auto()
    CANNOT_COMPILE = auto()
    RULE_FAILED = auto()
    """egglog stopped while it applied a rule, as at a `panic` action."""
    UNSOUND_RULE = auto()
    INVALID_ARGUMENT = auto()
    EXECUTION_FAILED = auto()
    RESULT_MISMATCH = auto()
    """The output program and the input program compute different results."""
    WORKER_FAILED = auto()
    INVALID_OUTPUT = auto()
    """MLIR's verifier rejects the output program. `details` has its diagnostics."""
    INTERNAL = auto()


class EqsatError(Exception):
    """Base class of the errors that are meant for the user.

    `str()` gives `location: error: message`, followed by the lines of `details`.
    """

    code = ErrorCode.INTERNAL

    def __init__(
        self,
        message: str,
        location: SourceLocation | str | PathLike[str] | None = None,
        *,
        code: ErrorCode | None = None,
        details: str = "",
    ) -> None:
        """A `location` that is a string or a path stands for a whole file. `code` defaults to that of the class."""
        super().__init__(message)
        self.message, self.details = message, details
        self.location = SourceLocation(str(location)) if isinstance(location, str | PathLike) else location
        if code is not None:
            self.code = code

    @property
    def description(self) -> str:
        """The message and the details, without the location."""
        return f"{self.message}\n{self.details}" if self.details else self.message

    def __str__(self) -> str:
        return f"{self._format_location()}error: {self.description}"

    def _format_location(self) -> str:
        return "" if self.location is None else f"{self.location}: "


class InputError(EqsatError):
    """A program, rule file, cost file or option cannot be used."""

    code = ErrorCode.INVALID_INPUT


class ArgumentError(InputError, TypeError, ValueError):
    """An argument of a compiled program has the wrong dtype or shape, or the number of arguments is wrong."""

    code = ErrorCode.INVALID_ARGUMENT


class ExecutionError(EqsatError):
    """A compiled program stopped at a failed assertion, size check or allocation."""

    code = ErrorCode.EXECUTION_FAILED

    def __str__(self) -> str:
        # Native code returns a complete diagnostic, since C callers print it too.
        return self.message


class UnsoundRuleError(EqsatError):
    """A rule merged values that differ, or built an invalid program."""

    code = ErrorCode.UNSOUND_RULE


class InternalError(EqsatError):
    """A bug in eqsat."""

    def __str__(self) -> str:
        return f"this is a bug in eqsat, please report it with the input: {self._format_location()}{self.description}"
