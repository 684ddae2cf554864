"""A job that passes a limit, or whose worker dies, ends alone."""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from motifnest.datastore.jobs import workers
from motifnest.datastore.jobs.limits import Limits
from motifnest.datastore.jobs.workers import in_worker
from motifnest.datastore.store.store import Store
from motifnest.engine import read_fasta
from motifnest.engine.formats.source import Upload
from motifnest.engine.runtime.errors import Cancelled, InputError
from motifnest.engine.runtime.tasks import silent
from tests.datastore.helpers import compile_something, ended, endless, hog, process_id, report_forever


def test_a_call_that_stops_when_told_keeps_its_worker():
    def stop(_fraction, stage):
        if stage == "Working":
            raise Cancelled

    before = in_worker(process_id, silent)
    with pytest.raises(Cancelled):
        in_worker(report_forever, stop)
    assert in_worker(process_id, silent) == before


def test_a_worker_says_when_it_compiles():
    stages = []
    assert in_worker(compile_something, lambda _, stage: stages.append(stage)) == 7
    assert workers.COMPILING in stages[:-1] and stages[-1] != workers.COMPILING


def test_reading_is_held_to_the_limits_on_size_memory_and_time(service):
    read = partial(read_fasta, Upload("a.fa", b">a\nACGTACGTACGT\n"))
    assert len(service.read(read, "ann").codes) == 12
    refused = {
        "takes up to 10": (Limits(letters=10), read),
        "keeps 1 per visitor": (Limits(visitor_mb=1), partial(bytes, 2 * 10**6)),
        "550 MB of memory": (Limits(job_mb=550), partial(hog, 550)),
        "limit of 0 seconds": (Limits(job_seconds=0), partial(time.sleep, 60)),
    }
    for message, (limits, call) in refused.items():
        service.limits = service.queue._limits = limits
        with pytest.raises(InputError, match=message):
            service.read(call, "ann")


def test_a_killed_worker_costs_only_its_run_which_can_be_run_again(service, finish, request_of):
    run = service.start(endless(request_of()), "ann")
    while not (busy := [worker for worker in workers._all if worker.busy]):
        time.sleep(0.01)
    other = service.start(request_of(), "bob")
    busy[0].kill()
    assert (ended(service, run).status, ended(service, other).status) == ("cut off", "done")
    assert service.start(endless(request_of()), "ann").status == "running"
    service.cancel(run)
    ended(service, run)
    for idle in workers._idle:
        idle.kill()
        idle._process.join()
    assert finish(request_of(2), "bob").status == "done"


@pytest.mark.parametrize("stop", ["kill", "exit"])
def test_stopping_the_server_cuts_its_run_off_and_leaves_no_worker(stop):
    code = """
import sys, time
from motifnest.datastore.jobs.limits import Limits
from motifnest.datastore.jobs.request import Request
from motifnest.datastore.jobs import workers
from motifnest.datastore.service import Service
from motifnest.datastore.store.store import Store
from motifnest.engine import FrontSettings, read_input
from tests.datastore.helpers import endless
request = Request("front", read_input("front", "example:crp"), FrontSettings(), "a", ("a",))
Service(Store(), Limits()).start(endless(request), "ann")
while not any(worker.busy for worker in list(workers._all)):
    time.sleep(0.01)
print(next(iter(workers._all))._process.pid, flush=True)
sys.stdin.read()
"""
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code], cwd=Path(__file__).parents[3], **pipes) as server:
        worker = psutil.Process(int(server.stdout.readline()))
        server.kill() if stop == "kill" else server.stdin.close()
    deadline = time.monotonic() + 60
    with pytest.raises(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        raise psutil.NoSuchProcess(worker.pid)
    assert [run.status for run in Store().runs()] == ["cut off"]
