"""Panels of every size from one model of all SNPs: each is the few SNPs that best reproduce the model's score.

This is projection (Piironen, Paasiniemi and Vehtari 2020). A panel is fitted to the model's predictions and not to the
outcome, so it inherits their shrinkage, and a SNP takes over the weight of those that it tags. The first SNPs are added
one at a time by forward selection, and the rest in order of weight.
"""

import math
from dataclasses import replace

import numpy as np

from motifnest.engine.runtime.jit import kernel
from motifnest.engine.snps.methods.additive import Additive
from motifnest.engine.snps.methods.panel import leading
from motifnest.engine.snps.models.columns import Columns
from motifnest.engine.snps.models.gram import gram
from motifnest.engine.snps.models.linkage import shrink_correlations
from motifnest.engine.snps.models.spectrum import adjusted, basis_of

_STEPS = 500  # of forward selection, and at most half the samples
_CANDIDATES = 1500  # and at most one and a half times the samples
_RIDGE = 1e-3


class Projection:
    """`ranking` holds indices into the model's columns, and starts with those in `first`.

    The samples that are `hidden` take no part in measuring which SNPs tag which.
    """

    def __init__(self, model: Additive, first: np.ndarray, hidden: np.ndarray) -> None:
        samples = len(model.targets) - len(hidden)
        self._model, effects = model, model.effects
        self._structure = structure = np.float32(model.background.structure())
        sizes = np.sqrt(np.square(effects).sum(axis=1))
        by_weight = np.argsort(-sizes)
        candidates = leading(first, _candidates(sizes, by_weight, min(_CANDIDATES, max(200, 3 * samples // 2))))
        self._seen = np.setdiff1d(np.arange(len(model.targets)), hidden, assume_unique=True)
        self._basis = basis_of(model.background.basis[self._seen])
        columns = replace(model.columns.take(candidates), rows=model.columns.rows[self._seen])
        correlations = gram(columns, self._basis)
        correlations /= samples
        clumped = shrink_correlations(correlations, samples, float(structure))
        correlations[np.diag_indices(len(candidates))] += _RIDGE
        own, score = effects[candidates], (model.targets - model.residuals).astype(np.float32)
        covariances = self._covariances(columns, score) + clumped @ own + _RIDGE * own

        steps = max(len(first), min(_STEPS, len(candidates), max(samples // 2, 1)))
        picks, self._inverse = np.empty(steps, np.int64), np.zeros((steps, steps), np.float32)
        factor, variances = np.empty((steps, len(candidates)), np.float32), correlations.diagonal().copy()
        _select(correlations, covariances.T.copy(), variances, len(first), picks, factor, self._inverse)
        self.ranking = leading(candidates[picks], by_weight)
        self._whitened = self._inverse @ covariances[picks]
        self._picked, self._clumped, self._own = columns.take(picks), clumped[picks], own
        ranks = np.empty(len(effects), np.int64)
        ranks[self.ranking] = np.arange(len(effects))
        self._ranks = ranks[candidates]
        self._tails: dict[int, np.ndarray] = {len(effects): np.zeros(score.shape)}

    def weights(self, size: int) -> np.ndarray:
        """float32[size, outputs]: the weights of the ranking's first SNPs."""
        picked = len(self._inverse)
        if size < picked:
            return self._inverse[:size, :size].T @ self._whitened[:size]
        # Each SNP keeps its own weight, and the picked ones also stand in for those that are left out.
        weights, rest = self._model.effects[self.ranking[:size]], self._tail(size).astype(np.float32)
        covariances = self._covariances(self._picked, rest)
        covariances += self._clumped @ (self._own * (self._ranks >= size)[:, None])
        weights[:picked] += self._inverse.T @ (self._inverse @ covariances)
        return weights

    def predictions(self, size: int) -> np.ndarray:
        """That panel's predictions for the training samples, less what their covariates explain."""
        model, picked = self._model, min(size, len(self._inverse))
        weights = self.weights(size)[:picked]
        if size == picked:
            return model.background.adjusted(model.columns.take(self.ranking[:size]).times(weights))
        own = model.columns.take(self.ranking[:picked]).times(weights - model.effects[self.ranking[:picked]])
        return model.background.adjusted(own + self._tail(0) - self._tail(size))

    def explained(self, size: int) -> np.ndarray:
        """The covariance of that panel's predictions in new samples."""
        whole, own = self._model.explained, self._whitened[:size].T @ self._whitened[:size]
        return own if size < len(self._inverse) and np.trace(own) < np.trace(whole) else whole

    def _covariances(self, columns: Columns, scores: np.ndarray) -> np.ndarray:
        """As much of the SNPs' covariances with the training samples' scores as will recur in new samples."""
        return self._structure / len(self._seen) * columns.products(adjusted(scores[self._seen], self._basis))

    def _tail(self, size: int) -> np.ndarray:
        """The training samples' scores from all but the first SNPs. Each builds on the nearest that is known."""
        known = min(self._tails, key=lambda other: abs(other - size))
        between = np.sort(self.ranking[min(size, known) : max(size, known)])
        change = self._model.columns.take(between).times(self._model.effects[between])
        self._tails[size] = self._tails[known] + (change if size < known else -change)
        return self._tails[size]


def _candidates(sizes: np.ndarray, by_weight: np.ndarray, count: int) -> np.ndarray:
    """The SNPs of most weight, and as many again that are spread along the genome, to tag the others."""
    if len(sizes) <= count:
        return by_weight
    rest = np.sort(by_weight[count // 2 :])
    along = (sizes[rest] + 1e-30).cumsum(dtype=float)
    spread = along.searchsorted((np.arange(count // 2) + 0.5) / (count // 2) * along[-1])
    return np.concatenate([by_weight[: count // 2], rest[np.unique(spread)]])


@kernel(_nrt=False, fastmath=True)
def _select(
    correlations: np.ndarray,
    covariances: np.ndarray,
    variances: np.ndarray,
    forced: int,
    picks: np.ndarray,
    factor: np.ndarray,
    inverse: np.ndarray,
) -> None:
    """Forward selection as a pivoted Cholesky `factor`, with the `inverse` of its picked columns.

    `covariances`, float32[outputs, snps], and `variances` are left as they are given the picks.
    """
    for step in range(len(picks)):
        pick, best = step, -1.0
        for snp in range(len(variances) if step >= forced else 0):
            gain = 0.0
            for output in range(len(covariances)):
                gain += covariances[output, snp] * covariances[output, snp]
            if variances[snp] > 0 and gain > best * variances[snp]:
                pick, best = snp, gain / variances[snp]
        picks[step] = pick
        scale, row, undone = np.float32(1 / math.sqrt(variances[pick])), factor[step], inverse[step]
        undone[step] = scale
        for snp in range(len(row)):
            row[snp] = correlations[pick, snp] * scale
        for earlier in range(step):
            weight = factor[earlier, pick] * scale
            for snp in range(len(row)):
                row[snp] -= weight * factor[earlier, snp]
            for column in range(earlier + 1):
                undone[column] -= weight * inverse[earlier, column]
        for output in range(len(covariances)):
            weight = covariances[output, pick] * scale
            for snp in range(len(row)):
                covariances[output, snp] -= weight * row[snp]
        for snp in range(len(row)):
            left = variances[snp] - row[snp] * row[snp]
            variances[snp] = 0 if variances[snp] == 0 else left if left > _RIDGE / 2 else _RIDGE / 2
        variances[pick] = 0
