"""Genotype calls as bit planes, so that a count over samples is an AND and a popcount."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

MISSING = -1
_CALLS_PER_BLOCK = 2**18  # few enough to stay in the processor's cache between NumPy's passes


@dataclass(frozen=True, eq=False)
class Genotypes:
    """Calls of many SNPs in many samples, two bits each.

    Bit s of `planes[0, :, snp]` is set where sample s carries the other allele, and of `planes[1, :, snp]` where
    it carries the counted one. A missing call and the padding set neither. SNPs are the last axis, so that a loop
    over them vectorises however few the samples are.
    """

    planes: np.ndarray  # uint64[2, words, snps]
    samples: int

    @classmethod
    def from_calls(cls, calls: np.ndarray) -> "Genotypes":
        """Pack int8[snps, samples] of 0, 1 or 2 copies of the counted allele, or MISSING."""
        snps, samples = calls.shape
        words = -(-samples // 64)
        planes = np.empty((2, words, snps), np.uint64)
        step = max(64, _CALLS_PER_BLOCK // max(1, samples))
        padded = np.full((min(step, snps), words * 64), MISSING, np.int8)
        for first in range(0, snps, step):
            block = padded[: snps - first]
            block[:, :samples] = calls[first : first + step]
            for plane, carried in zip(planes, (block.view(np.uint8) < 2, block > 0), strict=True):
                packed = np.packbits(carried, bitorder="little").view(np.uint64)
                plane[:, first : first + step] = packed.reshape(len(block), words).T
        return cls(planes, samples)

    @classmethod
    def from_blocks(cls, blocks: Iterable[np.ndarray], samples: int) -> "Genotypes":
        """Pack consecutive blocks of SNPs, so that a reader never holds all calls unpacked."""
        return cls(np.concatenate([cls.from_calls(block).planes for block in blocks], axis=2), samples)

    @property
    def snps(self) -> int:
        return self.planes.shape[2]

    def calls(self, snps: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Unpack the chosen SNPs to int8[snps, samples]."""
        words = np.ascontiguousarray(self.planes[:, :, snps].transpose(0, 2, 1))
        other, counted = np.unpackbits(words.view(np.uint8), axis=2, count=self.samples, bitorder="little").view(
            np.int8
        )
        return 3 * counted + other - 2 * (counted & other) - 1

    def take_snps(self, snps: np.ndarray) -> "Genotypes":
        return Genotypes(self.planes.take(snps, axis=2), self.samples)

    def take_samples(self, samples: np.ndarray) -> "Genotypes":
        from motifnest.engine.snps.data.gather import gather_samples  # reading a stored result needs no Numba

        planes, samples = np.zeros((2, -(-len(samples) // 64), self.snps), np.uint64), np.arange(self.samples)[samples]
        for plane, taken in zip(self.planes, planes, strict=True):
            gather_samples(plane, samples, taken)
        return Genotypes(planes, len(samples))


def pack_bits(flags: np.ndarray) -> np.ndarray:
    """Pack bool[..., samples] into uint64[..., words]."""
    words = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 64) * 8), np.uint8)
    packed = np.packbits(flags, axis=-1, bitorder="little")
    words[..., : packed.shape[-1]] = packed
    return words.view(np.uint64)
