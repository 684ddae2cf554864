"""Quality checks that need no labels: missing calls, allele frequency, Hardy-Weinberg, and duplicated samples."""

import numpy as np

from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import popcount
from motifnest.engine.snps.data.counts import genotype_counts as class_counts
from motifnest.engine.snps.data.genotypes import Genotypes, pack_bits
from motifnest.engine.snps.data.study import UNLABELLED, Study

_COMPARED_SNPS = 1024
_MIN_COMPARED_VALUES = 20


def genotype_counts(genotypes: Genotypes, samples: np.ndarray | None = None) -> np.ndarray:
    """int32[3, snps]: how many of the samples (all by default) carry 0, 1 and 2 copies of the counted allele."""
    labels = np.full(genotypes.samples, UNLABELLED)
    labels[slice(None) if samples is None else samples] = 0
    return class_counts(genotypes, labels)[0]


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


def duplicate_pairs(study: Study) -> np.ndarray:
    """int64[pairs, 2]: each sample that repeats an earlier one, by id or by its data, after that earlier one."""
    first: dict[str, int] = {}
    by_id = [first.setdefault(name, sample) for sample, name in enumerate(study.samples)]
    if study.genotypes is not None:
        by_data = _same_calls(study.genotypes)
    else:
        assert study.values is not None
        by_data = _same_values(study.values)
    pairs = {(int(twin), sample) for twins in (by_id, by_data) for sample, twin in enumerate(twins) if twin != sample}
    return np.array(sorted(pairs), np.int64).reshape(-1, 2)


def _same_values(values: np.ndarray) -> list[int]:
    if len(values) < _MIN_COMPARED_VALUES:
        return []
    first: dict[bytes, int] = {}
    rows = values[evenly_spaced(len(values), _COMPARED_SNPS)].T
    return [
        first.setdefault(row.tobytes(), sample) if len(np.unique(row)) >= _MIN_COMPARED_VALUES / 2 else sample
        for sample, row in enumerate(rows)
    ]


def _same_calls(genotypes: Genotypes) -> list[int]:
    """Compare samples on the SNPs at which two unrelated samples differ most often."""
    spread = genotypes.take_snps(evenly_spaced(genotypes.snps, 16 * _COMPARED_SNPS))
    counts = genotype_counts(spread)
    frequencies = counts / genotypes.samples
    discordance = frequencies.sum(axis=0) ** 2 - (frequencies**2).sum(axis=0)
    informative = np.argsort(-discordance, kind="stable")[:_COMPARED_SNPS]
    calls = spread.calls(informative).T
    twins = np.arange(genotypes.samples)
    _find_twins(
        pack_bits((calls == 0) | (calls == 1)), pack_bits(calls > 0), float(discordance[informative].mean()), twins
    )
    return twins.tolist()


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


@lean_kernel
def _find_twins(other: np.ndarray, counted: np.ndarray, discordance: float, twins: np.ndarray) -> None:
    """Twins differ at a tenth as many SNPs as unrelated samples, who differ at the fraction `discordance`.

    The first 20 expected differences earn no allowance, so that a small panel gives no twins by chance.
    """
    samples, words = other.shape
    for later in range(samples):
        for earlier in range(later):
            shared = differences = 0
            for word in range(words):
                a, b = other[earlier, word], counted[earlier, word]
                c, d = other[later, word], counted[later, word]
                called = (a | b) & (c | d)
                shared += popcount(called)
                differences += popcount(called & ((a ^ c) | (b ^ d)))
                if differences > 20 + 4 * word:
                    break
            if differences <= 0.1 * (discordance * shared - 20):
                twins[later] = earlier
                break
