"""Imports egglog's extension module without its package, whose Python DSL takes ten times as long to import."""

import importlib
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader, find_spec, module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING

_PACKAGE, _EXTENSION = "egglog", "egglog.bindings"


def _load_module(spec: ModuleSpec | None) -> ModuleType:
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _import_extension() -> ModuleType:
    """Return the extension. The package loads lazily, so that a host program can still import it."""
    package = None if _PACKAGE in sys.modules else find_spec(_PACKAGE)
    if package is None or package.loader is None:
        return importlib.import_module(_EXTENSION)
    extension = _load_module(PathFinder.find_spec(_EXTENSION, package.submodule_search_locations))
    package.loader = LazyLoader(package.loader)
    _load_module(package).bindings = extension  # type: ignore[attr-defined]
    return extension


if TYPE_CHECKING:
    from egglog import bindings
else:
    bindings = _import_extension()

__all__ = ["bindings"]
