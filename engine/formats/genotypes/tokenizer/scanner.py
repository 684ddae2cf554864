"""Delimited text as rows of cells, each with its code and its position in the text."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from motifnest.engine.formats.genotypes.tokenizer.cells import Splitter, copy_as_lines
from motifnest.engine.formats.genotypes.tokenizer.codes import EMPTY
from motifnest.engine.formats.lines import decoded
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import counted


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows of one block of a file. Cell k of the block lies between the bytes `bounds[k]` and `bounds[k + 1]`."""

    name: str
    content: bytes
    codes: np.ndarray  # uint16[cells]
    bounds: np.ndarray  # int32[cells + 1]
    firsts: np.ndarray  # each row's first cell
    widths: np.ndarray
    lines: np.ndarray  # each row's line in the file

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, rows: np.ndarray | slice) -> "Rows":
        return replace(self, firsts=self.firsts[rows], widths=self.widths[rows], lines=self.lines[rows])

    def cells(self, row: int) -> np.ndarray:
        return self.firsts[row] + np.arange(self.widths[row])

    def grid(self, start: int, stop: int) -> np.ndarray:
        """A copy of these columns' codes, as uint16[rows, columns]."""
        windows = np.ndarray((len(self.codes) - (stop - start) + 1, stop - start), np.uint16, self.codes, 0, (2, 2))
        return windows[self.firsts + start]

    def column(self, column: int) -> list[str]:
        return self.texts(self.firsts + column)

    def texts(self, cells: np.ndarray) -> list[str]:
        return cell_texts(self.content, self.bounds, cells, self.name)

    def filled(self) -> np.ndarray:
        """How many cells of each row are not empty."""
        before = np.zeros(len(self.codes) + 1, np.int32)
        np.cumsum(self.codes != EMPTY, dtype=np.int32, out=before[1:])
        return before[self.firsts + self.widths] - before[self.firsts]

    def with_width(self, width: int, expected: str) -> "Rows":
        """The rows that are not blank, each checked to hold `width` cells and at most empty ones after them."""
        if (self.widths == width).all() and (self.codes[self.firsts] != EMPTY).all():
            return self
        filled = self.filled()
        inside = replace(self, widths=np.minimum(self.widths, width)).filled()
        for row in np.flatnonzero((filled > inside) | ((self.widths < width) & (filled > 0)))[:1]:
            fix = "Quote any cell with a separator, or fix" if self.widths[row] > width else "Fix"
            if self.widths[row] < width and row == len(self) - 1 and row:
                fix = "If it is the last line, the file may be cut short: copy it again, or fix"
            raise InputError(
                f"{self.name}, line {self.lines[row]:,}, has {counted(self.widths[row], 'cell')} where {expected} "
                f"{width:,}. {fix} that line."
            )
        return self[filled > 0]


def cell_texts(content: bytes, bounds: np.ndarray, cells: np.ndarray, name: str) -> list[str]:
    """The cells as typed, without their quotes and the spaces around them."""
    if not len(cells):
        return []
    lines = np.empty((bounds[cells + 1] - bounds[cells]).sum(), np.uint8)
    length = copy_as_lines(np.frombuffer(content, np.uint8), bounds, cells, lines)
    text = decoded(lines[:length].tobytes(), name)
    texts = text.split("\n")
    if texts.pop() or len(texts) != len(cells):
        raise InputError(f"{name} is not in a known text encoding. Save it as UTF-8.")
    return texts if text.isascii() else [each.strip() for each in texts]  # of no-break spaces


def scan(blocks: Iterator[bytes], name: str, delimiter: str, vocabulary: str, line: int = 1) -> Iterator[Rows]:
    """The rows of blocks of whole lines, the first of which has the number `line`."""
    splitter = Splitter(delimiter, vocabulary)
    unfinished = b""  # a row with a line break inside quotes may go on in the next block
    for block in blocks:
        content = unfinished + block
        codes, bounds, rows, lines, size = splitter.split(content)
        if unfinished and not size:
            break
        if len(rows):
            yield Rows(name, content, codes, bounds, rows[:, 0].copy(), rows[:, 1], line + rows[:, 2])
        line, unfinished = line + lines, content[size:]
    if unfinished:
        raise InputError(f"{name}, line {line:,}, opens a quote that is never closed. Close it, or remove it.")
