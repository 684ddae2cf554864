"""Peaks and other regions: BED and its relatives, MACS's and HOMER's tables, GFF, or lines such as chr1:100-200."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from motifnest.engine.formats.cells import key, numbers, positions_in
from motifnest.engine.formats.source import MEGABYTE, Source, name_of, read_text
from motifnest.engine.motifs.regions import Regions
from motifnest.engine.runtime.errors import InputError

SIZE_LIMIT = 250 * MEGABYTE
REGION_LIMIT = 2_000_000

_POSITION = re.compile(r'"?([^\s"]+):([\d,]+)(?:-|\.\.)([\d,]+)(?:[(:]([-+.]))?')
_PEAK_NAME = re.compile(r'"?([^\s"]+)[-_](\d{3,})[-_](\d{3,})(?![^\s",;])()')  # as Signac and ArchR write one
_SKIPPED = re.compile(r'[\s",;]*(#|$|(track|browser)\b)')
# The headings of each column, the preferred first.
_HEADINGS = {
    "chromosome": ("chr", "chrom", "chromosome", "seqnames", "chromosomename", "chromosomescaffoldname"),
    "start": ("start", "chromstart", "peakstart", "startposition", "genestart"),
    "end": ("end", "chromend", "stop", "peakend", "endposition", "geneend"),
    "strand": ("strand",),
    "score": ("signalvalue", "foldenrichment", "normalizedtagcount", "peakscore", "score"),
    "summit": ("abssummit",),
    "offset": ("peak", "summit"),
}
# Headings of MACS, HOMER, Bioconductor and BioMart, which count from 1.
_ONE_BASED = ("length", "peakid", "seqnames", "startposition", "genestart")
_BED = {"chromosome": 0, "start": 1, "end": 2, "score": 4, "strand": 5}
_HOMER = {"chromosome": 1, "start": 2, "end": 3, "strand": 4, "score": 5}
_GFF = {"chromosome": 0, "start": 3, "end": 4, "score": 5, "strand": 6}

Layout = tuple[dict[str, int], int]  # each column's number, and the number of a chromosome's first letter


@dataclass(frozen=True, eq=False)
class Peaks:
    """Regions under their file's chromosome names."""

    regions: Regions
    summit: np.ndarray  # int64: each one's position, or -1
    score: np.ndarray | None  # float64, where the file has scores


def holds_regions(opening: str) -> bool:
    """Whether most rows of a file's opening give an interval."""
    rows = [row for line in opening.splitlines() if not _SKIPPED.match(line) and (row := line.strip())][:20]
    fitting = sum(map(_has_interval, rows))
    return fitting > 0 and fitting >= (len(rows) - 2) / 2


def read_regions(source: Source) -> Peaks:
    text, file = read_text(source, SIZE_LIMIT), name_of(source)
    if text.count("\n") > REGION_LIMIT:
        raise InputError(f"{file} is over the limit of {REGION_LIMIT:,} regions. Use the strongest of them.")
    lines = text.split("\n")
    kept = [number for number, line in enumerate(lines) if line[:3] == "chr" or not _SKIPPED.match(line)]
    first = next((number for number in kept[:20] if _has_interval(lines[number])), None)
    if first is None:
        raise InputError(f"{file} holds no regions. Give a chromosome, a start and an end on each line, as in BED.")
    kept = kept[kept.index(first) :]
    if _POSITION.match(lines[first].strip()) or not _has_bounds(lines[first]):
        rows = [_position(lines[number]) for number in kept]
        columns, base = {"chromosome": 0, "start": 1, "end": 2, "strand": 3}, 1
    else:
        mark = next((mark for mark in "\t;," if len(lines[first].split(mark)) > 2), None)
        rows = [lines[number].replace('"', "").strip(" ").split(mark) for number in kept]
        above = (_named_columns(line.split(mark), rows[0]) for line in reversed(lines[:first][-5:]))
        columns, base = next(filter(None, above), None) or _unnamed_columns(rows[:100])
    return _Table(file, rows, kept, columns).peaks(base)


def _has_interval(line: str) -> bool:
    return len(_position(line)) > 1 or _has_bounds(line)


def _has_bounds(line: str) -> bool:
    cells = re.split(r'[\t,; "]+', line.strip('\t ",;'))
    return any(_is_whole(start) and _is_whole(end) for start, end in pairwise(cells[1:5]))


def _is_whole(cell: str) -> bool:
    return bool(re.fullmatch(r"\d+(\.0+)?|\d(\.\d+)?[eE]\+\d+", cell.strip()))


def _position(line: str) -> list[str]:
    match = _POSITION.match(line.strip()) or _PEAK_NAME.match(line.strip())
    return list(match.groups("")) if match else [line]


