"""The paths of the lasso and the elastic net, by coordinate descent (Friedman, Hastie and Tibshirani 2010)."""

import math
from collections.abc import Iterator

import numpy as np

from motifnest.engine.runtime.jit import kernel

_TOLERANCE = 1e-6  # of the loss that one coordinate's step may still gain


def penalised_path(
    rows: np.ndarray,
    penalised: int,
    targets: np.ndarray,
    weights: np.ndarray,
    penalties: np.ndarray,
    mixing: float,
    logistic: bool,
) -> Iterator[np.ndarray]:
    """The coefficients of float32[features, samples] at each falling penalty. Only the first are `penalised`.

    The loss is the mean log loss, or half the mean squared error, under the samples' `weights`. To it is added the
    penalty times `mixing` times the coefficients' absolute sum, and times the rest of half their squared sum.
    """
    coefficients = np.zeros(len(rows))
    weights = weights / weights.sum()
    for penalty in penalties:
        for _ in range(25):
            active = np.flatnonzero(coefficients)
            fitted, variances = coefficients[active] @ rows[active], 1.0
            if logistic:
                fitted = 1 / (1 + np.exp(-fitted.clip(-30, 30)))
                variances = np.maximum(fitted * (1 - fitted), 1e-4)
            gradients = (weights * (targets - fitted)).astype(np.float32)
            curvatures = (weights * variances).astype(np.float32)
            moving = (coefficients != 0) | (np.abs(rows @ gradients) > penalty * mixing)
            moving[penalised:] = True
            absolute, squared = float(penalty * mixing), float(penalty * (1 - mixing))
            gain = _descend(
                rows, np.flatnonzero(moving), penalised, gradients, curvatures, absolute, squared, coefficients
            )
            if gain < _TOLERANCE:
                break
        yield coefficients.copy()


@kernel(fastmath=True)
def _descend(
    rows: np.ndarray,
    moving: np.ndarray,
    penalised: int,
    gradients: np.ndarray,
    curvatures: np.ndarray,
    absolute: float,
    squared: float,
    coefficients: np.ndarray,
) -> float:
    """Minimise the loss's quadratic form, and give the largest gain of a step."""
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
            threshold, ridge = (absolute, squared) if index < penalised else (0.0, 1e-6)
            moved = math.copysign(abs(pull) - threshold, pull) / (bend + ridge) if abs(pull) > threshold else 0.0
            step = np.float32(moved - coefficients[index])
            coefficients[index] = moved
            for sample in range(len(row)):
                gradients[sample] -= step * row[sample] * curvatures[sample]
            gain = max(gain, float(bend * step * step))
        largest = max(largest, gain)
        if gain < _TOLERANCE:
            break
    return largest
