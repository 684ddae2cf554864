"""What an input panel hands to its page."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class File:
    """A file under the name that a command would give it. `version` changes when its content does."""

    name: str
    version: Any
    source: Callable[[], Any]  # a Source, or what a reader takes in place of one, such as motifs


def identities(files: Iterable[File]) -> list[tuple[str, Any]]:
    return [(file.name, file.version) for file in files]


@dataclass(frozen=True)
class Chosen:
    """A data set, and how a command or a script would read it."""

    data: Any
    name: str
    files: tuple[str, ...]  # such as ("calls.csv",) or ("example:crp",)
    reading: dict[str, Any] = field(default_factory=dict)  # the reader's keywords, such as {"label": "status"}
