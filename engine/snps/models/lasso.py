"""The path of L1-penalised logistic regression, by coordinate descent (Friedman, Hastie and Tibshirani 2010)."""

import math
from collections.abc import Iterator

import numpy as np

from motifnest.engine.runtime.jit import kernel

_TOLERANCE = 1e-6  # of the loss that one coordinate's step may still gain


def lasso_path(
    columns: np.ndarray, members: np.ndarray, weights: np.ndarray, penalties: np.ndarray
) -> Iterator[np.ndarray]:
    """The coefficients and then the intercept at each falling penalty, for float32[samples, snps].

    The loss is the mean log loss under the samples' `weights`, plus the penalty times the coefficients' absolute sum.
    """
    rows = np.vstack([columns.T, np.ones(len(columns), np.float32)])
    coefficients = np.zeros(len(rows))
    weights = weights / weights.sum()
    for penalty in penalties:
        for _ in range(25):
            active = np.flatnonzero(coefficients)
            chances = 1 / (1 + np.exp(-(coefficients[active] @ rows[active]).clip(-30, 30)))
            gradients = (weights * (members - chances)).astype(np.float32)
            curvatures = (weights * np.maximum(chances * (1 - chances), 1e-4)).astype(np.float32)
            moving = (coefficients != 0) | (np.abs(rows @ gradients) > penalty)
            moving[-1] = True
            if _descend(rows, np.flatnonzero(moving), gradients, curvatures, penalty, coefficients) < _TOLERANCE:
                break
        yield coefficients.copy()


@kernel(fastmath=True)
def _descend(
    rows: np.ndarray,
    moving: np.ndarray,
    gradients: np.ndarray,
    curvatures: np.ndarray,
    penalty: float,
    coefficients: np.ndarray,
) -> float:
    """Minimise the loss's quadratic form, and give the largest gain of a step. The last row is the intercept."""
    largest = 0.0
    for _ in range(50):
        gain = 0.0
        for index in moving:
            row = rows[index]
            slope = bend = np.float32(0)
            for sample in range(len(row)):
                slope += row[sample] * gradients[sample]
                bend += row[sample] * row[sample] * curvatures[sample]
            pull = slope + bend * coefficients[index]
            threshold = penalty if index < len(rows) - 1 else 0.0
            moved = math.copysign(abs(pull) - threshold, pull) / bend if abs(pull) > threshold else 0.0
            step = np.float32(moved - coefficients[index])
            coefficients[index] = moved
            for sample in range(len(row)):
                gradients[sample] -= step * row[sample] * curvatures[sample]
            gain = max(gain, float(bend * step * step))
        largest = max(largest, gain)
        if gain < _TOLERANCE:
            break
    return largest
