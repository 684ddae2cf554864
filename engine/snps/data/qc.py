"""Quality checks that need no labels: missing calls, allele frequency, and Hardy-Weinberg equilibrium."""

import numpy as np

from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.snps.data.counts import genotype_counts
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.study import UNLABELLED


def pooled_counts(genotypes: Genotypes, samples: np.ndarray | None = None) -> np.ndarray:
    """int32[3, snps]: how many of the samples (all by default) carry 0, 1 and 2 copies of the counted allele."""
    labels = np.full(genotypes.samples, UNLABELLED)
    labels[slice(None) if samples is None else samples] = 0
    return genotype_counts(genotypes, labels)[0]


def missing_rate(counts: np.ndarray, samples: int) -> np.ndarray:
    """The fraction of the counted samples that have no call, for each SNP."""
    return 1 - counts.sum(axis=0) / samples


def allele_frequency(counts: np.ndarray) -> np.ndarray:
    """The counted allele's frequency among the calls, and 0 for a SNP that has none."""
    return (counts[1] + 2 * counts[2]) / np.maximum(2 * counts.sum(axis=0), 1)


def minor_allele_frequency(counts: np.ndarray) -> np.ndarray:
    frequency = allele_frequency(counts)
    return np.minimum(frequency, 1 - frequency)


def hardy_weinberg(counts: np.ndarray) -> np.ndarray:
    """Each SNP's p-value in the exact test of Wigginton, Cutler and Abecasis (2005)."""
    p_values = np.empty(counts.shape[1])
    _exact_tests(np.ascontiguousarray(counts, np.int32), p_values)
    return p_values


def evenly_spaced(total: int, limit: int) -> np.ndarray:
    """At most `limit` of the indices below `total`, spread out so that few of the SNPs are linked."""
    return np.arange(min(total, limit)) * total // min(total, limit)


@lean_kernel
def _exact_tests(counts: np.ndarray, p_values: np.ndarray) -> None:
    """Walk both ways from the observed table, with each table's probability relative to that of the observed one."""
    for snp in range(len(p_values)):
        total = tail = 1.0
        for step in range(-1, 2, 2):
            first, both, second = float(counts[0, snp]), float(counts[1, snp]), float(counts[2, snp])
            chance = 1.0
            while 1e-12 < chance < 1e290:
                if step < 0:
                    chance *= both * (both - 1) / (4 * (first + 1) * (second + 1))
                else:
                    chance *= 4 * first * second / ((both + 1) * (both + 2))
                first, both, second = first - step, both + 2 * step, second - step
                total += chance
                if chance <= 1 + 1e-9:
                    tail += chance
        p_values[snp] = tail / total
