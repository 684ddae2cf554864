"""Genetic distances between samples, by popcounts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import popcount
from motifnest.engine.snps.data.genotypes import Genotypes, pack_bits

FAR = 4.0  # the distance of opposite homozygotes, and of samples with too few SNPs called in both
_SNPS_PER_BLOCK = 512
_PAIRS_PER_BLOCK = 2**20


@dataclass(frozen=True, eq=False)
class Profiles:
    """Each sample's calls: the planes of `Genotypes`, with samples in the place of SNPs."""

    planes: np.ndarray  # uint64[2, words, samples]
    snps: int

    @classmethod
    def of(cls, genotypes: Genotypes) -> "Profiles":
        parts = []
        for first in range(0, genotypes.snps, _SNPS_PER_BLOCK):
            calls = np.ascontiguousarray(genotypes.calls(slice(first, first + _SNPS_PER_BLOCK)).T)
            parts.append(pack_bits(np.stack([calls.view(np.uint8) < 2, calls > 0])).transpose(0, 2, 1))
        return cls(np.ascontiguousarray(np.concatenate(parts, axis=1)), genotypes.snps)

    def __len__(self) -> int:
        return self.planes.shape[2]

    def take(self, samples: np.ndarray) -> "Profiles":
        return Profiles(self.planes.take(samples, axis=2), self.snps)

    def heterozygosity(self) -> np.ndarray:
        other, counted = self.planes
        return np.bitwise_count(other & counted).sum(axis=0) / np.bitwise_count(other | counted).sum(axis=0).clip(1)

    def distances(self, others: "Profiles") -> np.ndarray:
        """float32[these, others]: the mean squared difference in allele counts, over the SNPs that both have."""
        distances = np.empty((len(self), len(others)), np.float32)
        needed = max(self.snps // 8, min(self.snps * 3 // 4, 100), 1)
        _distances(self.planes, others.planes, needed, np.empty((2, 256), np.int64), distances)
        return distances

    def blocks(self, others: "Profiles") -> Iterator[np.ndarray]:
        """These samples in runs whose distances to the others take little memory."""
        return iter(np.array_split(np.arange(len(self)), 1 + len(self) * len(others) // _PAIRS_PER_BLOCK))


@lean_kernel
def _distances(rows: np.ndarray, columns: np.ndarray, needed: int, sums: np.ndarray, distances: np.ndarray) -> None:
    """A heterozygote differs from a homozygote in one plane, and opposite homozygotes differ in both."""
    squares, shared = sums[0], sums[1]
    for first in range(0, columns.shape[2], len(squares)):
        count = min(len(squares), columns.shape[2] - first)
        for row in range(rows.shape[2]):
            for column in range(count):
                squares[column] = shared[column] = 0
            for word in range(rows.shape[1]):
                a, b = rows[0, word, row], rows[1, word, row]
                other, counted = columns[0, word, first : first + count], columns[1, word, first : first + count]
                for column in range(count):
                    c, d = other[column], counted[column]
                    called = (a | b) & (c | d)
                    shared[column] += popcount(called)
                    squares[column] += popcount(called & ((a ^ c) | (b ^ d))) + 3 * popcount(called & (a ^ c) & (b ^ d))
            for column in range(count):
                distances[row, first + column] = squares[column] / shared[column] if shared[column] >= needed else FAR
