"""Finding a model's SNPs in a file: by id, or else by position, and always by alleles."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

import numpy as np

from motifnest.engine.snps.data.chromosome_names import PLINK_NAMES, chromosome_name
from motifnest.engine.snps.data.study import Markers

Alleles = tuple[str, str]  # the counted one and the other. An empty one is unknown.
Locus = tuple[str, int]

_COMPLEMENTS = {"A": "T", "C": "G", "G": "C", "T": "A"}
_UNNAMED = re.compile(r"\.?(#\d+)?")
_LOCUS_ID = re.compile(r"(?:chr)?(\d\d?|X|Y|MT?)[:_](\d{1,12})(?:[:_].*)?", re.IGNORECASE)


class Match(Enum):
    """How a file's SNP relates to the model's: (the other allele is counted, the other strand is given)."""

    SAME = (False, False)
    SWAPPED = (True, False)
    FLIPPED = (False, True)
    FLIPPED_AND_SWAPPED = (True, True)


@dataclass(frozen=True, eq=False)
class Matches:
    """Where each of the model's SNPs is in a file, and how to read it there. All arrays are of the model's SNPs."""

    columns: np.ndarray  # int64: an index into the file's SNPs, or -1 where there is none to use
    swapped: np.ndarray  # bool: the file counts the other allele
    flipped: np.ndarray  # bool: the file gives the other strand
    mismatched: np.ndarray  # bool: the file has it, but with other alleles
    palindromic: np.ndarray  # bool: A/T or C/G, whose alleles do not show the strand
    named: np.ndarray  # bool: both sides name an allele
    by_position: np.ndarray  # bool

    @property
    def found(self) -> np.ndarray:
        return self.columns >= 0


def match_snps(wanted: Markers, file: Markers) -> Matches:
    """Palindromic SNPs are read as written. `strands.resolve_strands` settles them."""
    count, names = len(wanted.ids), {name for name in wanted.ids if not _UNNAMED.fullmatch(name)}
    by_id = {name: at for at, name in enumerate(file.ids) if name in names}
    columns, flags = np.full(count, -1), [(False,) * 6] * count
    alleles = list(zip(*_alleles(wanted), strict=True))
    file_counted, file_other = _alleles(file)

    def take(snp: int, candidates: list[int], by_position: bool) -> None:
        """Of several records that fit, one on the model's own strand is the better match."""
        readings = [
            (reading[1], at, reading)
            for at in candidates
            if (reading := _reading(alleles[snp], (file_counted[at], file_other[at])))
        ]
        if readings:
            _, columns[snp], reading = min(readings)
            flags[snp] = (*reading, by_position)
        else:
            flags[snp] = (False, False, True, False, False, False)

    for snp, name in enumerate(wanted.ids):
        if name in by_id:
            take(snp, [by_id[name]], False)
    lost = np.flatnonzero(columns < 0)
    loci = dict(zip(lost.tolist(), _loci(wanted.take(lost)), strict=True))
    if sought := set(filter(None, loci.values())):
        by_locus = defaultdict(list)
        near = np.arange(len(file.ids))
        if file.chromosomes and file.positions is not None:
            near = np.flatnonzero(np.isin(file.positions, [position for _, position in sought]))
        for at, locus in zip(near.tolist(), _loci(file.take(near)), strict=True):
            if locus in sought:
                by_locus[locus].append(at)
        for snp, locus in loci.items():
            if locus and locus in by_locus:
                take(snp, by_locus[locus], True)
    return Matches(columns, *np.array(flags, bool).reshape(count, 6).T)


def match(model: Alleles, file: Alleles) -> Match | None:
    """The first reading under which a file's alleles fit the model's."""
    for each in Match:
        swapped, flipped = each.value
        read = [_COMPLEMENTS.get(allele, allele) if flipped else allele for allele in file][:: -1 if swapped else 1]
        agree = all(ours == theirs for ours, theirs in zip(model, read, strict=True) if ours and theirs)
        crossed = any(ours == theirs for ours, theirs in zip(model, reversed(read), strict=True) if ours and theirs)
        if agree and not crossed:
            return each
    return None


@lru_cache(4096)
def _reading(model: Alleles, file: Alleles) -> tuple[bool, bool, bool, bool, bool] | None:
    """The flags of `Matches` from `swapped` to `named`, or None if the alleles do not fit."""
    model, file = (model[0].upper(), model[1].upper()), (file[0].upper(), file[1].upper())
    if not (found := match(model, file)):
        return None
    named = any(model) and any(file)
    palindromic = named and any(_COMPLEMENTS.get(first) == second for first, second in (model, file))
    return *found.value, False, palindromic, named


def _alleles(markers: Markers) -> tuple[tuple[str, ...], tuple[str, ...]]:
    unknown = ("",) * len(markers.ids)
    return markers.counted or unknown, markers.other or unknown


def _loci(markers: Markers) -> Iterator[Locus | None]:
    """Each SNP's chromosome and position, from the map or else from an id such as chr1:1000."""
    if markers.chromosomes and markers.positions is not None:
        for chromosome, position in zip(markers.chromosomes, markers.positions.tolist(), strict=True):
            name = _common_name(chromosome)
            yield (name, position) if name and position > 0 else None
    else:
        for found in map(_LOCUS_ID.fullmatch, markers.ids):
            yield (_common_name(found[1]), int(found[2])) if found else None


@lru_cache(4096)
def _common_name(chromosome: str) -> str:
    name = chromosome_name(chromosome)
    return PLINK_NAMES.get(name, name)
