"""Real-valued features as three levels, so that the filters can count them like genotypes."""

import numpy as np

from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.snps.data.genotypes import MISSING, Genotypes

_VALUES_PER_BLOCK = 2**18


def as_genotypes(data: Genotypes | np.ndarray, labels: np.ndarray) -> Genotypes:
    """Bin float[snps, samples] at the labelled samples' tertiles. Equal values share a bin, and NaN is missing."""
    if isinstance(data, Genotypes):
        return data
    used = np.flatnonzero(labels >= 0)
    step = max(1, _VALUES_PER_BLOCK // data.shape[1])
    blocks = (_binned(data[first : first + step], used) for first in range(0, len(data), step))
    return Genotypes.from_blocks(blocks, data.shape[1])


def _binned(values: np.ndarray, used: np.ndarray) -> np.ndarray:
    values = values.astype(np.float32, copy=False)
    cuts = np.full((2, len(values), 1), np.inf, np.float32)
    _find_cuts(np.sort(values.take(used, axis=1), axis=1), cuts)
    levels = (values > cuts[0]).view(np.int8) + (values > cuts[1]).view(np.int8)
    levels[np.isnan(values)] = MISSING
    return levels


@lean_kernel
def _find_cuts(ordered: np.ndarray, cuts: np.ndarray) -> None:
    """Cut at two different gaps between values, so that a feature with three values keeps all three."""
    for feature in range(len(ordered)):
        values = ordered[feature]
        size = len(values)
        while size and np.isnan(values[size - 1]):
            size -= 1
        taken = 0
        for cut in range(2):
            tertile = (cut + 1) * size // 3
            for step in range(2 * size):
                gap = tertile + (step + 1) // 2 if step % 2 else tertile - step // 2
                if 0 < gap < size and gap != taken and values[gap - 1] < values[gap]:
                    cuts[cut, feature, 0] = values[gap - 1]
                    taken = gap
                    break
