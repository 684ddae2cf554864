"""The built-in examples."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from motifnest.engine.runtime.errors import InputError

if TYPE_CHECKING:
    from motifnest.engine.formats.source import Source

EXAMPLE = "example:"  # a file name that starts with this names a built-in example


@dataclass(frozen=True)
class Example:
    """`load` gives Sequences, a list of genes or a Study, and imports what it needs only when it is called."""

    title: str
    description: str
    load: Callable[[], Any]


def is_example(source: Source) -> bool:
    return isinstance(source, str) and source.startswith(EXAMPLE)


def load_example(source: Source, examples: Mapping[str, Example]) -> Any:
    if (key := str(source).removeprefix(EXAMPLE)) not in examples:
        raise InputError(f"This job has no {source}. Choose one of {', '.join(EXAMPLE + name for name in examples)}.")
    return examples[key].load()
