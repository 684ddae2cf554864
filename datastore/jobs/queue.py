"""One fair, bounded queue of background work."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from motifnest.datastore.jobs.limits import ELSEWHERE, Limits
from motifnest.datastore.jobs.work import logged
from motifnest.datastore.jobs.workers import COMPILING, WorkerLost
from motifnest.datastore.store.run import LOCAL
from motifnest.engine.runtime.errors import Cancelled, InputError
from motifnest.engine.runtime.tasks import CORES, Progress

QUICK_SECONDS = 3.0  # a job that has run for longer gives up its slot, so that quick jobs pass it
LONG_JOBS = 2  # how many such jobs may run beside the slots
COMPILE_SECONDS = 30.0  # up to this age, a job that compiles keeps its slot: others would only compile beside it
READS_PER_VISITOR = 2


@dataclass(eq=False)
class Ticket:
    """One piece of work, and everyone who asked for it."""

    key: str
    work: Callable[[Progress], Any] | None
    then: Callable[["Ticket"], None] | None  # records its end, before anyone sees it as finished
    first: bool  # whether it goes ahead of waiting jobs, as a page waits for it
    owners: set[str] = field(default_factory=set)
    started: float = 0.0
    compiled: float = 0.0  # when it was last seen compiling
    long: bool = False  # whether it was made to give way, and so starts over when a place for long jobs is free
    giving_way: bool = False
    over: bool = False
    fraction: float = 0.0
    stage: str = ""
    value: Any = None
    error: str = ""
    interrupted: bool = False  # whether its error is that its worker was lost
    finished: threading.Event = field(default_factory=threading.Event)

    def holds_slot(self) -> bool:
        since = min(max(self.started, self.compiled), self.started + COMPILE_SECONDS)
        return not self.long and time.monotonic() - since < QUICK_SECONDS

    def take(self) -> Any:
        """The value, which the ticket then no longer holds."""
        value, self.value = self.value, None
        return value

    def wait(self) -> Any:
        self.finished.wait()
        if self.error:
            raise InputError(self.error)
        return self.take()


class _GiveWay(Exception):
    """Stops a long job, to start it again later."""


class FairQueue:
    """Visitors take turns, identical requests compute once, and one core is left to the pages."""

    def __init__(self, limits: Limits, slots: int = max(1, CORES - 1)) -> None:
        self._limits = limits
        self._slots = slots
        self._places = slots + LONG_JOBS
        self._tickets: dict[str, Ticket] = {}
        self._waiting: list[Ticket] = []
        self._running: list[Ticket] = []
        self._last_served: dict[str, float] = {}
        self._positions: dict[Ticket, int] = {}
        self._changed = threading.Condition()
        threading.Thread(target=self._dispatch, name="queue", daemon=True).start()

    def submit(
        self,
        key: str,
        owner: str,
        work: Callable[[Progress], Any],
        then: Callable[[Ticket], None] | None = None,
        *,
        first: bool = False,
        checked: bool = False,
    ) -> Ticket:
        """Queue `work(progress)`, or join the unfinished ticket with the same key. `checked` skips `check_room`."""
        with self._changed:
            if not checked:
                self.check_room(key, owner, first)
            ticket = self._tickets.get(key)
            if ticket is None or ticket.over or not ticket.owners:
                ticket = self._tickets[key] = Ticket(key, work, then, first)
                self._waiting.append(ticket)
            ticket.owners.add(owner)
            self._notify()
            return ticket

    def check_room(self, key: str, owner: str, first: bool = False) -> None:
        with self._changed:
            alike = [each for each in self._waiting + self._running if each.first == first and each.key != key]
            own = sum(owner in ticket.owners for ticket in alike)
            if first and own >= READS_PER_VISITOR:
                raise InputError("Your other files are still being read. Try again when they are.")
            if owner != LOCAL and own >= self._limits.jobs_a_visitor:
                raise InputError(f"You have {own} jobs under way, the most that a visitor may. Wait, or cancel one.")
            if sum(not ticket.started for ticket in alike) >= self._limits.queue_length:
                raise InputError("The server's queue is full. Try again in a minute.")

    def ticket(self, key: str) -> Ticket | None:
        """The unfinished work with this key."""
        return self._tickets.get(key)

    def under_way(self, key: str, owner: str) -> bool:
        """Whether an owner waits for unfinished work with this key."""
        ticket = self.ticket(key)
        return bool(ticket and owner in ticket.owners)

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
            return self._order().get(ticket, 0)

    def is_crowded(self, owner: str) -> bool:
        """Whether anyone else has work here."""
        with self._changed:
            return any(ticket.owners - {owner} for ticket in self._waiting + self._running)

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._running)

    def _notify(self) -> None:
        self._positions = {}
        self._changed.notify()

    def _order(self) -> dict[Ticket, int]:
        """Everyone's first ticket comes before anyone's second, and who was served last comes last."""
        if not self._positions:
            ahead = Counter(owner for ticket in self._running for owner in ticket.owners)
            turns = {}
            for ticket in self._waiting:
                turn = min((ahead[owner], self._last_served.get(owner, 0.0)) for owner in ticket.owners)
                turns[ticket] = not ticket.first, turn
                ahead.update(ticket.owners)
            self._positions = {ticket: at for at, ticket in enumerate(sorted(turns, key=turns.__getitem__), 1)}
        return self._positions

    def _dispatch(self) -> None:
        with self._changed:
            while True:
                if ticket := self._next():
                    self._waiting.remove(ticket)
                    self._running.append(ticket)
                    ticket.started = time.monotonic()
                    self._last_served |= {} if ticket.first else dict.fromkeys(ticket.owners, ticket.started)
                    self._notify()
                    threading.Thread(target=self._serve, args=[ticket], name="job", daemon=True).start()
                else:
                    self._changed.wait(QUICK_SECONDS / 12 if self._waiting else None)

    def _next(self) -> Ticket | None:
        """The ticket to start now. Where long jobs hold every place, one of them is told to give way to a new one."""
        if sum(each.holds_slot() for each in self._running) >= self._slots:
            return None
        ticket = next(filter(self._may_start, self._order()), None)
        if ticket is None or len(self._running) < self._places:
            return ticket
        if not any(each.giving_way for each in self._running):
            held = Counter(owner for each in self._running for owner in each.owners)

            def loses_least(each: Ticket) -> tuple[float, float]:
                return max((held[owner] for owner in each.owners), default=math.inf), each.started

            if jobs := [each for each in self._running if not each.first]:
                max(jobs, key=loses_least).giving_way = True
        return None

    def _may_start(self, ticket: Ticket) -> bool:
        return not ticket.long or len(self._running) < self._places - 1

    def _serve(self, ticket: Ticket) -> None:
        try:
            assert ticket.work
            ticket.value = ticket.work(self._progress_of(ticket))
        except _GiveWay:
            with self._changed:
                if ticket.owners:
                    ticket.long, ticket.giving_way, ticket.started, ticket.fraction = True, False, 0.0, 0.0
                    self._running.remove(ticket)
                    self._waiting.insert(0, ticket)
                    self._notify()
                    return
        except Cancelled:
            pass
        except WorkerLost:
            ticket.error, ticket.interrupted = "Its worker process was stopped before it finished.", True
        except Exception as error:
            ticket.error = logged(error)
        try:
            with self._changed:
                ticket.over = True
            if ticket.then:
                ticket.then(ticket)
        finally:
            with self._changed:
                self._running.remove(ticket)
                self._close(ticket)

    def _progress_of(self, ticket: Ticket) -> Progress:
        def progress(fraction: float, stage: str) -> None:
            if not ticket.owners:
                raise Cancelled
            allowed = math.inf if LOCAL in ticket.owners else self._limits.job_seconds
            if time.monotonic() - ticket.started > allowed:
                raise InputError(f"This passed this server's limit of {allowed} seconds. {ELSEWHERE}")
            if ticket.giving_way:
                raise _GiveWay
            if stage == COMPILING:
                ticket.compiled = time.monotonic()
            ticket.fraction, ticket.stage = fraction, stage or ticket.stage

        return progress

    def _close(self, ticket: Ticket) -> None:
        ticket.work = ticket.then = None  # they may hold the data set
        if self._tickets.get(ticket.key) is ticket:
            del self._tickets[ticket.key]
        if not self.busy:
            self._last_served = {}
        self._notify()
        ticket.finished.set()
