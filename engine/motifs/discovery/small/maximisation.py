"""The maximisation step, which also moves a motif's edges, and a variational lower bound on its Bayes factor."""

import math
from dataclasses import replace

import numpy as np

from motifnest.engine.motifs.discovery.small.expectation import MARGIN, Expected
from motifnest.engine.motifs.discovery.small.models import NEW, Models
from motifnest.engine.motifs.discovery.small.prior import SPACER, Prior, occupancy_logs
from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import maximum, minimum

MIN_HALF = 2  # columns on each side of a spacer

_INNER = (np.arange(64) - 2 * MIN_HALF).clip(1, None)
_LOG_SPACERS = np.log(SPACER / (_INNER * (_INNER + 1) / 2))  # each spacer that fits in a width is as likely
_LOG_SOLID = math.log1p(-SPACER)


def maximise_known(models: Models, expected: Expected, prior: Prior) -> Models:
    """Fit how many sites each motif has and where they tend to lie, and leave its columns as they are."""
    occupancy_marginal, occupancy = prior.occupancy.update(expected.occupancy)
    placement_marginal, zones = prior.placement.update(expected.zones)
    # The bound puts each parameter's marginal likelihood in the place of its likelihood.
    replaced = (expected.occupancy * models.occupancy).sum(axis=1) + (expected.zones * np.log(models.zones)).sum(axis=1)
    evidence = expected.log_likelihood - replaced + occupancy_marginal + placement_marginal + models.log_prior
    return replace(models, occupancy=occupancy_logs(occupancy), zones=zones.astype(float, order="C"), evidence=evidence)


def maximise(models: Models, expected: Expected, prior: Prior, mirrors: np.ndarray | None = None) -> Models:
    """Fit each motif's shape and columns too.

    A palindrome's columns i and `mirror - i` of the frame are complements. Other motifs have a mirror of -1.
    """
    if mirrors is None:
        mirrors = np.where(models.palindromic, models.widths + 2 * MARGIN - 1, -1)
    count, frame = expected.letters.shape[:2]
    rows, palindromic = np.arange(count)[:, None], mirrors >= 0
    opposite = mirrors[:, None] - np.arange(frame)
    tied = (opposite >= 0) & (opposite < frame) & (opposite != np.arange(frame))
    marginals, columns = prior.column.update(
        expected.letters + tied[:, :, None] * expected.letters[rows, opposite % frame, ::-1]
    )
    fitted = marginals / (1 + tied) - expected.log_background
    free = expected.letters @ np.log(prior.frequencies) - expected.log_background

    shapes, gains, log_prior = np.zeros((count, 4), np.int64), np.zeros(count), np.zeros(count)
    # The background has learnt a little of the motif, and so mispredicts its flanks. That is no reason to widen it.
    unearned = free.clip(0, None)
    _best_shapes(fitted - unearned, free - unearned, models.widths, mirrors, prior.log_widths, shapes, gains, log_prior)
    start, end, spacer_start, spacer_end = shapes.T[:, :, None]
    gains += (unearned * (start <= np.arange(frame)) * (np.arange(frame) < end)).sum(axis=1)
    chosen = start + np.arange(models.log_columns.shape[1])
    learnt = chosen < end
    for column in (chosen, mirrors[:, None] - chosen):
        learnt &= (column < spacer_start) | (column >= spacer_end)
    columns = np.where(learnt[:, :, None], columns[rows, chosen % frame], prior.frequencies)
    symmetry = np.log(np.where(palindromic, prior.palindrome, prior.asymmetric))

    models = maximise_known(models, expected, prior)
    return replace(
        models,
        log_columns=(np.log(columns) * (chosen < end)[:, :, None]).astype(np.float32),
        learnt=learnt,
        widths=(end - start)[:, 0],
        palindromic=palindromic,
        guides=np.full(count, NEW),
        log_prior=log_prior + symmetry,
        evidence=models.evidence - models.log_prior - letters_part(models, expected) + gains + symmetry,
    )


def best_mirrors(models: Models, expected: Expected, prior: Prior) -> np.ndarray:
    """For each motif, the mirror in which its frame looks most like its own reverse complement."""
    excess = expected.letters - expected.letters.sum(axis=2, keepdims=True) * prior.frequencies
    similarity = excess @ excess[:, :, ::-1].transpose(0, 2, 1)
    frame = np.arange(similarity.shape[1])
    sums = np.array([np.bincount((frame[:, None] + frame).ravel(), each.ravel()) for each in similarity])
    offsets = np.arange(sums.shape[1]) - (models.widths + 2 * MARGIN - 1)[:, None]
    return np.where(np.abs(offsets) <= models.widths[:, None], sums, -np.inf).argmax(axis=1)


def letters_part(models: Models, expected: Expected) -> np.ndarray:
    """What the sites' letters add to the log likelihood ratio."""
    widest = models.widths.max()
    inside = slice(MARGIN, MARGIN + widest)
    letters = (expected.letters[:, inside] * models.log_columns[:, :widest]).sum(axis=2)
    return ((letters - expected.log_background[:, inside]) * (np.arange(widest) < models.widths[:, None])).sum(axis=1)


@lean_kernel
def _best_shapes(
    fitted: np.ndarray,
    free: np.ndarray,
    widths: np.ndarray,
    mirrors: np.ndarray,
    log_widths: np.ndarray,
    shapes: np.ndarray,
    gains: np.ndarray,
    log_prior: np.ndarray,
) -> None:
    """Choose each motif's start and end in its frame, and its spacer's, if one pays.

    A column gains `fitted` in a half and `free` in the spacer. Kadane's algorithm follows the best spacer.
    """
    for motif in range(len(widths)):
        frame = widths[motif] + 2 * MARGIN
        gains[motif] = -np.inf
        for start in range(frame):
            total = running = 0.0
            saving, running_start, spacer_start, spacer_end = -np.inf, start + MIN_HALF, 0, 0
            for end in range(start + 1, minimum(frame + 1, start + len(log_widths))):
                total += fitted[motif, end - 1]
                last = end - 1 - MIN_HALF
                if last >= start + MIN_HALF:
                    if running < 0:
                        running, running_start = 0.0, last
                    running += free[motif, last] - fitted[motif, last]
                    if running > saving:
                        saving, spacer_start, spacer_end = running, running_start, last + 1
                if mirrors[motif] >= 0 and start + end - 1 != mirrors[motif]:
                    continue
                spaced = saving + _LOG_SPACERS[end - start]
                gain = total + log_widths[end - start] + maximum(spaced, _LOG_SOLID)
                if gain > gains[motif]:
                    gains[motif], shapes[motif, 0], shapes[motif, 1] = gain, start, end
                    shapes[motif, 2], shapes[motif, 3] = spacer_start, spacer_end if spaced > _LOG_SOLID else 0
                    log_prior[motif] = gain - total - (saving if spaced > _LOG_SOLID else 0)
