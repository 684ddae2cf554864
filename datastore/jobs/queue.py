"""One fair, bounded queue of background work."""

import logging
import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from motifnest.datastore.jobs.limits import Limits
from motifnest.datastore.store.run import LOCAL
from motifnest.engine.runtime.errors import Cancelled, InputError
from motifnest.engine.runtime.tasks import CORES, Progress, threads

QUICK_SECONDS = 2.0  # a job that has run for longer gives up its slot, so that quick jobs pass it
LONG_JOBS = 3  # how many such jobs may run beside the slots
RUNNING_PER_VISITOR = 2
HEAD_START_SECONDS = 20.0  # of a visitor's job over their next, which on a first start would share the one compiler
PAUSE_SECONDS = 0.005
KEEP_SECONDS = 600.0  # how long a finished ticket can still be looked up


@dataclass(eq=False)
class Ticket:
    """One piece of work, and everyone who asked for it."""

    key: str
    work: Callable[[Progress], Any] | None
    owners: set[str]
    started: float = 0.0
    ended: float = 0.0
    fraction: float = 0.0
    stage: str = ""
    value: Any = None
    error: str = ""
    finished: threading.Event = field(default_factory=threading.Event)


class FairQueue:
    """Visitors take turns, identical requests compute once, and one core is left to the pages."""

    def __init__(self, limits: Limits, slots: int = max(1, CORES - 1), urgent: Callable[[], bool] = bool) -> None:
        """While `urgent()` is true, jobs pause at their progress reports, for at most half of their time."""
        self._urgent = urgent
        self._limits = limits
        self._slots = slots
        self._tickets: dict[str, Ticket] = {}
        self._waiting: list[Ticket] = []
        self._running: list[Ticket] = []
        self._last_served: dict[str, float] = {}
        self._changed = threading.Condition()
        for _ in range(slots + LONG_JOBS):
            threading.Thread(target=self._serve, name="job", daemon=True).start()

    def submit(self, key: str, owner: str, work: Callable[[Progress], Any]) -> Ticket:
        """Queue `work(progress)`, or join the unfinished ticket with the same key."""
        with self._changed:
            self.check_room(key, owner)
            ticket = self._tickets.get(key)
            if ticket is None or ticket.ended or not ticket.owners:
                ticket = self._tickets[key] = Ticket(key, work, set())
                self._waiting.append(ticket)
            ticket.owners.add(owner)
            self._changed.notify()
            return ticket

    def check_room(self, key: str, owner: str) -> None:
        with self._changed:
            own = sum(owner in ticket.owners and ticket.key != key for ticket in self._waiting + self._running)
            if owner != LOCAL and own >= self._limits.jobs_a_visitor:
                raise InputError(f"You have {own} jobs under way, the most that a visitor may. Wait, or cancel one.")
            if len(self._waiting) >= self._limits.queue_length:
                raise InputError("The server's queue is full. Try again in a minute.")

    def ticket(self, key: str) -> Ticket | None:
        return self._tickets.get(key)

    def under_way(self, key: str, owner: str) -> bool:
        """Whether an owner waits for unfinished work with this key."""
        ticket = self.ticket(key)
        return bool(ticket and not ticket.ended and owner in ticket.owners)

    def cancel(self, key: str, owner: str) -> None:
        """Withdraw one owner. The work stops when nobody is left who wants it."""
        with self._changed:
            if ticket := self._tickets.get(key):
                ticket.owners.discard(owner)
                if not ticket.owners and ticket in self._waiting:
                    self._waiting.remove(ticket)
                    self._close(ticket)

    def position(self, ticket: Ticket) -> int:
        """1 for the ticket that starts next, and 0 for one that has started."""
        with self._changed:
            return self._order().index(ticket) + 1 if ticket in self._waiting else 0

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._running)

    def _order(self) -> list[Ticket]:
        """Everyone's first ticket comes before anyone's second, and who was served last comes last."""
        ahead = Counter(owner for ticket in self._running for owner in ticket.owners)
        turns = {}
        for ticket in self._waiting:
            turns[ticket] = min((ahead[owner], self._last_served.get(owner, 0.0)) for owner in ticket.owners)
            ahead.update(ticket.owners)
        return sorted(self._waiting, key=turns.__getitem__)

    def _next(self) -> Ticket | None:
        if sum(time.monotonic() - ticket.started < QUICK_SECONDS for ticket in self._running) >= self._slots:
            return None
        return next((ticket for ticket in self._order() if any(map(self._may_start, ticket.owners))), None)

    def _may_start(self, owner: str) -> bool:
        ages = [time.monotonic() - ticket.started for ticket in self._running if owner in ticket.owners]
        return all(age > HEAD_START_SECONDS for age in ages) and (owner == LOCAL or len(ages) < RUNNING_PER_VISITOR)

    def _serve(self) -> None:
        while True:
            with self._changed:
                while (ticket := self._next()) is None:
                    self._changed.wait(QUICK_SECONDS / 8 if self._waiting else None)
                self._waiting.remove(ticket)
                ticket.started = time.monotonic()
                self._last_served |= dict.fromkeys(ticket.owners, ticket.started)
                crowded = any(other.owners != ticket.owners for other in self._waiting + self._running)
                self._running.append(ticket)
                self._changed.notify()
            with threads(1 if crowded else CORES):
                self._work(ticket)
            with self._changed:
                self._running.remove(ticket)
                self._close(ticket)

    def _work(self, ticket: Ticket) -> None:
        paused = 0.0

        def progress(fraction: float, stage: str) -> None:
            nonlocal paused
            while 2 * paused < time.monotonic() - ticket.started and self._urgent():
                time.sleep(PAUSE_SECONDS)
                paused += PAUSE_SECONDS
            if not ticket.owners:
                raise Cancelled
            allowed = math.inf if LOCAL in ticket.owners else self._limits.job_seconds
            if time.monotonic() - ticket.started > allowed:
                raise InputError(
                    f"The job passed this server's limit of {allowed} seconds. "
                    "Use less data or a smaller search, or run MotifNest on your own computer."
                )
            ticket.fraction, ticket.stage = fraction, stage or ticket.stage

        try:
            assert ticket.work
            ticket.value = ticket.work(progress)
        except Cancelled:
            pass
        except Exception as error:
            ticket.error = explain(error)
            if not isinstance(error, InputError):
                logging.getLogger(__name__).exception("A job failed")

    def _close(self, ticket: Ticket) -> None:
        ticket.work = None  # it holds the data set
        ticket.ended = time.monotonic()
        ticket.finished.set()
        recent = ticket.ended - KEEP_SECONDS
        self._tickets = {key: t for key, t in self._tickets.items() if not t.ended or t.ended > recent}
        self._last_served = {owner: when for owner, when in self._last_served.items() if when > recent}


def explain(error: BaseException) -> str:
    """What a user is told of an error. The text of an unforeseen one may hold paths or another's data."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The job ran out of memory. Use a part of the data, or a larger computer."
    return f"The job stopped on a fault in MotifNest ({type(error).__name__}). The server's log has the details."
