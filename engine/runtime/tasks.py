"""Progress, cancelling, and independent tasks on one bounded pool of threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Called with the fraction of the work that is done and a short name of the stage. It may raise Cancelled.
Progress = Callable[[float, str], None]

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_pool = ThreadPoolExecutor(max(1, CORES - 1), thread_name_prefix="task")
_threads: ContextVar[int] = ContextVar("threads", default=CORES)


def silent(fraction: float, stage: str) -> None:
    """The progress callback of a job that nobody watches."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The callback of a step that takes the job from one fraction to another."""
    return lambda fraction, stage: progress(start + fraction * (end - start), stage)


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Use at most this many threads for the jobs started inside the block."""
    token = _threads.set(max(1, count))
    try:
        yield
    finally:
        _threads.reset(token)


def ahead(call: Callable[[], Outcome]) -> Callable[[], Outcome]:
    """Start a short call on a spare thread, if the job may use every core, and give a function for its outcome."""
    if not _threads.get() == CORES > 1:
        return call
    future = _pool.submit(call)
    return lambda: call() if future.cancel() else future.result()


def run_tasks(
    task: Callable[[Item, Progress], Outcome], items: Iterable[Item], progress: Progress = silent
) -> list[Outcome]:
    """Run `task(item, progress)` for each item, and give the outcomes in the items' order.

    The calling thread works too, so a job advances even while other jobs fill the pool, and tasks may call
    `run_tasks` themselves. The first error stops the other tasks at their next progress call.
    """
    work = list(items)
    outcomes: list[Any] = [None] * len(work)
    fractions = [0.0] * len(work)
    waiting = iter(range(len(work)))
    errors: list[BaseException] = []
    allowed = _threads.get()
    done = 0.0

    def reporter(index: int) -> Progress:
        def report(fraction: float, stage: str) -> None:
            nonlocal done
            if errors:
                raise errors[0]
            done += fraction - fractions[index]
            fractions[index] = fraction
            progress(min(1.0, done / len(work)), stage)

        return report

    def drain() -> None:
        try:
            with threads(allowed if allowed == CORES or len(work) == 1 else 1):
                for index in waiting:
                    report = reporter(index)
                    outcomes[index] = task(work[index], report)
                    report(1.0, "")
        except BaseException as error:
            errors.append(error)

    helpers = [_pool.submit(drain) for _ in range(min(allowed, len(work)) - 1)]
    drain()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    if errors:
        raise errors[0]
    return outcomes
