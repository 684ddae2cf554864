"""Comparing and pooling the fronts of different runs."""

from collections.abc import Sequence

import moocore
import numpy as np

from motifnest.engine.benchmarks.published import POINTS
from motifnest.engine.benchmarks.readings import Solutions
from motifnest.engine.motifs.front.grid import as_grid, attained
from motifnest.engine.motifs.front.result import Points

_ROUNDING = 1e-9


def best_rival(front: Points, others: Points) -> np.ndarray:
    """For each other point, the most similar point of the front that is as wide and as supported, or -1."""
    if not len(front):
        return np.full(len(others), -1)
    reaches = (front.width >= others.width[:, None]) & (front.support >= others.support[:, None])
    return np.where(reaches.any(axis=1), np.where(reaches, front.similarity, -1).argmax(axis=1), -1)


def covered(front: Points, others: Points) -> np.ndarray:
    """Which of the other points the front equals or beats. Their mean is Zitzler and Thiele's coverage."""
    most = max(front.support.max(initial=0), others.support.max(initial=0))
    return attained(as_grid(front, most))[others.width, others.support] >= others.similarity - _ROUNDING


def pool(fronts: Sequence[Solutions]) -> Solutions:
    """The non-dominated solutions of several runs. Runs that searched different samples keep their own sequences."""
    sequence = np.unique(np.concatenate([front.sequence for front in fronts]))
    starts = np.full((sum(len(front.points) for front in fronts), len(sequence)), -1, np.int32)
    reverse = np.zeros(starts.shape, bool)
    first = 0
    for front in fronts:
        block = np.s_[first : first + len(front.points), np.searchsorted(sequence, front.sequence)]
        starts[block], reverse[block] = front.starts, front.reverse
        first += len(front.points)
    columns = ([getattr(front.points, name) for front in fronts] for name in ("width", "support", "similarity"))
    points = Points(*map(np.concatenate, columns))
    objectives = np.column_stack([points.width, points.support, points.similarity.round(12)])
    kept = moocore.is_nondominated(objectives, maximise=True) if len(points) else np.zeros(0, bool)
    return Solutions(points, sequence, starts, reverse).take(np.flatnonzero(kept))


def published_points(name: str) -> Points:
    """The points that the paper prints for a set, in the order of POINTS."""
    rows = np.array([point for points in POINTS.get(name, {}).values() for point in points]).reshape(-1, 3)
    return Points(rows[:, 1].astype(np.int32), rows[:, 0].astype(np.int32), rows[:, 2])
