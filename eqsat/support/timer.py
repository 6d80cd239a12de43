"""The time spent in each stage of a run."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class StageTimer:
    def __init__(self, on_stage: Callable[[str], None] | None = None) -> None:
        """`on_stage` is called with the name of each stage as it starts."""
        self._on_stage = on_stage
        self._start_time = time.monotonic()
        self._nested_seconds = 0.0
        self.seconds: dict[str, float] = {}
        """The time of each stage, excluding the stages nested in it."""

    def get_remaining_seconds(self, timeout: float | None) -> float | None:
        """Return what is left of `timeout`, which counts from the creation of this timer."""
        return None if timeout is None else max(0.0, self._start_time + timeout - time.monotonic())

    @contextmanager
    def measure_stage(self, name: str) -> Iterator[None]:
        if self._on_stage:
            self._on_stage(name)
        sibling_seconds, self._nested_seconds = self._nested_seconds, 0.0
        start_time = time.perf_counter()
        try:
            yield
        finally:
            elapsed = time.perf_counter() - start_time
            self.seconds[name] = self.seconds.get(name, 0.0) + elapsed - self._nested_seconds
            self._nested_seconds = sibling_seconds + elapsed
