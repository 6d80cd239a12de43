"""The options of a run. This module loads neither MLIR nor egglog, so that the command line starts quickly."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from eqsat.support.search_config import Budget, SearchConfig

if TYPE_CHECKING:
    from eqsat.cost import CostModel


@dataclass(frozen=True)
class Options:
    bufferize: bool = False
    keep_signatures: bool = False
    allow_unknown_ops: bool = False
    out_params: bool = False
    alignment: int = 64
    cost: str | Path | CostModel = "balanced"
    dynamic_size: int | None = None
    """The value that the cost model assumes for a dynamic size. By default its own estimate, or 32."""
    trip_count: int | None = None
    """The value that it assumes for a dynamic trip count. By default its own estimate, or 16."""
    extractor: str = "greedy"
    forbid: Sequence[str] = ()
    rules: Sequence[str | Path] = ()
    without: Sequence[str] = ()
    order: str | None = None
    budget: Budget = Budget()  # noqa: RUF009
    allow_unregistered_dialect: bool = False
    import_dialects: bool = False
    """Import StableHLO, TOSA and the torch dialect to linalg on tensors. `bufferize` implies it."""
    target: str | None = None
    """With `bufferize`: the CPU family to generate vector loops for. `eqsat.compile` defaults to `host`."""
    threads: int | None = None
    """With `target`: the maximum number of threads. By default 1 for `optimize`, and all cores for `compile`."""
    fast_math: bool = False
    """With `target`: allow FMA, reassociated sums and reciprocals of constants, which change rounding."""
    search: SearchConfig = SearchConfig()  # noqa: RUF009
    """The thresholds of the heuristics."""
