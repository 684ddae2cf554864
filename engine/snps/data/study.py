"""A study: samples, their labels, and their genotypes or real-valued features."""

from dataclasses import dataclass

import numpy as np

from motifnest.engine.snps.data.genotypes import Genotypes

UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Markers:
    """What a file says of each SNP. A field that the file lacks is empty."""

    ids: tuple[str, ...]
    counted: tuple[str, ...] = ()  # the allele whose copies a call counts
    other: tuple[str, ...] = ()
    chromosomes: tuple[str, ...] = ()
    positions: np.ndarray | None = None  # int64


@dataclass(frozen=True, eq=False)
class Covariate:
    """One column about the samples: numbers, or indices into `levels`. NaN is missing."""

    name: str
    values: np.ndarray  # float64[samples]
    levels: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Study:
    """Holds either `genotypes` or `values`. With two classes, the second is the positive one."""

    samples: tuple[str, ...]
    markers: Markers
    labels: np.ndarray  # int32[samples]: an index into `classes`, or UNLABELLED
    classes: tuple[str, ...]
    genotypes: Genotypes | None = None
    values: np.ndarray | None = None  # float32[snps, samples] of dosages or intensities; NaN is missing
    families: tuple[str, ...] = ()  # a family id for each sample, where the file has them
    covariates: tuple[Covariate, ...] = ()
    notes: tuple[str, ...] = ()  # what the reader changed or noticed, for the user to see
    causal: tuple[str, ...] = ()  # the causal SNPs of a simulated study; no method reads them
