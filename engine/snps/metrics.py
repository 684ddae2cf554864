"""Measures of held-out scores, with their uncertainty.

An AUC compares only samples of the same fold, since each fold's model has a scale of its own.
"""

import math

import numpy as np

from motifnest.engine.snps.result import Estimate, HeldOut, Roc

# Folds train on each other's samples, so a pair of samples that are alike by chance counts twice: each helps to predict
# the other. That doubles the variance of a cross-validated figure, and a lucky SNP that every fold chooses adds more.
CROSS_VALIDATED = 2.5
_Z = 1.959964
_ROC_POINTS = 200


def placements(scores: np.ndarray, labels: np.ndarray, folds: np.ndarray | None = None) -> np.ndarray:
    """Each sample's part in the AUC's lead over 0.5, which is their sum. Their spread gives DeLong's variance."""
    parts = np.zeros(len(labels))
    classes = _positives(scores)
    for label in classes:
        wins, rivals = _contests(scores, labels, label, folds)
        parts += (wins - rivals / 2) / max(rivals.sum(), 1)
    return parts / len(classes)


def auc(scores: np.ndarray, labels: np.ndarray, folds: np.ndarray | None = None) -> float:
    """With three or more classes, the mean of each against the rest."""
    return 0.5 + float(placements(scores, labels, folds).sum().round(12))


def auc_estimate(
    scores: np.ndarray, labels: np.ndarray, folds: np.ndarray, groups: np.ndarray
) -> tuple[Estimate, float]:
    """The AUC, and the one-sided p-value of its lead over chance."""
    parts = 2 * placements(scores, labels, folds)
    value, inflation = auc(scores, labels, folds), _inflation(parts, labels, folds, groups)
    variance = float(np.square(_centred(parts, labels)).sum())
    smallest = int(np.bincount(labels).min())
    size = value * (1 - value) / variance if variance > 1e-12 and 0 < value < 1 else smallest
    error = math.sqrt(inflation * _chance_variance(scores, labels, folds))
    return _wilson(value, size / inflation), math.erfc((value - 0.5) / error / math.sqrt(2)) / 2 if error else 1.0


def held_out(scores: np.ndarray, labels: np.ndarray, folds: np.ndarray, groups: np.ndarray) -> HeldOut:
    classes = scores.shape[1]
    predicted = scores.argmax(axis=1)
    confusion = np.bincount(labels * classes + predicted, minlength=classes**2).reshape(classes, classes)
    right, true, named = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
    inflation = _inflation((predicted == labels).astype(float), labels, folds, groups)
    positives, total = _positives(scores), len(labels)

    def proportion(hits: np.ndarray, totals: np.ndarray) -> Estimate:
        """The mean of several proportions."""
        totals = np.maximum(totals, 1)
        return _wilson(float(np.mean(hits / totals)), len(totals) ** 2 / float(np.sum(1 / totals)) / inflation)

    area, p_value = auc_estimate(scores, labels, folds, groups)
    return HeldOut(
        auc=area,
        accuracy=proportion(right.sum(keepdims=True), true.sum(keepdims=True)),
        balanced_accuracy=proportion(right, true),
        sensitivity=proportion(right[positives], true[positives]),
        specificity=proportion((total - true - named + right)[positives], (total - true)[positives]),
        precision=proportion(right[positives], named[positives]),
        f1=proportion(right[positives], (true + named)[positives] / 2),
        majority_rate=float(true.max() / total),
        p_value=p_value,
        confusion=confusion,
    )


def rocs(scores: np.ndarray, labels: np.ndarray, folds: np.ndarray, classes: tuple[str, ...]) -> tuple[Roc, ...]:
    """The curves of the scores' ranks within their folds."""
    curves = []
    for label in _positives(scores):
        members, lead = labels == label, _lead(scores, label)
        _, level = np.unique(-_ranks(lead, folds), return_inverse=True)
        rates = [np.append(0, np.bincount(level, side).cumsum() / side.sum()) for side in (~members, members)]
        shown = np.unique(np.linspace(0, len(rates[0]) - 1, _ROC_POINTS).round().astype(int))
        area = auc(np.column_stack([-lead, lead]), members.astype(int), folds)
        curves.append(Roc(classes[label], area, rates[0][shown], rates[1][shown]))
    return tuple(curves)


