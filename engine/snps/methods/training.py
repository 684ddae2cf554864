"""A training set: a study in which the labels of all other samples are hidden."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from motifnest.engine.runtime.errors import InputError
from motifnest.engine.snps.data.binning import as_genotypes
from motifnest.engine.snps.data.chromosomes import Inheritance
from motifnest.engine.snps.data.counts import class_sizes, genotype_counts, varies
from motifnest.engine.snps.data.genotypes import MISSING, Genotypes
from motifnest.engine.snps.data.qc import hardy_weinberg, minor_allele_frequency, missing_rate
from motifnest.engine.snps.data.study import UNLABELLED, Study
from motifnest.engine.snps.filters.trend import trend_from_counts, trend_test
from motifnest.engine.snps.methods.folds import deal_folds
from motifnest.engine.snps.metrics import is_measured
from motifnest.engine.snps.models.columns import Columns, Data
from motifnest.engine.snps.models.covariates import common_levels, covariate_columns
from motifnest.engine.snps.models.encoding import standardising
from motifnest.engine.snps.models.relationship import Relationships
from motifnest.engine.snps.settings import PanelSettings

INNER_FOLDS = 4
_STRATA = 5  # quantiles of a measured trait, over which folds are balanced
_VALUES_PER_BLOCK = 2**18


@dataclass(frozen=True, eq=False)
class Inputs:
    """What all training sets of a study share, so that a fold costs no copy of it. It holds no label."""

    data: Data
    modelled: np.ndarray  # bool[snps]: those that a model may use
    autosomal: np.ndarray  # bool[snps]: on the others, heterozygosity tells the sexes apart
    covariates: np.ndarray  # float[samples, columns], with NaN for unknown
    standardised: bool  # whether the values are in units of their own, rather than copies of an allele
    relationships: Relationships


@dataclass(frozen=True, eq=False)
class Training:
    """All that a method is given."""

    inputs: Inputs
    genotypes: Genotypes  # the data itself, or real values binned at this set's tertiles
    labels: np.ndarray  # int32[all samples]: UNLABELLED outside this set; with a trait, 0 inside it
    trait: np.ndarray | None  # float[all samples]: NaN outside this set
    groups: np.ndarray  # samples with the same number are related, and stay in one fold
    counts: np.ndarray  # int32[classes, 3, snps]
    means: np.ndarray  # float32[snps]
    deviations: np.ndarray  # float32[snps], with missing values at the mean; 1 for a constant
    eligible: np.ndarray  # bool[snps]: those that pass the quality filters in this set
    seed: int

    @property
    def data(self) -> Data:
        return self.inputs.data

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

    @property
    def outcome(self) -> np.ndarray:
        """The trait or else the labels, for all samples."""
        return self.labels if self.trait is None else self.trait

    def values(self, snps: np.ndarray) -> np.ndarray:
        return values_of(self.data, snps, self.rows)

    def columns(self, snps: np.ndarray) -> Columns:
        """These SNPs, standardised in this set's samples."""
        return Columns(self.data, self.rows, snps, self.means[snps], self.deviations[snps])

    def covariates(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The covariates' means in this set, their standardised columns for all samples, and their scales."""
        columns = self.inputs.covariates
        means, scales = standardising(columns[self.rows])
        return means, np.nan_to_num((columns - means) / scales), scales

    def trend(self) -> np.ndarray:
        """Each SNP's chi-square. For a trait it is the number of samples times the squared correlation."""
        if self.trait is None:
            return trend_from_counts(self.counts) if self.genotyped else trend_test(self.data, self.labels)
        trait = self.trait[self.rows, None]
        standard = (trait - trait.mean()) / (trait.std() or 1)
        return np.square(self.columns(np.arange(len(self.means))).products(standard)[:, 0], dtype=float) / len(trait)

    def folds(self, count: int) -> np.ndarray:
        return deal_folds(strata(self.outcome), self.groups, count, self.seed)

    def splits(self, count: int) -> Iterator[tuple["Training", np.ndarray]]:
        """Inner training sets, each with the samples that it holds out. One that would lose a class is skipped."""
        folds = self.folds(count)
        for fold in range(count):
            labels = np.where(folds == fold, np.int32(UNLABELLED), self.labels)
            if fold in folds and np.count_nonzero(class_sizes(labels)) == len(self.counts):
                yield self._within(labels), np.flatnonzero(folds == fold)

    def _within(self, labels: np.ndarray) -> "Training":
        counts = genotype_counts(self.genotypes, labels)
        means, deviations = _moments(self.data, labels, counts)
        trait = _hidden(self.trait, labels)
        return replace(self, labels=labels, trait=trait, counts=counts, means=means, deviations=deviations)


def inputs_of(study: Study, settings: PanelSettings, inherited: Inheritance, components: np.ndarray) -> Inputs:
    """`components`, float[samples, any], follow the study's covariates as further columns."""
    data, labels = data_of(study), np.minimum(study.labels, 0)
    rows, modelled = np.flatnonzero(labels != UNLABELLED), inherited.modelled
    counts = genotype_counts(data, labels) if isinstance(data, Genotypes) else np.empty(0)
    means, deviations = _moments(data, labels, counts)
    standardised = not isinstance(data, Genotypes) and bool((data < 0).any() or (data > 2).any())
    snps = np.flatnonzero(modelled & _passing(counts, len(rows), settings) if counts.size else modelled)
    scales = deviations[snps] if standardised else np.ones(len(snps), np.float32)
    covariates = np.hstack([*(covariate_columns(each, common_levels(each)) for each in study.covariates), components])
    relationships = Relationships(Columns(data, rows, snps, means[snps], scales))
    return Inputs(data, modelled, inherited.autosomal, covariates, standardised, relationships)


def training_set(
    inputs: Inputs, labels: np.ndarray, trait: np.ndarray | None, groups: np.ndarray, settings: PanelSettings, fold: int
) -> Training:
    """Bin and filter the data on the labelled samples alone."""
    genotypes = as_genotypes(inputs.data, labels)
    counts = genotype_counts(genotypes, labels)
    filters = settings if isinstance(inputs.data, Genotypes) else replace(settings, min_frequency=0, hardy_weinberg=0)
    eligible = inputs.modelled & _passing(counts, int(class_sizes(labels).sum()), filters)
    if filters.hardy_weinberg:
        # A real association can upset the equilibrium in one class. A failed assay upsets it in all.
        failing = np.flatnonzero(eligible & inputs.autosomal)
        for each in counts:
            failing = failing[hardy_weinberg(each[:, failing]) < settings.hardy_weinberg]
        eligible[failing] = False
    if not eligible.any():
        raise InputError(
            "No SNP both varies and passes the quality filters. Allow more missing calls or a rarer minor allele."
        )
    seed = int(np.random.SeedSequence(settings.seed, spawn_key=[fold]).generate_state(1)[0])
    moments = _moments(inputs.data, labels, counts)
    return Training(inputs, genotypes, labels, _hidden(trait, labels), groups, counts, *moments, eligible, seed)


def strata(outcome: np.ndarray) -> np.ndarray:
    """What folds are balanced over: the labels, or a trait's quantiles."""
    if not is_measured(outcome):
        return outcome
    levels, known = np.full(len(outcome), UNLABELLED, np.int32), int(np.count_nonzero(~np.isnan(outcome)))
    levels[np.argsort(outcome, kind="stable")[:known]] = np.arange(known) * min(_STRATA, known) // known
    return levels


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


def _passing(counts: np.ndarray, samples: int, settings: PanelSettings) -> np.ndarray:
    pooled = counts.sum(axis=0, dtype=np.int32)
    called = missing_rate(pooled, samples) <= settings.max_missing
    return varies(pooled[None]) & called & (minor_allele_frequency(pooled) >= settings.min_frequency)


def _hidden(trait: np.ndarray | None, labels: np.ndarray) -> np.ndarray | None:
    return None if trait is None else np.where(labels == UNLABELLED, np.nan, trait)


def _moments(data: Data, labels: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each SNP's mean and standard deviation in the labelled samples. Those of calls come from their `counts`."""
    rows = np.flatnonzero(labels != UNLABELLED)
    if isinstance(data, Genotypes):
        zero, one, two = counts.sum(axis=0, dtype=np.float32)
        means = (one + 2 * two) / np.maximum(zero + one + two, 1)
        squares = zero * means**2 + one * (1 - means) ** 2 + two * (2 - means) ** 2
        return means, np.where(squares > 0, np.sqrt(squares / len(rows)), np.float32(1))
    step = max(1, _VALUES_PER_BLOCK // len(rows))
    blocks = (np.arange(first, min(first + step, len(data))) for first in range(0, len(data), step))
    means, deviations = np.hstack([standardising(values_of(data, snps, rows)) for snps in blocks])
    return means, deviations
