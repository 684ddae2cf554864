"""CMIM keeps a pool, and SVM-RFE (Guyon et al. 2002) ranks it."""

from motifnest.engine.runtime.tasks import Progress, part
from motifnest.engine.snps.methods.panel import Fitted, as_published, coding_kind, features_of
from motifnest.engine.snps.methods.search import cmim_pool
from motifnest.engine.snps.methods.training import Training
from motifnest.engine.snps.searches.rfe import rfe_ranking
from motifnest.engine.snps.settings import RANKING_SIZE, ClassifySettings


def fit(training: Training, settings: ClassifySettings, progress: Progress) -> Fitted:
    pool = cmim_pool(training, settings, part(progress, 0, 0.3))
    features = features_of(training, pool, coding_kind(training, "linear-svm", as_published=True))
    ranking = rfe_ranking(features, training.classes, balanced=True, progress=part(progress, 0.3, 1))
    return as_published(training, pool[ranking], RANKING_SIZE, settings)
