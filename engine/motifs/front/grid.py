"""Fronts as grids. Width and support are whole numbers, so dominance and hypervolume need only running maxima."""

import numpy as np

from motifnest.engine.motifs.front.result import Points
from motifnest.engine.motifs.front.settings import WIDEST


def similarities(totals: np.ndarray) -> np.ndarray:
    """An archive's totals, int32[..., width, support], as similarities, with 0 where it has no motif."""
    widths, supports = totals.shape[-2:]
    return np.maximum(totals, 0) / np.maximum(1, np.outer(np.arange(widths), np.arange(supports)))


def as_grid(points: Points, sequences: int) -> np.ndarray:
    grid = np.zeros((WIDEST + 1, sequences + 1))
    np.maximum.at(grid, (points.width, points.support), points.similarity)
    return grid


def attained(grid: np.ndarray) -> np.ndarray:
    """The best similarity at each width and support or beyond."""
    backwards = np.maximum.accumulate(np.maximum.accumulate(grid[..., ::-1, ::-1], axis=-1), axis=-2)
    return backwards[..., ::-1, ::-1]


def volume(grid: np.ndarray) -> np.ndarray:
    """The hypervolume of (width / 60, support / sequences, similarity) from the origin."""
    return attained(grid)[..., 1:, 1:].mean(axis=(-2, -1))


def hypervolume(points: Points, sequences: int) -> float:
    return float(volume(as_grid(points, sequences)))


def non_dominated(grid: np.ndarray) -> Points:
    """A grid's front, by falling support and then falling width."""
    best = np.pad(attained(grid), (0, 1))
    support, width = np.nonzero((grid > np.maximum(best[1:, :-1], best[:-1, 1:])).T)
    width, support = width[::-1].astype(np.int32), support[::-1].astype(np.int32)
    return Points(width, support, grid[width, support])
