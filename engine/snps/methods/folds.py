"""Dealing samples into folds."""

import numpy as np

from motifnest.engine.snps.data.study import UNLABELLED


def deal_folds(labels: np.ndarray, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each sample's fold, or UNLABELLED. A group stays together, and each class is spread as evenly as groups allow."""
    used = np.flatnonzero(labels != UNLABELLED)
    _, group = np.unique(groups[used], return_inverse=True)
    members = np.zeros((group.max() + 1, labels.max() + 1))
    np.add.at(members, (group, labels[used]), 1)
    weights = members / np.maximum(members.sum(axis=0), 1) ** 2
    order = np.random.default_rng(seed).permutation(len(members))
    order = order[np.argsort(-members.sum(axis=1)[order], kind="stable")]
    families = np.count_nonzero(members.sum(axis=1) > 1)

    filled = np.zeros((count, members.shape[1]))
    fold_of_group = np.empty(len(members), np.int32)
    for each in order[:families]:
        fold_of_group[each] = fold = np.lexsort((filled.sum(axis=1), filled @ weights[each]))[0]
        filled[fold] += members[each]
    for label in range(members.shape[1]):
        singles = order[families:][members[order[families:], label] > 0]
        # The emptiest slots first: fold f offers slots numbered from what it already holds of this class.
        slots = filled[:, label] + filled.sum(axis=1) / (len(used) + 1) + np.arange(len(singles))[:, None]
        fold_of_group[singles] = np.argsort(slots, axis=None, kind="stable")[: len(singles)] % count
        filled[:, label] += np.bincount(fold_of_group[singles], minlength=count)

    folds = np.full(len(labels), UNLABELLED, np.int32)
    folds[used] = fold_of_group[group]
    return folds
