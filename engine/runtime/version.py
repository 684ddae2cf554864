"""The engine's identity, for cache keys: a result is reused only where the same code would compute it."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

NUMERICAL_LIBRARIES = ("numpy", "numba", "scipy", "scikit-learn", "pymoo", "moocore")


@cache
def source_version() -> str:
    """A hash of the engine's source and shipped data, less what only draws results."""
    root = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for file in sorted(root.rglob("*.*")):
        if file.is_file() and not {"__pycache__", "report"} & set(file.relative_to(root).parts):
            digest.update(file.read_bytes())
    return digest.hexdigest()


@cache
def engine_version() -> str:
    """A hash of the source and of the versions of the libraries that its numbers depend on."""
    return hashlib.sha256(" ".join([source_version(), *map(version, NUMERICAL_LIBRARIES)]).encode()).hexdigest()
