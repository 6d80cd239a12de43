"""Process-wide settings of the bindings."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from iree.compiler._mlir_libs import _mlir


@contextmanager
def enter_context(context: Any) -> Iterator[None]:
    """Enter `context` with generic ops only: importing the bindings' dialect modules would slow down start-up."""
    search_modules = _mlir.globals.dialect_search_modules
    _mlir.globals.dialect_search_modules = []
    try:
        with context:
            yield
    finally:
        _mlir.globals.dialect_search_modules = search_modules
