"""Gram matrices of genotypes by popcounts, which take 64 calls in a word where BLAS takes one in a float."""

import numpy as np

from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import lowest_bit, minimum, popcount
from motifnest.engine.snps.data.genotypes import Genotypes, pack_bits
from motifnest.engine.snps.models.columns import Columns

_STEP = 4  # words that are added to a product at once
_WORDS_PER_PASS, _SNPS_PER_TILE, _ROWS_PER_TILE = 32, 256, 64  # few enough to stay in the processor's cache


def gram(columns: Columns, basis: np.ndarray) -> np.ndarray:
    """float32[snps, snps]: X'X of what is left of X by orthonormal float32[samples, any] that span a constant."""
    if not isinstance(columns.data, Genotypes):
        values = columns.by_snp()
        return _downdated(values @ values.T, values @ basis)
    offsets = np.outer((columns.means - 1) / columns.scales, basis.sum(axis=0, dtype=float))
    return _downdated(_uncentred(columns, columns.data), columns.products(basis) + offsets)


def _downdated(products: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Take V V' from the products, in place."""
    vectors = vectors.astype(np.float32)
    transposed = np.ascontiguousarray(vectors.T)
    for first in range(0, len(products), _ROWS_PER_TILE):
        rows = slice(first, first + _ROWS_PER_TILE)
        products[rows] -= np.dot(vectors[rows], transposed)
    return products


def add_half_products(nonzero: np.ndarray, positive: np.ndarray, half: np.ndarray) -> None:
    """Add to `half + half.T` the products of vectors of -1, 0 and 1, which are given as two uint64[words, vectors]."""
    planes = np.zeros((2, -(-len(nonzero) // _STEP) * _STEP, len(half)), np.uint64)
    planes[0, : len(nonzero)], planes[1, : len(nonzero)] = nonzero, positive
    _add_below_diagonal(planes[0], planes[1], half)
    half[np.diag_indices(len(half))] += np.bitwise_count(nonzero).sum(axis=0) / 2


def _uncentred(columns: Columns, genotypes: Genotypes) -> np.ndarray:
    """The products of (call - 1) / scale, with a missing call at the mean."""
    rows = pack_bits(np.isin(np.arange(genotypes.samples), columns.rows))[:, None]
    other, counted = genotypes.planes.take(columns.snps, axis=2)
    homozygous, missing = rows & (other ^ counted), rows & ~(other | counted)
    half = np.zeros((len(columns.snps),) * 2, np.float32)
    if missing.any():  # first, as fractions would be rounded more among the large sums
        _add_fills(homozygous, counted, missing, columns.means - 1, np.empty((64, _SNPS_PER_TILE), np.float32), half)
    add_half_products(homozygous, counted, half)
    products, steps = np.empty_like(half), 1 / columns.scales
    for first in range(0, len(half), _ROWS_PER_TILE):
        part = slice(first, first + _ROWS_PER_TILE)
        products[part] = (half[part] + half[:, part].T) * steps * steps[part, None]
    return products


@lean_kernel
def _add_below_diagonal(nonzero: np.ndarray, positive: np.ndarray, products: np.ndarray) -> None:
    for first in range(0, len(nonzero), _WORDS_PER_PASS):
        for one in range(len(products)):
            for word in range(first, minimum(first + _WORDS_PER_PASS, len(nonzero)), _STEP):
                for other in range(one):
                    total = 0
                    for step in range(_STEP):
                        at = np.uint64(word + step)
                        both = nonzero[at, one] & nonzero[at, other]
                        total += popcount(both) - 2 * popcount(both & (positive[at, one] ^ positive[at, other]))
                    products[one, other] += np.float32(np.int32(total))


@lean_kernel
def _add_fills(
    homozygous: np.ndarray,
    counted: np.ndarray,
    missing: np.ndarray,
    fills: np.ndarray,
    tile: np.ndarray,
    half: np.ndarray,
) -> None:
    """For each missing call, add its fill times that sample's other values. Two fills meet twice, so count half."""
    for first in range(0, len(half), _SNPS_PER_TILE):
        width = minimum(_SNPS_PER_TILE, len(half) - first)
        for word in range(len(missing)):
            for sample in range(64):
                bit = np.uint64(1) << np.uint64(sample)
                for at in range(width):
                    snp = np.uint64(first + at)
                    sign = np.float32(1) if counted[word, snp] & bit else np.float32(-1)
                    fill = fills[snp] * np.float32(0.5 if missing[word, snp] & bit else 0.0)
                    tile[sample, at] = sign if homozygous[word, snp] & bit else fill
            for one in range(len(half)):
                gaps, fill = np.int64(missing[word, one]), fills[one]
                while gaps:
                    sample = lowest_bit(gaps)
                    gaps &= gaps - 1
                    for at in range(width):
                        half[one, np.uint64(first + at)] += fill * tile[sample, at]
