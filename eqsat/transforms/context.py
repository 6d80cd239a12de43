"""The state that every stage of one compilation shares."""

from collections.abc import Sequence
from dataclasses import dataclass

from eqsat.dialects import InternTables
from eqsat.egraph.encoding import Term
from eqsat.egraph.pool import SHARED_POOL, EnginePool
from eqsat.extract.problem import Extractor
from eqsat.rewrite.library import RuleLibrary
from eqsat.support.search_config import Budget, SearchLimits
from eqsat.support.timer import StageTimer
from eqsat.transforms.saturation.input_view import IllegalOpPredicate
from eqsat.transforms.saturation.pricing import CostCache

SIZE_GROUPS = ("shapes", "arithmetic")
FAST_MATH_GROUP = "fast-math"
SCHEDULE_GROUPS = ("schedules", FAST_MATH_GROUP)
BUFFER_GROUPS = ("buffers", "in-place", *SCHEDULE_GROUPS)
"""The groups that run after the tensor ops are selected."""


@dataclass(frozen=True)
class CompileContext:
    library: RuleLibrary
    tables: InternTables
    cost_cache: CostCache
    budget: Budget
    limits: SearchLimits
    timer: StageTimer
    is_illegal_op: IllegalOpPredicate | None = None
    facts: Sequence[Term] = ()
    """The facts about the options, which are added to the e-graph of each round."""
    extractor: Extractor | None = None
    """If given, it improves the final greedy selection of each extraction problem."""
    engine_pool: EnginePool = SHARED_POOL
