"""Reading motifs in the MEME, JASPAR, TRANSFAC and HOMER formats, which are told apart by their content."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from motifnest.engine.formats.source import MEGABYTE, Source, name_of, read_text
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import DNA, PROTEIN, RNA
from motifnest.engine.runtime.errors import InputError

SIZE_LIMIT = 50 * MEGABYTE
MOTIF_LIMIT = 50_000

_ASSUMED_SITES = 20  # behind a matrix of probabilities that does not say, as in the MEME Suite
_FORMATS = "Give a MEME, JASPAR, TRANSFAC or HOMER file."
_NUMBER = r"\d*\.?\d+(?:[eE][-+]?\d{1,2})?"


@dataclass
class _Entry:
    """A motif as its file spells it."""

    line: int
    name: str
    accession: str = ""
    rows: list[tuple[int, list[str]]] = field(default_factory=list)  # each row's line and cells
    letters: str = ""  # in the file's order, where it gives them
    by_letter: bool | None = False  # whether a row is a letter and not a position; None where only the shape tells
    sites: float = 0
    width: int = 0  # where the file states it


def read_motifs(source: Source) -> tuple[Motif, ...]:
    """Read a MEME, JASPAR, TRANSFAC or HOMER file. `source` is a path or an `Upload`, plain or gzipped.

    Returns its motifs in order, each with `counts` of shape (width, letters). Probabilities are scaled to the stated
    number of sites, or to 20. Raises `InputError`, with the line, for a file that holds no valid motif.
    """
    file = name_of(source)
    text = read_text(source, SIZE_LIMIT).replace("\ufeff", "")
    if re.search(r"^[^\S\n]*(MEME version|letter-probability matrix)", text, re.MULTILINE):
        parse = _meme
    elif re.search(r"^[^\S\n]*P[0O]\s", text, re.MULTILINE):
        parse = _transfac
    else:
        parse = _jaspar_or_homer
    motifs = []
    for entry in parse(text):
        motifs.append(_motif(entry, file))
        if len(motifs) > MOTIF_LIMIT:
            raise InputError(f"{file} is over the limit of {MOTIF_LIMIT:,} motifs. Use a part of it.")
    if not motifs:
        raise InputError(f"{file} holds no motif. {_FORMATS}")
    return tuple(motifs)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that hold something, with their numbers."""
    numbered = enumerate(map(str.strip, text.split("\n")), 1)
    return ((number, line) for number, line in numbered if line and line[0] != "#")


def _meme(text: str) -> Iterator[_Entry]:
    """The minimal format, or the text that MEME or STREME prints."""
    declared = re.search(r"^ *ALPHABET(?: *= *([A-Z]+)|.*(RNA)-LIKE)", text, re.MULTILINE)
    letters = "" if not declared else RNA.letters if declared[2] else declared[1]
    entry, in_matrix = None, False
    for number, line in _lines(text):
        cells = line.split()
        if cells[0] == "MOTIF":
            yield from [entry] if entry else []
            titles = re.sub(r"\swidth\s*=.*", "", line).split()[1:]
            accession = titles.pop(0) if len(titles) > 1 else ""
            entry, in_matrix = _Entry(number, " ".join(titles), accession, letters=letters), False
        elif line.startswith("letter-probability"):
            entry = entry or _Entry(number, "", letters=letters)
            stated = {key: float(value) for key, value in re.findall(rf"\b(w|nsites) *= *({_NUMBER})", line[:200])}
            entry.width, entry.sites, in_matrix = int(stated.get("w", 0)), stated.get("nsites", 0), True
        elif entry and in_matrix and re.match(r"[-+]?\.?\d", line):
            entry.rows.append((number, cells))
        else:
            in_matrix = False
    yield from [entry] if entry else []


def _transfac(text: str) -> Iterator[_Entry]:
    entry = None
    for number, line in _lines(text):
        key, *cells = line.split()
        if entry and (key == "//" or (key in ("AC", "ID", "P0", "PO") and entry.rows)):
            yield entry
            entry = None
        if key in ("AC", "ID", "NA", "DE", "P0", "PO"):
            entry = entry or _Entry(number, "")
            if key == "AC":
                entry.accession = " ".join(cells)
            elif key[0] == "P":
                entry.letters = "".join(cells).upper()
            elif key != "DE" or not entry.name:
                entry.name = " ".join(cells)
        elif entry and key.isdecimal():
            has_consensus = len(cells) == len(entry.letters) + 1
            entry.rows.append((number, cells[:-1] if has_consensus else cells))
    yield from [entry] if entry else []


