"""R-value feature selection (Lee, Batnyam and Oh 2013): the less that a SNP's classes overlap, the better.

A sample lies in the overlap if more than 3 of its 7 nearest neighbours at the SNP are of another class. Genotypes tie
constantly, so this is taken as a probability over the ways to break the ties.
"""

import numpy as np
from scipy.special import comb

from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.tasks import Progress, silent
from motifnest.engine.snps.data.binning import as_genotypes
from motifnest.engine.snps.data.counts import genotype_counts, varies
from motifnest.engine.snps.data.genotypes import Genotypes

NEIGHBOURS = 7
TOLERATED = 3


def rfs(data: Genotypes | np.ndarray, labels: np.ndarray, *, progress: Progress = silent) -> np.ndarray:
    """One minus each SNP's R-value. A missing call is nobody's neighbour, and counts as overlap."""
    progress(0, "Filtering by RFS")
    counts = genotype_counts(as_genotypes(data, labels), labels)
    samples = (labels >= 0).sum()
    ways = comb(np.arange(samples + 1)[:, None], np.arange(NEIGHBOURS + 1))
    clear = np.zeros(counts.shape[2])
    _count_clear(counts, counts.sum(axis=0), ways, clear)
    return clear * varies(counts) / samples


@lean_kernel
def _count_clear(counts: np.ndarray, totals: np.ndarray, ways: np.ndarray, clear: np.ndarray) -> None:
    for label in range(len(counts)):
        for genotype in range(3):
            for snp in range(len(clear)):
                if counts[label, genotype, snp] == 0:
                    continue
                wanted, tolerated, chance = NEIGHBOURS, TOLERATED, 1.0
                for distance in range(3):
                    size = own = -1 if distance == 0 else 0  # a sample is not its own neighbour
                    for other in range(3):
                        if abs(other - genotype) == distance:
                            size, own = size + totals[other, snp], own + counts[label, other, snp]
                    if size > wanted:  # the rest are a hypergeometric draw from these
                        chance = 0.0
                        for strangers in range(min(tolerated, wanted) + 1):
                            chance += ways[size - own, strangers] * ways[own, wanted - strangers] / ways[size, wanted]
                        break
                    wanted, tolerated = wanted - size, tolerated - (size - own)
                clear[snp] += counts[label, genotype, snp] * chance * (tolerated >= 0)