def balanced_accuracy(scores: np.ndarray, labels: np.ndarray) -> float:
    return float(np.mean(np.bincount(labels, scores.argmax(axis=1) == labels) / np.bincount(labels)))


def accuracy(scores: np.ndarray, labels: np.ndarray) -> float:
    return float(np.mean(scores.argmax(axis=1) == labels))


def _positives(scores: np.ndarray) -> list[int]:
    return [1] if scores.shape[1] == 2 else list(range(scores.shape[1]))


def _lead(scores: np.ndarray, label: int) -> np.ndarray:
    """The log odds of a class against the rest. Rounded, so that samples with the same calls tie."""
    return (scores[:, label] - np.logaddexp.reduce(np.delete(scores, label, axis=1), axis=1)).round(9)


def _below(values: np.ndarray, folds: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """How many of the `counted` samples of its fold lie below each sample. A tie counts as a half."""
    keys = folds.astype(np.int64) * len(values) + np.unique(values, return_inverse=True)[1]
    ordered = np.sort(keys[counted])
    start = np.searchsorted(ordered, folds.astype(np.int64) * len(values))
    return (np.searchsorted(ordered, keys) + np.searchsorted(ordered, keys, side="right")) / 2 - start


def _ranks(values: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Ranks from 0 to 1 within each fold."""
    return _below(values, folds, np.ones(len(values), bool)) / np.bincount(folds)[folds]


def _contests(
    scores: np.ndarray, labels: np.ndarray, label: int, folds: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """For each sample: with how many samples of its fold on the other side it is rightly ordered, and of how many."""
    folds = np.zeros(len(labels), int) if folds is None else folds
    members, lead = labels == label, _lead(scores, label)
    inside, outside = np.bincount(folds, members)[folds], np.bincount(folds, ~members)[folds]
    wins = np.where(members, _below(lead, folds, ~members), inside - _below(lead, folds, members))
    return wins, np.where(members, outside, inside)


def _chance_variance(scores: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> float:
    """The AUC's variance if each fold's labels were shuffled under its scores: Mann and Whitney's, for any classes."""
    classes, variance = _positives(scores), 0.0
    sizes = np.bincount(folds)
    members = (labels[:, None] == classes).astype(float)
    ranks = np.column_stack([(_ranks(_lead(scores, label), folds) - 0.5) * sizes[folds] for label in classes])
    centred = (
        members - (np.column_stack([np.bincount(folds, each) for each in members.T]) / sizes.clip(1)[:, None])[folds]
    )
    centred /= np.square(centred).T.dot(sizes[folds]).clip(1) * len(classes)
    for fold in np.flatnonzero(sizes > 1):
        sides, positions = centred[folds == fold], ranks[folds == fold]
        variance += float(np.sum(sides.T @ sides * (positions.T @ positions))) / (sizes[fold] - 1)
    return variance


def _centred(parts: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return parts - (np.bincount(labels, parts) / np.bincount(labels).clip(1))[labels]


def _inflation(parts: np.ndarray, labels: np.ndarray, folds: np.ndarray, groups: np.ndarray) -> float:
    """How much relatives and shared training samples widen the variance of a sum over samples."""
    centred = _centred(parts, labels)
    alone = np.square(centred).sum()
    related = np.square(np.bincount(groups, centred)).sum() / alone if alone > 1e-12 else len(groups) / len(set(groups))
    return max(float(related), 1.0) * (CROSS_VALIDATED if folds.any() else 1.0)


def _wilson(value: float, size: float) -> Estimate:
    """Wilson's interval for a proportion of so many independent samples."""
    pull = _Z**2 / size
    centre, reach = value + pull / 2, math.sqrt(pull * value * (1 - value) + pull**2 / 4)
    return Estimate(value, max(0.0, (centre - reach) / (1 + pull)), min(1.0, (centre + reach) / (1 + pull)))
