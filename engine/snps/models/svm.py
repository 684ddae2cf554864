"""Support vector machines on subsets of a pool of SNPs.

`features` is float[samples, snps], or [samples, snps, features a SNP], with no NaN. gamma is one over the sum of the
features' variances, and it scales the linear kernel too, so that a cost means the same for any number of SNPs.
"""

from itertools import combinations

import numpy as np

from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import aligned
from motifnest.engine.snps.models.smo import LANES, Gram, solve
from motifnest.engine.snps.models.svm_model import KERNELS, Svm

_CACHE_BYTES = 2**27


def fit_svm(
    features: np.ndarray, labels: np.ndarray, *, kernel: str = "rbf", cost: float = 1.0, balanced: bool = False
) -> Svm:
    """Fit to the samples whose label is not -1. With `balanced`, every class weighs the same."""
    features, labels = features[labels >= 0], labels[labels >= 0]
    classes = int(labels.max()) + 1
    machines = Machines(features, side_costs(labels, classes, cost, balanced), kernel)
    everything = np.ones((1, features.shape[1]), bool)
    _, coefficients, biases = machines.fit(everything)
    gamma = float(machines.gammas(everything)[0])
    support = coefficients.any(axis=0)
    vectors, coefficients = features.reshape(len(labels), -1)[support].astype(float), coefficients[:, support]
    if kernel == "rbf":
        return Svm(kernel, gamma, classes, vectors, coefficients, biases)
    biases -= gamma / 2 * coefficients @ (vectors**2).sum(axis=1)  # from the solver's distances to dot products
    return Svm(kernel, gamma, classes, gamma * coefficients @ vectors, np.eye(len(biases)), biases)


def side_costs(labels: np.ndarray, classes: int, cost: float, balanced: bool) -> np.ndarray:
    """float[pairs of classes, samples]: C in the later class, -C in the earlier, and 0 elsewhere."""
    members = labels == np.arange(classes)[:, None]
    sizes = members.sum(axis=1, keepdims=True)
    costs = cost * members * (sizes.sum() / np.maximum(np.count_nonzero(sizes) * sizes, 1) if balanced else 1.0)
    pairs = [costs[later] - costs[earlier] for earlier, later in combinations(range(classes), 2)]
    return np.reshape(pairs, (len(pairs), len(labels)))


class Machines:
    """Machines that differ in their `costs`, float[machines, samples], and share features and kernel rows."""

    def __init__(self, features: np.ndarray, costs: np.ndarray, kernel: str) -> None:
        if kernel not in KERNELS:
            raise ValueError(f"The kernel must be one of {', '.join(KERNELS)}, not {kernel!r}.")
        if not np.isfinite(features).all():
            raise ValueError("An SVM's features must be finite. Impute the missing values first.")
        columns = (features if features.ndim == 3 else features[:, :, None]).transpose(1, 2, 0)
        self.samples = len(features)
        padded = -(-self.samples // LANES) * LANES
        self.columns = np.zeros((*columns.shape[:2], padded), np.float32)
        self.columns[:, :, : self.samples] = columns
        self.costs = np.zeros((len(costs), padded))
        self.costs[:, : self.samples] = costs
        self.variances = self.columns[:, :, : self.samples].var(axis=2, dtype=float).sum(axis=1)
        self.binary = bool(((self.columns == 0) | (self.columns == 1)).all())
        self.rbf = kernel == "rbf"

    def gammas(self, subsets: np.ndarray) -> np.ndarray:
        variances = (subsets * self.variances).sum(axis=1)
        return 1 / np.where(variances > 0, variances, 1)

    def fit(self, subsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Margins [subsets, machines, samples] on bool[subsets, snps]; and the last one's coefficients and biases."""
        machines, padded = self.costs.shape
        widest = int(subsets.sum(axis=1).max()) * self.columns.shape[1]
        slots = max(1, min(self.samples, _CACHE_BYTES // (4 * padded)))
        margins = np.empty((len(subsets), machines, padded), np.float32)
        coefficients, biases = np.empty((machines, padded)), np.empty(machines)
        _fit_subsets(
            self.columns,
            np.ascontiguousarray(subsets, bool),
            self.gammas(subsets),
            self.binary,
            self.rbf,
            self.costs,
            aligned((widest // 64 + 1 if self.binary else 0, padded), np.uint64),
            aligned((0 if self.binary else widest + 3, padded), np.float32),
            aligned((slots + 1, padded), np.float32),
            np.empty(slots + 1, np.int64),
            aligned((3, padded), np.float32),
            coefficients,
            biases,
            margins,
        )
        return margins[:, :, : self.samples], coefficients[:, : self.samples], biases


@lean_kernel
def _fit_subsets(
    columns: np.ndarray,
    subsets: np.ndarray,
    gammas: np.ndarray,
    binary: bool,
    rbf: bool,
    costs: np.ndarray,
    bits: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    cached: np.ndarray,
    work: np.ndarray,
    coefficients: np.ndarray,
    biases: np.ndarray,
    margins: np.ndarray,
) -> None:
    samples = columns.shape[2]
    for subset in range(len(subsets)):
        taken = 0
        for snp in range(len(columns)):
            for feature in range(columns.shape[1] if subsets[subset, snp] else 0):
                if binary:
                    bit = np.uint64(1) << np.uint64(taken & 63)
                    for t in range(samples):
                        earlier = bits[taken >> 6, t] & (bit - np.uint64(1))
                        bits[taken >> 6, t] = earlier | bit if columns[snp, feature, t] else earlier
                else:
                    for t in range(samples):
                        values[taken, t] = columns[snp, feature, t]
                taken += 1
        while not binary and taken % 4:  # the solver takes real features four at a time
            for t in range(samples):
                values[taken, t] = 0
            taken += 1
        for slot in range(len(cached)):
            cached[slot] = -1
        gram = Gram(bits[: (taken + 63) >> 6], values[:taken], gammas[subset], rbf, rows, cached)
        for machine in range(len(costs)):
            biases[machine] = solve(gram, costs[machine], work, coefficients[machine], margins[subset, machine])
