"""An additive model's panels, with their scores in the outcome's own terms."""

from dataclasses import replace

import numpy as np

from motifnest.engine.snps.methods.additive import Additive, targets_of
from motifnest.engine.snps.methods.panel import Adjustment, Panel, mean_coding
from motifnest.engine.snps.methods.projection import Projection
from motifnest.engine.snps.methods.terms import Terms
from motifnest.engine.snps.methods.training import Training
from motifnest.engine.snps.models.fitted import Classifier, Polynomial
from motifnest.engine.snps.models.sparse import class_contrasts

_MAX_EXPLAINED = 0.95


class LinearPanels:
    """`model` was fitted to what the `terms` leave. Their SNPs lead the ranking, and a term joins with its last."""

    def __init__(self, training: Training, model: Additive, terms: Terms) -> None:
        self._training, self._model, self._terms = training, model, terms
        self._projection = Projection(model, model.columns.snps.searchsorted(terms.snps), np.empty(0, np.intp))
        self.ranking = model.columns.snps[self._projection.ranking]

    def panel(self, size: int) -> Panel:
        training, terms, size = self._training, self._terms, min(size, len(self.ranking))
        snps, weights, explained = self.ranking[:size], self._projection.weights(size), self._projection.explained(size)
        coding, fitted = mean_coding(training, snps), np.zeros(self._model.targets.shape)
        if terms.coding:
            paired, kept = terms.coding.first(size)
            cells = kept[len(terms.snps) :]
            coding = replace(
                coding,
                pairs=paired.pairs,
                cuts=paired.cuts,
                means=np.append(coding.means, terms.coding.means[len(terms.snps) :][cells]),
                scales=np.append(coding.scales, terms.coding.scales[len(terms.snps) :][cells]),
            )
            weights, fitted = np.vstack([weights, terms.weights[cells]]), terms.cells[:, cells] @ terms.weights[cells]

        adjustment = None
        if training.inputs.covariates.size:
            means, columns, scales = training.covariates()
            left = targets_of(training) - fitted - training.columns(snps).times(weights[:size])
            slopes = np.linalg.lstsq(columns[training.rows], left, rcond=1e-5)[0]
            adjustment = Adjustment(means, slopes / scales[:, None], columns * scales)
            explained = explained + np.cov((columns[training.rows] @ slopes).T, ddof=0)
        transform, biases = _output_layer(training, explained + fitted.T @ fitted / len(fitted))
        polynomial = Polynomial(weights @ transform.astype(np.float32), biases)
        adjustment = adjustment and replace(adjustment, weights=adjustment.weights @ transform)
        return Panel(snps, coding, Classifier(polynomial=polynomial), adjustment)


def _output_layer(training: Training, covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights and biases that turn predicted targets into a trait's units, or into the classes' scores.

    For classes it is linear discriminant analysis with equal priors. A posterior mean with covariance S has the mean
    S c in the class at c, and the covariance S - S S within it.
    """
    if training.trait is not None:
        trait = training.trait[training.rows]
        return np.array([[trait.std()]]), np.array([trait.mean()])
    explained, axes = np.linalg.eigh(covariance)
    explained, centres = explained.clip(0, _MAX_EXPLAINED), class_contrasts(training.classes) @ axes
    return axes @ (centres / (1 - explained)).T, -0.5 * np.square(centres) @ (explained / (1 - explained))
