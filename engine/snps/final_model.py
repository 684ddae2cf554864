"""The model that a run hands over: the panel of all samples, with its covariates and its calibration."""

import numpy as np

from motifnest.engine.snps.data.study import Study
from motifnest.engine.snps.methods.panel import Panel
from motifnest.engine.snps.methods.training import Training
from motifnest.engine.snps.models.calibration import calibrate
from motifnest.engine.snps.models.covariates import CovariateTerm, common_levels
from motifnest.engine.snps.models.encoding import CELLS
from motifnest.engine.snps.models.model import Model
from motifnest.engine.snps.predict.resemblance import fit_reference
from motifnest.engine.snps.settings import ClassifySettings
from motifnest.engine.snps.validation.association import take_markers
from motifnest.engine.snps.validation.nested_cv import Design


def final_model(
    plan: Design, training: Training, panel: Panel, held_out: np.ndarray, score: float, beats_chance: bool
) -> Model:
    """`held_out` holds the folds' scores, from which the probabilities are calibrated."""
    study, settings = plan.study, plan.settings
    slope, priors, offsets = 1.0, None, None
    if isinstance(settings, ClassifySettings):
        priors = np.bincount(training.classes) / len(training.classes)
        if settings.prevalence:
            priors = np.array([1 - settings.prevalence, settings.prevalence])
        slope, offsets = calibrate(held_out, training.classes, priors)
    importances = _importances(training, panel)
    return Model(
        classes=study.classes,
        markers=take_markers(study.markers, panel.snps),
        genotyped=training.genotyped,
        coding=panel.coding,
        classifier=panel.classifier,
        slope=slope,
        importances=importances,
        beats_chance=beats_chance,
        held_out_auc=score,
        trait=study.trait.name if study.trait else "",
        priors=priors,
        offsets=offsets,
        covariates=_terms(study, panel),
        reference=fit_reference(study, plan.structure, plan.rows, panel.snps[np.argsort(-importances)]),
    )


def _terms(study: Study, panel: Panel) -> tuple[CovariateTerm, ...]:
    if not panel.adjustment:
        return ()
    terms, first = [], 0
    for covariate in study.covariates:
        levels = common_levels(covariate)
        own = slice(first, first := first + max(1, len(levels)))
        terms.append(CovariateTerm(covariate.name, levels, panel.adjustment.means[own], panel.adjustment.weights[own]))
    return tuple(terms)


def _importances(training: Training, panel: Panel) -> np.ndarray:
    """Each SNP's fraction of a linear model's squared weights, or else of the squared covariances with the scores."""
    polynomial, snps = panel.classifier.polynomial, len(panel.snps)
    if polynomial and polynomial.squares is None:
        weights = polynomial.weights
    else:
        columns = panel.coding.training_columns(training.values(panel.snps))
        weights = (columns - columns.mean(axis=0)).T @ panel.classifier.scores(columns)
    squares = np.square(weights[:, 0]) if weights.shape[1] == 1 else weights.var(axis=1)
    singles, cells = np.split(squares.astype(float) + 1e-300, [len(weights) - CELLS * len(panel.coding.pairs)])
    fractions = singles.reshape(snps, -1).sum(axis=1)
    np.add.at(fractions, panel.coding.pairs, cells.reshape(-1, CELLS).sum(axis=1, keepdims=True) / 2)
    return fractions / fractions.sum()
