"""A request for a run, and its computing, for the command and the dashboard alike."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from motifnest.datastore.jobs.queue import explain
from motifnest.datastore.store.database import StoreError, faults
from motifnest.datastore.store.liveness import this_process
from motifnest.datastore.store.run import LOCAL, Recipe, Run
from motifnest.datastore.store.store import CellCache, Outcome, Store
from motifnest.engine.jobs.registry import JOBS
from motifnest.engine.runtime.cache import caching
from motifnest.engine.runtime.codec import fingerprint
from motifnest.engine.runtime.errors import Cancelled
from motifnest.engine.runtime.settings import Settings
from motifnest.engine.runtime.stored import VERSION, dump, load
from motifnest.engine.runtime.tasks import Progress
from motifnest.engine.runtime.version import engine_version


@dataclass(frozen=True)
class Request:
    job: str
    data: Any
    settings: Settings
    name: str
    files: tuple[str, ...]
    reading: dict[str, Any] = field(default_factory=dict)

    def as_run(self, owner: str) -> Run:
        data_hash = fingerprint(self.data)
        key = fingerprint([self.job, data_hash, self.settings, engine_version()])
        return Run(
            owner, self.name, self.job, Recipe(self.files, self.reading, asdict(self.settings), VERSION), data_hash, key
        )

    def cpu_seconds(self) -> float:
        """The job's own estimate of its work, or 0 where it makes none."""
        estimate = JOBS[self.job].cpu_seconds
        return estimate(self.data, self.settings) if estimate else 0.0

    def compute(self, progress: Progress) -> tuple[Any, Outcome]:
        result, seconds = JOBS[self.job].timed(self.data, self.settings, progress)
        return result, Outcome(dump(result), result.headline(), seconds)


def record(store: Store, run: Run) -> Run:
    """The owner's run with this key, added if there is none. It is done at once if its result is stored."""
    twins = store.runs(owner=run.owner, key=run.key)
    if kept := next((twin for twin in twins if twin.status == "done"), None):
        return kept
    with faults(store.path):
        process = this_process(store.folder)
    if kept := next((twin for twin in twins if twin.status == "running" and twin.process == process), None):
        return kept
    store.add(replace(run, process=process))
    for twin in twins:
        if twin.status != "running":
            store.delete(twin.id)
    return store.runs(id=run.id)[0]


def keep_data(store: Store, run: Run, data: Any) -> None:
    if not store.has_data(run.data):
        store.save_data(run.data, dump(data))


def run_now(request: Request, progress: Progress, warn: Callable[[str], None]) -> tuple[Any, float, bool]:
    """A local run's result, its seconds, and whether it was stored before. A failing store costs no result."""
    store = Store()

    def attempt(step: Callable[[], Any]) -> Any:
        try:
            return step()
        except StoreError as error:
            warn(f"{error} This run is not stored.")
            return None

    run = attempt(lambda: record(store, request.as_run(LOCAL)))
    if run and run.status == "done" and (stored := attempt(lambda: store.outcome(run.key))):
        return load(stored.content, JOBS[request.job].result), stored.seconds, True
    try:
        if run:
            attempt(lambda: keep_data(store, run, request.data))
        with caching(CellCache(store, LOCAL)):
            result, outcome = request.compute(progress)
    except (Exception, KeyboardInterrupt) as error:
        if run:
            stopped = isinstance(error, Cancelled | KeyboardInterrupt)
            values = {"status": "cancelled"} if stopped else {"status": "failed", "message": explain(error)}
            attempt(lambda: store.change(run.id, **values))
        raise
    if run:
        attempt(lambda: store.finish(run.key, outcome))
    return result, outcome.seconds, False
