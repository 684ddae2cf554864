"""Made-up populations and families."""

import numpy as np

from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.study import Markers, Study


def frequencies(random, snps, populations, fst):
    """float[snps, populations], by Balding and Nichols's model."""
    ancestral = random.uniform(0.15, 0.85, (snps, 1))
    return random.beta(ancestral * (1 - fst) / fst, (1 - ancestral) * (1 - fst) / fst, (snps, populations))


def sibships(random, frequency, size):
    """int8[snps, families * size]: the children of two parents for each column of float[snps, families]."""
    parents = random.binomial(2, frequency, (2, *frequency.shape)).repeat(size, axis=2)
    return random.binomial(1, parents / 2).sum(axis=0).astype(np.int8)


def study_of(calls, labels=None, alleles="GA", chromosomes=None, classes=("control", "case"), **fields):
    """`alleles` is one pair for all SNPs, or a list with a pair for each."""
    snps, samples = calls.shape
    counted, other = zip(*([alleles] * snps if isinstance(alleles, str) else alleles), strict=True)
    markers = Markers(
        tuple(f"rs{snp}" for snp in range(snps)), counted, other, chromosomes or ("1",) * snps, np.arange(snps) + 100
    )
    labels = np.arange(samples) % 2 if labels is None else labels
    data = {"values": calls} if calls.dtype == np.float32 else {"genotypes": Genotypes.from_calls(calls.astype("i1"))}
    return Study(tuple(f"s{each}" for each in range(samples)), markers, np.int32(labels), classes, **data, **fields)
