"""Which part of the correlations among SNPs will recur in new samples."""

import math

import numpy as np


def recurring_fraction(correlations: np.ndarray, samples: int) -> float:
    """The fraction of sample correlations that is not noise (Ledoit and Wolf 2004)."""
    size, own = len(correlations), correlations.diagonal()
    squares = float(np.vdot(correlations, correlations) - own @ own)
    return max(0.0, 1 - size * (size - 1) / samples / max(squares, 1e-9))


def shrink_correlations(correlations: np.ndarray, samples: int, fraction: float) -> np.ndarray:
    """Keep them whole within each clump of linked SNPs, and elsewhere only a fraction, in place.

    A SNP joins the clump of the first that it is linked to. Whole blocks keep the matrix positive semidefinite, as a
    threshold on single entries would not. Gives the part that is kept only because it lies within clumps.
    """
    linked = np.abs(correlations) > max(0.3, 5 / math.sqrt(samples))
    np.fill_diagonal(linked, True)
    clumps = linked.argmax(axis=1).astype(np.int16)
    clumped = correlations * (clumps[:, None] == clumps)
    clumped *= 1 - fraction
    correlations *= fraction
    correlations += clumped
    return clumped
