"""From the codes of cells to bit planes, by way of the samples that carry each allele."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from motifnest.engine.formats.genotypes.tokenizer.codes import BIT, CARRIED, LETTERS
from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.wording import counted, listed
from motifnest.engine.snps.data.genotypes import pack_bits

_BITS = np.array(list(BIT.values()), np.uint16)
_COUNTS, _A_OR_B = BIT["0"] | BIT["1"], BIT["A"] | BIT["B"]


@dataclass(frozen=True, eq=False)
class Calls:
    """SNPs that are cut down to two alleles each."""

    planes: np.ndarray  # as in Genotypes
    alleles: np.ndarray  # uint16[2, snps]: the bits of the other and the counted allele; 0 where only one was seen
    lost: np.ndarray  # bool[snps]: whether calls with a third allele became missing

    @classmethod
    def joined(cls, parts: list["Calls"]) -> "Calls":
        return cls(*(np.concatenate([vars(part)[name] for part in parts], axis=-1) for name in vars(parts[0])))


def joined_alleles(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The codes of calls from those of their two alleles. A call that lacks one is missing."""
    first, second = first & CARRIED, second & CARRIED
    return (first | second) * ((first > 0) & (second > 0))


def calls_of_snps(codes: np.ndarray, seen: np.ndarray) -> Calls:
    """Pack uint16[snps, samples], of which `seen` is the OR over samples."""

    def carriers(snps: np.ndarray) -> np.ndarray:
        return np.array([np.count_nonzero(codes[snps] & bit, axis=1) for bit in _BITS])

    alleles, third = _two_alleles(seen & CARRIED, carriers)
    planes = np.array([pack_bits(codes & allele[:, None] != 0).T for allele in alleles])
    if len(lost := np.flatnonzero(third)):
        planes[:, :, lost] &= pack_bits(codes[lost] & third[lost, None] == 0).T
    return Calls(planes, alleles, third > 0)


class SampleRows:
    """Packs blocks of uint16[samples, snps] as they come. Which two alleles a SNP keeps is known only at the end."""

    def __init__(self, snps: int) -> None:
        self._samples = 0
        self._seen = np.zeros(snps, np.uint16)
        self._carriers: dict[tuple[int, int], np.ndarray] = {}  # by allele bit and word: uint8[8, snps]

    def add(self, codes: np.ndarray) -> None:
        self._seen |= np.bitwise_or.reduce(codes, axis=0)
        for bit in _BITS[_BITS & np.bitwise_or.reduce(self._seen) > 0].tolist():
            for word in range(self._samples // 64, -(-(self._samples + len(codes)) // 64)):
                if (bit, word) not in self._carriers:
                    self._carriers[bit, word] = np.zeros((8, len(self._seen)), np.uint8)
                first = 64 * word - self._samples
                _mark(codes[max(first, 0) : first + 64], bit, max(-first, 0), self._carriers[bit, word])
        self._samples += len(codes)

    def calls(self, kept: np.ndarray | slice = slice(None)) -> Calls:
        for key, marks in self._carriers.items():
            self._carriers[key] = np.ascontiguousarray(marks.T).view(np.uint64)[:, 0][kept]

        def carriers(snps: np.ndarray) -> np.ndarray:
            counts = np.zeros((len(_BITS), len(snps)), np.int64)
            for (bit, _), marks in self._carriers.items():
                counts[bit.bit_length() - 1] += np.bitwise_count(marks[snps])
            return counts

        alleles, third = _two_alleles(self._seen[kept] & CARRIED, carriers)
        planes = np.zeros((2, -(-self._samples // 64), len(third)), np.uint64)
        lost = np.flatnonzero(third)
        dropped = np.zeros((planes.shape[1], len(lost)), np.uint64)
        while self._carriers:
            (bit, word), marks = self._carriers.popitem()
            for plane, allele in zip(planes, alleles, strict=True):
                plane[word] |= marks * (allele == bit)
            dropped[word] |= marks[lost] * (third[lost] & bit > 0)
        planes[:, :, lost] &= ~dropped
        return Calls(planes, alleles, third > 0)


@lean_kernel
def _mark(codes: np.ndarray, allele: int, first_bit: int, marks: np.ndarray) -> None:
    for row in range(len(codes)):
        cells, marked = codes[row], marks[(first_bit + row) // 8]
        bit, wanted = np.uint8(1 << (first_bit + row) % 8), np.uint16(allele)
        for snp in range(len(cells)):
            marked[snp] |= bit if cells[snp] & wanted else np.uint8(0)


def _two_alleles(seen: np.ndarray, carriers: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each SNP's two commonest alleles, of which the later is counted, and the bits of any others.

    `carriers` counts each allele's carriers at some SNPs. Among letters, 0 is PLINK's sign for no allele.
    """
    kept = np.where(seen & LETTERS, seen & (CARRIED - BIT["0"]), seen)
    if len(crowded := np.flatnonzero(np.bitwise_count(kept) > 2)):
        counts = carriers(crowded)
        counts[0] = np.where(kept[crowded] & BIT["0"], counts.max() + 1, 0)
        kept[crowded] = _BITS[np.argsort(-counts, axis=0, kind="stable")[:2]].sum(axis=0)
    # A SNP with one allele keeps the meaning of its notation: 1/1 is two copies of 1, and BB two copies of B.
    kept[kept <= _COUNTS] = _COUNTS
    kept[kept == BIT["B"]] |= BIT["A"]
    other = kept & -kept
    return np.stack([other, kept ^ other]), seen & ~kept


def allele_names(calls: Calls) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The other and the counted allele of each SNP, as far as the calls themselves name them."""
    used = int(np.bitwise_or.reduce(calls.alleles, axis=None))
    if used | _COUNTS == _COUNTS:
        return (), ()
    spelling = np.full(CARRIED, "", object)
    spelling[_BITS[1:]] = list(BIT)[1:]
    names = spelling[calls.alleles]
    if used & ~_COUNTS == _A_OR_B:
        names[1, calls.alleles[0] == BIT["A"]] = "B"
    # 1 names an allele only in a file that has no allele 0, and so numbers its alleles from 1.
    counts = np.flatnonzero(calls.alleles[0] == BIT["0"])
    zeros, ones = (plane[:, counts].any(axis=0) for plane in calls.planes)
    names[1, counts[zeros.any() | ~ones]] = ""
    return tuple(names[0].tolist()), tuple(names[1].tolist())


def third_allele_notes(calls: Calls, ids: Sequence[str]) -> list[str]:
    if not calls.lost.any():
        return []
    return [
        f"In {counted(int(calls.lost.sum()), 'SNP')} with more than two alleles, the two commonest were kept and "
        f"the other calls read as missing: {listed(ids[snp] for snp in np.flatnonzero(calls.lost).tolist())}."
    ]
