"""Runs independent tasks in this process, in a process pool, or on a Dask cluster."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, ProcessPoolExecutor, as_completed, wait
from contextlib import closing
from dataclasses import dataclass

from eqsat.support.errors import EqsatError, ErrorCode, InputError

_WORKER_LOCK = threading.Lock()
_POLL_INTERVAL_SECONDS = 0.5


class WorkerError(EqsatError):
    """A worker process ended before its task did."""

    code = ErrorCode.WORKER_FAILED


class SchedulerUnreachableError(InputError):
    """No Dask scheduler answers at the given address."""

    code = ErrorCode.WORKER_FAILED


class _SchedulerLostError(Exception):
    """The connection to the Dask scheduler ended before the tasks did."""


@dataclass(frozen=True)
class TaskResults[Result]:
    results: dict[int, Result]
    """By task index, in ascending order. Every task has an entry unless `interrupted` is true."""
    interrupted: bool
    """Ctrl-C or a `cluster_error` ended the run early."""
    cluster_error: str | None = None
    """The message, if the connection to the Dask scheduler was lost."""


def run_tasks[Task, Result](
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    *,
    jobs: int = 1,
    cluster: str | None = None,
    label: str = "",
    is_continuation: bool = False,
) -> TaskResults[Result]:
    """Call a module-level function on each task. Ctrl-C or a lost scheduler ends the run, and keeps what has finished.

    `cluster` is the address of a Dask scheduler whose workers have eqsat. A terminal gets a progress bar on stderr.
    If `is_continuation` is true, the caller holds results of earlier tasks, so an unreachable scheduler counts as lost
    and raises no error.
    """
    from tqdm import tqdm

    if cluster is not None:
        completions = _run_on_cluster(function, tasks, cluster)
    elif min(jobs, len(tasks)) > 1:
        completions = _run_in_processes(function, tasks, min(jobs, len(tasks)))
    else:
        completions = ((index, function(task)) for index, task in enumerate(tasks))
    results: dict[int, Result] = {}
    interrupted, cluster_error = False, None
    try:
        with (
            tqdm(total=len(tasks), desc=label, unit="task", leave=False, disable=not sys.stderr.isatty()) as bar,
            closing(completions),
        ):
            for index, result in completions:
                results[index] = result
                bar.update()
    except KeyboardInterrupt:
        interrupted = True
    except (_SchedulerLostError, SchedulerUnreachableError) as error:
        if isinstance(error, SchedulerUnreachableError) and not is_continuation:
            raise
        interrupted = True
        cluster_error = f"error: lost the Dask scheduler at {cluster}; only the finished tasks have results"
    return TaskResults(dict(sorted(results.items())), interrupted, cluster_error)


def _run_exclusively[Task, Result](function: Callable[[Task], Result], task: Task) -> Result:
    """A Dask worker may have several threads, and they cannot share MLIR contexts and compiled rules."""
    with _WORKER_LOCK:
        return function(task)


def _run_in_processes[Task, Result](
    function: Callable[[Task], Result], tasks: Sequence[Task], jobs: int
) -> Generator[tuple[int, Result]]:
    """Yield the index and the result of each task as it finishes."""
    existing_children = multiprocessing.active_children()
    # Spawned, because MLIR and egglog have threads that do not survive a fork. Ctrl-C is for the parent to handle.
    pool = ProcessPoolExecutor(
        jobs, multiprocessing.get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN)
    )
    try:
        indices = {pool.submit(function, task): index for index, task in enumerate(tasks)}
        for future in as_completed(indices):
            yield indices[future], future.result()
    except BaseException as error:
        for child in multiprocessing.active_children():
            if child not in existing_children:
                child.terminate()
        if isinstance(error, BrokenExecutor):
            raise WorkerError("a worker process died; it crashed, was killed or ran out of memory") from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _run_on_cluster[Task, Result](
    function: Callable[[Task], Result], tasks: Sequence[Task], address: str
) -> Generator[tuple[int, Result]]:
    """Yield the index and the result of each task as it finishes."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            "a cluster needs Dask: pip install 'eqsat[cluster]'", code=ErrorCode.MISSING_DEPENDENCY
        ) from None
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SchedulerUnreachableError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            executor = client.get_executor(pure=False)
            pending = {executor.submit(_run_exclusively, function, task): index for index, task in enumerate(tasks)}
            while pending:
                # A future whose result was in transit when the connection ended never completes, so poll the client.
                done, _ = wait(pending, _POLL_INTERVAL_SECONDS, FIRST_COMPLETED)
                for future in done:
                    if not future.cancelled():
                        yield pending.pop(future), future.result()
                if pending and (client.status != "running" or any(future.cancelled() for future in done)):
                    raise _SchedulerLostError
        except distributed.client.ClosedClientError:
            raise _SchedulerLostError from None
        except distributed.KilledWorker:
            raise WorkerError("a task kills the workers that run it; see the cluster's logs") from None
