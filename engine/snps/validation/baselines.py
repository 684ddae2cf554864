"""What ancestry, sex and covariates predict without the panel, and whether the panel adds anything to them."""

import re
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from motifnest.engine.snps.data.chromosomes import sex_signs
from motifnest.engine.snps.data.clusters import memberships
from motifnest.engine.snps.data.study import Covariate
from motifnest.engine.snps.metrics import chance, is_measured, score, score_estimate
from motifnest.engine.snps.models.classifiers import linear
from motifnest.engine.snps.models.encoding import standardising
from motifnest.engine.snps.models.fitted import Classifier, Polynomial
from motifnest.engine.snps.result import ANCESTRY, SIGNIFICANCE, Baseline
from motifnest.engine.snps.validation.nested_cv import Design
from motifnest.engine.snps.validation.polygenic import missed_ancestry

_MAX_LEVELS = 200
_MIN_SAMPLES_PER_LEVEL = 3
_MAX_SINGLES = 12
_NO_HINT = 0.2  # a p-value
_FAMILIES_PER_CLUSTER, _MAX_CLUSTERS = 100, 40
_SEX = re.compile(r"sex|gender", re.IGNORECASE)
_COMPONENT = re.compile(r"(pc|ev|mds)[ _.]?\d+(_avg)?", re.IGNORECASE)
# Ancestry and sex are measured with error, so regressing them out leaves up to this fraction of what it removes.
_RESIDUAL_CONFOUNDING = 0.35


@dataclass(frozen=True, eq=False)
class Confounder:
    """Something other than SNP effects that could give a score."""

    name: str
    cause: str  # its name in `explained_by`
    columns: np.ndarray  # float[samples, any], with NaN for unknown
    inferred: bool = False  # from genotypes, and so with error
    modelled: bool = False  # whether the model holds it


def confounders(plan: Design, populations: bool) -> list[Confounder]:
    """The user's covariates, and unless the classes are `populations`, all else that the files and genotypes show."""
    study = plan.study
    checks = () if populations else study.checks
    found, components = list[Confounder](), list[Confounder]()
    for each in (*study.covariates, *checks):
        cause = "sex" if _SEX.fullmatch(each.name) else each.name
        one = Confounder(each.name, cause, _columns(each), modelled=each in study.covariates)
        (components if _COMPONENT.fullmatch(each.name) else found).append(one)
    if components:
        columns, modelled = np.hstack([each.columns for each in components]), any(c.modelled for c in components)
        found.append(Confounder("the file's principal components", "ancestry", columns, True, modelled))
    if not populations:
        if not any(each.cause == "sex" and np.isnan(each.columns).mean() < 0.05 for each in found):
            found.append(Confounder("genetic sex", "sex", sex_signs(study, plan.structure.inherited), inferred=True))
        modelled = plan.settings.ancestry
        found.append(Confounder(ANCESTRY, "ancestry", _ancestry(plan), True, modelled))
    return [each for each in found if np.ptp(np.nan_to_num(each.columns[plan.rows]), axis=0).any()]


