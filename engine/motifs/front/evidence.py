"""How much each point of a front says for a motif, under the prior and the background of the search for small sets.

A point's motif and sites are one term of that search's Bayes factor. So 1 over a point's Bayes factor is a p-value,
however many points the front has and however hard it was searched. Sequences that were held out of the search
multiply it by their likelihood ratio under the point's matrix.
"""

import math

import numpy as np

from motifnest.engine.motifs.discovery.small.known import bonus
from motifnest.engine.motifs.discovery.small.prior import ZONES, Prior
from motifnest.engine.motifs.discovery.small.windows import Windows
from motifnest.engine.motifs.front.result import Front
from motifnest.engine.motifs.front.settings import WIDEST
from motifnest.engine.motifs.scanner import BATCH, UNIT, Layout, best_windows, matrix_table
from motifnest.engine.motifs.sequences import Sites
from motifnest.engine.motifs.shuffle import cut, known_runs


def log_bayes_factors(front: Front, points: np.ndarray, windows: Windows, prior: Prior) -> np.ndarray:
    """In nats, for each of these points. `windows` has the searched sequences, and then those that were held out."""
    factors, widths = np.empty(len(points)), front.points.width[points]
    sequences = windows.sequences
    runs = known_runs(sequences, 1)
    pieces = cut(runs[runs[:, 0] >= len(front.sequences.codes)])
    padded = np.pad(sequences.codes, (0, WIDEST + 12), constant_values=sequences.alphabet.size)
    layout = Layout.of(padded, sequences.alphabet)
    for width in np.unique(widths).tolist():
        letters, placed = _placed(front, points[widths == width], width, windows, prior)
        columns, matrices = prior.column.update(letters)
        factors[widths == width] = (
            placed
            + prior.log_widths[width]
            + _either_symmetry(columns.sum(axis=1), letters, prior, windows.both_strands)
            + _held_out(matrices, layout, pieces, windows, prior)
        )
    return factors


def _placed(
    front: Front, points: np.ndarray, width: int, windows: Windows, prior: Prior
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's letter counts, and the log prior of its sites' positions over their letters' background.

    A site counts only if it covers no letter that the windows have masked.
    """
    sequences, starts, fits = front.sequences, front.starts[points], windows.room >= width
    point, sequence = np.nonzero((starts >= 0) & fits[sequences.offsets[:-1] + starts])
    sites = Sites.of(sequence, starts[point, sequence], width, front.reverse[points[point], sequence])
    words = sequences.words(sites).reshape(-1, width)
    letters = _counts((point[:, None], np.arange(width), words), (len(points), width, sequences.alphabet.size))

    positions = np.diff(np.flatnonzero(fits).searchsorted(sequences.offsets))
    first = sequences.offsets[sequence] + sites.start
    background = windows.background_sums[first + width] - windows.background_sums[first]
    zone = ZONES * sites.start // (sequences.lengths[sequence] - width + 1)
    zones = _counts((point, zone), (len(points), ZONES))
    held = zones.sum(axis=1)
    occupancy = np.column_stack([np.count_nonzero(positions) - held, held, held])
    placed = prior.occupancy.update(occupancy)[0] + prior.placement.update(zones)[0]
    return letters, placed - np.bincount(point, background + np.log(positions[sequence] / ZONES), len(points))


def _either_symmetry(columns: np.ndarray, letters: np.ndarray, prior: Prior, both_strands: bool) -> np.ndarray:
    """The log chance of each point's letters, which is `columns` if the motif is no palindrome.

    A palindrome's site is the same on either strand. Any other pays for its strand.
    """
    asymmetric = columns + np.log(prior.asymmetric)
    if not both_strands:
        return asymmetric
    half, width = letters.shape[1] // 2, letters.shape[1]
    tied = prior.column.update((letters + letters[:, ::-1, ::-1])[:, :half])[0]
    middle = (letters[:, half : width - half] @ np.log(prior.frequencies)).sum(axis=1)
    palindrome = tied.sum(axis=1) + middle + np.log(prior.palindrome)
    return np.logaddexp(asymmetric - letters[:, 0].sum(axis=1) * np.log(2), palindrome)


def _held_out(matrices: np.ndarray, layout: Layout, pieces: np.ndarray, windows: Windows, prior: Prior) -> np.ndarray:
    """Each matrix's log likelihood ratio in the pieces, of which some fraction holds a site. The best one stands in."""
    width, size = matrices.shape[1:]
    starts = pieces[pieces[:, 1] - pieces[:, 0] >= width] - [0, width - 1]
    if not len(starts):
        return np.zeros(len(matrices))
    log_odds, bonuses, scores = list(np.log(matrices * size)), bonus(windows, width), []
    for first in range(0, len(log_odds), BATCH):
        table = matrix_table(log_odds[first : first + BATCH], layout, windows.both_strands)
        scores.append(best_windows(layout, table, starts, bonuses)[:, 0].reshape(-1, 2, BATCH).max(axis=1))
    odds = np.exp(np.hstack(scores)[:, : len(log_odds)] / UNIT) / (np.diff(starts) * (1 + windows.both_strands))
    ratios = np.log1p(prior.occupancy.values[:, :1, None] * (odds - 1)).sum(axis=1)
    return np.logaddexp.reduce(ratios + np.log(prior.occupancy.weights)[:, None])


def _counts(indices: tuple[np.ndarray, ...], shape: tuple[int, ...]) -> np.ndarray:
    return np.bincount(np.ravel_multi_index(indices, shape).ravel(), minlength=math.prod(shape)).reshape(shape)
