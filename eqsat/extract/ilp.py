"""A 0-1 integer program that gains constraints between solves. HiGHS solves each independent subproblem separately."""

import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from typing import NamedTuple

import highspy
from networkx.utils import UnionFind

from eqsat.support.errors import InternalError

# HiGHS's tolerances are absolute, so each subproblem is scaled until its largest cost is about this.
_SCALED_MAX_COST = 2.0**20
# A subproblem is solved again if its largest relevant cost has shrunk by more than this factor.
_RESCALE_FACTOR = 2**10
_HIGHS_OPTIONS = {
    "output_flag": False,
    "threads": 1,
    "mip_rel_gap": 0.0,
    "mip_abs_gap": 1e-7,
}
# HiGHS reports `mip_max_nodes` as a solution limit.
_EXPECTED_MODEL_STATUSES = (
    highspy.HighsModelStatus.kOptimal,
    highspy.HighsModelStatus.kTimeLimit,
    highspy.HighsModelStatus.kSolutionLimit,
)


class _Row(NamedTuple):
    """The constraint `lower <= sum(positive) - sum(negative) <= upper`."""

    positive: tuple[int, ...]
    negative: tuple[int, ...]
    lower: float
    upper: float

    def is_satisfied(self, ones: Collection[int]) -> bool:
        return self.lower <= _compute_activity(self.positive, self.negative, ones) <= self.upper


class Solution(NamedTuple):
    ones: frozenset[int]
    """The variables that are 1."""
    gap: float
    """An upper bound on the cost of this solution minus the optimum."""


class _Subproblem(NamedTuple):
    """Its variables are numbered from 0, so that the repeated layers of a model give equal subproblems."""

    costs: tuple[float, ...]
    rows: tuple[_Row, ...]
    incumbent: frozenset[int]

    def compute_cost(self, ones: Iterable[int]) -> float:
        return math.fsum(self.costs[variable] for variable in ones)

    def is_feasible(self, ones: Collection[int]) -> bool:
        return all(row.is_satisfied(ones) for row in self.rows)

    def compute_trivial_bound(self) -> float:
        return math.fsum(cost for cost in self.costs if cost < 0)

    def compute_free_mask(self) -> list[bool]:
        """Return for each variable whether it can be 1 in a solution that costs no more than the incumbent."""
        max_cost = math.inf
        if self.is_feasible(self.incumbent):
            max_cost = self.compute_cost(self.incumbent) - self.compute_trivial_bound()
        return [cost <= max_cost or variable in self.incumbent for variable, cost in enumerate(self.costs)]

    def find_max_cost(self, free_mask: list[bool]) -> float:
        costs = (abs(cost) for cost, is_free in zip(self.costs, free_mask, strict=True) if is_free and cost)
        return max(costs, default=1.0)


