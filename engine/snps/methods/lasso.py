"""The lasso, with its penalty chosen by cross-validation that repeats the screening."""

from collections.abc import Iterator

import numpy as np

from motifnest.engine.runtime.tasks import Progress
from motifnest.engine.snps.data.counts import best_first
from motifnest.engine.snps.methods.panel import Fitted, Panel, front_sizes
from motifnest.engine.snps.methods.training import Training, values_of
from motifnest.engine.snps.metrics import placements
from motifnest.engine.snps.models.classifiers import against_the_rest, class_weights, from_log_odds
from motifnest.engine.snps.models.encoding import fit_coding
from motifnest.engine.snps.models.lasso import lasso_path
from motifnest.engine.snps.settings import ClassifySettings

POOL = 2000  # SNPs that pass the trend test's screen
_FOLDS = 5
_PENALTIES = np.geomspace(0.95, 0.05, 16)  # as fractions of the smallest penalty that keeps no SNP


def fit(training: Training, settings: ClassifySettings, progress: Progress) -> Fitted:
    aucs = np.zeros(len(_PENALTIES))
    for fold, (inner, rows) in enumerate(training.splits(_FOLDS)):
        for step, (panel, _) in enumerate(_path(inner)):
            progress((fold + step / len(aucs)) / (_FOLDS + 1), "Tuning the lasso")
            if step == 0:
                columns = panel.coding.training_columns(values_of(training.data, panel.snps, rows))
            aucs[step] += placements(panel.classifier.scores(columns), training.labels[rows]).sum()
    whole, weights = next(each for step, each in enumerate(_path(training)) if step == aucs.argmax())

    order = best_first(np.abs(weights[:-1]).sum(axis=1), int(weights[:-1].any(axis=1).sum()) or 1)

    def resized(count: int) -> Panel:
        snps = whole.snps[order[:count]]
        coding = fit_coding("mean", training.values(snps), training.genotyped)
        return Panel(snps, coding, from_log_odds(weights[order[:count]], weights[-1]))

    return Fitted(resized(len(order)), "logistic", resized, front_sizes(len(order)))


def _path(training: Training) -> Iterator[tuple[Panel, np.ndarray]]:
    """At each penalty, a panel of the whole pool, and its float[snps + 1, models] of weights and intercepts."""
    eligible = np.flatnonzero(training.eligible)
    pool = eligible[best_first(training.trend()[eligible], POOL)]
    values = training.values(pool)
    coding = fit_coding("mean", values, training.genotyped)
    columns = coding.training_columns(values)
    weights, members = class_weights(training.classes), against_the_rest(training.classes)
    top = np.abs(weights * (members - 1 / len(training.counts)) @ columns).max() / len(columns)
    for solutions in zip(*(lasso_path(columns, each, weights, top * _PENALTIES) for each in members), strict=True):
        stacked = np.transpose(solutions)
        yield Panel(pool, coding, from_log_odds(stacked[:-1], stacked[-1])), stacked
