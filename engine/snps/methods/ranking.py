"""A filter's best SNPs, classified as in the paper's comparison."""

from collections.abc import Callable

import numpy as np

from motifnest.engine.runtime.tasks import Progress
from motifnest.engine.snps.data.counts import best_first
from motifnest.engine.snps.methods.panel import Fitted, as_published
from motifnest.engine.snps.methods.training import Training
from motifnest.engine.snps.settings import RANKING_SIZE, ClassifySettings

_RANKED = 500  # SNPs kept for the curve of accuracy against size


def fit(
    filter_scores: Callable[..., np.ndarray], training: Training, settings: ClassifySettings, progress: Progress
) -> Fitted:
    scores = filter_scores(training.data, training.labels, progress=progress)
    eligible = np.flatnonzero(training.eligible)
    ranking = eligible[best_first(scores[eligible], max(settings.panel, _RANKED))]
    return as_published(training, ranking, RANKING_SIZE, settings)
