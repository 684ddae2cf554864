"""The terms that `auto` adds to its additive model.

A scan proposes them. Relatives, large effects and a curved scale all make additive traits look interactive to a scan,
so each is then tested on what the additive model leaves, and must win on held-out samples too.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from motifnest.engine.runtime.tasks import Progress, part
from motifnest.engine.snps.data.counts import best_first, genotype_counts
from motifnest.engine.snps.filters.pairs import pair_scan
from motifnest.engine.snps.filters.trend import trend_from_counts
from motifnest.engine.snps.methods.additive import Additive, background_of, fit_additive, targets_of
from motifnest.engine.snps.methods.terms import Pair, fit_terms
from motifnest.engine.snps.methods.training import INNER_FOLDS, Training
from motifnest.engine.snps.metrics import contributions
from motifnest.engine.snps.models.encoding import CELLS
from motifnest.engine.snps.models.sparse import class_contrasts

SIGNIFICANCE = 0.02  # for pairs, and half of it for dominance, after Bonferroni's correction
SCREENED = 4000  # SNPs
_CANDIDATES = 100
_SNPS_PER_BLOCK = 8192
_MAX_TERMS = 20
_MAX_CORRELATION = 0.3  # two SNPs that are more closely linked mark haplotypes, and do not interact
_LEAD = 2.0  # standard errors
_LEVELS = np.eye(3)
_MAIN_EFFECTS = np.hstack([_LEVELS.repeat(3, axis=0), np.tile(_LEVELS, (3, 1))[:, 1:]])  # [cells, 5]
_DOSAGE = np.column_stack([np.ones(CELLS), np.arange(CELLS) // 3])


@dataclass(frozen=True, eq=False)
class Interactions:
    p_values: dict[Pair, float]
    scanned: int  # SNPs


def find_interactions(training: Training, model: Additive, max_snps: int, progress: Progress) -> Interactions:
    """Scan all pairs of SNPs, or above `max_snps`, of the SCREENED ones that tell most alone."""
    snps = np.flatnonzero(training.eligible & training.inputs.autosomal)
    if not min(len(snps), max_snps):
        return Interactions({}, 0)
    residuals, labels = _straightened(model), training.labels
    if training.trait is not None:
        labels = labels.copy()
        labels[training.rows] = residuals[:, 0] > np.median(residuals)
    counts = (training.counts if training.trait is None else genotype_counts(training.genotypes, labels)).take(snps, 2)
    genotypic, singles = _genotypic(counts), len(snps)
    dominant = snps[best_first(genotypic - trend_from_counts(counts), _MAX_TERMS)]
    if len(snps) > max_snps:
        snps = snps[best_first(genotypic, min(max_snps, SCREENED))]
    scan = pair_scan(training.genotypes, labels, _CANDIDATES, snps=snps, progress=part(progress, 0, 0.8))

    pairs = np.vstack([dominant[:, None].repeat(2, axis=1), scan.snps])
    tests = np.where(pairs[:, 0] == pairs[:, 1], 2 * singles, scan.tested)
    admitted: dict[Pair, float] = {}
    left = residuals
    # Linked SNPs repeat a term many times over. A copy explains nothing that the first has left.
    while len(pairs) and len(admitted) < _MAX_TERMS:
        p_values = tests * departures(training, pairs, left)
        if p_values[best := p_values.argmin()] > SIGNIFICANCE:
            break
        admitted[int(pairs[best, 0]), int(pairs[best, 1])] = float(p_values[best])
        left = residuals - fit_terms(training, admitted, residuals).fitted
        pairs, tests = np.delete(pairs, best, axis=0), np.delete(tests, best)
    winners = _winners(training, list(admitted), part(progress, 0.8, 1)) if admitted else []
    return Interactions({pair: admitted[pair] for pair in winners}, len(snps))


def departures(training: Training, pairs: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Each pair's p-value for mean residuals in its joint genotypes that its SNPs' own effects do not explain.

    A joint genotype's variance is the larger of the pooled one and its own mean square, so neither an outlier nor
    unequal variances can make a finding.
    """
    calls = training.genotypes.calls(pairs.ravel()).take(training.rows, axis=1).reshape(len(pairs), 2, -1)
    cells = np.where((calls < 0).any(axis=1), CELLS, 3 * calls[:, 0] + calls[:, 1]).astype(np.intp)
    cells += (CELLS + 1) * np.arange(len(pairs))[:, None]

    def totals(values: np.ndarray) -> np.ndarray:
        summed = np.bincount(cells.ravel(), np.tile(values, len(pairs)), (CELLS + 1) * len(pairs))
        return summed.reshape(len(pairs), -1)[:, :CELLS]

    sizes, single = totals(np.ones(len(residuals))), pairs[:, 0] == pairs[:, 1]
    designs = np.where(single[:, None, None], np.pad(_DOSAGE, ((0, 0), (0, 3))), _MAIN_EFFECTS)
    statistics, freedom = np.zeros((2, len(pairs)))
    for own in residuals.T:
        roots = sizes / np.sqrt(np.maximum(totals(own**2), sizes * np.mean(own**2)) + 1e-12)
        means = roots * totals(own) / sizes.clip(1)
        axes, lengths, _ = np.linalg.svd(roots[:, :, None] * designs, full_matrices=False)
        spanned = lengths > 1e-8 * lengths[:, :1]
        statistics += (means**2).sum(axis=1) - (spanned * np.einsum("pc,pca->pa", means, axes) ** 2).sum(axis=1)
        freedom += np.count_nonzero(sizes, axis=1) - spanned.sum(axis=1)
    return np.where((freedom > 0) & (single | _unlinked(sizes)), chdtrc(freedom.clip(1), statistics.clip(0)), 1)


