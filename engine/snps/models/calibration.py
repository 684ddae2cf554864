"""Turning held-out scores into probabilities."""

import numpy as np

from motifnest.engine.snps.models.model import softmax

_SLOPES = (1e-3, 100.0)  # for scores of unit spread
_ROUNDS = 40


def calibrate(scores: np.ndarray, labels: np.ndarray, priors: np.ndarray) -> tuple[float, np.ndarray]:
    """The slope and the classes' offsets that make the scores likeliest as log odds, for classes with these priors.

    They are fitted by Newton's method to the study's own class sizes, and Bayes' rule then moves the offsets. As in
    Platt's scaling, the labels are softened, so that a perfect score gives no certainty. The slope stays above zero.
    """
    samples, classes = scores.shape
    frequencies = np.bincount(labels) / samples
    centred = scores - scores.mean(axis=1, keepdims=True)
    spread = float(np.sqrt(np.square(centred).mean())) or 1.0
    centred = centred / spread
    targets = (np.eye(classes)[labels] * samples + 2 * frequencies) / (samples + 2)

    def fit(parameters: np.ndarray) -> tuple[np.ndarray, float]:
        chances = softmax(parameters[0] * centred + parameters[1:])
        return chances, -float(np.vdot(targets, np.log(chances + 1e-300)))

    parameters = np.append(_SLOPES[0], np.log(frequencies))
    chances, loss = fit(parameters)
    for _ in range(_ROUNDS):
        moments = chances * (centred - (chances * centred).sum(axis=1, keepdims=True))
        gradient = np.append(np.vdot(chances - targets, centred), (chances - targets).sum(axis=0))
        curvature = np.diag(np.append(np.vdot(moments, centred), chances.sum(axis=0)) + 1e-6)
        curvature[0, 1:] = curvature[1:, 0] = moments.sum(axis=0)
        curvature[1:, 1:] -= chances.T @ chances
        step = np.linalg.solve(curvature, gradient)
        for length in 0.5 ** np.arange(12):
            trial_chances, trial_loss = fit(trial := parameters - length * step)
            if _SLOPES[0] <= trial[0] <= _SLOPES[1] and trial_loss < loss - 1e-6:
                parameters, chances, loss = trial, trial_chances, trial_loss
                break
        else:
            break
    return float(parameters[0] / spread), parameters[1:] + np.log(priors / frequencies)
