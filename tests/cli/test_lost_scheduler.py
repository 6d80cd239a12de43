"""A Dask scheduler that stops during a run. The tests start their own, on the loopback interface."""

import json
import signal
import subprocess
import sys

import pytest

from eqsat.compare.orders import compare
from eqsat.support import parallel
from tests.manuals import EXAMPLES

dask = pytest.importorskip("dask")
pytest.importorskip("distributed")

CLUSTER_SCRIPT = """
import distributed, sys
with distributed.LocalCluster(
    n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None,
    scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
) as cluster:
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def cluster():
    """Yield the process of a scheduler and its worker, and the address. Closing its stdin shuts it down."""
    command = [sys.executable, "-c", CLUSTER_SCRIPT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            with dask.config.set({"distributed.comm.timeouts.connect": "3s"}):
                yield process, process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.mark.parametrize("is_graceful", [False, True])
def test_finished_tasks_are_kept(cluster, monkeypatch, is_graceful):
    process, address = cluster

    def stop_scheduler(_):
        if is_graceful:
            process.stdin.close()
        else:
            process.send_signal(signal.SIGKILL)

    def sleep_for(seconds):
        import time

        time.sleep(seconds)
        return seconds

    # The progress bar advances when a result has arrived.
    monkeypatch.setattr("tqdm.tqdm.update", stop_scheduler)
    finished = parallel.run_tasks(sleep_for, [0.2] * 200, cluster=address)
    assert 0 < len(finished.results) < 200
    assert set(finished.results.values()) == {0.2}
    assert finished.interrupted
    assert finished.cluster_error.startswith(f"error: lost the Dask scheduler at {address}")


def test_orders_prints_the_finished_batches(cluster, monkeypatch, run_command):
    process, address = cluster

    def run_tasks_and_stop_scheduler(*arguments, **options):
        finished = parallel.run_tasks(*arguments, **options)
        process.kill()
        process.wait()
        return finished

    monkeypatch.setattr(compare, "run_tasks", run_tasks_and_stop_scheduler)
    status, out, err = run_command("orders", EXAMPLES / "unused-result.mlir", "--json", "--cluster", address)
    (report,) = json.loads(out)
    assert (status, report["interrupted"], [entry["kind"] for entry in report["ranking"]]) == (1, True, ["joint"])
    assert f"error: lost the Dask scheduler at {address}" in err
