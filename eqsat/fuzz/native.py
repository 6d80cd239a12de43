"""Comparing native code with the interpreter. An access out of bounds ends the process, so use a child process."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from eqsat.check.compare import Tolerance, find_difference
from eqsat.check.verdict import Status, Verdict
from eqsat.fuzz.case import CheckResult, Failure
from eqsat.interpret import Array, Outcome
from eqsat.options import Options
from eqsat.support.errors import ExecutionError
from eqsat.target.cpu import get_host_features, resolve_target

# Vector `math` functions may differ from the C library's, and a bitcast shows the payload of a NaN.
_INEXACT_OPS = r"math\.(exp|tanh)|linalg\.softmax|bitcast"
_UNSUPPORTED_TYPES = r"<\*x|vector<|\bi24\b|xi24"
_NOT_COMPARABLE = re.compile(f"{_INEXACT_OPS}|{_UNSUPPORTED_TYPES}")


def is_comparable(text: str) -> bool:
    """Return whether native code for the generated program `text` must give the interpreter's bits."""
    return not _NOT_COMPARABLE.search(text)


def can_run_target(target_name: str) -> bool:
    return resolve_target(target_name).required_features <= get_host_features()


def check_native(
    text: str,
    options: Options,
    runs: Iterable[tuple[list[Array], Outcome]],
    output_indices: Sequence[int],
    tolerance: Tolerance,
) -> CheckResult:
    """Compile `text`, and repeat `runs` under guard pages. `output_indices` are those of its memref arguments."""
    from eqsat.driver.compile import build_native_program
    from eqsat.runtime.guard_pages import GuardedProgram

    program, report = build_native_program(text, options)
    # A buffer cannot touch a guard page at both of its ends.
    executables = [GuardedProgram(program, "end"), GuardedProgram(program, "start")]
    has_run = False
    for arguments, expected in runs:
        # Native code keeps its globals between calls, and the interpreter starts from their initial values.
        if has_run and expected.globals:
            break
        for executable in executables:
            arrays = [np.array(argument.data) for argument in arguments]
            try:
                results = executable.run(arrays)
            except ExecutionError as error:
                problems: list[str | None] = [f"native code stops: {error}"]
            else:
                pairs = enumerate(zip(expected.results, results, strict=True))
                problems = [
                    find_difference(f"result {index}", old, Array(new), tolerance) for index, (old, new) in pairs
                ]
                problems += [
                    find_difference(f"argument {index}", expected.arguments[index], Array(arrays[index]), tolerance)
                    for index in output_indices
                ]
            if problem := next(filter(None, problems), None):
                verdict = Verdict(Status.DIFFERS, f"in native code, {problem}", inputs=tuple(arguments))
                return CheckResult(Failure("native", str(verdict)), report.matches)
        has_run = True
    return CheckResult(None, report.matches if has_run else {}, has_run)
