"""Motifs that are one box twice over, as response regulators and nuclear receptors bind.

The two boxes share their columns, so such a motif pays for half as many, as a palindrome does.
"""

from dataclasses import replace

import numpy as np

from motifnest.engine.motifs.discovery.small.expectation import Expected
from motifnest.engine.motifs.discovery.small.maximisation import letters_part, maximise_known
from motifnest.engine.motifs.discovery.small.models import Models
from motifnest.engine.motifs.discovery.small.prior import Prior

# The distances from one box to the next, with their prior chances. One turn of the helix is the commonest.
PERIODS = {7: 0.1, 8: 0.1, 9: 0.1, 10: 0.3, 11: 0.3, 12: 0.1}
MIN_BOX, SEED_BOX = 4, 6
BOXES = 3  # of the best motifs, which are tried as a box


def repeat_seeds(models: Models, prior: Prior) -> Models:
    """The most informative box of each of the best motifs, twice over at each period."""
    matrices, periods = [], []
    for row in range(min(BOXES, len(models)) if prior.direct else 0):
        matrix = models.matrix(row)
        first = np.convolve((matrix**2).sum(axis=1), np.ones(min(SEED_BOX, len(matrix))), "valid").argmax()
        box = 0.75 * matrix[first : first + SEED_BOX] + 0.25 * prior.frequencies
        for period in PERIODS:
            if period + len(box) < len(prior.log_widths):
                matrices.append(np.vstack([box, *[prior.frequencies] * (period - len(box)), box]))
                periods.append(period)
    return replace(Models.starting(matrices, prior), periods=np.array(periods, np.int64))


def maximise_repeats(models: Models, expected: Expected, prior: Prior) -> Models:
    """Fit the edges and the columns of each motif's box. Its period stays."""
    count, frame = expected.letters.shape[:2]
    rows, periods, columns = np.arange(count)[:, None], models.periods[:, None], np.arange(frame)
    partners = (columns + periods) % frame
    marginals, fitted = prior.column.update(expected.letters + expected.letters[rows, partners])
    free = expected.letters @ np.log(prior.frequencies) - expected.log_background
    tied = marginals - expected.log_background - expected.log_background[rows, partners]
    tied_sums, free_sums = (np.pad(each, ((0, 0), (1, 0))).cumsum(axis=1) for each in (tied, free))

    # Every start in the frame, with every width of box.
    starts, boxes = (each.ravel() for each in np.meshgrid(columns, np.arange(MIN_BOX, max(PERIODS) + 1)))
    ends, seconds = np.minimum(starts + boxes, frame), np.minimum(starts + periods, frame)
    gains = tied_sums[:, ends] - tied_sums[:, starts] + free_sums[rows, seconds] - free_sums[:, ends]
    allowed = np.isin(periods + boxes, np.flatnonzero(np.isfinite(prior.log_widths)))
    gains[~allowed | (boxes > periods) | (starts + periods + boxes > frame)] = -np.inf
    best = gains.argmax(axis=1)

    along, start, box = np.arange(models.log_columns.shape[1]), starts[best, None], boxes[best, None]
    inside = along < periods + box
    learnt = inside & (along % periods < box)
    matrices = np.where(learnt[:, :, None], fitted[rows, (start + along % periods) % frame], prior.frequencies)
    chances = np.array([PERIODS[period] / (period - MIN_BOX + 1) for period in models.periods.tolist()])
    log_prior = np.log(prior.direct * chances) + np.logaddexp.reduce(prior.log_widths)
    models = maximise_known(models, expected, prior)
    return replace(
        models,
        log_columns=(np.log(matrices) * inside[:, :, None]).astype(np.float32),
        learnt=learnt,
        widths=inside.sum(axis=1),
        log_prior=log_prior,
        evidence=models.evidence - models.log_prior - letters_part(models, expected) + gains.max(axis=1) + log_prior,
    )