def _named_columns(cells: list[str], row: list[str]) -> Layout | None:
    """The layout, if these cells are headings."""
    headings = [key(cell.partition("(")[0]) for cell in cells]
    if len(row) == len(cells) + 1 and row[-1].strip():
        headings.insert(0, "")  # R writes no heading above row names
    columns = {
        column: headings.index(found[0])
        for column, names in _HEADINGS.items()
        if (found := [name for name in names if name in headings])
    }
    if not columns.keys() >= {"chromosome", "start", "end"}:
        return None
    return columns, int(any(heading in headings for heading in _ONE_BASED))


def _unnamed_columns(rows: list[list[str]]) -> Layout:
    first = [cell.strip() for cell in rows[0]]
    whole = [*map(_is_whole, first), *[False] * 4]
    if len(first) > 7 and whole[3] and whole[4] and not whole[2]:
        return _GFF, 1
    if whole[1] and not (first[4:5] in (["+"], ["-"]) and whole[2] and whole[3]):
        return _bed_columns(rows), 0
    if whole[0] and len(first) > 6 and first[6] in "+-.":  # UCSC's tables put a bin before BED's columns
        return {name: column + 1 for name, column in _bed_columns([row[1:] for row in rows]).items()}, 0
    return _HOMER, 1


def _bed_columns(rows: list[list[str]]) -> dict[str, int]:
    """BED's own columns, or those that narrowPeak, broadPeak, IDR and SEACR have in their place."""
    rows = [[cell.strip() for cell in row] for row in rows]
    first = rows[0]
    width = max(at for at, cell in enumerate(first, 1) if cell)
    if width == 6 and first[5].startswith(f"{first[0]}:"):
        return _BED | {"score": 3, "top": 5}
    # BED's seventh and eighth columns are positions in the region, and its tenth counts blocks. In ENCODE's formats
    # they are a signal, a p-value and the summit.
    if width < 9 or (width != 10 and all(map(_has_thick_part, rows))) or np.isnan(numbers(first[6:10])).any():
        return _BED
    signals = {cell for row in rows for cell in row[6:7]}
    return _BED | {"score": 4 if signals <= {"0", "-1"} else 6} | ({"offset": 9} if width > 9 else {})


def _has_thick_part(row: list[str]) -> bool:
    bounds = [row[index] for index in (1, 6, 7, 2) if index < len(row)]
    return all(map(str.isdecimal, bounds)) and (row[6:8] == ["0", "0"] or bounds == sorted(bounds, key=int))


@dataclass(frozen=True)
class _Table:
    file: str
    rows: list[list[str]]
    lines: list[int]  # of each row, from 0
    columns: dict[str, int]

    def peaks(self, base: int) -> Peaks:
        start, end = np.maximum(0, self._bounds("start") - base), self._bounds("end")
        if (backwards := start > end).any():
            raise self._error(int(backwards.argmax()), "ends before it starts. Give the lower position first.")
        offset = self._values("offset", positions_in)
        summit = np.where(offset >= 0, start + offset, self._values("summit", positions_in)) - base
        if "top" in self.columns:  # SEACR gives the window of highest signal
            tops = [[*_position(cell), "", ""][1:3] for cell in self._cells("top")]
            summit = np.mean([positions_in(ends) for ends in zip(*tops, strict=True)], axis=0)
        summit = np.where((start <= summit) & (summit < end), summit, -1).astype(np.int64)
        score = self._values("score", numbers)
        reverse = [cell in ("-", "-1") for cell in self._cells("strand")]
        regions = Regions.of(self._cells("chromosome"), start, np.maximum(end, start + 1), reverse)
        return Peaks(regions, summit, score if len(np.unique(score)) > 1 else None)

    def _cells(self, column: str) -> list[str]:
        if (index := self.columns.get(column)) is None:
            return [""] * len(self.rows)
        return [row[index].strip() if index < len(row) else "" for row in self.rows]

    def _values(self, column: str, parse: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """NaN where a cell holds none."""
        return parse(self._cells(column)) if column in self.columns else np.full(len(self.rows), np.nan)

    def _bounds(self, column: str) -> np.ndarray:
        values = self._values(column, positions_in)
        if (wrong := ~((values >= 0) & (values < 2**39))).any():
            cell = self._cells(column)[row := int(wrong.argmax())][:30]
            problem = f"has {cell!r} for its {column}" if cell else f"has no {column}"
            raise self._error(row, f"{problem}. Give a chromosome and two whole numbers on each line.")
        return values.astype(np.int64)

    def _error(self, row: int, problem: str) -> InputError:
        return InputError(f"Line {self.lines[row] + 1:,} of {self.file} {problem}")
