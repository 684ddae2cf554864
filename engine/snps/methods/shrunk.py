"""The first candidate of `auto`: the trend test's best SNPs, each weighted by its posterior mean effect."""

import math
from dataclasses import dataclass

import numpy as np

from motifnest.engine.snps.data.counts import best_first
from motifnest.engine.snps.methods.interactions import Interactions
from motifnest.engine.snps.methods.panel import Panel, leading
from motifnest.engine.snps.methods.training import Training
from motifnest.engine.snps.models.encoding import Coding, fit_coding
from motifnest.engine.snps.models.fitted import Classifier, Polynomial
from motifnest.engine.snps.models.shrinkage import class_contrasts, effect_prior, posterior_effects

_SMALLEST_POOL = 200
_LARGEST_POOL = 2000
_TOLERANCE = 0.002  # of the correlation of score and class, given up for a smaller panel: about 0.001 of AUC
_RELATIVE_TOLERANCE = 0.01  # of that correlation, where it is weak
_CELL_RIDGE = 0.02


@dataclass(frozen=True, eq=False)
class Shrunk:
    """A regression of the classes' contrasts on a pool of SNPs, which are in order of weight after those of pairs."""

    ranking: np.ndarray
    by_trend: np.ndarray  # the pool in the trend test's order
    coding: Coding
    centres: np.ndarray  # float[classes, contrasts]
    weights: np.ndarray  # float32[snps, contrasts]
    linkage: np.ndarray  # float32[snps, snps]: the correlations that will hold in new samples
    cell_weights: np.ndarray  # float[cells of the pairs, contrasts]
    cell_covariance: np.ndarray  # of the contrasts that the pairs predict

    def size(self) -> int:
        """The fewest leading SNPs whose score is expected to follow the class nearly as well as the whole pool's."""
        weights, cells = self.weights, np.trace(self.cell_covariance)
        covariances = cells + (weights * (self.linkage @ weights)).sum(axis=1).cumsum()
        variances = cells + (weights * (2 * (np.tril(self.linkage, -1) @ weights) + weights)).sum(axis=1).cumsum()
        reach = covariances / np.sqrt(variances.clip(1e-12))
        short = np.flatnonzero(reach < reach[-1] - min(_TOLERANCE, _RELATIVE_TOLERANCE * abs(reach[-1])))
        return int(max(short.max(initial=-1) + 2, self.coding.pairs.max(initial=0) + 1))

    def panel(self, size: int) -> Panel:
        """Linear discriminant analysis of the fitted contrasts, with equal priors.

        A posterior mean with covariance S has the mean S c in the class at c, and the covariance S - S S within it.
        """
        coding, kept = self.coding.first(size)
        covariance = self.weights[:size].T @ self.linkage[:size, :size] @ self.weights[:size] + self.cell_covariance
        explained, axes = np.linalg.eigh(covariance)
        explained, centres = explained.clip(0, 0.95), self.centres @ axes
        weights = np.vstack([self.weights, self.cell_weights])[kept] @ axes @ (centres / (1 - explained)).T
        biases = -0.5 * np.square(centres) @ (explained / (1 - explained))
        return Panel(self.ranking[:size], coding, Classifier(polynomial=Polynomial(weights, biases)))


def shrink(training: Training, pairs: Interactions, largest: int = _LARGEST_POOL) -> Shrunk:
    samples, centres = len(training.rows), class_contrasts(training.classes)
    eligible = np.flatnonzero(training.eligible)
    trend = training.trend()[eligible]
    prior, inflation = effect_prior(trend, centres.shape[1], samples)
    best = best_first(trend, int(np.clip(4 * len(trend) * (1 - prior[0]), _SMALLEST_POOL, largest)))
    pool = leading(pairs.snps, eligible[best])
    values = training.values(pool)
    coding = fit_coding("mean", values, training.genotyped, pairs.positions)
    columns, cells = np.hsplit(coding.training_columns(values), [len(pool)])

    # The pairs have already proved themselves, so they are fitted first and hardly shrunk.
    targets = centres[training.classes]
    cell_weights = np.linalg.solve(cells.T @ cells + _CELL_RIDGE * samples * np.eye(cells.shape[1]), cells.T @ targets)
    cell_fit = cells @ cell_weights
    targets = targets - cell_fit

    correlations = columns.T @ columns / np.float32(samples)
    z_scores = (targets.T / math.sqrt(samples)).astype(np.float32) @ columns
    variance, outside = float(np.square(targets).mean()), np.delete(trend, best) / inflation
    effects = posterior_effects(correlations, z_scores, variance, samples, outside, prior, training.seed).T
    order = leading(np.arange(len(pairs.snps)), best_first(np.square(effects).sum(axis=1), len(pool)))

    # Chosen SNPs all follow the class in the training samples, which by itself makes them correlate a little.
    correlations *= np.abs(correlations) >= max(0.2, 4 / math.sqrt(samples))
    return Shrunk(
        ranking=pool[order],
        by_trend=eligible[best],
        coding=coding.reordered(order),
        centres=centres,
        weights=effects[order] / math.sqrt(samples),
        linkage=correlations[order].take(order, axis=1),
        cell_weights=cell_weights,
        cell_covariance=cell_fit.T @ cell_fit / samples,
    )
