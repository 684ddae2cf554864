"""Choosing controls whose composition is that of the sequences, by coarsened exact matching.

Each sequence takes an unused candidate from its own cell of a fine grid. Those left over try ever coarser grids.
"""

from collections.abc import Iterable

import numpy as np

from motifnest.engine.genome.composition import LENGTH

_ANY = np.inf
# The size of a cell in GC content, root CpG density, repeat content and log2 length.
_GRIDS = np.array(
    [
        (0.01, 0.02, 0.1, 0.1),
        (0.02, 0.04, 0.25, 0.25),
        (0.04, 0.08, 0.51, 0.5),
        (0.02, 0.04, 0.25, _ANY),
        (0.04, 0.08, _ANY, _ANY),
        (0.08, 0.16, _ANY, _ANY),
        (0.16, _ANY, _ANY, _ANY),
        (_ANY, _ANY, _ANY, _ANY),
    ],
    np.float32,
)
NEGLIGIBLE = 0.03  # a difference in mean composition, in standard deviations, that is let pass at any size


def matched(wanted: np.ndarray, offered: np.ndarray, sizes: Iterable[int]) -> tuple[np.ndarray, bool]:
    """The indices of the candidates to use, and whether they match. Earlier candidates are preferred.

    `wanted` and `offered` are the compositions of the sequences and of the candidates. Too many controls would run
    out of the sequences' rarer kinds, so the first of the falling `sizes` that matches is taken, or else the closest.
    """
    order = np.random.default_rng(0).permutation(wanted.shape[1])
    tried = []
    for size in sizes:
        slots = wanted[:, np.resize(order, size)]
        chosen = _paired(slots, offered)
        tried.append((imbalance(slots, offered[:, chosen]), chosen))
        if tried[-1][0] <= max(NEGLIGIBLE, min(size, len(order)) ** -0.5):
            return chosen, True
    closest = min(distance for distance, _ in tried)
    return next(chosen for distance, chosen in tried if distance <= 1.25 * closest), False


def imbalance(first: np.ndarray, second: np.ndarray) -> float:
    """The greatest standardised difference between two sets' mean GC, CpG or repeat content."""
    first, second = first[:LENGTH].astype(float), second[:LENGTH].astype(float)
    spread = np.sqrt((first.var(axis=1) + second.var(axis=1)) / 2)
    return float((abs(first.mean(axis=1) - second.mean(axis=1)) / np.maximum(spread, 0.01)).max())


def _paired(slots: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """A different candidate for each slot, while there are any."""
    free, waiting = np.ones(offered.shape[1], bool), np.arange(slots.shape[1])
    for grid in _GRIDS:
        cells, own_cell, needed = np.unique(_cells(slots[:, waiting], grid), return_inverse=True, return_counts=True)
        keys = _cells(offered, grid)
        fitting = np.flatnonzero(free & np.isin(keys, cells, kind="table"))
        cell = cells.searchsorted(keys[fitting])
        free[fitting[_rank(cell) < needed[cell]]] = False
        waiting = waiting[_rank(own_cell) >= np.bincount(cell, minlength=len(cells))[own_cell]]
        if not len(waiting):
            break
    return np.flatnonzero(~free)


def _cells(composition: np.ndarray, grid: np.ndarray) -> np.ndarray:
    # The small shift keeps a content of exactly 40% from falling either side of a border by rounding.
    gc, cpg, repeats, length = (composition[: LENGTH + 1] / grid[:, None] + np.float32(1e-3)).astype(np.int32)
    return ((length * 11 + repeats) * 36 + cpg) * 101 + gc


def _rank(groups: np.ndarray) -> np.ndarray:
    """How many earlier elements are of the same group."""
    order = groups.astype(np.min_scalar_type(groups.max(initial=0))).argsort(kind="stable")
    counts = np.bincount(groups)
    rank = np.empty(len(groups), np.int64)
    rank[order] = np.arange(len(groups)) - np.repeat(counts.cumsum() - counts, counts)
    return rank
