"""What an input panel hands to its page."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from motifnest.engine.formats.source import Source


@dataclass(frozen=True)
class File:
    """A file under the name that a command would give it. `version` changes when its content does."""

    name: str
    version: Any
    source: Callable[[], Source]


@dataclass(frozen=True)
class Chosen:
    """A data set, and how a command or a script would read it."""

    data: Any
    name: str
    files: tuple[str, ...]  # such as ("calls.csv",) or ("example:crp",)
    reading: dict[str, Any] = field(default_factory=dict)  # the reader's keywords, such as {"label": "status"}
