"""An additive model of all SNPs: a polygenic background, with or without a few large effects on top."""

from dataclasses import dataclass, replace

import numpy as np

from motifnest.engine.runtime.tasks import Progress, part
from motifnest.engine.snps.data.counts import best_first
from motifnest.engine.snps.methods.training import Training
from motifnest.engine.snps.models.columns import Columns
from motifnest.engine.snps.models.mixed import Background
from motifnest.engine.snps.models.sparse import class_contrasts, posterior_effects

_POOL = (200, 1000)  # SNPs that may have large effects: as many as there are samples, within these limits


@dataclass(frozen=True, eq=False)
class Additive:
    """The regression of `targets` on the standardised `columns`, given the covariates."""

    background: Background
    columns: Columns
    targets: np.ndarray  # float[samples, outputs]
    effects: np.ndarray  # float32[snps, outputs]: the sum of both parts
    residuals: np.ndarray  # float[samples, outputs]
    held_out_residuals: np.ndarray  # what they would be had the background not seen that sample
    heritability: float  # of the background, as a fraction of what the large effects leave
    explained: np.ndarray  # float[outputs, outputs]: the covariance of the predictions in new samples
    large_variance: float  # of the predictions from the large effects alone

    def without(self, samples: np.ndarray) -> "Additive":
        """The effects had the background not seen these samples, whose outcomes it then replaces by its predictions."""
        background, marks = self.background, np.zeros((len(self.targets), len(samples)), np.float32)
        marks[samples, np.arange(len(samples))] = 1
        responses = background.residuals(marks, self.heritability)[samples] + 1e-3 * np.eye(len(samples))
        errors = marks @ np.linalg.solve(responses, self.residuals[samples])
        effects, residuals = background.solve(errors, self.heritability)
        effects *= (self.columns.scales / background.columns.scales)[:, None]
        changed = self.targets - errors, self.effects - effects, self.residuals - residuals
        return replace(self, targets=changed[0], effects=changed[1], residuals=changed[2])


def targets_of(training: Training) -> np.ndarray:
    """float[samples, outputs] of unit variance: the classes' contrasts, or the trait."""
    if training.trait is None:
        return class_contrasts(training.classes)[training.classes]
    trait = training.trait[training.rows, None]
    return (trait - trait.mean()) / (trait.std() or 1)


def background_of(training: Training, progress: Progress) -> Background:
    """Each copy of an allele has the same prior, as in VanRaden's first matrix. Other values are standardised."""
    columns = training.columns(np.flatnonzero(training.eligible))
    scales = columns.scales if training.inputs.standardised else np.ones_like(columns.scales)
    variances = np.ones_like(training.means) if training.inputs.standardised else np.square(training.deviations)
    fixed = training.covariates()[1][training.rows]
    return Background(replace(columns, scales=scales), variances, fixed, training.inputs.relationships, progress)


def fit_additive(
    training: Training, background: Background, targets: np.ndarray, sparse: bool, progress: Progress
) -> Additive:
    columns = training.columns(background.columns.snps)
    heritability, left = background.heritability(targets), targets
    pool, large = np.empty(0, np.int64), np.empty((0, targets.shape[1]), np.float32)
    if sparse:
        pool, large, fitted, heritability = _large_effects(background, columns, targets, training.seed, progress)
        left = targets - fitted
    effects, residuals = background.solve(left, heritability, part(progress, 0.7, 1))
    effects *= (columns.scales / background.columns.scales)[:, None]
    effects[pool] += large
    held_out = residuals / (1 - background.leverages(heritability))[:, None]
    predictions = background.adjusted(targets - held_out)
    explained, variance = predictions.T @ predictions / len(targets), float((targets - left).var(axis=0).sum())
    return Additive(background, columns, targets, effects, residuals, held_out, heritability, explained, variance)


def _large_effects(
    background: Background, columns: Columns, targets: np.ndarray, seed: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The pool, its effects, what they predict, and the heritability of what they leave."""
    heritability, outcomes = background.heritability(targets), targets
    if background.in_blocks:
        # Blocks are taken to be independent, so the background that they share would pass for large effects. The
        # sampler gets outcomes under which every SNP tests as it does against the exact background.
        exact = background.solve(targets, heritability, part(progress, 0, 0.1))[1]
        outcomes = background.outcomes_leaving(exact, heritability)
    tests = np.square(columns.products(background.residuals(outcomes, heritability))).sum(axis=1)
    size = int(np.clip(len(targets), *_POOL)) // min(max(targets.shape[1] - 1, 1), 5)
    pool = np.sort(best_first(tests, size))
    values = columns.take(pool).by_snp()
    large, rest = posterior_effects(background, values, outcomes, seed, part(progress, 0.1, 0.6))
    fitted = values.T @ large
    if not background.in_blocks:
        return pool, large, fitted, rest
    # Blocks also overstate the effects' precision, which shrinks them by this ratio.
    exact = background.solve(fitted, heritability, part(progress, 0.6, 0.7))[1]
    ratio = np.vdot(fitted, background.residuals(fitted, heritability)) / max(np.vdot(fitted, exact), 1e-30)
    return pool, large * ratio, fitted * ratio, background.heritability(targets - fitted * ratio)
