"""Tests of whether the data holds more of something than the control."""

import math

import numpy as np

LEVEL = 0.05  # the fraction of runs on sequences with no motif that may call one significant


def log_likelihood_ratio(data: np.ndarray, control: np.ndarray, ratio: float | np.ndarray) -> np.ndarray:
    """The log likelihood ratio, in nats, of unequal against equal rates. One control count weighs `ratio`."""
    expected = (data + control + 1e-9) / (1 + ratio)
    data_part = data * np.log((data + 1e-9) / (expected * ratio))
    return data_part + control * np.log((control + 1e-9) / expected)


def fisher_log_p(hits: int, total: int, control_hits: int, control_total: int) -> float:
    """The natural logarithm of the one-sided p-value of Fisher's exact test."""

    def log_choose(n: int, k: int) -> float:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    both = hits + control_hits
    first = log_choose(total, hits) + log_choose(control_total, control_hits) - log_choose(total + control_total, both)
    k = np.arange(hits, min(total, both), dtype=np.float64)
    steps = np.log((total - k) * (both - k) / ((k + 1) * (control_total - both + k + 1)))
    return min(0.0, first + float(np.logaddexp.reduce(np.append(0.0, steps.cumsum()))))
