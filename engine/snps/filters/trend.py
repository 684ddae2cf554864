"""The Cochran-Armitage trend test, and its form for several classes and for real values.

The statistic is the number of called samples times the fraction of the dosage's variance that lies between classes.
Without an association it is chi-square, with one degree of freedom fewer than there are classes.
"""

import numpy as np

from motifnest.engine.snps.data.counts import genotype_counts
from motifnest.engine.snps.data.genotypes import Genotypes

_COUNTS_PER_BLOCK = 8192
_VALUES_PER_BLOCK = 2**17


def trend_test(data: Genotypes | np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each SNP's chi-square. Missing calls are left out."""
    if isinstance(data, Genotypes):
        return trend_from_counts(genotype_counts(data, labels))
    used = np.flatnonzero(labels >= 0)
    members = (labels[used] == np.arange(labels.max() + 1)[:, None]).astype(float)
    statistics = np.empty(len(data))
    step = max(1, _VALUES_PER_BLOCK // len(used))
    for first in range(0, len(data), step):
        values = data[first : first + step].take(used, axis=1).astype(float)
        called = np.isfinite(values)
        values -= np.fmin.reduce(values, axis=1, keepdims=True)  # so that a constant gives exact zeros
        values[~called] = 0
        squares = np.einsum("ij,ij->i", values, values)
        statistics[first : first + step] = _chi_square(members @ called.T, members @ values.T, squares)
    return statistics


def trend_from_counts(counts: np.ndarray) -> np.ndarray:
    """The same from the counts of `genotype_counts`."""
    statistics = np.empty(counts.shape[2])
    for first in range(0, len(statistics), _COUNTS_PER_BLOCK):
        zero, one, two = counts[:, :, first : first + _COUNTS_PER_BLOCK].astype(float).swapaxes(0, 1)
        squares = (one + 4 * two).sum(axis=0)
        statistics[first : first + _COUNTS_PER_BLOCK] = _chi_square(zero + one + two, one + 2 * two, squares)
    return statistics


def _chi_square(sizes: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """From each class's size and sum of dosages, float[classes, snps], and the sum of all squared dosages."""
    size, total = sizes.sum(axis=0), sums.sum(axis=0)
    mean = total / np.maximum(size, 1)
    between = ((sums - sizes * mean) ** 2 / np.maximum(sizes, 1)).sum(axis=0)
    spread = squares - total * mean
    return size * between / np.where(spread > 0, spread, np.inf)
