"""Peaks and other regions: BED, narrowPeak, broadPeak, MACS's and HOMER's tables, or lines such as chr1:100-200."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from motifnest.engine.formats.source import MEGABYTE, Source, name_of, read_text
from motifnest.engine.motifs.regions import Regions
from motifnest.engine.runtime.errors import InputError

SIZE_LIMIT = 250 * MEGABYTE
REGION_LIMIT = 2_000_000

_POSITION = re.compile(r"^(\S+):([\d,]+)-([\d,]+)(?:\(([-+.])\))?", re.MULTILINE)
_SKIPPED = re.compile(r'[\s",;]*(#|$|(track|browser)\b)')
# The headings of each column, the preferred first.
_HEADINGS = {
    "chromosome": ("chr", "chrom", "chromosome", "seqnames"),
    "start": ("start", "chromstart"),
    "end": ("end", "chromend", "stop"),
    "strand": ("strand",),
    "score": ("signalvalue", "foldenrichment", "normalizedtagcount", "peakscore", "score"),
    "summit": ("abssummit",),
    "offset": ("peak", "summit"),
}
_ONE_BASED = ("length", "peakid", "seqnames")  # headings of MACS, HOMER and Bioconductor, which count from 1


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
    file = name_of(source)
    text = read_text(source, SIZE_LIMIT)
    if text.count("\n") > REGION_LIMIT:
        raise InputError(f"{file} is over the limit of {REGION_LIMIT:,} regions. Use the strongest of them.")
    lines = text.split("\n")
    numbers = [number for number, line in enumerate(lines) if line[:3] == "chr" or not _SKIPPED.match(line)]
    first = next((number for number in numbers[:20] if _has_interval(lines[number])), None)
    if first is None:
        raise InputError(f"{file} holds no regions. Give a chromosome, a start and an end on each line, as in BED.")
    numbers = numbers[numbers.index(first) :]
    if _POSITION.match(lines[first].strip()):
        rows = [_position(lines[number]) for number in numbers]
        columns, base = {"chromosome": 0, "start": 1, "end": 2, "strand": 3}, 1
    else:
        mark = next((mark for mark in "\t;," if len(lines[first].split(mark)) > 2), None)
        rows = [lines[number].replace('"', "").strip(" ").split(mark) for number in numbers]
        above = (_named_columns(line.split(mark)) for line in reversed(lines[:first][-5:]))
        columns, base = next(filter(None, above), None) or _unnamed_columns(rows)
    return _Table(file, rows, numbers, columns).peaks(base)


def _has_interval(line: str) -> bool:
    if _POSITION.match(line.strip()):
        return True
    cells = re.split(r'[\t,; "]+', line.strip('\t ",;'))
    return any(_is_whole(start) and _is_whole(end) for start, end in pairwise(cells[1:5]))


def _is_whole(cell: str) -> bool:
    return bool(re.fullmatch(r"\d+(\.0+)?|\d(\.\d+)?[eE]\+\d+", cell.strip()))


def _position(line: str) -> list[str]:
    match = _POSITION.match(line.strip())
    return list(match.groups("")) if match else [line]


def _named_columns(cells: list[str]) -> tuple[dict[str, int], int] | None:
    """Each column's number, and the number of a chromosome's first letter, if these cells are headings."""
    headings = [re.sub(r"\(.*|[\W_]", "", cell.lower()) for cell in cells]
    columns = {
        column: headings.index(found[0])
        for column, names in _HEADINGS.items()
        if (found := [name for name in names if name in headings])
    }
    if not columns.keys() >= {"chromosome", "start", "end"}:
        return None
    return columns, int(any(heading in headings for heading in _ONE_BASED))


def _unnamed_columns(rows: list[list[str]]) -> tuple[dict[str, int], int]:
    sample = [[cell.strip() for cell in row] for row in rows[:100]]
    first = sample[0]
    is_bed = len(first) < 5 or first[4] not in ("+", "-") or not (_is_whole(first[2]) and _is_whole(first[3]))
    if not is_bed or not _is_whole(first[1]):  # HOMER's, with an id first
        return {"chromosome": 1, "start": 2, "end": 3, "strand": 4, "score": 5}, 1
    columns = {"chromosome": 0, "start": 1, "end": 2, "score": 4, "strand": 5}
    width = len(first) - next(count for count, cell in enumerate(reversed(first)) if cell)
    # BED's seventh and eighth columns are positions in the region. ENCODE's are a signal and a p-value.
    if width in (9, 10) and not all(_is_thick_part(row) for row in sample):
        columns |= {"score": 6} | ({"offset": 9} if width == 10 else {})
    return columns, 0


def _is_thick_part(row: list[str]) -> bool:
    bounds = [row[index] for index in (1, 6, 7, 2) if index < len(row)]
    return all(map(str.isdecimal, bounds)) and (row[6:8] == ["0", "0"] or bounds == sorted(bounds, key=int))


@dataclass(frozen=True)
class _Table:
    file: str
    rows: list[list[str]]
    lines: list[int]  # of each row, from 0
    columns: dict[str, int]

    def peaks(self, base: int) -> Peaks:
        start, end = np.maximum(0, self._positions("start") - base), self._positions("end")
        if (backwards := start > end).any():
            raise self._error(int(backwards.argmax()), "ends before it starts. Give the lower position first.")
        offset = self._numbers("offset")
        summit = np.where(offset >= 0, start + offset, self._numbers("summit")) - base
        summit = np.where((start <= summit) & (summit < end), summit, -1).astype(np.int64)
        score = self._numbers("score")
        reverse = [cell == "-" for cell in self._cells("strand")]
        regions = Regions.of(self._cells("chromosome"), start, np.maximum(end, start + 1), reverse)
        return Peaks(regions, summit, score if len(np.unique(score)) > 1 else None)

    def _cells(self, column: str) -> list[str]:
        if (index := self.columns.get(column)) is None:
            return [""] * len(self.rows)
        return [row[index].strip() if index < len(row) else "" for row in self.rows]

    def _numbers(self, column: str) -> np.ndarray:
        """NaN where a cell holds none."""
        if column not in self.columns:
            return np.full(len(self.rows), np.nan)
        cells = self._cells(column)
        try:
            return np.array(cells, float)
        except ValueError:
            return np.array([_number(cell, whole=column != "score") for cell in cells])

    def _positions(self, column: str) -> np.ndarray:
        values = self._numbers(column)
        if (wrong := ~((values >= 0) & (values < 2**39) & (values == np.floor(values)))).any():
            cell = self._cells(column)[row := int(wrong.argmax())][:30]
            problem = f"has {cell!r} for its {column}" if cell else f"has no {column}"
            raise self._error(row, f"{problem}. Give a chromosome and two whole numbers on each line.")
        return values.astype(np.int64)

    def _error(self, row: int, problem: str) -> InputError:
        return InputError(f"Line {self.lines[row] + 1:,} of {self.file} {problem}")


def _number(cell: str, whole: bool) -> float:
    """A comma parts the thousands of a position, and is the decimal mark of a score."""
    try:
        return float(cell.replace(",", "" if whole else "."))
    except ValueError:
        return np.nan
