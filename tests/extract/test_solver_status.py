"""How the exact extractor uses HiGHS, which the host program may use too."""

import math
from concurrent.futures import ThreadPoolExecutor

import highspy
import pytest

from eqsat.extract.ilp import IlpModel, Solution
from eqsat.support.errors import InternalError

OPTIMUM = Solution(frozenset({1, 2}), 0.0)


def solve_program():
    program = IlpModel([5.0, 1.0, 2.0], (), 100, math.inf)
    program.add_constraint([0, 1], lower=1)
    program.add_constraint([0, 2], lower=1)
    return program.solve({0})


def run_host_solver():
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 2)
    solver.addVariable(0, 1, 1)
    return solver.run()


@pytest.mark.parametrize("host_runs_first", [True, False])
def test_the_host_program_may_use_another_thread_count(host_runs_first):
    def run_both():
        if host_runs_first:
            assert run_host_solver() == highspy.HighsStatus.kOk
        return solve_program(), run_host_solver()

    # A new thread has no HiGHS state from other tests.
    with ThreadPoolExecutor(1) as executor:
        assert executor.submit(run_both).result() == (OPTIMUM, highspy.HighsStatus.kOk)


@pytest.mark.parametrize(
    ("method", "status", "message"),
    [
        ("passModel", highspy.HighsStatus.kError, "HiGHS failed to load the model"),
        ("run", highspy.HighsStatus.kError, "HiGHS failed to solve the model"),
        ("getModelStatus", highspy.HighsModelStatus.kSolveError, "model status 'Solve error'"),
    ],
)
def test_a_solver_failure_is_an_error(monkeypatch, method, status, message):
    monkeypatch.setattr(highspy.Highs, method, lambda *_: status)
    with pytest.raises(InternalError, match=message):
        solve_program()
