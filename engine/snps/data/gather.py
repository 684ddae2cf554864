"""Moving samples' bits between the words of bit planes."""

import numpy as np

from motifnest.engine.runtime.jit import lean_kernel

_SNPS_PER_PASS = 1024  # few enough to stay in the processor's cache


@lean_kernel
def gather_samples(plane: np.ndarray, samples: np.ndarray, taken: np.ndarray) -> None:
    """Set bit i of each SNP in the zeroed uint64[words, snps] `taken` to bit `samples[i]` of that SNP in the plane."""
    for first in range(0, plane.shape[1], _SNPS_PER_PASS):
        for position in range(len(samples)):
            source = plane[samples[position] >> 6, first : first + _SNPS_PER_PASS]
            target = taken[position >> 6, first : first + _SNPS_PER_PASS]
            old, new = np.uint64(samples[position] & 63), np.uint64(position & 63)
            for snp in range(len(source)):
                target[snp] |= (source[snp] >> old & np.uint64(1)) << new
