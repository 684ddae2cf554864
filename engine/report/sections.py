"""The parts of a SNP result, which a page and a report both lay out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from motifnest.engine.report.document import Block, Heading
from motifnest.engine.report.theme import PALETTE


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    figure: go.Figure
    caption: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    rows: pd.DataFrame
    caption: str = ""


Part = Chart | Table | str


def as_blocks(parts: Iterable[Part]) -> Iterator[Block]:
    for part in parts:
        if isinstance(part, str):
            yield part
        else:
            yield Heading(part.title)
            yield part.figure if isinstance(part, Chart) else part.rows
            yield from filter(None, [part.caption])


def class_colour(label: int) -> str:
    return PALETTE[label % len(PALETTE)]


def class_sizes(classes: Iterable[str], sizes: Iterable[int]) -> str:
    return ", ".join(f"{name}: {size:,}" for name, size in zip(classes, sizes, strict=True))
