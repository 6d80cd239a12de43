"""Selects one strategy for each request of a function, as an extraction problem with lazily generated conflicts."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from eqsat.dialects import control
from eqsat.extract.problem import Candidate, Problem, Selection
from eqsat.ir.operation import Block, Op, Value
from eqsat.support.errors import InternalError
from eqsat.transforms.bufferize.conflicts import ConflictAnalysis, analyze_conflicts
from eqsat.transforms.bufferize.diagnostics import create_bufferization_error
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.ops.interface import plan_function
from eqsat.transforms.bufferize.plan import Plan
from eqsat.transforms.bufferize.pricing import StrategyPrices
from eqsat.transforms.bufferize.requests import BufferRequest, Dependency, RequestKind
from eqsat.transforms.bufferize.strategies.base import BufferStrategy
from eqsat.transforms.saturation.pricing import CostCache

_TIE_BREAK = 2.0**-16
_LIVE_OP = BufferStrategy()
"""The payload of the only candidate of an op."""


class StrategySelectionProblem:
    """The e-classes of `problem` are the requests and the ops. A removable op is live only if a strategy needs it."""

    def __init__(self, function: FunctionState, cost_cache: CostCache) -> None:
        self._function, self._cost_cache = function, cost_cache
        self._prices = StrategyPrices(function, cost_cache)
        self._eclasses: dict[BufferRequest | Op, int] = {}
        self._worklist: deque[BufferRequest | Op] = deque()
        self._cached_plans: dict[bool, tuple[list[Candidate], Plan, ConflictAnalysis]] = {}
        """The latest selection without conflicts and the latest with conflicts. Either may be requested again."""
        roots = [self._get_eclass(op) for op, requests in function.op_requests.items() if not requests.is_removable]
        self.problem: Problem[BufferStrategy] = Problem({}, roots, find_conflicts=self._find_conflicts)
        while self._worklist:
            item = self._worklist.popleft()
            candidates = (
                self._list_candidates(item) if isinstance(item, BufferRequest) else [self._create_op_candidate(item)]
            )
            self.problem.candidates[self._eclasses[item]] = candidates
        self._set_fallback_selection()
        self._constrain_overwrites()

    def get_requests(self) -> dict[int, BufferRequest]:
        """Return the requests by e-class."""
        return {eclass: item for item, eclass in self._eclasses.items() if isinstance(item, BufferRequest)}

    def build_plan(self, selection: Selection) -> tuple[Plan, ConflictAnalysis]:
        candidates = list(selection.values())
        for cached_candidates, plan, analysis in self._cached_plans.values():
            if cached_candidates == candidates:
                return plan, analysis
        selected = {
            request: selection[eclass] for eclass, request in self.get_requests().items() if eclass in selection
        }
        op_requests = self._function.op_requests
        plan = plan_function(
            self._function, selected, lambda op: op not in op_requests or self._eclasses.get(op) in selection
        )
        analysis = analyze_conflicts(plan, self._function.limits)
        self._cached_plans[not analysis.conflicts] = (candidates, plan, analysis)
        return plan, analysis

    def _find_conflicts(self, selection: Selection) -> Sequence[Sequence[Candidate]]:
        """Return nogoods that each have a candidate other than a fallback."""
        conflicts = self.build_plan(selection)[1].conflicts
        fallbacks = set(self.problem.fallback_selection)
        resolvable = [conflict for conflict in conflicts if not fallbacks.issuperset(conflict)]
        if resolvable or not conflicts:
            return resolvable
        if fallbacks.issuperset(selection.values()):
            raise InternalError(
                "the selection that copies every buffer has a conflict", self._function.op.get_source_location()
            )
        return [[candidate for candidate in selection.values() if candidate not in fallbacks]]

    def _get_eclass(self, item: BufferRequest | Op) -> int:
        if item not in self._eclasses:
            self._eclasses[item] = len(self._eclasses)
            self._worklist.append(item)
        return self._eclasses[item]

    def _get_children(self, dependencies: Iterable[Dependency], user: Op | None = None) -> tuple[int, ...]:
        """Return the e-classes of `dependencies`, except for results of `user` and of ops that are always live."""
        op_requests = self._function.op_requests
        children: dict[int, None] = {}
        for dependency in dependencies:
            if isinstance(dependency, BufferRequest):
                children[self._get_eclass(dependency)] = None
            elif (op := dependency.op) and op is not user and op in op_requests and op_requests[op].is_removable:
                children[self._get_eclass(op)] = None
        return tuple(children)

    def _create_op_candidate(self, op: Op) -> Candidate[BufferStrategy]:
        interface = self._function.interfaces.get(op)
        cost = interface.compute_cost(op, self._prices) if interface else 0.0
        return Candidate(
            self._eclasses[op], cost, self._get_children(self._function.op_requests[op].dependencies), _LIVE_OP
        )

    def _list_candidates(self, request: BufferRequest) -> list[Candidate[BufferStrategy]]:
        candidates = []
        for strategy in request.strategies:
            if strategy.may_be_legal(request, self._function):
                cost = strategy.compute_cost(request, self._prices)
                cost += _TIE_BREAK * self._cost_cache.tie_break_scale * strategy.tie_break_rank
                children = self._get_children(strategy.list_dependencies(request, self._function), request.op)
                candidates.append(Candidate(self._eclasses[request], cost, children, strategy))
        if not candidates:
            raise create_bufferization_error(request.op, f"no rule gives {request.op.name} a buffer form")
        return candidates

    def _set_fallback_selection(self) -> None:
        fallbacks, aggressive_candidates = [], []
        for candidates in self.problem.candidates.values():
            fallback = min(candidates, key=lambda candidate: candidate.payload.fallback_rank)
            fallbacks.append(fallback)
            aggressive_candidates += [
                candidate for candidate in candidates if candidate.payload.is_aggressive and candidate is not fallback
            ]
        self.problem.fallback_selection, self.problem.aggressive_candidates = fallbacks, aggressive_candidates

    def _constrain_overwrites(self) -> None:
        """Allow at most one op of each block to overwrite a tensor.

        In the initial selection only the last user of a tensor overwrites it, so that no read has to be reordered.
        """
        function = self._function
        last_users = {
            value: op for op in function.op_requests for value in (*op.operands, *function.get_captured_values(op))
        }
        overwriters: dict[tuple[Value, Block], list[Candidate]] = defaultdict(list)
        initial_selection: list[Candidate] = []
        for item, eclass in self._eclasses.items():
            candidates, preferred = self.problem.candidates[eclass], []
            for candidate in candidates:
                strategy = candidate.payload
                if (
                    strategy.overwrites_candidate
                    and isinstance(item, BufferRequest)
                    and item.kind is RequestKind.DESTINATION
                ):
                    tensor = strategy.get_shared_tensor(item)
                    overwriters[tensor, function.op_positions[item.op].block].append(candidate)
                    if last_users.get(tensor, item.op) is not item.op and item.op.name not in control.LOOPS:
                        continue
                preferred.append(candidate)
            initial_selection.append(min(preferred or candidates, key=lambda candidate: candidate.cost))
        self.problem.initial_selection = initial_selection
        for candidates in overwriters.values():
            if len({candidate.eclass for candidate in candidates}) > 1:
                self.problem.add_constraint(candidates, 1)
