"""Measures the time and peak memory of a process. As a script, it runs a command and prints its usage."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure_process(command: Sequence[object]) -> Usage:
    """Run `command` and return its usage, or raise `subprocess.CalledProcessError`."""
    # An installed package has its bytecode cached.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    # A child inherits the peak RSS of its parent, so a small intermediate process starts it.
    launcher = [sys.executable, __file__, *map(str, command)]
    output = subprocess.run(launcher, env=environment, capture_output=True, text=True, check=True).stdout
    return Usage(*map(float, output.split()))


if __name__ == "__main__":
    start = time.perf_counter()
    child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
    _, status, resource_usage = os.wait4(child.pid, 0)
    peak_megabytes = resource_usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(time.perf_counter() - start, resource_usage.ru_utime + resource_usage.ru_stime, peak_megabytes)
    sys.exit(status != 0)
