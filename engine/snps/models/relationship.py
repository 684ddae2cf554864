"""The genomic relationship matrix, computed once for all folds. It uses no label.

Time and memory would grow with the square of the samples, so a large study is dealt into blocks, and only samples of
one block are compared. The matrix sets a mixed model's variances and speeds its solution. The weights themselves are
solved on the training samples' own genotypes.
"""

import threading
from dataclasses import dataclass

import numpy as np

from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import popcount
from motifnest.engine.snps.data.genotypes import Genotypes, pack_bits
from motifnest.engine.snps.models.columns import Columns

BLOCK_SAMPLES = 2500
_WORDS_PER_PASS = 128  # of 64 SNPs; a block's samples then stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Block:
    rows: np.ndarray
    products: np.ndarray  # float32[rows, rows]: X X', up to the centring of X


class Relationships:
    """The blocks of some columns, made when they are first wanted. Calls are not scaled."""

    def __init__(self, columns: Columns) -> None:
        self._columns, self._lock = columns, threading.Lock()
        count = -(-len(columns.rows) // BLOCK_SAMPLES)
        self._blocks: list[Block | None] = [None] * count

    def blocks(self) -> list[Block]:
        count, blocks = len(self._blocks), []
        for number in range(count):
            with self._lock:
                block = self._blocks[number]
                if block is None:
                    rows = self._columns.rows[number::count]
                    block = self._blocks[number] = Block(rows, _products(self._columns, rows))
            blocks.append(block)
        return blocks


def _products(columns: Columns, rows: np.ndarray) -> np.ndarray:
    data, step = columns.data, 64 * _WORDS_PER_PASS
    products = np.zeros((len(rows), len(rows)), np.int32 if isinstance(data, Genotypes) else np.float32)
    for first in range(0, len(columns.snps), step):
        part = slice(first, first + step)
        snps, means = columns.snps[part], columns.means[part]
        if isinstance(data, Genotypes):
            homozygous, counted = _by_sample(data, snps, means, rows)
            _add_products(homozygous, counted, products)
        else:
            values = Columns(data, rows, snps, means, columns.scales[part]).by_snp()
            products += values.T @ values
    whole = np.tril(products) + np.tril(products, -1).T
    means = whole.mean(axis=0)
    return (whole - means - (means - means.mean())[:, None]).astype(np.float32)


def _by_sample(genotypes: Genotypes, snps: np.ndarray, means: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """uint64[2, rows, words of SNPs]: where a call is homozygous, and where it carries the counted allele.

    A missing call counts as the genotype nearest to the SNP's mean.
    """
    used, positions = np.unique(rows >> 6, return_inverse=True)
    other, counted = genotypes.planes[:, used[:, None], snps]
    missing = ~(other | counted) & pack_bits(np.ones(genotypes.samples, bool))[used, None]
    other, counted = other | missing * (means < 1.5), counted | missing * (means > 0.5)
    bits = np.zeros((2, len(used), -(-len(snps) // 64) * 64), np.uint64)
    bits[0, :, : len(snps)], bits[1, :, : len(snps)] = other ^ counted, counted
    for shift in (32, 16, 8, 4, 2, 1):  # each 64 x 64 square of bits is transposed by swapping ever smaller corners
        low, high = bits.reshape(-1, 2, shift * bits.shape[2] // 64).swapaxes(0, 1)
        swapped = ((low >> np.uint64(shift)) ^ high) & np.uint64((2**64 - 1) // (2**shift + 1))
        high ^= swapped
        low ^= swapped << np.uint64(shift)
    return bits.reshape(2, 64 * len(used), -1).take(64 * positions + (rows & 63), axis=1)


@lean_kernel
def _add_products(homozygous: np.ndarray, counted: np.ndarray, products: np.ndarray) -> None:
    """Add the lower triangle. With calls as -1, 0 and 1, like homozygotes give 1 and opposite ones -1."""
    for start in range(0, len(products), 16):
        for other in range(min(start + 16, len(products))):
            for one in range(start, min(start + 16, len(products))):
                total = 0
                for word in range(homozygous.shape[1]):
                    both = homozygous[one, word] & homozygous[other, word]
                    total += popcount(both) - 2 * popcount(both & (counted[one, word] ^ counted[other, word]))
                products[one, other] += total
