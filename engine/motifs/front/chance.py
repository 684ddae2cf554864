"""Which points of a front beat chance.

Shuffled copies get the first quarter of the search, and are compared with the real sequences at that same moment.
The margin is one matching letter plus some standard errors. A point beats chance if the real sequences lead the
copies' mean by the margin around its width and support, and by half the margin at them.
"""

import numpy as np

from motifnest.engine.motifs.front import grid
from motifnest.engine.motifs.front.result import Chance, Points
from motifnest.engine.motifs.front.settings import FrontSettings
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.motifs.shuffle import shuffled

DEVIATIONS = 4.25  # set on shuffled input, so that under 5% of its fronts have any point that beats chance
_REGION, _VARIANCE_REGION = (2, 1), (10, 2)  # reaches in width and in support


def generations(settings: FrontSettings) -> int:
    """The generation at which the real sequences and the copies are compared."""
    return (settings.generations + 3) // 4


def shuffled_copy(sequences: Sequences, seed: int, number: int) -> Sequences:
    """Each sequence with its own pairs of letters in a new order. Identical sequences stay identical."""
    copy = shuffled(sequences, int(np.random.SeedSequence([seed, number]).generate_state(1)[0]))
    first = sequences.originals()
    return Sequences(sequences.names, copy.take(first).codes, sequences.offsets, sequences.alphabet)


def notes(sequences: Sequences) -> tuple[str, ...]:
    if len(set(sequences.originals().tolist())) == len(sequences):
        return ()
    return ("Identical sequences each add to support, but count once against chance: they are shuffled alike.",)


def compare(points: Points, real: np.ndarray, copies: np.ndarray) -> Chance:
    """`real` and `copies` are archive totals, int32[searches, width, support], after equal efforts."""
    letters = np.outer(*map(np.arange, copies.shape[1:]))
    found, by_chance = (_extended(grid.attained(grid.similarities(each))) * letters for each in (real, copies))
    cells = points.width, points.support
    own = _margins_ahead(found, by_chance)[cells]
    # The luck of the search differs from cell to cell, while a real motif lifts its neighbours too.
    regional = _margins_ahead(_smoothed(found, *_REGION), _smoothed(by_chance, *_REGION))[cells]
    front = grid.non_dominated(grid.similarities(copies.max(axis=0)))
    lead = (found.mean(axis=0) - by_chance.mean(axis=0))[cells]
    return Chance(len(copies), front, lead, (regional > 1) & (own > 0.5))


def _margins_ahead(found: np.ndarray, by_chance: np.ndarray) -> np.ndarray:
    """The real sequences' lead as a multiple of the margin. So few copies need their variance smoothed."""
    variance = _smoothed(by_chance.var(axis=0, ddof=1), *_VARIANCE_REGION) * (1 / len(found) + 1 / len(by_chance))
    return (found.mean(axis=0) - by_chance.mean(axis=0)) / (1 + DEVIATIONS * np.sqrt(variance))


def _extended(attained: np.ndarray) -> np.ndarray:
    """Where a search has no motif, credit it with its least similarity at any smaller width and support.

    Otherwise one lucky column more than the copies' widest motif would count as a lead of the whole motif.
    """
    known = np.where(attained > 0, attained, 1)
    return np.minimum.accumulate(np.minimum.accumulate(known, axis=1), axis=2)


def _smoothed(grids: np.ndarray, *reaches: int) -> np.ndarray:
    """Each cell's mean with the cells within so many widths and supports."""
    for axis, reach in zip((-2, -1), reaches, strict=True):
        cells = np.arange(grids.shape[axis])
        shifted = (grids.take(cells + step, axis, mode="clip") for step in range(-reach, reach + 1))
        grids = sum(shifted, np.zeros(())) / (2 * reach + 1)
    return grids
