"""The parts that a result is told in. A page and an HTML report lay out the same ones, and all text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import pandas as pd
import plotly.graph_objects as go


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Link:
    text: str
    url: str


@dataclass(frozen=True)
class Picture:
    """An SVG that the engine drew, such as a logo."""

    svg: str
    description: str  # for readers who cannot see it


@dataclass(frozen=True, eq=False)
class Chart:
    title: str  # may be empty
    figure: go.Figure
    caption: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    title: str  # may be empty
    rows: pd.DataFrame
    caption: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)  # by column: printf style, or "percent"
    helps: Mapping[str, str] = field(default_factory=dict)  # by column: what it means


Part: TypeAlias = str | Heading | Link | Picture | Chart | Table  # a plain string is a paragraph


def beyond(summary: str, notes: Iterable[str]) -> tuple[str, ...]:
    """The notes that a summary above them does not already make."""
    return tuple(note for note in notes if note.replace("'", "") not in summary)


def notes_section(notes: Sequence[str]) -> list[Part]:
    return [Heading("Notes"), *notes] if notes else []
