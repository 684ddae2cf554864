"""The calls or the numbers of a table's SNPs, gathered block by block."""

from collections.abc import Sequence

import numpy as np

from motifnest.engine.formats.genotypes.planes import as_calls_if_whole
from motifnest.engine.formats.genotypes.table.features import Features
from motifnest.engine.formats.genotypes.table.sheet import Sheet
from motifnest.engine.formats.genotypes.tokenizer.codes import NOTED, ODD
from motifnest.engine.formats.genotypes.tokenizer.numbers import COMMA, DOUBTFUL, POINT, TEXT, WHOLE
from motifnest.engine.formats.genotypes.tokenizer.packing import (
    Calls,
    SampleRows,
    allele_names,
    calls_of_snps,
    third_allele_notes,
)
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import counted, quoted
from motifnest.engine.snps.data.genotypes import Genotypes

_NUMBERS = "The table holds values other than genotype calls, so all of them were kept as numbers."
_NUMBERS_FOR_MISSING = (-999, -99, -9, -1, 9, 99, 999)


class CallMatrix:
    """A `wide` matrix is given more samples with each block, and a tall one more SNPs."""

    def __init__(self, sheet: Sheet, wide: bool) -> None:
        self.name, self._wide = sheet.name, wide
        self.notes: list[str] = []
        self.other: tuple[str, ...] = ()
        self.counted: tuple[str, ...] = ()
        self._sample_rows: SampleRows | None = None
        self._parts: list[Calls] = []
        self._cells = self._noted = 0

    def add(self, block: Features, skipped: np.ndarray) -> None:
        codes = block.codes
        codes[np.flatnonzero(skipped)] = 0
        seen = np.bitwise_or.reduce(codes if self._wide else block.seen[~skipped], axis=None)
        if seen & ODD:
            block.refuse_strays(skipped)
        self._cells += codes.size
        self._noted += int(np.count_nonzero(codes & NOTED)) if seen & NOTED else 0
        if self._wide:
            self._sample_rows = self._sample_rows or SampleRows(len(codes))
            self._sample_rows.add(np.ascontiguousarray(codes.T))
        else:
            self._parts.append(calls_of_snps(codes[~skipped] if skipped.any() else codes, block.seen[~skipped]))

    def finish(self, ids: Sequence[str], samples: int, skipped: np.ndarray) -> Genotypes:
        calls = self._sample_rows.calls(~skipped) if self._sample_rows else Calls.joined(self._parts)
        self._parts = []
        if self._noted > max(50, self._cells / 10) and not (calls.planes[1] & ~calls.planes[0]).any():
            raise InputError(
                f"{self.name} has many calls of -1 and none of 2, so -1 may be a genotype or a missing call. "
                "Write the genotypes as 0, 1 and 2, and missing calls as NA."
            )
        if self._noted:
            self.notes.append(f"Read {counted(self._noted, 'cell')} of -1, -9 or 9 as missing calls.")
        self.notes += third_allele_notes(calls, ids)
        self.other, self.counted = allele_names(calls)
        return Genotypes(calls.planes, samples)


class NumberMatrix:
    """The same for real values, which name no alleles."""

    other = counted = ()

    def __init__(self, sheet: Sheet, wide: bool) -> None:
        self.name, self._wide, self._delimiter = sheet.name, wide, sheet.delimiter
        self.notes: list[str] = []
        self._parts: list[np.ndarray] = []
        self._examples: dict[int, str] = {}  # the first number with each decimal mark

    def add(self, block: Features, skipped: np.ndarray) -> None:
        values, forms = block.numbers
        forms[np.flatnonzero(skipped)] = WHOLE
        if (forms == TEXT).any():
            feature, sample = np.argwhere(forms == TEXT)[0]
            block.refuse(feature, sample, "a number")
        for form in {POINT, COMMA, DOUBTFUL} - set(self._examples):
            if (forms == form).any():
                feature, sample = np.argwhere(forms == form)[0]
                self._examples[form] = f"{quoted(block.texts(feature)[sample])} on line {block.line(feature, sample):,}"
        self._parts.append(values.T.compress(~skipped, axis=1) if self._wide else values[~skipped])

    def finish(self, ids: Sequence[str], samples: int, skipped: np.ndarray) -> Genotypes | np.ndarray:
        self._check_commas()
        values = np.concatenate(self._parts)
        self._parts = []
        values = np.ascontiguousarray(values.T) if self._wide else values
        beyond = (values < 0) | (values > 2)
        if 0 < np.count_nonzero(beyond) < values.size / 2 and _one_code(values[beyond]):
            self.notes.append(f"All values are dosages from 0 to 2 but for {values[beyond][0]:g}, read as missing.")
            values[beyond] = np.nan
        if isinstance(data := as_calls_if_whole(values), np.ndarray):
            self.notes.insert(0, _NUMBERS)
        return data

    def _check_commas(self) -> None:
        """A comma is a decimal mark only in a file that shows it to be one."""
        comma = self._examples.get(COMMA) or self._examples.get(DOUBTFUL)
        fix = "Save the numbers with decimal points and no thousands separator."
        if comma and POINT in self._examples:
            raise InputError(f"{self.name} has both {comma} and {self._examples[POINT]}. {fix}")
        if comma and COMMA not in self._examples and self._delimiter != ";":
            raise InputError(f"{self.name} has {comma}, whose comma may mark decimals or thousands. {fix}")


def _one_code(values: np.ndarray) -> bool:
    return bool(values[0] in _NUMBERS_FOR_MISSING and (values == values[0]).all())
