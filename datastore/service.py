"""What the pages may do with runs, on behalf of one owner at a time. Only the local owner sees everyone's."""

import logging
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from motifnest.datastore.jobs.cluster import local_workers
from motifnest.datastore.jobs.limits import Limits
from motifnest.datastore.jobs.queue import FairQueue, explain
from motifnest.datastore.jobs.request import Request, keep_data, record
from motifnest.datastore.store.database import StoreError
from motifnest.datastore.store.run import LOCAL, Run, new_token
from motifnest.datastore.store.run_file import read_run, write_run
from motifnest.datastore.store.store import CellCache, Outcome, Store
from motifnest.engine.api import read_input
from motifnest.engine.examples import is_example
from motifnest.engine.formats.source import MEGABYTE, Source
from motifnest.engine.jobs.registry import JOBS
from motifnest.engine.runtime.cache import caching
from motifnest.engine.runtime.errors import Cancelled, InputError
from motifnest.engine.runtime.stored import load
from motifnest.engine.runtime.tasks import CORES, Progress

DAY_SECONDS = 86_400
SWEEP_SECONDS = 600


class Service:
    def __init__(self, store: Store, limits: Limits, urgent: Callable[[], bool] = bool) -> None:
        self.store = store
        self.limits = limits
        self.queue = FairQueue(limits, urgent=urgent)
        self._starting = threading.Lock()
        self._unsaved: dict[str, tuple[Outcome, str]] = {}
        self._decoded = lru_cache(maxsize=32)(self._decode)

    def start(self, request: Request, owner: str) -> Run:
        """The run that answers a request. It computes in the background, unless its result is stored."""
        run = request.as_run(owner)
        if done := self.store.runs(owner=owner, key=run.key, status="done"):
            return done[0]
        if owner != LOCAL:
            self.limits.check_size(request.data)
            self.limits.check_settings(request.settings)
            self.limits.check_seconds(request.cpu_seconds())
            self._check_space(owner)
        with self._starting:
            self.queue.check_room(run.key, owner)
            run = record(self.store, run)
            if run.status == "running":
                self.queue.submit(run.key, owner, lambda progress: self._work(request, run, progress))
        return run

    def runs(self, owner: str, /, **equal: str) -> list[Run]:
        """The runs that an owner may see, newest first."""
        visible = {} if owner == LOCAL else {"owner": owner}
        return [self._with_unsaved(run) for run in self.store.runs(**equal | visible)]

    def find(self, owner: str, run_id: str) -> Run | None:
        return next(iter(self.runs(owner, id=run_id)), None)

    def shared(self, token: str) -> Run | None:
        return next(iter(self.store.runs(share=token, status="done")), None) if token else None

    def result(self, run: Run) -> Any:
        return self._decoded(run.job, run.key)

    def why_unsaved(self, run: Run) -> str:
        return self._unsaved[run.key][1] if run.key in self._unsaved else ""

    def has_data(self, run: Run) -> bool:
        return self.store.has_data(run.data) or (all(map(is_example, run.recipe.files)) and not run.recipe.reading)

    def data(self, run: Run) -> Any:
        if self.store.has_data(run.data):
            return load(self.store.data(run.data), JOBS[run.job].data)
        if not self.has_data(run):
            raise InputError("This run's data is not kept here. Load its file again.")
        return read_input(run.job, *run.recipe.files)

    def cancel(self, run: Run) -> None:
        with self._starting:
            self.queue.cancel(run.key, run.owner)
            self.store.stop(run.key, run.process, "cancelled", "", owner=run.owner)

    def rename(self, run: Run, name: str) -> None:
        self.store.change(run.id, name=name.strip() or run.name)

    def delete(self, run: Run) -> None:
        self.queue.cancel(run.key, run.owner)
        self.store.delete(run.id)

    def share(self, run: Run) -> None:
        self.store.change(run.id, share=new_token())

    def revoke(self, run: Run) -> None:
        self.store.change(run.id, share="")

    def export(self, run: Run) -> bytes:
        return write_run(run, self._outcome(run.key))

    def import_run(self, source: Source, owner: str) -> Run:
        run, outcome = read_run(source, owner)
        if twins := self.store.runs(owner=owner, key=run.key):
            return twins[0]
        if owner != LOCAL:
            self._check_space(owner)
        self.store.add(run, outcome)
        return self.store.runs(id=run.id)[0]

    def sweep(self) -> None:
        """Delete visitors' data that is past its time."""
        self.store.expire(time.time() - self.limits.keep_days * DAY_SECONDS)

    def keep_sweeping(self) -> None:
        while True:
            try:
                self.sweep()
            except StoreError as error:
                logging.getLogger(__name__).warning("%s", error)
            time.sleep(SWEEP_SECONDS)

    def _check_space(self, owner: str) -> None:
        if self.store.count(owner) >= self.limits.runs_a_visitor:
            raise InputError(f"A visitor may keep {self.limits.runs_a_visitor} runs. Delete some on the Runs page.")
        if self.store.bytes_used() > self.limits.disk_mb * MEGABYTE:
            shutil.rmtree(self.store.folder / "downloads", ignore_errors=True)  # public files, fetched again on request
            if self.store.bytes_used() > self.limits.disk_mb * MEGABYTE:
                raise InputError("This server's disk allowance is used up. Delete some runs, or try again later.")

    def _work(self, request: Request, run: Run, progress: Progress) -> None:
        try:
            with suppress(StoreError):  # without its data a run still shows; it only cannot be rerun
                keep_data(self.store, run, request.data)
            workers = local_workers(CORES if run.owner == LOCAL else 1, request.cpu_seconds())
            with workers, caching(CellCache(self.store, run.owner)):
                _, outcome = request.compute(progress)
        except Cancelled:
            raise
        except Exception as error:
            self.store.stop(run.key, run.process, "failed", explain(error))
            raise
        finally:
            with suppress(StoreError):  # the run may have been deleted while its data was written
                self.store.drop_data_unless_used(run.data)
        try:
            self.store.finish(run.key, outcome)
        except StoreError as error:
            self._unsaved[run.key] = outcome, str(error)

    def _with_unsaved(self, run: Run) -> Run:
        """A run as it stands, where the store could not be told of its end."""
        if run.status == "running":
            if run.key in self._unsaved:
                outcome = self._unsaved[run.key][0]
                return replace(run, status="done", message=outcome.message, seconds=outcome.seconds)
            if (ticket := self.queue.ticket(run.key)) and ticket.error:
                return replace(run, status="failed", message=ticket.error)
        return run

    def _outcome(self, key: str) -> Outcome:
        outcome = self._unsaved[key][0] if key in self._unsaved else self.store.outcome(key)
        if outcome is None:
            raise InputError("This run has been deleted.")
        return outcome

    def _decode(self, job: str, key: str) -> Any:
        return load(self._outcome(key).content, JOBS[job].result)
