"""Distribution of `scf.forall` over the thread pool."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import eqsat
from eqsat.support.child_process import call_in_child_process
from tests.backend.native_support import load_text

THREAD_COUNT = 3
USABLE_THREAD_COUNT = min(THREAD_COUNT, len(os.sched_getaffinity(0)))

# Adds `i` to `counts[i]` for every second `i` from 1, through a scratch buffer and a nested loop.
ACCUMULATE = """
func.func @main(%counts: memref<?xindex>, %failing_index: index) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %counts, %c0 : memref<?xindex>
  scf.forall (%i) = (1) to (%size) step (2) {
    %scratch = memref.alloc() : memref<5000xindex>
    %is_valid = arith.cmpi ne, %i, %failing_index : index
    cf.assert %is_valid, "the failing index was reached"
    scf.forall (%j) in (50) { memref.store %i, %scratch[%j] : memref<5000xindex> }
    %term = memref.load %scratch[%c0] : memref<5000xindex>
    %old = memref.load %counts[%i] : memref<?xindex>
    %new = arith.addi %old, %term : index
    memref.store %new, %counts[%i] : memref<?xindex>
    memref.dealloc %scratch : memref<5000xindex>
  }
  return
}"""


@pytest.fixture(scope="module")
def accumulate():
    return load_text(ACCUMULATE, thread_count=THREAD_COUNT)


def check_accumulation(executable, size):
    counts, indices = np.zeros(size, np.int64), np.arange(size)
    executable(counts, -1)
    np.testing.assert_array_equal(counts, indices * (indices % 2))


def count_threads():
    return len(os.listdir("/proc/self/task"))


def count_started_threads(thread_count):
    executable, count_before = load_text(ACCUMULATE, thread_count=thread_count), count_threads()
    for _ in range(5):
        check_accumulation(executable, 1000)
    return count_threads() - count_before


def test_each_iteration_runs_once(accumulate):
    for size in (0, 1, 2, 3, 4, 7, 20_001):
        check_accumulation(accumulate, size)


def test_the_threads_with_the_caller_do_not_outnumber_the_cores():
    assert call_in_child_process(count_started_threads, THREAD_COUNT) == USABLE_THREAD_COUNT - 1


def test_an_assertion_in_any_iteration_fails_the_call(accumulate):
    for failing_index in (1, 501, 1999):
        with pytest.raises(eqsat.ExecutionError, match="the failing index was reached"):
            accumulate(np.zeros(2000, np.int64), failing_index)
        check_accumulation(accumulate, 2000)


def test_concurrent_calls_share_the_pool(accumulate):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda size: check_accumulation(accumulate, size), range(1000, 1200)))


def test_idle_workers_sleep(accumulate):
    check_accumulation(accumulate, 2000)
    time.sleep(0.1)
    running_threads = []
    for thread_id in os.listdir("/proc/self/task"):
        with open(f"/proc/self/task/{thread_id}/stat") as stream:
            running_threads.append(stream.read().rpartition(")")[2].split()[0] == "R")
    assert sum(running_threads) == 1


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_process_that_forks_during_a_loop_gets_a_pool_of_its_own(accumulate):
    with ThreadPoolExecutor(1) as pool:
        calls = [pool.submit(check_accumulation, accumulate, 100_000) for _ in range(4)]
        calls[0].result()
        if not (pid := os.fork()):
            exit_status = 255
            try:
                signal.alarm(60)  # Ends a deadlock.
                check_accumulation(accumulate, 2000)
                exit_status = count_threads()
            finally:
                os._exit(exit_status)
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == USABLE_THREAD_COUNT
        for call in calls:
            call.result()
