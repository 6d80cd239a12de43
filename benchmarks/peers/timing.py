"""Timing several implementations of one model under the same conditions."""

import os
import time
from collections.abc import Callable, Mapping

_ROUND_COUNT = 5
_SECONDS_PER_ROUND = 0.15


def measure_run_seconds(calls: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Return the minimum wall time of each call. They take turns, so that a noisy period affects all of them."""
    minimums = dict.fromkeys(calls, float("inf"))
    for _ in range(_ROUND_COUNT):
        for name, call in calls.items():
            deadline = time.perf_counter() + _SECONDS_PER_ROUND
            while (start := time.perf_counter()) < deadline:
                call()
                minimums[name] = min(minimums[name], time.perf_counter() - start)
    return minimums


def measure_cpu_seconds[Result](call: Callable[[], Result]) -> tuple[Result, float]:
    """Return the result of `call`, and the CPU time that it took in this process and its children."""
    start = sum(os.times()[:4])
    result = call()
    return result, sum(os.times()[:4]) - start
