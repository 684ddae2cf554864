"""A store in which 2,000 runs are kept and expire in turn, and a worker that is killed at random moments."""

import random
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import psutil

from motifnest.datastore.jobs import workers
from motifnest.datastore.jobs.limits import Limits
from motifnest.datastore.jobs.request import Request
from motifnest.datastore.service import Service
from motifnest.datastore.store.files import bytes_in
from motifnest.datastore.store.store import Store
from motifnest.engine import FrontSettings, read_input
from tests.datastore.helpers import ended
from tests.speed.measure import print_table

RUNS, KEPT, SWEEP_EVERY, ROW_EVERY = 2_000, 100, 20, 400
KILLS = 20


def request(number):
    """A small job whose data, name and result are its own."""
    data = read_input("front", "example:lexa")
    data = replace(data, names=tuple(f"{name}-{number}" for name in data.names))
    settings = FrontSettings(seed=number, method="random", generations=1, shuffles=0)
    return Request("front", data, settings, f"{number}.fasta", (f"{number}.fasta",))


def expiring(service):
    started, rows, seconds, me = [], [], [], psutil.Process()
    for number in range(1, RUNS + 1):
        owner, start = f"visitor-{number % 50}", time.perf_counter()
        run = ended(service, service.start(request(number), owner))
        assert service.result(run) and run in service.runs(owner)
        seconds.append(time.perf_counter() - start)
        started.append(run.created)
        if number % SWEEP_EVERY == 0 and number > KEPT:
            service.store.expire(started[-KEPT])
        if number % ROW_EVERY == 0:
            memory = sum(each.memory_info().rss for each in (me, *me.children())) / 1e6
            row = {"Runs": number, "Disk (MB)": bytes_in(service.store.folder) / 1e6, "Memory (MB)": memory}
            rows.append(row | {"Start to result, median (ms)": 1000 * sorted(seconds[-ROW_EVERY:])[ROW_EVERY // 2]})
    print_table(rows)


def killing(service):
    """Half of the kills fall in a worker's start, and half around a short job and its reply."""
    chance, ends = random.Random(1), []
    for number in range(KILLS):
        run = service.start(request(number), "visitor")
        time.sleep(chance.uniform(0, 0.02))
        for worker in list(workers._all):
            worker.kill()
        ends.append(ended(service, run).status)
        assert ended(service, service.start(request(number), "visitor")).status == "done"
        if number % 2:
            for worker in list(workers._all):
                worker.kill()
    print({status: ends.count(status) for status in set(ends)}, "and each was then done when it was asked for again.")


if __name__ == "__main__":
    parts = {"expiring": expiring, "killing": killing}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as home:
            parts[name](Service(Store(Path(home)), Limits()))
