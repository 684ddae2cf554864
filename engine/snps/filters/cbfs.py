"""Clearness-based feature selection (Seo and Oh 2012): the fraction of samples nearest their own class's centroid."""

import numpy as np

from motifnest.engine.runtime.tasks import Progress, silent
from motifnest.engine.snps.data.binning import as_genotypes
from motifnest.engine.snps.data.counts import genotype_counts, varies
from motifnest.engine.snps.data.genotypes import Genotypes

_SNPS_PER_BLOCK = 8192


def cbfs(data: Genotypes | np.ndarray, labels: np.ndarray, *, progress: Progress = silent) -> np.ndarray:
    """Each SNP's CScore. A sample equally near several centroids is shared out, and a missing call is never clear."""
    counts = genotype_counts(as_genotypes(data, labels), labels)
    clear = np.empty(counts.shape[2])
    for first in range(0, len(clear), _SNPS_PER_BLOCK):
        progress(first / len(clear), "Filtering by CBFS")
        block = counts[:, :, first : first + _SNPS_PER_BLOCK].astype(float)
        sizes, sums = block.sum(axis=1, keepdims=True), block[:, 1:2] + 2 * block[:, 2:]
        # One division of whole numbers, so that equal distances are equal floats.
        gaps = np.abs(np.arange(3)[:, None] * sizes - sums)
        distances = np.divide(gaps, sizes, out=np.full(block.shape, np.inf), where=sizes > 0)
        nearest = distances == distances.min(axis=0)
        clear[first : first + _SNPS_PER_BLOCK] = ((block * nearest).sum(axis=0) / nearest.sum(axis=0)).sum(axis=0)
    return clear * varies(counts) / (labels >= 0).sum()
