"""Bounds on the time and memory of one run. They are counts, so a verdict does not depend on the machine."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

MAX_ITERATIONS = 1_000_000
MAX_WORK = 50_000_000
"""One unit of work is one executed op, or `ELEMENTS_PER_WORK_UNIT` elements that NumPy computes."""
ELEMENTS_PER_WORK_UNIT = 1024
MAX_ELEMENTS = 2**28
"""The maximum number of elements of one value."""
MAX_BYTES = 2**32
"""The maximum total size of all live buffers and the tensors of all active calls."""
MAX_CALL_DEPTH = 2000

_MAX_ELEMENTS_PER_WORK_UNIT = 256
_PYTHON_FRAMES_PER_CALL = 20

element_limit = ContextVar("element_limit", default=MAX_ELEMENTS)


def get_element_limit(max_work: int) -> int:
    return min(MAX_ELEMENTS, max_work * _MAX_ELEMENTS_PER_WORK_UNIT)


@contextmanager
def apply_limits(max_work: int) -> Iterator[None]:
    """Lower `element_limit` in proportion to `max_work`, and let Python recurse as deeply as calls may nest."""
    recursion_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(recursion_limit, MAX_CALL_DEPTH * _PYTHON_FRAMES_PER_CALL))
    try:
        with element_limit.set(get_element_limit(max_work)):
            yield
    finally:
        sys.setrecursionlimit(recursion_limit)
