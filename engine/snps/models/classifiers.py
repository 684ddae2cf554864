"""Fitting classifiers to float32[samples, columns]. In each of them, every class weighs the same."""

import math
from collections.abc import Callable

import numpy as np

from motifnest.engine.snps.models.fitted import Classifier, Forest, Neighbours, Polynomial
from motifnest.engine.snps.models.svm import fit_svm

_TREES = 100


def class_weights(labels: np.ndarray) -> np.ndarray:
    """A weight for each sample, with a mean of 1 and the same sum in each class."""
    sizes = np.bincount(labels)
    return len(labels) / (len(sizes) * sizes[labels])


def against_the_rest(labels: np.ndarray) -> np.ndarray:
    """bool[models, samples]: the positive samples of each two-class model. Two classes need only one."""
    members = labels == np.arange(labels.max() + 1)[:, None]
    return members[1:] if len(members) == 2 else members


def from_log_odds(weights: np.ndarray, biases: np.ndarray) -> Classifier:
    """A linear classifier from the float[columns, models] and float[models] of `against_the_rest`."""
    if len(biases) == 1:
        weights, biases = weights * (-0.5, 0.5), biases * (-0.5, 0.5)
    return Classifier(polynomial=Polynomial(weights, biases))


def logistic(columns: np.ndarray, labels: np.ndarray, seed: int = 0) -> Classifier:
    """Newton's method, with a ridge under which all columns together explain about one unit of log odds."""
    samples, count = columns.shape
    span = np.linalg.qr(columns.T.astype(float))[0] if count > samples else np.eye(count)  # the weights lie in it
    design = np.column_stack([columns @ span, np.ones(samples)])
    ridge = np.append(np.full(span.shape[1], float(count)), 1e-6)
    weights, fitted = class_weights(labels), []
    for members in against_the_rest(labels):
        coefficients = np.zeros(len(ridge))
        for _ in range(25):
            chances = (1 + np.tanh(design @ coefficients / 2)) / 2
            curvature = design.T * (weights * chances * (1 - chances)) @ design + np.diag(ridge)
            step = np.linalg.solve(curvature, weights * (members - chances) @ design - ridge * coefficients)
            coefficients += step
            if np.abs(step).max() < 1e-4:
                break
        fitted.append(coefficients)
    solution = np.transpose(fitted)
    return from_log_odds(span @ solution[:-1], solution[-1])


def linear(columns: np.ndarray, outcome: np.ndarray) -> Classifier:
    """Logistic regression of labels, or ridge regression of a measured trait, on standardised columns."""
    if outcome.dtype.kind != "f":
        return logistic(columns, outcome)
    count, means = columns.shape[1], columns.mean(axis=0, dtype=float)
    centred = columns - means
    weights = np.linalg.solve(centred.T @ centred + count * np.eye(count), centred.T @ outcome)
    return Classifier(polynomial=Polynomial(weights[:, None], np.array([outcome.mean() - means @ weights])))


def naive_bayes(columns: np.ndarray, labels: np.ndarray, seed: int = 0) -> Classifier:
    """Categorical in columns with up to three evenly spaced values, and Gaussian in the rest."""
    columns = columns.astype(float)
    members = class_weights(labels) * (labels == np.arange(labels.max() + 1)[:, None])
    size = len(labels) / len(members)
    lowest, steps = columns.min(axis=0), np.ptp(columns, axis=0) / 2
    steps[steps == 0] = 1
    levels = (columns - lowest) / steps
    discrete = (np.abs(levels - levels.round()) < 1e-3).all(axis=0)

    # The parabola through the log frequencies of the three values.
    first, middle, last = (np.log((members @ (levels.round() == level) + 1) / (size + 3)) for level in range(3))
    bend, centre = (first - 2 * middle + last) / (2 * steps**2), lowest + steps
    tilt = (last - first) / (2 * steps)
    categorical = bend, tilt - 2 * bend * centre, middle - tilt * centre + bend * centre**2

    means = members @ columns / size
    variances = members @ columns**2 / size - means**2 + 1e-3
    gaussian = -0.5 / variances, means / variances, -0.5 * (means**2 / variances + np.log(variances))

    squares, weights, constants = np.where(discrete, categorical, gaussian)
    return Classifier(polynomial=Polynomial(weights.T, constants.sum(axis=1), squares.T))


def nearest_neighbours(columns: np.ndarray, labels: np.ndarray, seed: int = 0) -> Classifier:
    """k is the square root of the number of samples, but no more than the smallest class."""
    votes = np.eye(labels.max() + 1)[labels] * class_weights(labels)[:, None]
    return Classifier(
        neighbours=Neighbours(columns, votes, min(math.isqrt(len(labels)), int(np.bincount(labels).min())))
    )


def random_forest(columns: np.ndarray, labels: np.ndarray, seed: int = 0) -> Classifier:
    from sklearn.ensemble import RandomForestClassifier  # a second of start-up that no other classifier needs

    forest = RandomForestClassifier(_TREES, min_samples_leaf=3, class_weight="balanced", random_state=seed)
    trees = [each.tree_ for each in forest.fit(columns, labels).estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.vstack([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
    children = np.where(children < 0, np.arange(len(children))[:, None], children + roots.repeat(sizes)[:, None])
    nodes = Forest(
        roots=roots.astype(np.int32),
        children=children.astype(np.int32),
        columns=np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.int32),
        thresholds=np.concatenate([tree.threshold for tree in trees]),
        shares=np.vstack([tree.value[:, 0] for tree in trees]).astype(np.float32),
    )
    return Classifier(forest=nodes)


FITTERS: dict[str, Callable[[np.ndarray, np.ndarray, int], Classifier]] = {
    "svm": lambda columns, labels, _: Classifier(svm=fit_svm(columns, labels, balanced=True)),
    "linear-svm": lambda columns, labels, _: Classifier(svm=fit_svm(columns, labels, kernel="linear", balanced=True)),
    "logistic": logistic,
    "knn": nearest_neighbours,
    "naive-bayes": naive_bayes,
    "random-forest": random_forest,
}
LINEAR = ("linear-svm", "logistic")
