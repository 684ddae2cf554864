"""Clusters of samples among their components of ancestry."""

import warnings

import numpy as np
from scipy.special import softmax


def k_means(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The centres, and each point's cluster. A cluster may be empty."""
    from scipy.cluster.vq import kmeans2  # slow to import, and a study of one population has no use for it

    with warnings.catch_warnings(action="ignore"):
        return kmeans2(points, count, minit="++", seed=0)


def memberships(points: np.ndarray, count: int) -> np.ndarray:
    """float[points, count]: the chance of each cluster, were they all Gaussian with unit variance."""
    centres = k_means(points, count)[0]
    return softmax(points @ centres.T - np.square(centres).sum(axis=1) / 2, axis=1)
