"""What covariates and ancestry predict without the panel, and what the panel adds to them."""

import numpy as np

from motifnest.engine.snps.data.pca import Ancestry
from motifnest.engine.snps.data.study import Covariate, Study
from motifnest.engine.snps.metrics import auc_estimate
from motifnest.engine.snps.models.classifiers import logistic
from motifnest.engine.snps.models.encoding import standardising
from motifnest.engine.snps.result import Baseline
from motifnest.engine.snps.validation.nested_cv import Design

COMPONENTS = 5
FEWEST_SNPS = 500  # with fewer, principal components follow single SNPs and not ancestry
_MAX_LEVELS = 50
_MAX_SINGLE_COVARIATES = 8

# For each baseline, a fold's held-out columns and the scores that they give.
FoldBaselines = dict[str, tuple[np.ndarray, np.ndarray]]


class Baselines:
    def __init__(self, plan: Design) -> None:
        study = plan.study
        self._plan = plan
        self._ancestry = Ancestry(study) if has_ancestry(study) else None
        self._covariates = {each.name: _columns(each) for each in study.covariates}

    def fit(self, fold: int) -> FoldBaselines:
        plan = self._plan
        test = plan.held_out(fold)
        train = np.setdiff1d(plan.rows, test)
        sets = dict(self._covariates) if len(self._covariates) <= _MAX_SINGLE_COVARIATES else {}
        everything = list(self._covariates.values())
        if len(everything) > 1:
            sets["the covariates"] = np.hstack(everything)
        if self._ancestry:
            components = self._ancestry.components(train, COMPONENTS)
            sets["genetic ancestry"] = components
            if everything:
                sets["covariates and ancestry"] = np.hstack([*everything, components])

        fitted = {}
        for name, raw in sets.items():
            means, scales = standardising(raw[train])
            columns = np.nan_to_num((raw - means) / scales)
            fitted[name] = columns[test], logistic(columns[train], plan.study.labels[train]).scores(columns[test])
        return fitted

    def compare(self, folds: list[FoldBaselines], snp_scores: list[np.ndarray]) -> tuple[Baseline, ...]:
        plan = self._plan
        scored = plan.study.labels[plan.rows], plan.folds[plan.rows], plan.groups[plan.rows]
        baselines = []
        for name in folds[0]:
            columns, scores = zip(*(fold[name] for fold in folds), strict=True)
            alone = plan.gather(list(scores))
            rest = plan.gather(_unexplained(snp_scores, list(columns), list(scores)))
            beyond, p_value = auc_estimate(rest, *scored)
            together = auc_estimate(alone + rest, *scored)[0]
            baselines.append(Baseline(name, auc_estimate(alone, *scored)[0], together, beyond, p_value))
        return tuple(baselines)


def has_ancestry(study: Study) -> bool:
    return study.genotypes is not None and study.genotypes.snps >= FEWEST_SNPS


def _unexplained(snp_scores: list[np.ndarray], columns: list[np.ndarray], scores: list[np.ndarray]) -> list[np.ndarray]:
    """Each fold's SNP scores, less what the baseline's columns and scores explain of them. No label is used."""
    centred = [each - each.mean(axis=1, keepdims=True) for each in snp_scores]
    spreads = [each.std(axis=0).mean() + 1e-12 for each in centred]
    targets = np.vstack([(each - each.mean(axis=0)) / spread for each, spread in zip(centred, spreads, strict=True)])
    designs = [np.hstack(each) for each in zip(columns, scores, strict=True)]
    design = np.vstack([each - each.mean(axis=0) for each in designs])
    rest = targets - design @ np.linalg.lstsq(design, targets, rcond=1e-6)[0]
    by_fold = np.split(rest, np.cumsum([len(each) for each in centred[:-1]]))
    return [each * spread for each, spread in zip(by_fold, spreads, strict=True)]


def _columns(covariate: Covariate) -> np.ndarray:
    """A number as it is, or a column for each of the commonest levels."""
    if not covariate.levels:
        return covariate.values[:, None]
    levels, counts = np.unique(covariate.values, return_counts=True)
    return (covariate.values[:, None] == levels[np.argsort(-counts, kind="stable")[:_MAX_LEVELS]]).astype(float)
