"""The cross-validated accuracy of an SVM on subsets of a pool, which every search maximises."""

import numpy as np

from motifnest.engine.runtime.tasks import Progress, run_tasks, silent
from motifnest.engine.snps.models.svm import Machines, side_costs
from motifnest.engine.snps.models.svm_model import class_scores

MAX_LEARNERS = 1500
_WORK_PER_BATCH = 10**8  # machines x learners x samples, between progress reports


class SubsetScorer:
    """Cross-validates on the samples whose label is not -1, in the given folds.

    With `balanced`, every class weighs the same, in training and in the accuracy. Above MAX_LEARNERS samples, the
    machines learn from an even fraction of each class and are tested on all, so that the cost grows linearly.
    """

    def __init__(
        self,
        features: np.ndarray,
        labels: np.ndarray,
        folds: np.ndarray,
        *,
        kernel: str = "rbf",
        cost: float = 1.0,
        balanced: bool = False,
    ) -> None:
        self.snps = features.shape[1]
        self._classes = int(labels.max()) + 1
        learns = _learners(labels)
        used = np.concatenate([np.flatnonzero(learns), np.flatnonzero(~learns & (labels >= 0))])
        self._labels, learns = labels[used], learns[used]
        names, self._folds = np.unique(folds[used], return_inverse=True)
        training = [np.where(learns & (self._folds != fold), self._labels, -1) for fold in range(len(names))]
        costs = np.concatenate([side_costs(each, self._classes, cost, balanced) for each in training])
        self._machines = Machines(features[used], costs, kernel)
        self._batch = max(1, _WORK_PER_BATCH // max(1, len(costs) * int(learns.sum()) * len(learns)))
        weights = 1 / np.bincount(self._labels)[self._labels] if balanced else np.ones(len(learns))
        self._weights = weights / weights.sum()

    def accuracies(self, subsets: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """The fraction of held-out samples that are classed rightly, for each row of bool[subsets, snps]."""
        batches = [subsets[first : first + self._batch] for first in range(0, len(subsets), self._batch)]
        predicted = run_tasks(lambda batch, _: self._predict(batch), batches, progress)
        # Rounded, so that the same number of right answers always ties.
        return ((np.concatenate(predicted) == self._labels) * self._weights).sum(axis=1).round(12)

    def _predict(self, subsets: np.ndarray) -> np.ndarray:
        """int[subsets, samples]: each sample's class by the machines of the fold that holds it out."""
        margins, _, _ = self._machines.fit(subsets)
        by_fold = margins.reshape(len(subsets), self._folds.max() + 1, -1, len(self._folds))
        held_out = by_fold[:, self._folds, :, np.arange(len(self._folds))]  # [samples, subsets, machines]
        return class_scores(held_out.swapaxes(0, 1), self._classes).argmax(axis=2)


def _learners(labels: np.ndarray) -> np.ndarray:
    """bool[samples]: about MAX_LEARNERS at most. A fixed shuffle keeps the choice apart from any order in the file."""
    learns = np.zeros(len(labels), bool)
    fraction = MAX_LEARNERS / (labels >= 0).sum()
    for label in range(labels.max() + 1):
        members = np.random.default_rng(label).permutation(np.flatnonzero(labels == label))
        learns[members[: max(50, round(fraction * len(members)))]] = True
    return learns
