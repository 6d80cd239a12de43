import io
import os
import sys

import pytest

from eqsat.support.errors import InputError
from eqsat.support.parallel import WorkerError, run_tasks


def test_ctrl_c_keeps_what_has_finished():
    def double(number):
        if number == 3:
            raise KeyboardInterrupt
        return 2 * number

    finished = run_tasks(double, [1, 2, 3, 4])
    assert (finished.results, finished.interrupted) == ({0: 2, 1: 4}, True)


def test_a_dead_worker_is_an_error():
    with pytest.raises(WorkerError, match="died"):
        run_tasks(os._exit, [1, 1], jobs=2)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_gets_progress(monkeypatch, is_terminal):
    class Stream(io.StringIO):
        def isatty(self):
            return is_terminal

    monkeypatch.setattr(sys, "stderr", Stream())
    run_tasks(abs, [1], label="working")
    assert ("working" in sys.stderr.getvalue()) == is_terminal


def test_a_cluster_without_dask_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"eqsat\[cluster\]"):
        run_tasks(abs, [1], cluster="unused")