class IlpModel:
    def __init__(self, costs: Sequence[float], fixed: Collection[int], max_branches: int, deadline: float) -> None:
        """The `fixed` variables are 1. One subproblem gets at most `max_branches` branch-and-bound nodes."""
        self._costs, self._fixed, self._max_branches, self._deadline = costs, fixed, max_branches, deadline
        self._rows: dict[_Row, None] = {}
        self._components = UnionFind()
        self._solution_cache: dict[_Subproblem, Solution] = {}

    def add_constraint(
        self,
        positive: Iterable[int],
        negative: Iterable[int] = (),
        *,
        lower: float = -math.inf,
        upper: float = math.inf,
    ) -> None:
        """Require `lower <= sum(positive) - sum(negative) <= upper`."""
        added, subtracted = set(positive), set(negative)
        constant = _compute_activity(added, subtracted, self._fixed)
        row = _Row(
            tuple(sorted((added - subtracted).difference(self._fixed))),
            tuple(sorted((subtracted - added).difference(self._fixed))),
            lower - constant,
            upper - constant,
        )
        is_redundant = row.lower <= -len(row.negative) and row.upper >= len(row.positive)
        if (row.positive or row.negative) and not is_redundant:
            self._rows[row] = None
            self._components.union(*row.positive, *row.negative)

    def solve(self, incumbent: Collection[int]) -> Solution:
        """`incumbent` is a known solution. A subproblem keeps its part unless another is cheaper."""
        variables_by_component: dict[int, list[int]] = defaultdict(list)
        rows_by_component: dict[int, list[_Row]] = defaultdict(list)
        for variable in range(len(self._costs)):
            if variable not in self._fixed:
                variables_by_component[self._components[variable]].append(variable)
        for row in self._rows:
            rows_by_component[self._components[(row.positive or row.negative)[0]]].append(row)
        ones, gap = set(self._fixed), 0.0
        for component, variables in variables_by_component.items():
            renumber = {variable: index for index, variable in enumerate(variables)}.__getitem__
            rows = (
                _Row(tuple(map(renumber, row.positive)), tuple(map(renumber, row.negative)), row.lower, row.upper)
                for row in rows_by_component[component]
            )
            subproblem = _Subproblem(
                tuple(self._costs[variable] for variable in variables),
                tuple(rows),
                frozenset(renumber(variable) for variable in variables if variable in incumbent),
            )
            if subproblem not in self._solution_cache:
                self._solution_cache[subproblem] = self._solve_subproblem(subproblem)
            solution = self._solution_cache[subproblem]
            ones.update(variables[index] for index in solution.ones)
            gap += solution.gap
        return Solution(frozenset(ones), gap)

    def _solve_subproblem(self, subproblem: _Subproblem) -> Solution:
        while True:
            free_mask = subproblem.compute_free_mask()
            solution = self._run_highs(subproblem, free_mask)
            subproblem = subproblem._replace(incumbent=solution.ones)
            # A huge cost that is now excluded may have pushed the small ones below the solver's tolerance.
            max_cost = subproblem.find_max_cost(subproblem.compute_free_mask())
            if max_cost * _RESCALE_FACTOR >= subproblem.find_max_cost(free_mask):
                return solution

    def _run_highs(self, subproblem: _Subproblem, free_mask: list[bool]) -> Solution:
        incumbent = subproblem.incumbent
        scale = _SCALED_MAX_COST / 2.0 ** math.frexp(subproblem.find_max_cost(free_mask))[1]
        solver = highspy.Highs()  # type: ignore[no-untyped-call]
        limits = {
            "mip_max_nodes": min(self._max_branches, 2**31 - 1),
            "time_limit": max(0.0, self._deadline - time.monotonic()),
        }
        for name, value in (_HIGHS_OPTIONS | limits).items():
            _check_status(solver.setOptionValue(name, value), f"set the option {name}={value}")
        _check_status(solver.passModel(_build_highs_model(subproblem, free_mask, scale)), "load the model")
        initial_solution = highspy.HighsSolution()
        initial_solution.col_value = [float(variable in incumbent) for variable in range(len(subproblem.costs))]
        _check_status(solver.setSolution(initial_solution), "load the initial solution")
        _check_status(_run_in_new_thread(solver), "solve the model")
        model_status = solver.getModelStatus()
        is_incumbent_feasible = subproblem.is_feasible(incumbent)
        may_be_infeasible = model_status == highspy.HighsModelStatus.kInfeasible and not is_incumbent_feasible
        if model_status not in _EXPECTED_MODEL_STATUSES and not may_be_infeasible:
            raise InternalError(f"HiGHS ended with the model status '{solver.modelStatusToString(model_status)}'")
        ones = frozenset(variable for variable, value in enumerate(solver.getSolution().col_value) if value > 0.5)
        is_feasible = subproblem.is_feasible(ones)
        is_cheaper = subproblem.compute_cost(ones) < subproblem.compute_cost(incumbent)
        if not is_feasible or (is_incumbent_feasible and not is_cheaper):
            ones = incumbent
        if is_feasible and model_status == highspy.HighsModelStatus.kOptimal:
            return Solution(ones, 0.0)
        lower_bound = subproblem.compute_trivial_bound()
        if is_feasible:
            lower_bound = max(solver.getInfo().mip_dual_bound / scale, lower_bound)
        return Solution(ones, max(0.0, subproblem.compute_cost(ones) - lower_bound))


def _compute_activity(positive: Iterable[int], negative: Iterable[int], ones: Collection[int]) -> int:
    return sum(variable in ones for variable in positive) - sum(variable in ones for variable in negative)


def _run_in_new_thread(solver: highspy.Highs) -> highspy.HighsStatus:
    """HiGHS fixes its thread count for each calling thread at the first run, and fails if a later run asks for another.

    A new thread neither inherits the host program's count nor imposes ours on it.
    """
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(solver.run).result()


def _check_status(status: highspy.HighsStatus, action: str) -> None:
    if status == highspy.HighsStatus.kError:
        raise InternalError(f"HiGHS failed to {action}")


def _build_highs_model(subproblem: _Subproblem, free_mask: list[bool], scale: float) -> highspy.HighsLp:
    costs, rows = subproblem.costs, subproblem.rows
    model = highspy.HighsLp()
    model.num_col_, model.num_row_ = len(costs), len(rows)
    model.col_cost_ = [cost * scale if is_free else 0.0 for cost, is_free in zip(costs, free_mask, strict=True)]
    model.col_lower_, model.col_upper_ = [0.0] * len(costs), list(map(float, free_mask))
    model.integrality_ = [highspy.HighsVarType.kInteger] * len(costs)
    model.row_lower_, model.row_upper_ = [row.lower for row in rows], [row.upper for row in rows]
    matrix = model.a_matrix_
    matrix.format_ = highspy.MatrixFormat.kRowwise
    matrix.start_ = [0, *accumulate(len(row.positive) + len(row.negative) for row in rows)]
    matrix.index_ = [variable for row in rows for variable in (*row.positive, *row.negative)]
    matrix.value_ = [sign for row in rows for sign in [1.0] * len(row.positive) + [-1.0] * len(row.negative)]
    return model
