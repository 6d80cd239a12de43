"""The thread pool of compiled programs. It runs one loop at a time; a concurrent or nested loop runs on its caller.

The caller posts one ticket for each worker that it could use, and takes iterations from a shared counter like any
worker. It then takes back the unclaimed tickets, so it never waits for a thread that the system has not scheduled.
"""

from enum import IntEnum

from eqsat.backend.support.allocator import Workspace
from eqsat.backend.support.routines import WORD_BYTES, RoutineBuilder, RoutineModule, Word

_SPIN_NANOSECONDS = 50_000
"""About as long as waking a sleeping thread takes."""
_CLOCK_MONOTONIC = 1
_CPU_SET_WORDS = 128


class Loop(IntEnum):
    BODY, WORKSPACE, CLOSURE, TRIP_COUNT, NEXT_ITERATION = range(5)


class Pool(IntEnum):
    """`USER_PID` is the process of the thread that is using the pool, and `CREATOR_PID` that of the workers.

    After a fork neither is the current process, so the child finds the pool unused and without workers.
    """

    USER_PID, CREATOR_PID, WORKER_COUNT, MAX_WORKER_COUNT = range(4)


module = RoutineModule()
# Each has a cache line of its own, which also has room for a `sem_t`.
_POOL, _SHARED_LOOP, _TICKETS, _FINISHED_WORKERS = (
    module.define_global(name, "[8 x i64] zeroinitializer")
    for name in ("pool", "shared_loop", "tickets", "finished_workers")
)


def _get_nanoseconds(code: RoutineBuilder) -> Word:
    time = code.allocate_stack_words(2)
    code.call("clock_gettime", _CLOCK_MONOTONIC, time)
    return time[0] * 10**9 + time[1]


def _count_cores(code: RoutineBuilder) -> Word:
    """A library may run on fewer cores than it was compiled for, and extra workers would only compete for them."""
    cpu_set, byte_count = code.allocate_stack_words(_CPU_SET_WORDS), _CPU_SET_WORDS * WORD_BYTES
    code.call("memset", cpu_set, 0xFF, byte_count)  # If the query fails, this leaves the count unlimited.
    code.call("sched_getaffinity", 0, byte_count, cpu_set)
    return code.call("__sched_cpucount", byte_count, cpu_set).truncate_to_int()


def _try_acquire(code: RoutineBuilder, semaphore: Word) -> Word:
    return code.call("sem_trywait", semaphore).truncate_to_int().equals(0)


@module.define
def acquire_semaphore(code: RoutineBuilder, semaphore: Word) -> None:
    deadline = _get_nanoseconds(code) + _SPIN_NANOSECONDS
    with code.emit_while(lambda: _get_nanoseconds(code) < deadline), code.emit_when(_try_acquire(code, semaphore)):
        code.emit_return()
    with code.emit_while(lambda: code.call("sem_wait", semaphore).truncate_to_int()):
        pass  # A signal has interrupted the wait.


@module.define
def run_iterations(code: RoutineBuilder, loop: Word) -> None:
    """Claim and run iterations until none is left or the call has failed."""
    body, workspace, closure = loop[Loop.BODY], loop[Loop.WORKSPACE], loop[Loop.CLOSURE]
    with code.emit_while(lambda: workspace.load_atomic(Workspace.ERROR).equals(0)):
        iteration = loop.update_atomic(Loop.NEXT_ITERATION, "add", 1)
        with code.emit_when(iteration >= loop[Loop.TRIP_COUNT]):
            code.emit_return()
        code.call(body, workspace, closure, iteration)


@module.define
def run_worker(code: RoutineBuilder, unused_argument: Word) -> None:
    with code.emit_while(lambda: 1):
        code.call(acquire_semaphore, code.get_symbol_address(_TICKETS))
        code.call(run_iterations, code.get_symbol_address(_SHARED_LOOP))
        code.call("sem_post", code.get_symbol_address(_FINISHED_WORKERS))


@module.define
def start_workers(code: RoutineBuilder, pid: Word, requested_count: Word) -> Word:
    """Return how many of `requested_count` workers exist, after starting as many as the cores and the system allow."""
    pool, thread = code.get_symbol_address(_POOL), code.allocate_stack_words(1)
    with code.emit_when(pool[Pool.CREATOR_PID].differs_from(pid)):
        for semaphore in (_TICKETS, _FINISHED_WORKERS):
            code.call("sem_init", code.get_symbol_address(semaphore), 0, 0)
        pool[Pool.CREATOR_PID], pool[Pool.WORKER_COUNT] = pid, 0
        pool[Pool.MAX_WORKER_COUNT] = _count_cores(code) - 1
    required_count = code.emit_minimum(requested_count, pool[Pool.MAX_WORKER_COUNT])
    with code.emit_while(lambda: pool[Pool.WORKER_COUNT] < required_count):
        status = code.call("pthread_create", thread, 0, code.get_symbol_address(run_worker), 0)
        with code.emit_when(status.truncate_to_int()):
            code.emit_return(pool[Pool.WORKER_COUNT])
        pool[Pool.WORKER_COUNT] += 1
    return required_count


@module.define
def eqsat_parallel_for(
    code: RoutineBuilder, workspace: Word, body: Word, closure: Word, trip_count: Word, thread_count: Word
) -> None:
    """Call `body(workspace, closure, iteration)` for each iteration, on at most `thread_count` threads."""

    def initialize_loop(loop: Word) -> Word:
        loop[Loop.BODY], loop[Loop.WORKSPACE], loop[Loop.CLOSURE] = body, workspace, closure
        loop[Loop.TRIP_COUNT], loop[Loop.NEXT_ITERATION] = trip_count, 0
        return loop

    useful_workers = code.emit_minimum(trip_count, thread_count) - 1
    with code.emit_when(useful_workers > 0):
        pool, tickets = code.get_symbol_address(_POOL), code.get_symbol_address(_TICKETS)
        pid = code.call("getpid").truncate_to_int()
        with code.emit_when(pool.update_atomic(Pool.USER_PID, "xchg", pid).differs_from(pid)):
            claimed_count = code.create_variable(code.call(start_workers, pid, useful_workers))
            loop = initialize_loop(code.get_symbol_address(_SHARED_LOOP))
            with code.emit_for(claimed_count.value):
                code.call("sem_post", tickets)
            code.call(run_iterations, loop)
            with code.emit_while(lambda: _try_acquire(code, tickets)):
                claimed_count.value -= 1
            with code.emit_for(claimed_count.value):
                code.call(acquire_semaphore, code.get_symbol_address(_FINISHED_WORKERS))
            pool.update_atomic(Pool.USER_PID, "xchg", 0)
            code.emit_return()
    code.call(run_iterations, initialize_loop(code.allocate_stack_words(len(Loop))))
