"""The command against a real Dask cluster on loopback.

MOTIFNEST_WHEEL_BIN names the bin folder of an environment with the wheel, to test that in place of this checkout.
"""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from motifnest.datastore.jobs import cluster
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.executors import address_of, perform, spread
from motifnest.engine.snps.validation.permutations import permuted_auc

ROOT = Path(__file__).parents[3]
WHEEL = os.environ.get("MOTIFNEST_WHEEL_BIN")
PYTHON = f"{WHEEL}/python" if WHEEL else sys.executable
COMMAND = [f"{WHEEL}/motifnest"] if WHEEL else [PYTHON, str(ROOT / "cli.py")]
LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


@pytest.fixture
def start(tmp_path):
    """Start a process outside the checkout, and end it with the test."""
    with ExitStack() as stack:

        def launch(*words):
            environment = os.environ | {"PYTHONPATH": "" if WHEEL else str(ROOT)}
            process = subprocess.Popen(words, cwd=tmp_path, env=environment, stdout=subprocess.PIPE)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield launch


def answer(process):
    output, _ = process.communicate(timeout=600)
    assert process.returncode == 0
    return json.loads(
        output, object_hook=lambda fields: {k: v for k, v in fields.items() if k not in ("seconds", "CPU s")}
    )


def test_results_are_identical_and_a_killed_worker_loses_nothing(start, tmp_path):
    file = tmp_path / "scheduler.json"
    start(PYTHON, "-m", "distributed.cli.dask_scheduler", "--port=0", f"--scheduler-file={file}", *LOOPBACK)
    worker = [PYTHON, "-m", "distributed.cli.dask_worker", f"--scheduler-file={file}", "--no-nanny", "--nthreads=1"]
    grid = [*COMMAND, "benchmark", "planted", "--method=mhabbo,random", "--repeats=2", "--generations=5", "--json"]
    shuffles = [*COMMAND, "classify", "example:study", "--method=cbfs", "--folds=2", "--permutations=5", "--json"]
    sets = [*COMMAND, "motifs", "example:lexa", "example:planted", "--count=1", "--json"]
    expected = [answer(start(*words, "--no-cache", "--threads=1")) for words in (grid, shuffles, sets)]

    doomed = start(*worker, *LOOPBACK)
    with Client(scheduler_file=file, set_as_default=False) as client:
        remotely = ["--no-cache", f"--scheduler={client.scheduler.address}"]
        running = start(*grid, *remotely)
        # The only worker dies with a cell under way, and with the only copies of the data sets.
        while not any("on_worker" in key for keys in client.processing().values() for key in keys):
            assert running.poll() is None
            time.sleep(0.02)
        doomed.kill()
    start(*worker, *LOOPBACK)
    assert [answer(running), *(answer(start(*words, *remotely)) for words in (shuffles, sets))] == expected


def test_a_worker_of_another_version_refuses():
    path, _ = address_of(permuted_auc)
    assert "another version" in perform(path, "0" * 64, b"", b"")


def test_a_scheduler_that_goes_away():
    local = LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        processes=False,
    )
    with local, pytest.raises(InputError, match="went away"), cluster.cluster(local.scheduler_address):
        spread(permuted_auc, [(1, 2)], lambda *_: local.close())


def test_no_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"), cluster.cluster(address):
            pass
