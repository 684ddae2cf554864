"""A request for a run, from the command and the dashboard alike."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import PurePath
from typing import Any

from motifnest.datastore.jobs.work import StoredRun, explain
from motifnest.datastore.store.faults import StoreError
from motifnest.datastore.store.files import CellCache
from motifnest.datastore.store.run import LOCAL, Outcome, Recipe, Run, printable
from motifnest.datastore.store.store import Store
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
    example: bool = False  # whether the server itself made the data. Only such results are common to its visitors

    def as_run(self, owner: str) -> Run:
        data_hash = fingerprint(self.data)
        key = _key(self.job, self.files if self.example else (data_hash, owner), self.settings)
        recipe = Recipe.of(self.files, self.reading, asdict(self.settings), VERSION)
        return Run(owner, printable(self.name), self.job, recipe, data_hash, key)

    def cpu_seconds(self) -> float:
        """The job's own estimate of its work, or 0 where it makes none."""
        estimate = JOBS[self.job].cpu_seconds
        return estimate(self.data, self.settings) if estimate else 0.0


def run_name(job: str, files: Sequence[str]) -> str:
    """A run is named after its data, which is its last file unless it compares several."""
    if job in ("motifs", "sets") and len(files) > 1:
        return f"{PurePath(files[0]).name} and {len(files) - 1} more"
    return PurePath(files[-1]).name


def _key(job: str, data: tuple[str, ...], settings: Settings) -> str:
    """`data` is its hash and owner, or the names of examples. Those may take longer to make than a job takes."""
    return fingerprint([job, data, settings, engine_version()])


def stored_example(job: str, files: tuple[str, ...], settings: Settings) -> tuple[Any, float, bool] | None:
    """What `run_now` would give for these examples, if the local owner has their result already."""
    store, key = Store(), _key(job, files, settings)
    with suppress(StoreError):
        if store.runs(key=key, owner=LOCAL, status="done") and (stored := store.outcome(key)):
            return load(stored.content, JOBS[job].result), stored.seconds, True
    return None


def history(store: Store, job: str, owner: str) -> list[StoredRun]:
    """The owner's own runs that a job looks through, newest first."""
    if recall := JOBS[job].recall:
        with suppress(StoreError):
            runs = (run for run in store.runs(owner=owner) if run.job in recall.jobs)
            whole = (run for run in runs if store.has_result(run) and store.has_data(run))
            return [StoredRun(run.job, store.result_file(run.key), store.data_file(run.data)) for run in whole]
    return []


def run_now(request: Request, progress: Progress, warn: Callable[[str], None]) -> tuple[Any, float, bool]:
    """A local run's result, its seconds, and whether it was stored before. A failing store costs no result."""
    store, job, run = Store(), JOBS[request.job], request.as_run(LOCAL)
    failures: list[StoreError] = []

    def attempt(step: Callable[[], Any]) -> Any:
        try:
            return None if failures else step()
        except StoreError as error:
            failures.append(error)
            warn(f"{error} This run is not stored.")
            return None

    def begin() -> None:
        kept = store.data_file(run.data)
        content = b"" if kept.is_file() else dump(request.data)
        store.begin(replace(run, data_bytes=len(content) or kept.stat().st_size))
        if content:
            with suppress(StoreError):  # without its data a run still shows; it only cannot be rerun
                store.save_data(run.data, content)

    def leave_copy() -> None:
        if not failures:
            with suppress(StoreError):  # it only makes the next command quicker
                store.leave_copy()

    stored = attempt(lambda: store.outcome(run.key))
    attempt(begin)
    if stored:
        leave_copy()
        return load(stored.content, job.result), stored.seconds, True
    try:
        with caching(CellCache(store.folder, run.key, LOCAL)):
            result, seconds = job.timed(request.data, request.settings, progress)
    except (Cancelled, KeyboardInterrupt):
        attempt(lambda: store.stop(run.key, "cancelled"))
        raise
    except Exception as error:
        message = explain(error)
        attempt(lambda: store.stop(run.key, "failed", message))
        raise
    else:
        attempt(lambda: store.finish(run.key, Outcome.of(result, seconds)))
    finally:
        with suppress(StoreError):  # the run may have been deleted meanwhile
            store.drop_files([run])
    leave_copy()
    return result, seconds, False
