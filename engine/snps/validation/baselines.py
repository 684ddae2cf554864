"""What ancestry, sex and covariates predict without the panel, and whether the panel adds anything to them."""

import re
from dataclasses import dataclass, replace

import numpy as np

from motifnest.engine.snps.data.chromosomes import sex_signs
from motifnest.engine.snps.data.study import Covariate
from motifnest.engine.snps.metrics import chance, score, score_estimate
from motifnest.engine.snps.models.classifiers import linear
from motifnest.engine.snps.models.encoding import standardising
from motifnest.engine.snps.result import ANCESTRY, SIGNIFICANCE, Baseline
from motifnest.engine.snps.validation.nested_cv import Design

_MAX_LEVELS = 200
_MIN_SAMPLES_PER_LEVEL = 3
_MAX_SINGLES = 12
_SEX = re.compile(r"sex|gender", re.IGNORECASE)
_COMPONENT = re.compile(r"(pc|ev|mds)[ _.]?\d+(_avg)?", re.IGNORECASE)
# Ancestry and sex are measured with error, so regressing them out leaves up to this fraction of what it removes.
_RESIDUAL_CONFOUNDING = 0.2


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
        modelled = getattr(plan.settings, "ancestry", False)
        found.append(Confounder(ANCESTRY, "ancestry", plan.structure.ancestry.scores, True, modelled))
    return [each for each in found if np.ptp(np.nan_to_num(each.columns[plan.rows]), axis=0).any()]


def compare(plan: Design, suspects: list[Confounder], snp_scores: np.ndarray) -> tuple[Baseline, ...]:
    """Each confounder's baseline, and then that of all together, from the labelled samples' held-out SNP scores."""
    singles = suspects[-_MAX_SINGLES:]
    baselines = [_baseline(plan, each, snp_scores) for each in singles]
    leads = [each.alone.value - chance(plan.study.outcome) for each in baselines]
    # Where the SNPs tell nothing, every weak predictor leaves them nothing to add. Only the leading ones are named.
    strongest = max((lead for lead, each in zip(leads, baselines, strict=True) if each.explains), default=0)
    minor = [lead < strongest / 2 for lead in leads]
    baselines = [replace(each, explains=()) if weak else each for each, weak in zip(baselines, minor, strict=True)]
    if len(suspects) < 2:
        return tuple(baselines)

    name = "covariates and ancestry" if suspects[-1].name == ANCESTRY else "the covariates"
    columns = np.hstack([each.columns for each in suspects])
    inferred, modelled = any(each.inferred for each in suspects), any(each.modelled for each in suspects)
    together = _baseline(plan, Confounder(name, "", columns, inferred, modelled), snp_scores)
    needed = together.explains and not any(each.explains for each in baselines)
    causes = [each.cause for each, lead in zip(singles, leads, strict=True) if lead >= min(max(leads) / 2, max(leads))]
    return (*baselines, replace(together, explains=tuple(causes) if needed else ()))


def _baseline(plan: Design, confounder: Confounder, snp_scores: np.ndarray) -> Baseline:
    rows = plan.rows
    outcome, folds, groups = plan.study.outcome[rows], plan.folds[rows], plan.groups[rows]
    means, scales = standardising(confounder.columns[rows])
    columns = np.nan_to_num((confounder.columns[rows] - means) / scales)
    fitted = np.empty(snp_scores.shape)
    for held in (folds == fold for fold in np.unique(folds)):
        fitted[held] = linear(columns[~held], outcome[~held]).scores(columns[held])
    rest = _unexplained(snp_scores, columns, folds)
    alone, alone_p_value = score_estimate(fitted, outcome, folds, groups)
    beyond, p_value = score_estimate(rest, outcome, folds, groups)

    lead, remaining = (each - chance(outcome) for each in (score(snp_scores, outcome, folds), beyond.value))
    removed, error = lead - remaining, (beyond.value - beyond.low) / 1.96
    leak = _RESIDUAL_CONFOUNDING * max(removed, 0) * confounder.inferred
    adds = p_value <= SIGNIFICANCE and remaining - 1.645 * error * bool(leak) > leak
    predicts = alone_p_value <= SIGNIFICANCE
    matters = confounder.modelled or removed > lead / 4 or alone.low > chance(outcome) + lead
    explains = not adds and ((predicts and matters) or removed > max(lead / 2, 2 * error))
    with_snps = score_estimate(fitted + rest, outcome, folds, groups)[0]
    return Baseline(confounder.name, alone, with_snps, beyond, p_value, (confounder.cause,) * explains)


def _unexplained(snp_scores: np.ndarray, columns: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """The SNP scores, less what the columns explain of them within folds. No label is used."""
    scores = snp_scores - snp_scores.mean(axis=1, keepdims=True) * (snp_scores.shape[1] > 1)
    design, spreads = columns.astype(float), np.empty((len(scores), 1))
    for held in (folds == fold for fold in np.unique(folds)):
        scores[held] -= scores[held].mean(axis=0)
        design[held] -= design[held].mean(axis=0)
        spreads[held] = scores[held].std(axis=0).mean() + 1e-12
    return scores - spreads * (design @ np.linalg.lstsq(design, scores / spreads, rcond=1e-6)[0])


def _columns(covariate: Covariate) -> np.ndarray:
    """A number as it is, or a column for each of the commonest levels."""
    if not covariate.levels:
        return covariate.values[:, None]
    levels, counts = np.unique(covariate.values, return_counts=True)
    common = np.argsort(-counts, kind="stable")[: min(_MAX_LEVELS, np.sum(counts >= _MIN_SAMPLES_PER_LEVEL))]
    return np.where(np.isnan(covariate.values)[:, None], np.nan, covariate.values[:, None] == levels[common])