def _unlinked(sizes: np.ndarray) -> np.ndarray:
    frequencies = sizes / sizes.sum(axis=1, keepdims=True).clip(1)
    first, second = (copies - (frequencies @ copies)[:, None] for copies in np.divmod(np.arange(CELLS), 3))
    moments = [(frequencies * one * other).sum(axis=1) for one, other in ((first, second), (first,) * 2, (second,) * 2)]
    return moments[0] ** 2 <= _MAX_CORRELATION**2 * moments[1] * moments[2]


def _genotypic(counts: np.ndarray) -> np.ndarray:
    """Each SNP's chi-square of classes by genotypes."""
    statistics = []
    for first in range(0, counts.shape[2], _SNPS_PER_BLOCK):
        observed = counts[:, :, first : first + _SNPS_PER_BLOCK].astype(np.float32)
        expected = observed.sum(axis=0) * (observed.sum(axis=1, keepdims=True) / observed.sum(axis=(0, 1)).clip(1))
        statistics.append((np.square(observed - expected) / expected.clip(1e-6)).sum(axis=(0, 1)))
    return np.concatenate(statistics)


def _straightened(model: Additive) -> np.ndarray:
    """The held-out residuals, less any rising curve in the additive score, such as a threshold or a logarithm gives.

    The curve is piecewise linear, and may not fall: a free one could follow every joint genotype of a strong pair.
    """
    residuals = np.empty(model.targets.shape)
    for output, (target, score) in enumerate(
        zip(model.targets.T, (model.targets - model.held_out_residuals).T, strict=True)
    ):
        knots = np.quantile(score, [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1])
        pieces = model.background.adjusted(score[:, None].clip(knots[:-1], knots[1:]))
        adjusted = model.background.adjusted(target)
        while (slopes := np.linalg.lstsq(pieces, adjusted, rcond=1e-6)[0]).min(initial=0) < 0:
            pieces = np.delete(pieces, slopes.argmin(), axis=1)
        residuals[:, output] = adjusted - pieces @ slopes
    return residuals


def _winners(training: Training, pairs: list[Pair], progress: Progress) -> list[Pair]:
    """Those that, added in turn, raise the score of an inner cross-validation."""
    folds = []
    for done, (inner, rows) in enumerate(training.splits(INNER_FOLDS)):
        report = part(progress, done / INNER_FOLDS, (done + 1) / INNER_FOLDS)
        model = fit_additive(inner, background_of(inner, report), targets_of(inner), True, report)
        covariates = inner.covariates()[1]
        left = model.targets - model.columns.times(model.effects)
        predictions = replace(model.columns, rows=rows).times(model.effects)
        predictions += covariates[rows] @ np.linalg.lstsq(covariates[inner.rows], left, rcond=1e-5)[0]
        folds.append((inner, rows, model.held_out_residuals, predictions))

    def parts(terms: list[Pair]) -> np.ndarray:
        found = [np.empty(0)]
        for inner, rows, residuals, additive in folds:
            scores = additive + fit_terms(inner, terms, residuals).predictions(inner, rows)
            scores = scores @ class_contrasts(inner.classes).T if inner.trait is None else scores
            found.append(contributions(scores, training.outcome[rows]))
        return np.concatenate(found)

    winners: list[Pair] = []
    held = parts(winners)
    for pair in pairs:
        gains = (trial := parts([*winners, pair])) - held
        # An AUC's parts count each contest in both of its samples, at half its weight.
        if gains.sum() > _LEAD * np.linalg.norm(gains) * (2 if training.trait is None else 1):
            winners, held = [*winners, pair], trial
    return winners