def _jaspar_or_homer(text: str) -> Iterator[_Entry]:
    """Both put a > line above each matrix. JASPAR has a row for each letter, and HOMER one for each position."""
    entry = None
    for number, line in _lines(text):
        if line[0] == ">":
            yield from [entry] if entry else []
            entry = _titled(number, line[1:])
            continue
        entry = entry or _Entry(number, "", by_letter=None)
        if labelled := re.match(r"([A-Za-z])(?:\s*[\[|:]|\s)", line):
            entry.letters, entry.by_letter = entry.letters + labelled[1].upper(), True
        # A row whose bracket never closes was cut short, perhaps inside its last number.
        unclosed = ["["] * ("[" in line and "]" not in line)
        entry.rows.append((number, re.sub(r"[\[\]|:]", " ", line[bool(labelled) :]).split() + unclosed))
    yield from [entry] if entry else []


def _titled(number: int, header: str) -> _Entry:
    fields = header.split("\t") if "\t" in header else header.split()
    if len(fields) > 2 and re.fullmatch(r"[A-Z]*", fields[0]) and re.fullmatch(f"-?{_NUMBER}", fields[2][:30]):
        sites = re.search(r"\bT:(\d{1,12})", header)
        return _Entry(number, fields[1].strip(), sites=int(sites[1]) if sites else 0)
    titles = header.split()
    accession = titles.pop(0) if len(titles) > 1 else ""
    return _Entry(number, " ".join(titles), accession, by_letter=None)


def _motif(entry: _Entry, file: str) -> Motif:
    name = entry.name or entry.accession or file.partition(".")[0] or "motif"
    where = f"Motif {name[:60]}, at line {entry.line:,} of {file},"
    if not entry.rows:
        raise InputError(f"{where} has a header but no matrix. Add its matrix, or remove the header.")
    matrix = np.array([_row(number, cells, len(entry.rows[0][1]), file) for number, cells in entry.rows])
    if entry.by_letter or (entry.by_letter is None and _rows_are_letters(matrix)):
        matrix = matrix.T
    if entry.width not in (0, len(matrix)):
        raise InputError(
            f"{where} states {entry.width} rows but has {len(matrix)}. It may be cut short: save it again."
        )

    letters = entry.letters or (PROTEIN if matrix.shape[1] == PROTEIN.size else DNA).letters
    alphabet = next((each for each in (DNA, RNA, PROTEIN) if sorted(letters) == list(each.letters)), None)
    if alphabet is None or matrix.shape[1] != alphabet.size or not len(matrix):
        raise InputError(f"{where} needs a number for each of the 4 bases or 20 amino acids. It may be cut short.")
    counts = matrix[:, [letters.index(letter) for letter in alphabet.letters]]
    totals = counts.sum(axis=1, keepdims=True)
    if totals.min() < 1e-6:
        raise InputError(f"{where} has only zeros at position {totals.argmin() + 1}. Give it counts, or remove it.")
    if entry.sites or abs(totals - 1).max() < 0.05:
        counts *= min(max(entry.sites or _ASSUMED_SITES, 1), 1e12) / totals
    return Motif(name, alphabet, np.ascontiguousarray(counts), entry.accession)


def _row(number: int, cells: list[str], expected: int, file: str) -> list[float]:
    where = f"Line {number:,} of {file}"
    try:
        row = [float(cell.replace(",", ".") if cell.startswith(("0,", "1,0000")) else cell) for cell in cells]
    except ValueError:
        if re.fullmatch(r"[A-Za-z]{12,}", cells[0]):
            raise InputError(f"{where} holds a sequence, not a row of a matrix. {_FORMATS}") from None
        raise InputError(f"{where} is not a whole row of numbers: it may be cut short. {_FORMATS}") from None
    if not all(0 <= value < 1e12 for value in row):
        raise InputError(f"{where} has a negative or huge value. Give counts or probabilities, not log odds.")
    if len(row) != expected:
        raise InputError(f"{where} has {len(row)} numbers, where its matrix has {expected}. It may be cut short.")
    return row


def _rows_are_letters(matrix: np.ndarray) -> bool:
    """Where both ways fit the shape, the positions are what have equal totals."""
    rows_fit, columns_fit = (size in (DNA.size, PROTEIN.size) for size in matrix.shape)
    if rows_fit and columns_fit:
        return bool(np.ptp(matrix.sum(axis=0)) * matrix.shape[1] <= np.ptp(matrix.sum(axis=1)) * matrix.shape[0])
    return rows_fit
