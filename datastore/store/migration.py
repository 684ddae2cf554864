"""A store of version 1, which kept results and cells inside the database, as one of today's version."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from motifnest.datastore.store.files import CELLS, DATA, RESULTS, write_whole
from motifnest.datastore.store.schema import as_run, insert_facts, insert_runs, select
from motifnest.engine.jobs.registry import JOBS
from motifnest.engine.runtime.facts import facts_of
from motifnest.engine.runtime.stored import load

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def from_version_1(database: DuckDBPyConnection, home: Path) -> None:
    """Fill the new tables from the database `store`, which is only read. It can start over after a kill."""
    runs = [as_run(row) for row in select(database, "FROM store.runs")]
    jobs = {run.key: run.job for run in runs}
    for (key,) in database.execute("SELECT key FROM store.results SEMI JOIN store.runs USING (key)").fetchall():
        # One at a time, as all of them may not fit in memory.
        [(content,)] = database.execute("SELECT content FROM store.results WHERE key = ?", [key]).fetchall()
        write_whole(home / RESULTS / key, content)
        with suppress(ValueError, LookupError, TypeError):  # one damaged result must not hold back the others
            insert_facts(database, key, facts_of(load(content, JOBS[jobs[key]].result)))
    cells = database.execute("SELECT key, content FROM store.cells")
    while cell := cells.fetchone():
        write_whole(home / CELLS / "version-1" / cell[0], cell[1])
    sized = (
        replace(run, result_bytes=_size(home / RESULTS / run.key), data_bytes=_size(home / DATA / run.data))
        for run in runs
    )
    insert_runs(database, sized)


def _size(file: Path) -> int:
    return file.stat().st_size if file.is_file() else 0
