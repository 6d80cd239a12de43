"""The interface of buffer strategies, and their registry."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from eqsat.ir.operation import Value
from eqsat.support.errors import ErrorCode, InputError
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.plan import Insertion, PlanOp, PlanTensor
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.pricing import StrategyPrices
from eqsat.transforms.bufferize.requests import BufferRequest, Dependency, RequestKind


@dataclass(frozen=True)
class BufferStrategy:
    """One way to meet a request. A subclass has the name of its `Form` constructor.

    A subclass implements `plan_tensor` for destination, branch result and view requests, and `plan_insertion` for
    insertion requests. For region edges it derives from `RegionEdgeStrategy`.
    """

    candidate: int = 0
    """The second field of the constructor, if it has one: an index into the request's candidates."""

    request_kinds: ClassVar[tuple[RequestKind, ...]] = ()
    tie_break_rank: ClassVar[int] = 0
    """Among strategies of equal cost, the one with the lowest rank is selected."""
    fallback_rank: ClassVar[float] = math.inf
    """The strategy with the lowest rank is the fallback of its request. All fallbacks together have no conflict."""
    is_copy: ClassVar[bool] = False
    shares_buffer: ClassVar[bool] = False
    """Whether it uses the buffer of `get_shared_tensor` in place of an allocation or a copy."""
    overwrites_candidate: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def is_aggressive(self) -> bool:
        """Whether it goes beyond updating an op's own destination. The extractor may restart without these."""
        return False

    def can_plan(self, request: BufferRequest) -> bool:
        """Return whether the planning methods accept `request`. A rule that offers the form otherwise is an error."""
        return request.kind in self.request_kinds

    def may_be_legal(self, request: BufferRequest, function: FunctionState) -> bool:
        """Return False if the strategies of other requests rule this one out. A local guard belongs in the rule."""
        return True

    def get_shared_tensor(self, request: BufferRequest) -> Value:
        return request.tensor

    def compute_cost(self, request: BufferRequest, prices: StrategyPrices) -> float:
        return 0.0

    def list_dependencies(self, request: BufferRequest, function: FunctionState) -> Sequence[Dependency]:
        return [self.get_shared_tensor(request)]

    def plan_tensor(self, planner: Planner, request: BufferRequest, memory_space: str | None) -> PlanTensor:
        """Return the requested tensor. An allocation is in `memory_space`, or if that is None, in the tensor's."""
        raise NotImplementedError

    def plan_insertion(self, planner: Planner, request: BufferRequest, insertion: Insertion) -> PlanOp:
        """Plan `insertion`, and return the op after which its result is complete."""
        raise NotImplementedError


_STRATEGIES: dict[str, type[BufferStrategy]] = {}


def register_strategy[StrategyClass: type[BufferStrategy]](strategy_class: StrategyClass) -> StrategyClass:
    if strategy_class.__name__ in _STRATEGIES:
        raise ValueError(f"the buffer form {strategy_class.__name__!r} is already registered")
    _STRATEGIES[strategy_class.__name__] = strategy_class
    return strategy_class


def create_strategy(name: str, fields: Sequence[int], request: BufferRequest) -> BufferStrategy:
    """Return the strategy for the form `name`, which a rule offers for `request`. `fields` omit the demand number."""
    if name not in _STRATEGIES:
        problem = f"no such form is registered; expected one of {', '.join(sorted(_STRATEGIES))}"
    else:
        strategy = _STRATEGIES[name](*fields)
        if strategy.can_plan(request):
            return strategy
        problem = f"that form cannot meet this {request.kind.value}"
    message = f"a rule offers the buffer form '{name}' for {request.op.name}, but {problem}"
    raise InputError(message, request.op.get_source_location(), code=ErrorCode.INVALID_RULE_FILE)
