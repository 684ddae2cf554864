"""Running a benchmark: its data, its stored cells, and where the missing ones are computed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Any

from motifnest.datastore.downloads.geo import local_source
from motifnest.datastore.downloads.tompa import tompa_sets
from motifnest.datastore.jobs.cluster import cluster, processes
from motifnest.datastore.jobs.limits import Limits
from motifnest.datastore.store.database import StoreError
from motifnest.datastore.store.run import LOCAL
from motifnest.datastore.store.store import Store
from motifnest.engine.api import read_input
from motifnest.engine.benchmarks.cells import MotifCell, SnpCell, motif_cell, snp_cell
from motifnest.engine.benchmarks.grid import assemble, describe, entries, estimated_seconds
from motifnest.engine.benchmarks.imported import read_result
from motifnest.engine.benchmarks.result import Benchmark
from motifnest.engine.benchmarks.settings import SUITES, BenchmarkSettings, chosen
from motifnest.engine.benchmarks.suites import BUILT_IN, planted_set, read_sequence_sets, simulated_set
from motifnest.engine.formats.source import MEGABYTE, Source, name_of
from motifnest.engine.jobs.sequence_inputs import sequences_from
from motifnest.engine.runtime.codec import fingerprint
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.executors import spread
from motifnest.engine.runtime.stored import dump, load
from motifnest.engine.runtime.tasks import CORES, Progress, silent, threads
from motifnest.engine.runtime.version import engine_version

# Below this many CPU seconds, starting other processes costs more than they save.
PROCESS_SECONDS = 10


def run_benchmark(
    suite: str,
    files: Sequence[Source] = (),
    settings: BenchmarkSettings | None = None,
    *,
    imports: Sequence[Source] = (),
    reading: Mapping[str, Any] | None = None,
    cache: bool = True,
    workers: int = CORES,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Benchmark:
    """A suite's comparison. `reading` holds the keywords that read a study."""
    settings = settings or BenchmarkSettings()
    chosen(settings.method, SUITES[suite].methods, "method")
    data = load_suite(suite, files, settings, reading, progress)
    with cluster(scheduler) if scheduler else local_workers(suite, data, settings, workers):
        return compare(suite, data, settings, imports, Store() if cache else None, LOCAL, progress)


def load_suite(
    suite: str,
    files: Sequence[Source],
    settings: BenchmarkSettings,
    reading: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """A suite's data sets, by name."""
    if SUITES[suite].takes_data and not files:
        raise InputError(f"The suite {suite} needs files: {SUITES[suite].summary}.")
    if suite == "study":
        return {name_of(files[0]): read_input("classify", *map(local_source, files), **reading or {})}
    if suite == "sequences":
        sets = read_sequence_sets(files, sequences_from)
        return {name: sets[name] for name in chosen(settings.sets, sets, "data set")}
    if len(files) > (suite == "tompa"):
        raise InputError(
            f"The suite {suite} takes {'one folder' if suite == 'tompa' else 'no file'}. Leave the rest out."
        )
    names = chosen(settings.sets, BUILT_IN[suite], "data set")
    if suite == "tompa":
        return tompa_sets(names, str(files[0]) if files else None, progress)
    made: dict[str, Any] = {}
    for name in names:
        progress(0.0, f"Simulating {name}")
        made[name] = planted_set(name) if suite == "planted" else simulated_set(name, settings.max_snps)
    return made


def local_workers(
    suite: str, data: Mapping[str, Any], settings: BenchmarkSettings, count: int
) -> AbstractContextManager[None]:
    """Processes rather than threads, since pymoo's searches and the scoring of sites hold the GIL."""
    seconds = estimated_seconds(suite, [describe(*each) for each in data.items()], settings)
    return processes(count) if count > 1 and seconds > PROCESS_SECONDS else threads(count)


def compare(
    suite: str,
    data: Mapping[str, Any],
    settings: BenchmarkSettings,
    imports: Sequence[Source] = (),
    store: Store | None = None,
    owner: str = LOCAL,
    progress: Progress = silent,
) -> Benchmark:
    """Compute the cells that the store lacks, storing each as it ends, and add all of them up."""
    task, kind = (motif_cell, MotifCell) if SUITES[suite].of_motifs else (snp_cell, SnpCell)
    if imports and not SUITES[suite].of_motifs:
        raise InputError("Only a motif suite can score a MEME or STREME result. Leave the import out.")
    imported = [read_result(source, data) for source in imports]
    if len({(each.set, each.tool) for each in imported}) < len(imported):
        raise InputError("Two imported results are from one tool on one data set. Import one of them.")

    grid = entries(suite, [describe(*each) for each in data.items()], settings)
    hashes = {name: fingerprint(each) for name, each in data.items()}
    # Cells of one's own data are keyed by their owner, so that nobody learns what another has uploaded.
    scope = owner if SUITES[suite].takes_data else ""
    keys = [fingerprint([engine_version(), scope, hashes[entry.set], entry.task]) for entry in grid]
    unstored: list[str] = []

    @contextmanager
    def sparing_the_work() -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            unstored.append(f"{error} These cells are not all stored, so save the result now.")

    cells: dict[str, Any] = {}
    with sparing_the_work():
        cells = {key: load(content, kind) for key, content in (store.cells(keys) if store else {}).items()}
    missing = list({key: entry for key, entry in zip(keys, grid, strict=True) if key not in cells}.items())

    def keep(index: int, cell: Any) -> None:
        cells[missing[index][0]] = cell
        if store and not unstored:
            with sparing_the_work():
                store.save_cell(missing[index][0], dump(cell), owner)

    def report(share: float, _stage: str) -> None:
        progress(share, f"{len(cells):,} of {total:,} cells")

    total = len(cells) + len(missing)
    spread(task, [(data[entry.set], entry.task) for _, entry in missing], report, keep)
    result = assemble(
        suite, data, settings, [(entry, cells[key]) for key, entry in zip(keys, grid, strict=True)], imported
    )
    return replace(result, notes=(*unstored[:1], *result.notes), provenance={"engine": engine_version()[:12]})


def check_cost(seconds: float, store: Store, limits: Limits) -> None:
    """Refuse a visitor's grid that a shared server has no time or room for."""
    if seconds > limits.job_seconds:
        raise InputError(
            f"This grid would take about {seconds:,.0f} seconds, and this server allows {limits.job_seconds}. "
            "Choose fewer methods, data sets or repeats, or run MotifNest on your own computer."
        )
    if store.bytes_used() > limits.disk_mb * MEGABYTE:
        raise InputError("This server's disk allowance is used up. Try again later.")