def _ancestry(plan: Design) -> np.ndarray:
    """The components, and in a large study of several populations, each sample's membership of their clusters.

    Pairs of SNPs can single out a population that lies between others, which no sum of components does.
    """
    ancestry = plan.structure.ancestry
    clusters = min(len(np.unique(plan.groups)) // _FAMILIES_PER_CLUSTER, _MAX_CLUSTERS)
    if ancestry.shared < 2 or clusters < 3:
        return ancestry.scores
    return np.hstack([ancestry.scores, memberships(ancestry.scores, clusters)])


@dataclass(frozen=True)
class _Trial:
    """A confounder against the SNP score. The effects are on the scale of `_effect`."""

    baseline: Baseline
    predicts: bool  # whether the confounder alone beats chance
    strength: float  # the effect of the confounder alone, at the low end of its interval
    removed: float  # what regressing it out takes from the effect of the SNPs
    remaining: float  # and what it leaves
    error: float  # of that

    def explains(self, modelled: bool, leak: float) -> bool:
        """`leak` is the effect that might remain even if the confounder were all that the SNPs tell."""
        if self.baseline.p_value <= SIGNIFICANCE and (leak <= 0 or self.remaining - self.error > leak):
            return False
        effect = self.removed + self.remaining
        if self.predicts:
            return modelled or self.removed > effect / 4 or self.strength > effect
        nothing_left = self.baseline.p_value > _NO_HINT and effect > 2 * self.error
        return self.removed > effect / 2 and (nothing_left or self.removed > 2 * self.error)


def compare(plan: Design, suspects: list[Confounder], snp_scores: np.ndarray) -> tuple[Baseline, ...]:
    """Each confounder's baseline, and then that of all together, from the labelled samples' held-out SNP scores."""
    singles = suspects[-_MAX_SINGLES:]
    trials = [_trial(plan, each.name, each.columns, snp_scores) for each in singles]
    leaks = [_RESIDUAL_CONFOUNDING * trial.removed * each.inferred for each, trial in zip(singles, trials, strict=True)]
    leads = np.array([trial.baseline.alone.value - chance(plan.study.outcome) for trial in trials])
    guilty = np.array([trials[at].explains(each.modelled, leaks[at]) for at, each in enumerate(singles)], bool)
    # Where the SNPs tell nothing, every weak predictor leaves them nothing to add. Only the leading ones are named.
    named = guilty & (leads >= leads[guilty].max(initial=0) / 2) if (leads[guilty] > 0).any() else guilty
    baselines = [replace(trials[at].baseline, explains=(singles[at].cause,) * int(on)) for at, on in enumerate(named)]
    if singles and singles[-1].name == ANCESTRY and not named.any():
        baselines += _with_missed_ancestry(plan, singles[-1], trials[-1], snp_scores)
    if len(suspects) < 2:
        return tuple(baselines)

    name = "covariates and ancestry" if suspects[-1].name == ANCESTRY else "the covariates"
    together = _trial(plan, name, np.hstack([each.columns for each in suspects]), snp_scores)
    causes: tuple[str, ...] = ()
    if not any(each.explains for each in baselines) and together.explains(
        any(each.modelled for each in suspects), max(leaks)
    ):
        causes = tuple(singles[at].cause for at in np.flatnonzero(leads >= min(leads.max(), leads.max() / 2)))
    return (*baselines, replace(together.baseline, explains=causes))


def _with_missed_ancestry(plan: Design, ancestry: Confounder, trial: _Trial, snp_scores: np.ndarray) -> list[Baseline]:
    """A further baseline, where the components predict, take about half of the SNPs' effect, and miss ancestry."""
    if snp_scores.shape[1] > 2 or not trial.predicts or trial.remaining - trial.error > trial.removed:
        return []
    if (missed := missed_ancestry(plan, ancestry.columns)) is None:
        return []
    wider = _trial(plan, "ancestry with a polygenic score", np.column_stack([ancestry.columns, missed]), snp_scores)
    adds = wider.baseline.p_value <= SIGNIFICANCE and wider.remaining > wider.error
    return [replace(wider.baseline, explains=() if adds else (ancestry.cause,))]


def _trial(plan: Design, name: str, raw: np.ndarray, snp_scores: np.ndarray) -> _Trial:
    rows = plan.rows
    outcome, folds, groups = plan.study.outcome[rows], plan.folds[rows], plan.groups[rows]
    means, scales = standardising(raw[rows])
    columns = np.nan_to_num((raw[rows] - means) / scales)
    fitted, fit = np.empty(snp_scores.shape), linear if snp_scores.shape[1] <= 2 else _discriminant
    for held in (folds == fold for fold in np.unique(folds)):
        fitted[held] = fit(columns[~held], outcome[~held]).scores(columns[held])
    rest = _unexplained(snp_scores, columns, folds)
    alone, alone_p_value = score_estimate(fitted, outcome, folds, groups)
    beyond, p_value = score_estimate(rest, outcome, folds, groups)

    effect, remaining = (_effect(each, outcome) for each in (score(snp_scores, outcome, folds), beyond.value))
    error = (remaining - _effect(beyond.low, outcome)) / 1.96
    if snp_scores.shape[1] <= 2:
        # What the confounder predicts is noise to this test, as sex is to body weight. Without it the test is sharper.
        residuals = _unexplained(outcome[:, None].astype(float), columns, folds)[:, 0]
        p_value = score_estimate(rest[:, -1:], residuals, folds, groups)[1]
        error *= residuals.std() / outcome.std() if is_measured(outcome) else 1
    baseline = Baseline(name, alone, score_estimate(fitted + rest, outcome, folds, groups)[0], beyond, p_value, ())
    predicts, strength = alone_p_value <= SIGNIFICANCE, _effect(alone.low, outcome)
    return _Trial(baseline, predicts, strength, effect - remaining, remaining, error)


def _discriminant(columns: np.ndarray, labels: np.ndarray) -> Classifier:
    """Linear discriminant analysis, which takes one solve however many the classes are."""
    members = np.eye(labels.max() + 1)[labels]
    means = columns.T @ members / members.sum(axis=0)
    within, count = columns - means.T[labels], columns.shape[1]
    weights = np.linalg.solve((within.T @ within + count * np.eye(count)) / len(labels), means)
    return Classifier(Polynomial(weights, -(weights * means).sum(axis=0) / 2))


def _effect(value: float, outcome: np.ndarray) -> float:
    """A score on a scale that is 0 by chance and has no ceiling."""
    return float(np.arctanh(value) if is_measured(outcome) else ndtri(np.clip(value, 1e-3, 1 - 1e-3)))


def _unexplained(snp_scores: np.ndarray, columns: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """The SNP scores, less what the columns explain of them within folds. No label is used."""
    scores = snp_scores - snp_scores.mean(axis=1, keepdims=True) * (snp_scores.shape[1] > 1)
    design, spreads = columns.astype(float), np.empty((len(scores), 1))
    for held in (folds == fold for fold in np.unique(folds)):
        scores[held] -= scores[held].mean(axis=0)
        design[held] -= design[held].mean(axis=0)
        spreads[held] = scores[held].std(axis=0).mean() + 1e-12
    rest = scores - spreads * (design @ np.linalg.lstsq(design, scores / spreads, rcond=1e-6)[0])
    return np.where(np.abs(rest) > 1e-5 * spreads, rest, 0)  # rounding errors are no signal


def _columns(covariate: Covariate) -> np.ndarray:
    """A number as it is, or a column for each of the commonest levels."""
    if not covariate.levels:
        return covariate.values[:, None]
    levels, counts = np.unique(covariate.values, return_counts=True)
    common = np.argsort(-counts, kind="stable")[: min(_MAX_LEVELS, np.sum(counts >= _MIN_SAMPLES_PER_LEVEL))]
    return np.where(np.isnan(covariate.values)[:, None], np.nan, covariate.values[:, None] == levels[common])
