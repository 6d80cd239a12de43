"""Calling a function in a child process, so that a crash in native code does not end the caller.

`multiprocessing` is not used: it imports the caller's main module again, which an unguarded script does not survive.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable


class ChildProcessCrashError(Exception):
    """The child process ended without a result. The message has its exit status and the end of its stderr."""


def call_in_child_process[*Arguments, Result](
    function: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Result:
    """Return `function(*arguments)`, or raise what it raises. `function` and all values must be picklable."""
    # Files, because `subprocess` feeds a pipe 4 kB at a time, and a value may hold a model's weights.
    with tempfile.TemporaryFile() as call_file, tempfile.TemporaryFile() as result_file:
        pickle.dump((function, arguments), call_file, pickle.HIGHEST_PROTOCOL)
        call_file.seek(0)
        process = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            stdin=call_file,
            stdout=result_file,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        if process.returncode:
            stderr_tail = process.stderr[-2000:].decode(errors="replace")
            raise ChildProcessCrashError(f"the child process ended with status {process.returncode}\n{stderr_tail}")
        result_file.seek(0)
        error, result = pickle.load(result_file)
    if error is not None:
        raise error
    return result  # type: ignore[no-any-return]


def _serve_call() -> None:
    # Native code may print to file descriptor 1, which carries the result.
    with os.fdopen(os.dup(1), "wb") as result_stream:
        os.dup2(2, 1)
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            outcome: tuple[Exception | None, object] = (None, function(*arguments))
        except Exception as error:
            outcome = (error, None)
        pickle.dump(outcome, result_stream, pickle.HIGHEST_PROTOCOL)
    os._exit(0)  # Destroying a large MLIR context takes seconds.


if __name__ == "__main__":
    _serve_call()
