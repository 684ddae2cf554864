"""Transactions on the DuckDB file, which threads and processes take turns to hold."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from motifnest.datastore.store.schema import MIGRATIONS
from motifnest.engine.runtime.errors import InputError

LOCK_WAIT_SECONDS = 20.0

# Attaching the file to one in-memory database takes 1 ms, where a new connection takes 15.
_connection = duckdb.connect(
    config={
        "storage_compatibility_version": "v1.4.0",
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "threads": 1,
    }
)
_turn = threading.Lock()


class StoreError(InputError):
    """The store cannot be read or written. What it holds is left as it was."""


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
    """The store at its newest version, for one block that takes effect whole or not at all."""
    with _turn, faults(path):
        if not path.exists():
            _create(path)
        with _attached(path, write):
            version = _version(path)
            if version == len(MIGRATIONS):
                yield _connection
                return
        with _attached(path, write=True):
            _migrate(_version(path))
            yield _connection


@contextmanager
def faults(path: Path) -> Iterator[None]:
    """Turn a failure of the disk or of DuckDB into a message that names the cause and the fix."""
    try:
        yield
    except (OSError, duckdb.Error) as error:
        text = str(error).lower()
        if any(sign in text for sign in ("no space", "quota", "too large")):
            problem = "cannot grow, as the disk is full. Free some space"
        elif any(sign in text for sign in ("read-only", "permission denied", "not a directory", "file exists")):
            problem = "cannot be written. Set MOTIFNEST_HOME to a folder that you can write to"
        elif _is_locked(error):
            problem = "is held open by another program. Close that program"
        elif "newer version" in text or "version number" in text:
            problem = "is from a newer release. Upgrade MotifNest"
        else:
            problem = "is damaged, and was left as it is. Restore a backup, or move it away to start a new one"
        raise StoreError(f"The store ({path.name} in MOTIFNEST_HOME) {problem}.") from error


def _is_locked(error: Exception) -> bool:
    return "could not set lock" in str(error).lower() or "already open in" in str(error)


@contextmanager
def _attached(path: Path, write: bool) -> Iterator[None]:
    quoted = str(path).replace("'", "''")
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            _connection.execute(f"ATTACH '{quoted}' AS store (TYPE duckdb, READ_ONLY {not write})")
            break
        except duckdb.IOException as error:
            if not _is_locked(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    try:
        _connection.execute("USE store; BEGIN")
        try:
            yield
        except BaseException:
            _connection.execute("ROLLBACK")
            raise
        _connection.execute("COMMIT")
    finally:
        _connection.execute("USE memory; DETACH store")


def _create(path: Path) -> None:
    """Build the store under another name first, so that a kill or a full disk leaves no half-made one."""
    from filelock import FileLock

    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock"), timeout=LOCK_WAIT_SECONDS):
        if not path.exists():
            draft = path.with_suffix(".new")
            for leftover in path.parent.glob(f"{draft.name}*"):
                leftover.unlink()
            with _attached(draft, write=True):
                _migrate(0)
            with _attached(draft, write=True):
                _connection.execute("CHECKPOINT store")
            draft.replace(path)


def _version(path: Path) -> int:
    [(version,)] = _connection.execute("SELECT max(number) FROM version").fetchall()
    if version > len(MIGRATIONS):
        raise StoreError(f"The store ({path.name} in MOTIFNEST_HOME) is from a newer release. Upgrade MotifNest.")
    return int(version)


def _migrate(version: int) -> None:
    for number, migration in enumerate(MIGRATIONS[version:], version + 1):
        _connection.execute(migration)
        _connection.execute("INSERT INTO version VALUES (?)", [number])
