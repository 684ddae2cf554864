import threading
import time

import pytest

from motifnest.datastore.jobs import queue as queue_module
from motifnest.datastore.jobs.limits import Limits
from motifnest.datastore.jobs.queue import FairQueue
from motifnest.datastore.store.run import LOCAL
from motifnest.engine.runtime.errors import InputError


class Gate:
    """Work that reports progress until it is let go."""

    def __init__(self):
        self.entered, self.open = threading.Event(), threading.Event()

    def __call__(self, progress):
        self.entered.set()
        while not self.open.wait(0.005):
            progress(0.5, "waiting")


@pytest.fixture
def gate():
    made = Gate()
    yield made
    made.open.set()


@pytest.fixture
def blocked(gate, monkeypatch):
    """A queue whose one slot is taken."""
    monkeypatch.setattr(queue_module, "QUICK_SECONDS", 60)
    queue = FairQueue(Limits(queue_length=5), slots=1)
    queue.submit("gate", "first", gate)
    assert gate.entered.wait(10)
    return queue


def finished(*tickets):
    return all(ticket.finished.wait(20) for ticket in tickets)


def test_visitors_take_turns_and_see_their_positions(blocked, gate):
    order = []
    keys = ["a1", "a2", "a3", "b1", "c1"]
    tickets = [blocked.submit(key, key[0], lambda _, key=key: order.append(key)) for key in keys]
    assert [blocked.position(ticket) for ticket in tickets] == [1, 4, 5, 2, 3]
    gate.open.set()
    assert finished(*tickets)
    assert order == ["a1", "b1", "c1", "a2", "a3"]


def test_identical_requests_compute_once_and_outlive_one_cancel(blocked, gate):
    calls = []
    tickets = [blocked.submit("same", owner, lambda _: calls.append(1) or "answer") for owner in "abc"]
    blocked.cancel("same", "a")
    gate.open.set()
    assert finished(*tickets)
    assert (calls, tickets[2].value) == ([1], "answer")


def test_the_queue_and_each_visitors_jobs_are_bounded(blocked):
    for number in range(4):
        blocked.submit(str(number), "a", print)
    with pytest.raises(InputError, match="4 jobs under way"):
        blocked.submit("more", "a", print)
    blocked.submit("last", "b", print)
    with pytest.raises(InputError, match="queue is full"):
        blocked.submit("over", "c", print)
    for key in "0123":
        blocked.cancel(key, "a")
    blocked.cancel("last", "b")


def test_cancel_stops_running_work_and_frees_its_slot(blocked):
    after = blocked.submit("after", "b", lambda _: 7)
    running = blocked.ticket("gate")
    blocked.cancel("gate", "first")
    assert finished(running, after)
    assert (after.value, running.error) == (7, "")


def test_a_heavy_or_failed_job_does_not_stall_the_others(gate, monkeypatch):
    monkeypatch.setattr(queue_module, "QUICK_SECONDS", 0.05)
    queue = FairQueue(Limits(), slots=1)
    heavy = [queue.submit(f"heavy{number}", "a", gate) for number in range(4)]
    failed = queue.submit("failed", "b", lambda _: {}["/a/secret/path"])
    quick = queue.submit("quick", "c", lambda _: 7)
    assert finished(failed, quick)
    assert quick.value == 7
    assert not any(ticket.finished.is_set() for ticket in heavy)
    assert "KeyError" in failed.error
    assert "secret" not in failed.error


def test_only_visitors_have_a_time_limit():
    queue = FairQueue(Limits(job_seconds=0))

    def work(progress):
        time.sleep(0.02)
        progress(1, "")
        return "done"

    visitors, local = queue.submit("v", "visitor", work), queue.submit("l", LOCAL, work)
    assert finished(visitors, local)
    assert "limit of 0 seconds" in visitors.error
    assert local.value == "done"


def test_long_jobs_in_every_place_give_way_to_a_quick_one_and_still_end(gate, monkeypatch):
    monkeypatch.setattr(queue_module, "QUICK_SECONDS", 0.05)
    queue = FairQueue(Limits(), slots=1)
    long = [queue.submit(owner, owner, gate) for owner in "abcd"]
    assert finished(queue.submit("quick", "e", lambda _: 7))
    assert not any(ticket.finished.is_set() for ticket in long)
    gate.open.set()
    assert finished(*long)
    assert [ticket.error for ticket in long] == [""] * 4


def test_reading_goes_ahead_of_waiting_jobs(blocked, gate):
    job, reading = blocked.submit("job", "a", print), blocked.submit("read", "b", print, first=True)
    assert (blocked.position(reading), blocked.position(job)) == (1, 2)
