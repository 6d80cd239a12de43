"""Timing the calls of chosen functions, in a table that the host reads."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from eqsat.backend.emitter import Emitter
from eqsat.ir.operation import Op

PROFILE_SYMBOL = "profile"
PROFILE_COLUMN_COUNT = 4
"""Each function has a row of i64: its call count, its nanoseconds, and a `timespec` for the clock to write to."""


@contextmanager
def measure_call(emitter: Emitter, callee: Op) -> Iterator[None]:
    """Add the time of the code emitted inside to the row of `callee`, if it has one."""
    row = emitter.module.profile_rows.get(callee.get("sym_name"))
    if row is None:
        yield
        return

    def get_cell(column: int) -> str:
        return f"getelementptr (i64, ptr @{PROFILE_SYMBOL}, i64 {row * PROFILE_COLUMN_COUNT + column})"

    def read_clock() -> str:
        emitter.emit(f"call i32 @clock_gettime(i32 {time.CLOCK_MONOTONIC}, ptr {get_cell(2)})")
        seconds, nanoseconds = (emitter.emit(f"load i64, ptr {get_cell(column)}") for column in (2, 3))
        return emitter.emit(f"add i64 {emitter.emit(f'mul i64 {seconds}, 1000000000')}, {nanoseconds}")

    emitter.module.declare("i32 @clock_gettime(i32, ptr)")
    start = read_clock()
    yield
    for column, increment in enumerate(("1", emitter.emit(f"sub i64 {read_clock()}, {start}"))):
        emitter.emit(f"atomicrmw add ptr {get_cell(column)}, i64 {increment} monotonic")
