"""Recursive feature elimination with a linear SVM (Guyon et al. 2002)."""

import numpy as np

from motifnest.engine.runtime.tasks import Progress, silent
from motifnest.engine.snps.models.svm import fit_svm

DROPPED = 0.05  # the fraction of the remaining SNPs that leave after each fit, so one at a time below 40


def rfe_ranking(
    features: np.ndarray, labels: np.ndarray, *, cost: float = 1.0, balanced: bool = False, progress: Progress = silent
) -> np.ndarray:
    """The pool's indices, best first. A SNP's worth is its squared weights, over its features and pairs of classes."""
    ranking = np.arange(features.shape[1])
    left = len(ranking)
    while left > 1:
        progress(1 - left / len(ranking), "Eliminating SNPs")
        weights = fit_svm(features[:, ranking[:left]], labels, kernel="linear", cost=cost, balanced=balanced).vectors
        worth = (weights**2).sum(axis=0).reshape(left, -1).sum(axis=1)
        ranking[:left] = ranking[np.argsort(-worth, kind="stable")]
        left -= max(1, int(DROPPED * left))
    return ranking
