"""Phogat and Kumar's pipeline: CMIM keeps a pool, a search picks a subset of it, and an SVM classifies."""

from collections.abc import Callable

import numpy as np

from motifnest.engine.runtime.tasks import Progress, part
from motifnest.engine.snps.filters.cmim import cmim
from motifnest.engine.snps.methods.panel import Fitted, as_published, coding_kind, features_of, leading
from motifnest.engine.snps.methods.training import Training
from motifnest.engine.snps.searches.plan import SearchPlan
from motifnest.engine.snps.searches.scorer import SubsetScorer
from motifnest.engine.snps.searches.search import Search
from motifnest.engine.snps.settings import ClassifySettings, pool_size


def cmim_pool(training: Training, settings: ClassifySettings, progress: Progress) -> np.ndarray:
    return cmim(
        training.genotypes,
        training.labels,
        pool_size(settings, len(training.eligible)),
        missing_as_state=training.genotyped,
        eligible=training.eligible,
        progress=progress,
    )[0]


def fit(
    search: Callable[[SubsetScorer, SearchPlan, Progress], Search],
    training: Training,
    settings: ClassifySettings,
    progress: Progress,
) -> Fitted:
    pool = cmim_pool(training, settings, part(progress, 0, 0.1))
    rows = training.rows
    scorer = SubsetScorer(
        features_of(training, pool, coding_kind(training, "svm", as_published=True)),
        training.classes,
        training.folds(2 if len(rows) < 500 else 4)[rows],
        kernel="linear" if settings.classifier == "linear-svm" else "rbf",
        balanced=True,
    )
    plan = SearchPlan(
        population=settings.population,
        generations=settings.generations,
        accuracy_weight=settings.accuracy_weight if settings.objective == "weighted" else 1.0,
        seed=training.seed,
    )
    found = search(scorer, plan, part(progress, 0.1, 1))
    return as_published(training, leading(pool[found.chosen], pool), len(found.chosen), settings, found.fitness)
