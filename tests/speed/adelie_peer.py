"""adelie's cross-validated elastic net. It needs NumPy 1, so this file runs under the Python in ADELIE_PYTHON."""

import sys
import time

import adelie
import numpy as np


def fit(calls, outcome, train, folds):
    """Every sample's score, and the CPU seconds of tuning and fitting."""
    values = np.where(calls < 0, np.nan, calls).T
    values = np.nan_to_num((values - np.nanmean(values[train], axis=0)) / np.nanstd(values[train], axis=0).clip(1e-6))
    matrix = np.asfortranarray(values[train])
    family = (adelie.glm.gaussian if outcome.dtype.kind == "f" else adelie.glm.binomial)(outcome[train].astype(float))
    start = time.process_time()
    tuned = adelie.cv_grpnet(matrix, family, alpha=0.5, n_folds=folds, seed=1, progress_bar=False)
    weights = tuned.fit(matrix, family, alpha=0.5, progress_bar=False).betas[-1]
    seconds = time.process_time() - start
    return (weights @ values.T).ravel(), seconds


if __name__ == "__main__":
    given = np.load(sys.argv[1])
    tasks = zip(given["outcomes"], given["trains"], given["measured"], strict=True)
    calls, folds = given["calls"], int(given["folds"])
    fits = [fit(calls, each if measured else each.astype(int), train, folds) for each, train, measured in tasks]
    np.savez(sys.argv[1], scores=[scores for scores, _ in fits], seconds=[seconds for _, seconds in fits])
