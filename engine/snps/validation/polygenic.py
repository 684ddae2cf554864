"""Ancestry that the components miss, as a polygenic score shows it.

The halves of a genome are inherited apart. So where a polygenic score of one half agrees with that of the other, beyond
the components, both follow some further ancestry. Yengo et al. (2018) compare odd and even chromosomes in this way.
"""

import numpy as np

from motifnest.engine.snps.data.ancestry import in_first_half
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.qc import allele_frequency, pooled_counts
from motifnest.engine.snps.models.columns import Columns
from motifnest.engine.snps.models.gram import gram
from motifnest.engine.snps.models.spectrum import basis_of
from motifnest.engine.snps.validation.nested_cv import Design

_MAX_SNPS = 4096
_SNPS_PER_BLOCK = 256
_LEADING = 10  # SNPs that are left out, so that on a small array the score is not the panel itself
_MIN_SPREAD = 0.15
_MIN_Z = 3.0
_MIN_CORRELATION = 1 / 3  # of the halves: what they share is then half of their sum's variance
_LINKED, _MAX_LINKED_FRACTION = 0.5, 0.2  # a correlation, and how many SNPs may have it with one of the other half


def missed_ancestry(plan: Design, components: np.ndarray) -> np.ndarray | None:
    """float[samples]: a held-out polygenic score of two classes or a trait, or None if it shows no such ancestry."""
    assert plan.structure.common
    rows, genotypes = plan.rows, plan.structure.common.at_most(_MAX_SNPS).genotypes
    design = np.column_stack([np.ones(len(rows)), components[rows]])
    halves = half_scores(genotypes, rows, plan.study.outcome[rows], plan.folds[rows], design)
    minimum = max(_MIN_CORRELATION, _MIN_Z / np.sqrt(len(np.unique(plan.groups[rows]))))
    if halves[0] @ halves[1] <= minimum * np.linalg.norm(halves, axis=1).prod():
        return None
    if _halves_are_linked(genotypes, rows, components[rows]):
        return None
    scores = np.full(len(plan.folds), np.nan)
    scores[rows] = halves.sum(axis=0)
    return scores


def _halves_are_linked(genotypes: Genotypes, rows: np.ndarray, components: np.ndarray) -> bool:
    """Markers with no map may be in any order. Both halves then tag the same loci, and agree on any real trait."""
    means = 2 * allele_frequency(pooled_counts(genotypes, rows)).astype(np.float32)
    products = gram(Columns(genotypes, rows, np.arange(len(means)), means, np.ones_like(means)), basis_of(components))
    first, lengths = in_first_half(len(means)), np.sqrt(products.diagonal().clip(1e-6))
    closest = (np.abs(products[np.ix_(first, ~first)]) / lengths[~first]).max(axis=1) / lengths[first]
    return bool(np.mean(closest > max(_LINKED, 5 / np.sqrt(len(rows)))) > _MAX_LINKED_FRACTION)


def half_scores(
    genotypes: Genotypes, rows: np.ndarray, outcome: np.ndarray, folds: np.ndarray, design: np.ndarray
) -> np.ndarray:
    """float[2, rows]: each half's sum of SNPs, weighted by their covariance with the outcome in the other folds.

    The columns of `design` are regressed out of the outcome and of the sums.
    """
    held = folds[:, None] == np.unique(folds)

    def residuals(values: np.ndarray) -> np.ndarray:
        """Each fold's column of values, less a regression that was fitted outside the fold."""
        columns = zip(~held.T, values.T, strict=True)
        fits = [np.linalg.lstsq(design[training], each[training], rcond=1e-6)[0] for training, each in columns]
        return values - design @ np.transpose(fits)

    def centred(block: slice) -> np.ndarray:
        calls = genotypes.calls(block)[:, rows]
        called = calls >= 0
        return (calls - (calls * called).sum(axis=1, keepdims=True) / called.sum(axis=1).clip(1)[:, None]) * called

    blocks = [slice(start, start + _SNPS_PER_BLOCK) for start in range(0, genotypes.snps, _SNPS_PER_BLOCK)]
    targets = residuals(np.broadcast_to(outcome[:, None], held.shape)) * ~held
    weights, spreads = np.empty((genotypes.snps, held.shape[1])), np.empty((genotypes.snps, 1))
    for block in blocks:
        calls = centred(block)
        spreads[block] = calls.std(axis=1, keepdims=True).clip(_MIN_SPREAD)
        weights[block] = calls @ targets / spreads[block]
    np.put_along_axis(weights, np.argsort(-np.abs(weights), axis=0)[:_LEADING], 0, axis=0)
    first = in_first_half(genotypes.snps)[:, None]
    by_half = np.stack([weights * first, weights * ~first]) / spreads
    sums = np.zeros((2, *held.shape))
    for block in blocks:
        sums += centred(block).T @ by_half[:, block]
    return np.array([residuals(half)[held] for half in sums])
