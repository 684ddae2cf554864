"""A motif as its file spells it, and the checks that make a Motif of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import DNA, PROTEIN, RNA, Alphabet
from motifnest.engine.runtime.errors import InputError

FORMATS = "Give a MEME, JASPAR, TRANSFAC or HOMER file, or a table of counts."
NUMBER = r"\d*\.?\d+(?:[eE][-+]?\d{1,2})?"
_ASSUMED_SITES = 20  # behind a matrix of probabilities that does not say, as in the MEME Suite


@dataclass
class Entry:
    line: int  # 0 in a file that is not read by lines
    name: str
    accession: str = ""
    rows: list[tuple[int, list[str]]] = field(default_factory=list)  # each row's line and cells
    letters: str = ""  # in the file's order, where it gives them
    sites: float = 0
    width: int = 0  # where the file states it

    def matrix(self, file: str) -> np.ndarray:
        """The counts or probabilities, the way round that the file has them."""
        if not self.rows:
            raise InputError(f"{self._where(file)} has a header but no matrix of counts. Add one, or remove it.")
        matrix = np.array([_row(number, cells, len(self.rows[0][1]), file) for number, cells in self.rows])
        if (matrix >= 0).all():
            return matrix
        # Log odds against equal frequencies, as HOCOMOCO's are, give back probabilities whose sums prove it.
        for base in (np.e, 2):
            chances = base ** np.minimum(matrix, 9) / DNA.size
            if any(each.shape[1] == DNA.size and sums_to_one(each, 0.01) for each in (chances, chances.T)):
                return chances
        where = _where(self.rows[(matrix < 0).any(axis=1).argmax()][0], file)
        raise InputError(f"{where} has a negative value. Give counts or probabilities, not log odds or energies.")

    def motif(self, matrix: np.ndarray, file: str) -> Motif:
        """`matrix` has a row for each position."""
        where = self._where(file)
        if self.width not in (0, len(matrix)):
            raise InputError(f"{where} states {self.width} rows but has {len(matrix)}. Save the whole file again.")
        letters = self.letters or (PROTEIN if matrix.shape[1] == PROTEIN.size else DNA).letters
        alphabet = alphabet_of(letters)
        if alphabet is None or matrix.shape[1] != alphabet.size or not len(matrix):
            found = f"the letters {letters[:30]}" if alphabet is None else f"{matrix.shape[1]:,} in each row"
            raise InputError(f"{where} needs a number for each of the 4 bases or 20 amino acids, but has {found}.")
        counts = matrix[:, [letters.index(letter) for letter in alphabet.letters]]
        totals = counts.sum(axis=1, keepdims=True)
        if totals.min() < 1e-6:
            raise InputError(f"{where} has only zeros at position {totals.argmin() + 1}. Give it counts, or remove it.")
        if self.sites or sums_to_one(counts):
            counts *= min(max(self.sites or _ASSUMED_SITES, 1), 1e12) / totals
        return Motif(self._name(file), alphabet, np.ascontiguousarray(counts), self.accession)

    def _name(self, file: str) -> str:
        return self.name or self.accession or re.sub(r"\.\D.*", "", file) or "motif"

    def _where(self, file: str) -> str:
        return f"Motif {self._name(file)[:60]}, {f'at line {self.line:,} of' if self.line else 'in'} {file},"


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that hold something, with their numbers."""
    return ((number, line) for number, line in enumerate(map(str.strip, text.split("\n")), 1) if line)


def alphabet_of(letters: str) -> Alphabet | None:
    return next((each for each in (DNA, RNA, PROTEIN) if sorted(letters) == list(each.letters)), None)


def sums_to_one(matrix: np.ndarray, within: float = 0.05) -> bool:
    return bool(abs(matrix.sum(axis=1) - 1).max() < within)


def _where(line: int, file: str) -> str:
    return f"Line {line:,} of {file}" if line else f"A row of {file}"


def _row(number: int, cells: list[str], expected: int, file: str) -> list[float]:
    where, row = _where(number, file), []
    for cell in cells:
        try:
            row.append(float(cell))
        except ValueError:
            fault = "its bracket never closes" if cell == "[" else f"it holds {cell[:20]!r}"
            raise InputError(f"{where} is not a whole row of numbers: {fault}. {FORMATS}") from None
    if not all(value < 1e12 for value in row):
        raise InputError(f"{where} has a huge or undefined value. Give counts or probabilities.")
    if len(row) != expected:
        raise InputError(f"{where} has {len(row)} numbers, where its matrix has {expected}. Complete or remove it.")
    return row
