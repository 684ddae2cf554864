"""SNPs whose calls fail more often in one class than in another.

A missing call is never a feature under `auto`. But calls that fail more for one genotype also bend the frequencies of
the calls that remain, and that looks like an association.
"""

import math

import numpy as np
from scipy.special import chdtri

SIGNIFICANCE = 1e-3
_STRICT = 0.3
_WIDESPREAD = 1.5  # times the mean chi-square of equal call rates


def unevenly_called(counts: np.ndarray, sizes: np.ndarray, trend: np.ndarray) -> np.ndarray:
    """bool[snps], from genotype counts, the classes' sizes and the trend test's chi-squares.

    A gap that all SNPs share, as between two batches, does no harm while the trend tests as a whole look like chance,
    so it is allowed for. Where they are inflated too, only nearly equal call rates are trusted.
    """
    missing = (sizes[:, None] - counts.sum(axis=1, dtype=np.int32)).astype(np.float32)
    sizes, freedom, snps = sizes.astype(np.float32), len(sizes) - 1, len(trend)
    rates = missing.sum(axis=0) / sizes.sum()
    gaps = missing / sizes[:, None] - rates
    squares, variances = sizes @ np.square(gaps), np.maximum(rates * (1 - rates), 1e-9)
    statistics, limit = squares / variances, chdtri(freedom, SIGNIFICANCE)

    if statistics.clip(max=limit).mean() > _WIDESPREAD * freedom:
        if np.mean(trend > chdtri(freedom, 0.2)) > 0.21 + 3 * math.sqrt(0.2 * 0.8 / snps):
            limit = chdtri(freedom, _STRICT)
        else:
            beyond = sizes @ np.square(gaps - np.median(gaps, axis=1, keepdims=True))
            statistics = np.minimum(squares, beyond) / variances
    uneven = np.flatnonzero(statistics > limit)

    # An association stands if it is significant even had all the excess no-calls been of the most informative genotype.
    pooled = counts[:, :, uneven].sum(axis=0)
    called = pooled.sum(axis=0).clip(1)
    mean = (pooled[1] + 2 * pooled[2]) / called
    deviation = np.sqrt(((pooled[1] + 4 * pooled[2]) / called - mean**2).clip(1e-9))
    bias = np.sqrt(squares[uneven]) * np.maximum(mean, 2 - mean) / deviation * sizes.sum() / called
    dropped = np.zeros(snps, bool)
    dropped[uneven] = np.sqrt(trend[uneven]) - bias < math.sqrt(chdtri(freedom, 0.05 / snps))
    return dropped
