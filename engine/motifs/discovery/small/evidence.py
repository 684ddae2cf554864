"""The Bayes factor of a motif against the background, and from it a p-value that no search can cheat.

The full Bayes factor sums over every motif and every set of sites, each weighed by its prior. Where the background
holds, its mean is 1, so by Markov's inequality it reaches 1 / p with a chance of at most p. A search only ever
finds a part of that sum. So 1 over that part is a p-value, however many seeds, widths and models were tried.
"""

import numpy as np

from motifnest.engine.motifs.discovery.small.expectation import expect
from motifnest.engine.motifs.discovery.small.models import Models
from motifnest.engine.motifs.discovery.small.prior import ZONES, Prior
from motifnest.engine.motifs.discovery.small.sites import as_sites
from motifnest.engine.motifs.discovery.small.windows import Windows
from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.rng import uniform

DRAWS = 200
MIN_SITES = 2


def log_bayes_factor(windows: Windows, prior: Prior, model: Models, state: np.ndarray) -> float:
    """The part of the sum that lies near one motif, by importance sampling of its sets of sites."""
    expected, width = expect(windows, prior, model), int(model.widths[0])
    positions = expected.positions
    drawn, occupied = np.zeros((DRAWS, len(positions)), np.float32), np.zeros(DRAWS)
    _draw(positions, state, drawn, occupied)
    occupancy = np.column_stack([len(windows.sequences) - occupied, occupied, drawn.sum(axis=1)])
    enough = occupancy[:, 2] >= MIN_SITES
    if not enough.any():
        return -np.inf
    zones = drawn @ (positions["zone"][:, None] == np.arange(ZONES))
    words = windows.sequences.words(as_sites(windows, positions, width))
    spelled = words[:, :, None] == np.arange(windows.sequences.alphabet.size)
    letters = np.tensordot(drawn, spelled, 1).astype(np.float64)
    columns, period = np.arange(width), int(model.periods[0])
    if period:
        tied, partners = model.learnt[0, :width], letters[:, (columns + period) % (2 * period) % width]
    else:
        tied, partners = model.palindromic[0] & (2 * columns != width - 1), letters[:, ::-1, ::-1]
    marginals = prior.column.update(letters + tied[:, None] * partners)[0] / (1 + tied)

    weights = (marginals - (letters * model.log_columns[0, :width]).sum(axis=2)) @ model.learnt[0, :width]
    weights += prior.occupancy.update(occupancy)[0] - occupancy @ model.occupancy[0]
    weights += prior.placement.update(zones)[0] - zones @ np.log(model.zones[0])
    return float(model.log_prior[0] + expected.log_likelihood[0] + np.logaddexp.reduce(weights[enough]) - np.log(DRAWS))


@lean_kernel
def _draw(positions: np.ndarray, state: np.ndarray, drawn: np.ndarray, occupied: np.ndarray) -> None:
    """Draw sets of sites by their posterior chance, from each sequence's last site back to its first."""
    for draw in range(len(drawn)):
        index, sequence, empty, left = len(positions) - 1, -1, True, 0.0
        while index >= 0:
            position = positions[index]
            if position.sequence != sequence:
                sequence, empty, left = position.sequence, True, uniform(state)
            left -= position.last
            if left < 0 if empty else uniform(state) < position.taken:
                drawn[draw, index] = 1
                occupied[draw] += empty
                empty, index = False, position.clear
            index -= 1
