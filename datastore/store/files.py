"""The large and personal values, as files beside the database, where deleting one frees its space."""

import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from motifnest.datastore.store.run import new_token
from motifnest.engine.runtime.cache import Cache
from motifnest.engine.runtime.codec import fingerprint

RESULTS, DATA, CELLS = "results", "data", "cells"
_OURS = (RESULTS, DATA, CELLS, "live", "downloads", "genomes", "launch", "store")


def write_whole(file: Path, content: bytes) -> None:
    """Write a private file whole or not at all. Its draft's name starts with its own, for `remove` to find."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.{new_token()}")
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def remove(folder: Path, names: Iterable[str]) -> None:
    """Delete the named files or folders, and any drafts of them."""
    unwanted = set(names)
    for entry in list(folder.iterdir()) if unwanted and folder.is_dir() else ():
        if entry.name.partition(".")[0] in unwanted:
            shutil.rmtree(entry, ignore_errors=True) if entry.is_dir() else entry.unlink(missing_ok=True)


def bytes_in(folder: Path) -> int:
    total = 0
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):  # another thread may rename or delete it
            total += file.stat().st_size
    return total


def make_private(home: Path) -> None:
    """Close the home folder to other accounts. Where it also holds others' files, close only our entries."""
    with suppress(OSError):
        entries = list(home.iterdir())
        ours = [entry for entry in entries if entry.name.partition(".")[0] in _OURS]
        for path in [home, *ours] if len(ours) == len(entries) else ours:
            if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
                path.chmod(mode & 0o700)


def read_cells(home: Path, names: Iterable[str]) -> dict[str, bytes]:
    """The named benchmark cells, from whichever run keeps them."""
    wanted, found = set(names), {}
    for file in home.glob(f"{CELLS}/*/*"):
        if file.name in wanted and file.name not in found:
            with suppress(OSError):
                found[file.name] = file.read_bytes()
    return found


@dataclass(frozen=True)
class CellCache(Cache):
    """A run keeps its own copy of each cell that it uses, so that a cell lasts just as long as its runs do."""

    home: Path
    key: str  # of the run's result
    owner: str  # nobody gets another's cells, and so nobody learns what another has uploaded

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        names = {self._file(key).name: key for key in keys}
        found = {names[name]: content for name, content in read_cells(self.home, names).items()}
        for key, content in found.items():
            if not self._file(key).exists():
                self.put(key, content)
        return found

    def put(self, key: str, content: bytes) -> None:
        with suppress(OSError):
            write_whole(self._file(key), content)

    def _file(self, key: str) -> Path:
        return self.home / CELLS / self.key / fingerprint([self.owner, key])
