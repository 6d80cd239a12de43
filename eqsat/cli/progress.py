"""A status line for long runs. It is shown only if stderr is a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

DELAY_SECONDS = 1.0


class Progress:
    def __init__(self, piece_count: int) -> None:
        self._piece_count, self._piece_number, self._start_time = piece_count, 0, time.monotonic()
        self._status_line: Any = None

    @contextmanager
    def track_piece(self) -> Iterator[Callable[[str], None] | None]:
        """Yield the `on_stage` callback for the next piece. The line is cleared on exit, before any diagnostic."""
        self._piece_number += 1
        try:
            yield self._show_stage if sys.stderr.isatty() else None
        finally:
            if self._status_line is not None:
                self._status_line.close()
                self._status_line = None

    def _show_stage(self, stage: str) -> None:
        elapsed_seconds = time.monotonic() - self._start_time
        if elapsed_seconds < DELAY_SECONDS:
            return
        from tqdm import tqdm

        prefix = f"piece {self._piece_number} of {self._piece_count}: " if self._piece_count > 1 else ""
        text = f"[{elapsed_seconds:.0f} s] {prefix}{stage}"
        if self._status_line is None:
            self._status_line = tqdm(desc=text, bar_format="{desc}", leave=False)
        self._status_line.set_description_str(text, refresh=False)
        self._status_line.update()
