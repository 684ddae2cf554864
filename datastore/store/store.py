"""Runs, their results and data sets, and benchmark cells, in the home folder."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import msgspec

from motifnest.datastore.home import home
from motifnest.datastore.store.database import StoreError, faults, transaction
from motifnest.datastore.store.liveness import is_alive
from motifnest.datastore.store.run import LOCAL, Recipe, Run, Status, new_token
from motifnest.engine.runtime.cache import Cache

_COLUMNS = tuple(each.name for each in fields(Run))


@dataclass(frozen=True)
class Outcome:
    """An encoded result, with its headline and the time that it took."""

    content: bytes
    message: str
    seconds: float


class Store:
    """Every method is one transaction, and raises StoreError where the store cannot serve it."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or home()
        self.path = self.folder / "store.duckdb"

    def runs(self, **equal: str) -> list[Run]:
        """The runs whose columns have the given values, newest first."""
        where = " AND ".join(["true", *(f"{column} = ?" for column in equal)])
        rows = self._read(
            f"SELECT {', '.join(_COLUMNS)} FROM runs WHERE {where} ORDER BY created DESC", *equal.values()
        )
        return [self._as_run(dict(zip(_COLUMNS, row, strict=True))) for row in rows]

    def count(self, owner: str) -> int:
        return int(self._read("SELECT count(*) FROM runs WHERE owner = ?", owner)[0][0])

    def add(self, run: Run, outcome: Outcome | None = None) -> None:
        row = vars(run) | {"recipe": msgspec.json.encode(run.recipe).decode()}
        with transaction(self.path, write=True) as store:
            marks = ", ".join("?" * len(row))
            store.execute(f"INSERT INTO runs ({', '.join(row)}) VALUES ({marks})", list(row.values()))
            self._settle(store, run.key, outcome)

    def finish(self, key: str, outcome: Outcome) -> None:
        """Keep a result, and mark the runs that wait for it as done."""
        with transaction(self.path, write=True) as store:
            self._settle(store, key, outcome)

    def stop(self, key: str, process: str, status: Status, message: str, owner: str | None = None) -> None:
        """End a process's unfinished runs with this key: one owner's, or everyone's."""
        with transaction(self.path, write=True) as store:
            store.execute(
                """UPDATE runs SET status = ?, message = ?
                   WHERE key = ? AND process = ? AND status = 'running' AND owner = coalesce(?, owner)""",
                [status, message, key, process, owner],
            )

    def change(self, run_id: str, **values: str) -> None:
        assignments = ", ".join(f"{column} = ?" for column in values)
        with transaction(self.path, write=True) as store:
            store.execute(f"UPDATE runs SET {assignments} WHERE id = ?", [*values.values(), run_id])

    def delete(self, run_id: str) -> None:
        self._delete("id = ?", run_id)

    def expire(self, before: float) -> None:
        """Delete what visitors made before a time. Local runs never expire."""
        self._delete("owner != ? AND created < ?", LOCAL, before)
        with transaction(self.path, write=True) as store:
            store.execute("DELETE FROM cells WHERE owner != ? AND created < ?", [LOCAL, before])

    def outcome(self, key: str) -> Outcome | None:
        rows = self._read("SELECT content, message, seconds FROM results WHERE key = ?", key)
        return Outcome(*rows[0]) if rows else None

    def has_data(self, data_hash: str) -> bool:
        return self._data_file(data_hash).is_file()

    def data(self, data_hash: str) -> bytes:
        with faults(self.path):
            return self._data_file(data_hash).read_bytes()

    def save_data(self, data_hash: str, content: bytes) -> None:
        """Data sets are files beside the database, since a large one would hold its lock for seconds."""
        draft = self._data_file(f"{data_hash}.{new_token()}")
        with faults(self.path):
            draft.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                draft.write_bytes(content)
                draft.replace(self._data_file(data_hash))
            finally:
                draft.unlink(missing_ok=True)

    def drop_data_unless_used(self, data_hash: str) -> None:
        with transaction(self.path) as store:
            if data_hash and not store.execute("SELECT 1 FROM runs WHERE data = ?", [data_hash]).fetchall():
                for file in self.folder.glob(f"data/{data_hash}*"):
                    file.unlink(missing_ok=True)

    def cells(self, keys: Iterable[str]) -> dict[str, bytes]:
        return dict(self._read("SELECT key, content FROM cells WHERE key IN (SELECT unnest(?))", list(keys) or [""]))

    def save_cell(self, key: str, content: bytes, owner: str = LOCAL) -> None:
        """A cell that the local user computed stays theirs, and so never expires."""
        with transaction(self.path, write=True) as store:
            store.execute(
                """INSERT INTO cells VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
                   SET content = excluded.content, created = excluded.created,
                       owner = if(cells.owner = ?, cells.owner, excluded.owner)""",
                [key, content, owner, time.time(), LOCAL],
            )

    def bytes_used(self) -> int:
        """The size of all that is kept. DuckDB reuses the blocks of deleted rows, so those are not counted."""
        query = "SELECT used_blocks * block_size FROM pragma_database_size() WHERE database_name = 'store'"
        [(used,)] = self._read(query)
        for file in self.folder.glob("*/*"):
            with suppress(FileNotFoundError):  # another thread may rename or delete it
                used += file.stat().st_size
        return int(used)

    def _read(self, query: str, *values: Any) -> list[Any]:
        with transaction(self.path) as store:
            return store.execute(query, values).fetchall()

    def _as_run(self, row: dict[str, Any]) -> Run:
        row["recipe"] = msgspec.json.decode(row["recipe"], type=Recipe)
        run = Run(**row)
        if run.status == "running" and not is_alive(self.folder, run.process):
            return replace(run, status="cut off", message="The program stopped before this run finished.")
        return run

    def _data_file(self, data_hash: str) -> Path:
        return self.folder / "data" / data_hash

    @staticmethod
    def _settle(store: Any, key: str, outcome: Outcome | None) -> None:
        if outcome:
            # A result whose last run was deleted meanwhile is not kept.
            store.execute(
                "INSERT INTO results SELECT $1, $2, $3, $4 WHERE $1 IN (SELECT key FROM runs) ON CONFLICT DO NOTHING",
                [key, outcome.content, outcome.message, outcome.seconds],
            )
        store.execute(
            """UPDATE runs SET status = 'done', message = results.message, seconds = results.seconds
               FROM results WHERE runs.key = results.key AND runs.key = ? AND status = 'running'""",
            [key],
        )

    def _delete(self, where: str, *values: Any) -> None:
        """Delete runs, with the results and data sets that no other run uses."""
        with transaction(self.path, write=True) as store:
            deleted = store.execute(f"DELETE FROM runs WHERE {where} RETURNING data", values).fetchall()
            store.execute("DELETE FROM results WHERE key NOT IN (SELECT key FROM runs)")
        for (data_hash,) in set(deleted):
            self.drop_data_unless_used(data_hash)


@dataclass(frozen=True)
class CellCache(Cache):
    """One owner's benchmark cells, so that nobody learns what another has uploaded."""

    store: Store
    owner: str

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        with suppress(StoreError):
            kept = self.store.cells(self.owner + key for key in keys)
            return {key.removeprefix(self.owner): content for key, content in kept.items()}
        return {}

    def put(self, key: str, content: bytes) -> None:
        with suppress(StoreError):
            self.store.save_cell(self.owner + key, content, self.owner)
