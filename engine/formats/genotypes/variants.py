"""What the files say of each variant: its name, position and alleles, and whether it passed quality control."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from motifnest.engine.formats.cells import positions_in
from motifnest.engine.formats.genotypes.cohort import Tally
from motifnest.engine.snps.data.study import Markers

MIN_R2 = 0.3
MULTI_ALLELIC = ("multi-allelic record", ": the commonest ALT allele is counted, and calls of the others are missing")
_FAILED = ("record", " with a failed FILTER, left out (--keep-failed keeps them)")
_BADLY_IMPUTED = ("record", f" with an imputation R2 under {MIN_R2}, left out (--keep-failed keeps them)")

_PASSES = {"PASS", ".", "", "GENOTYPED", "GENOTYPED_ONLY"}  # Minimac 3 marks its typed variants in FILTER
_R2 = re.compile(r";(?:R2|DR2|RSQ|INFO|IMPINFO|MACH_R2)=(-?\d*\.?\d+(?:[eE][-+]?\d+)?)")


class MarkerBlocks:
    """Gathers Markers block by block. A variant without an id is named CHROM:POS:other:counted."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self._chromosomes: list[str] = []
        self._alleles: tuple[list[str], list[str]] = ([], [])
        self._positions: list[np.ndarray] = []

    def add(self, chromosomes: list[str], positions: list[str], ids: list[str], *alleles: list[str]) -> None:
        """`alleles` are the other and the counted one, or none."""
        self.ids += named_by_locus(ids, [chromosomes, positions, *alleles])
        same = chromosomes and chromosomes.count(chromosomes[0]) == len(chromosomes)
        self._chromosomes += chromosomes[:1] * len(ids) if same else map(sys.intern, chromosomes)  # one copy each
        self._positions.append(positions_of(positions))
        for whole, part in zip(self._alleles, alleles, strict=False):
            spelled = {allele: "" if allele in ("0", ".") else allele.upper() for allele in set(part)}
            whole += part if all(map(str.__eq__, spelled, spelled.values())) else map(spelled.__getitem__, part)

    def markers(self) -> Markers:
        other, counted = map(tuple, self._alleles)
        return Markers(tuple(self.ids), counted, other, tuple(self._chromosomes), np.concatenate(self._positions))


def named_by_locus(ids: list[str], locus: Iterable[list[str]]) -> list[str]:
    """Where a variant has no id, its cells in the columns of `locus` name it, with colons between."""
    if all(ids) and "." not in ids:
        return ids
    return [":".join(parts) if name in (".", "") else name for name, *parts in zip(ids, *locus, strict=True)]


def passed(filters: list[str], infos: list[str], tallies: Counter[Tally]) -> np.ndarray:
    """Which records neither failed a FILTER nor were badly imputed. The others are tallied."""
    good = np.ones(len(filters), bool)
    if failures := {text for text in set(filters) if not _PASSES.issuperset(text.upper().split(";"))}:
        good &= [text not in failures for text in filters]
        tallies[_FAILED] += int((~good).sum())
    if poor := {text for text in set(infos) if (r2 := _R2.search(f";{text}")) and float(r2[1]) < MIN_R2}:
        imputed = np.array([text in poor for text in infos])
        tallies[_BADLY_IMPUTED] += int((good & imputed).sum())
        good &= ~imputed
    return good


def of_kept(columns: Sequence[list[str]], kept: np.ndarray) -> Sequence[list[str]]:
    return columns if kept.all() else [list(compress(column, kept.tolist())) for column in columns]


def positions_of(texts: Sequence[str]) -> np.ndarray:
    """Positions as int64, with PLINK's 0 for one that is unknown."""
    positions = positions_in(texts)
    return np.where(np.isnan(positions), 0, positions).astype(np.int64)
