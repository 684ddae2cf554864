"""Genotypes as a classifier's features."""

import numpy as np

from motifnest.engine.snps.data.genotypes import Genotypes

_BITS = np.array([[1, 1], [0, 1], [1, 0], [0, 0]], np.float32)  # AA, AB, BB and, at index -1, no call


def paper_code(genotypes: Genotypes, snps: np.ndarray) -> np.ndarray:
    """float32[samples, snps, 2]: Phogat and Kumar's two bits per call, each bit a feature."""
    return _BITS.take(genotypes.calls(snps).T, axis=0)
