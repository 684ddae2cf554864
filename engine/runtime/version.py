"""The engine's identity, for cache keys: a result is reused only where the same code would compute it."""

import hashlib
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path

NUMERICAL_LIBRARIES = ("numpy", "numba", "scipy", "sklearn", "pymoo", "moocore")


@cache
def source_version() -> str:
    """A hash of the engine's source and data, less what only draws results and the results that it ships."""
    digest = hashlib.sha256()
    for folder, folders, files in os.walk(Path(__file__).parents[1]):
        folders[:] = sorted(set(folders) - {"__pycache__", "report", "shipped"})
        for name in sorted(files):
            with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each costs as much)
                digest.update(file.read())
    return digest.hexdigest()


@cache
def engine_version() -> str:
    """A hash of the source and of the installed libraries that its numbers depend on."""
    return hashlib.sha256(" ".join([source_version(), *map(_installed, NUMERICAL_LIBRARIES)]).encode()).hexdigest()


def _installed(library: str) -> str:
    """Text that changes when a library is installed anew. Reading its version would take 4 ms, or its import."""
    spec = find_spec(library)
    assert spec and spec.origin
    status = Path(spec.origin).stat()
    return f"{spec.origin} {status.st_size} {status.st_mtime_ns}"
