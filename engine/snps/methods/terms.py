"""Effects that do not add up: a pair of SNPs that interact, or one SNP's dominance, which is its pair with itself."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from motifnest.engine.snps.methods.training import Training, values_of
from motifnest.engine.snps.models.encoding import Coding, fit_coding

Pair = tuple[int, int]

_RIDGE = 0.02  # terms have proved themselves, so they are hardly shrunk


@dataclass(frozen=True, eq=False)
class Terms:
    """A weight for each joint genotype of some pairs."""

    snps: np.ndarray
    coding: Coding | None  # of those SNPs and their pairs, if there are any
    cells: np.ndarray  # float32[samples, cells of the pairs]
    weights: np.ndarray  # float[cells, outputs]

    @property
    def fitted(self) -> np.ndarray:
        return self.cells @ self.weights

    def predictions(self, training: Training, rows: np.ndarray) -> np.ndarray:
        cells = np.empty((len(rows), 0))
        if self.coding:
            cells = self.coding.training_columns(values_of(training.data, self.snps, rows))[:, len(self.snps) :]
        return cells @ self.weights


def fit_terms(training: Training, pairs: Iterable[Pair], residuals: np.ndarray) -> Terms:
    """Regress the residuals of an additive model, float[samples, outputs], on the pairs' joint genotypes."""
    listed = [snp for pair in pairs for snp in pair]
    snps, (samples, outputs) = list(dict.fromkeys(listed)), residuals.shape
    if not snps:
        return Terms(np.empty(0, np.int64), None, np.empty((samples, 0), np.float32), np.empty((0, outputs)))
    values = training.values(np.array(snps))
    coding = fit_coding("mean", values, training.genotyped, np.reshape([*map(snps.index, listed)], (-1, 2)))
    cells = coding.training_columns(values)[:, len(snps) :]
    weights = np.linalg.solve(cells.T @ cells + _RIDGE * samples * np.eye(cells.shape[1]), cells.T @ residuals)
    return Terms(np.array(snps), coding, cells, weights)
