"""Optimise and bufferize MLIR tensor programs by equality saturation."""

import importlib
from typing import TYPE_CHECKING, Any

from eqsat.options import Options
from eqsat.support.errors import (
    ArgumentError,
    EqsatError,
    ErrorCode,
    ExecutionError,
    InputError,
    InternalError,
    SourceLocation,
    UnsoundRuleError,
)
from eqsat.support.search_config import Budget, SearchConfig

if TYPE_CHECKING:
    from eqsat.compare.costs import compare_costs as compare_costs
    from eqsat.compare.orders.compare import compare_orders as compare_orders
    from eqsat.driver.compile import compile as compile
    from eqsat.driver.dumps import Dumps as Dumps
    from eqsat.driver.pipeline import Result as Result
    from eqsat.driver.pipeline import optimize as optimize
    from eqsat.driver.pipeline import price as price
    from eqsat.explain.run import explain_run as explain_run
    from eqsat.fuzz.campaign import fuzz_rules as fuzz_rules
    from eqsat.mlir import Printing as Printing
    from eqsat.report import Report as Report
    from eqsat.rewrite.library import list_rules as list_rules
    from eqsat.runtime.executable import Executable as Executable

__version__ = "0.1.0"

# Loaded on first use, so that `--help` imports neither MLIR nor egglog.
_LAZY = {
    "compare_costs": "eqsat.compare.costs",
    "compare_orders": "eqsat.compare.orders.compare",
    "compile": "eqsat.driver.compile",
    "Executable": "eqsat.runtime.executable",
    "explain_run": "eqsat.explain.run",
    "Dumps": "eqsat.driver.dumps",
    "list_rules": "eqsat.rewrite.library",
    "fuzz_rules": "eqsat.fuzz.campaign",
    "Printing": "eqsat.mlir",
    "Report": "eqsat.report",
    "Result": "eqsat.driver.pipeline",
    "optimize": "eqsat.driver.pipeline",
    "price": "eqsat.driver.pipeline",
}

__all__ = [
    "ArgumentError",
    "Budget",
    "EqsatError",
    "ErrorCode",
    "ExecutionError",
    "InputError",
    "InternalError",
    "Options",
    "SearchConfig",
    "SourceLocation",
    "UnsoundRuleError",
]
__all__ += list(_LAZY)


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'eqsat' has no attribute {name!r}")
    return getattr(importlib.import_module(_LAZY[name]), name)
