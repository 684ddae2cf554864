"""The held-out score at each panel size."""

from collections.abc import Sequence

import numpy as np

from motifnest.engine.runtime.tasks import Progress
from motifnest.engine.snps.methods.panel import Fitted, scores_of_each
from motifnest.engine.snps.metrics import accuracy, auc, balanced_accuracy, score
from motifnest.engine.snps.models.columns import Data
from motifnest.engine.snps.result import SizeCurve, TraitSizeCurve
from motifnest.engine.snps.validation.nested_cv import Design


def scores_by_size(fitted: Fitted, data: Data, rows: np.ndarray, progress: Progress) -> dict[int, np.ndarray]:
    """The scores of a fold's held-out samples under its panel of each size."""
    scores: dict[int, np.ndarray] = {}
    for size, own in zip(fitted.sizes, scores_of_each(map(fitted.resized, fitted.sizes), data, rows), strict=True):
        scores[size] = own
        progress(len(scores) / len(fitted.sizes), "Scoring held-out samples")
    return scores


def size_curve(plan: Design, sizes: Sequence[int], folds: list[dict[int, np.ndarray]]) -> SizeCurve | TraitSizeCurve:
    """At each of the final model's sizes, every fold takes the nearest that it has."""
    outcome, numbers, points = plan.study.outcome[plan.rows], plan.folds[plan.rows], []
    for size in sizes:
        scores = plan.gather([fold[min(fold, key=lambda own: abs(own - size))] for fold in folds])
        if plan.study.trait:
            points.append([score(scores, outcome, numbers), 1 - np.mean((outcome - scores[:, 0]) ** 2) / outcome.var()])
        else:
            points.append(
                [accuracy(scores, outcome), balanced_accuracy(scores, outcome), auc(scores, outcome, numbers)]
            )
    return (TraitSizeCurve if plan.study.trait else SizeCurve)(np.array(sizes), *np.transpose(points))
