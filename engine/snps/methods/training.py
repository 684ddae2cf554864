"""A training set: a study in which the labels of all other samples are hidden."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from motifnest.engine.runtime.errors import InputError
from motifnest.engine.snps.data.binning import as_genotypes
from motifnest.engine.snps.data.counts import class_sizes, genotype_counts, varies
from motifnest.engine.snps.data.genotypes import MISSING, Genotypes
from motifnest.engine.snps.data.qc import hardy_weinberg, minor_allele_frequency, missing_rate
from motifnest.engine.snps.data.study import UNLABELLED, Study
from motifnest.engine.snps.filters.trend import trend_from_counts, trend_test
from motifnest.engine.snps.methods.folds import deal_folds
from motifnest.engine.snps.settings import ClassifySettings

Data = Genotypes | np.ndarray


@dataclass(frozen=True, eq=False)
class Training:
    """All that a method is given. The data is shared among folds, so a fold costs no copy of it."""

    data: Data
    genotypes: Genotypes  # the data itself, or real values binned at this set's tertiles
    labels: np.ndarray  # int32[all samples]: UNLABELLED outside this set
    groups: np.ndarray  # samples with the same number are related, and stay in one fold
    counts: np.ndarray  # int32[classes, 3, snps]
    eligible: np.ndarray  # bool[snps]: those that pass the quality filters in this set
    seed: int

    @property
    def genotyped(self) -> bool:
        return isinstance(self.data, Genotypes)

    @property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.labels != UNLABELLED)

    @property
    def classes(self) -> np.ndarray:
        """The labels of this set's own samples."""
        return self.labels[self.rows]

    def values(self, snps: np.ndarray) -> np.ndarray:
        return values_of(self.data, snps, self.rows)

    def trend(self) -> np.ndarray:
        """Each SNP's chi-square."""
        return trend_from_counts(self.counts) if self.genotyped else trend_test(self.data, self.labels)

    def folds(self, count: int) -> np.ndarray:
        return deal_folds(self.labels, self.groups, count, self.seed)

    def splits(self, count: int) -> Iterator[tuple["Training", np.ndarray]]:
        """Inner training sets, each with the samples that it holds out. One that would lose a class is skipped."""
        folds = self.folds(count)
        for fold in range(count):
            labels = np.where(folds == fold, np.int32(UNLABELLED), self.labels)
            if fold in folds and np.count_nonzero(class_sizes(labels)) == len(self.counts):
                yield self._within(labels), np.flatnonzero(folds == fold)

    def at_most(self, samples: int) -> "Training":
        """This set, or if it is larger, a random part of it in which no class has more than an equal fraction."""
        if len(self.rows) <= samples:
            return self
        labels, random = self.labels.copy(), np.random.default_rng(self.seed)
        for label in range(len(self.counts)):
            labels[random.permutation(np.flatnonzero(labels == label))[samples // len(self.counts) :]] = UNLABELLED
        return self._within(labels)

    def _within(self, labels: np.ndarray) -> "Training":
        return replace(self, labels=labels, counts=genotype_counts(self.genotypes, labels))


def training_set(data: Data, labels: np.ndarray, groups: np.ndarray, settings: ClassifySettings, fold: int) -> Training:
    """Bin and filter the data on the labelled samples alone."""
    genotypes = as_genotypes(data, labels)
    counts = genotype_counts(genotypes, labels)
    pooled = counts.sum(axis=0)
    eligible = varies(counts) & (missing_rate(pooled, int(class_sizes(labels).sum())) <= settings.max_missing)
    if isinstance(data, Genotypes):
        eligible &= minor_allele_frequency(pooled) >= settings.min_frequency
        if settings.hardy_weinberg:
            # A real association can upset the equilibrium in one class. A failed assay upsets it in all.
            failing = np.flatnonzero(eligible)
            for each in counts:
                failing = failing[hardy_weinberg(each[:, failing]) < settings.hardy_weinberg]
            eligible[failing] = False
    if not eligible.any():
        raise InputError(
            "No SNP both varies and passes the quality filters. Allow more missing calls or a rarer minor allele."
        )
    seed = int(np.random.SeedSequence(settings.seed, spawn_key=[fold]).generate_state(1)[0])
    return Training(data, genotypes, labels, groups, counts, eligible, seed)


def data_of(study: Study) -> Data:
    data = study.values if study.genotypes is None else study.genotypes
    assert data is not None
    return data


def values_of(data: Data, snps: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """float32[rows, snps], with NaN for no call."""
    chosen = (data.calls(snps) if isinstance(data, Genotypes) else data[snps]).take(rows, axis=1)
    values = chosen.astype(np.float32)
    values[chosen == MISSING if isinstance(data, Genotypes) else np.isinf(values)] = np.nan
    return values.T
