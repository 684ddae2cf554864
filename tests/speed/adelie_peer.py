"""adelie's cross-validated elastic net. It needs NumPy 1, so this file runs under the Python in ADELIE_PYTHON."""

import sys
import time

import adelie
import numpy as np

if __name__ == "__main__":
    given = np.load(sys.argv[1])
    calls, outcome, train = given["calls"], given["outcome"], given["train"]
    values = np.where(calls < 0, np.nan, calls).T
    values = np.nan_to_num((values - np.nanmean(values[train], axis=0)) / np.nanstd(values[train], axis=0).clip(1e-6))
    matrix = np.asfortranarray(values[train])
    family = (adelie.glm.gaussian if outcome.dtype.kind == "f" else adelie.glm.binomial)(outcome[train].astype(float))
    start = time.process_time()
    tuned = adelie.cv_grpnet(matrix, family, alpha=0.5, n_folds=int(given["folds"]), seed=1, progress_bar=False)
    fitted = tuned.fit(matrix, family, alpha=0.5, progress_bar=False)
    np.savez(sys.argv[1], seconds=time.process_time() - start, scores=fitted.betas[-1] @ values.T)
