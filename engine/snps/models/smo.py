"""Sequential minimal optimisation, with the second-order choice of pairs of Fan, Chen and Lin (2005).

A machine is solved over all samples, and one that it must not learn from has a cost of zero. So one cache of kernel
rows serves every fold and every pair of classes, and a held-out sample's margin is read from its residual.

With d the squared distance times gamma, a row holds exp(-d) - 1 for the RBF kernel and -d / 2 for the linear one.
The coefficients sum to zero, so these give the machines of exp(-d) and of gamma times the dot product.

The loops over samples are written to vectorise: float32, no branch, and a maximum found as that of int32 keys which
hold a float's high bits and the sample's index.
"""

from typing import NamedTuple

import numpy as np

from motifnest.engine.runtime.jit import inner_kernel, kernel
from motifnest.engine.runtime.simd import popcount

LANES = 64  # samples are padded to a multiple of this, so that no vector loop has a remainder
_TOLERANCE_BITS = np.float32(1e-3).view(np.int32)  # libsvm's; positive floats order as their bits do
_STEPS_PER_SAMPLE = 1000
_CLOSED = np.float32(1e18)

_fused_kernel = kernel(_nrt=False, no_cpython_wrapper=True, fastmath={"contract"})


class Gram(NamedTuple):
    """The kernel matrix, a row at a time."""

    bits: np.ndarray  # uint64[words, samples]: binary features
    values: np.ndarray  # float32[a multiple of 4, samples]: other features
    gamma: float
    rbf: bool
    rows: np.ndarray  # float32[slots + 1, samples]: sample t belongs in slot t % slots, and the last is a spare
    cached: np.ndarray  # whose row each slot holds, or -1


@_fused_kernel
def solve(gram: Gram, costs: np.ndarray, work: np.ndarray, coefficients: np.ndarray, margins: np.ndarray) -> float:
    """Fit one machine, fill in each sample's coefficient and margin, and give the bias.

    `costs` has each sample's C with the sign of its side, and a coefficient lies between that and zero. `work` is
    float32[3, samples] of scratch.
    """
    residuals, no_rise, no_fall = work[0], work[1], work[2]
    i, learners, index_bits = len(costs), 0, 1
    for t in range(len(costs)):
        coefficients[t] = 0
        residuals[t] = margins[t] = 1 if costs[t] > 0 else -1
        no_rise[t] = 0 if costs[t] > 0 else _CLOSED
        no_fall[t] = 0 if costs[t] < 0 else _CLOSED
        i = t if costs[t] > 0 else i
        learners = t // LANES * LANES + LANES if costs[t] else learners
    while index_bits < learners:
        index_bits = 2 * index_bits + 1

    for _ in range(_STEPS_PER_SAMPLE * learners if i < len(costs) else 0):
        # i has the highest residual of those that can rise. Its partner j is the one that gains most by falling.
        row_i, highest = gram.rows[_slot(gram, i, i)], residuals[i]
        best = widest = np.int32(0)
        for t in range(learners):
            gap = highest - residuals[t] - no_fall[t]
            gap = gap if gap > np.float32(0) else np.float32(0)
            best = max(best, _key(gap * gap / (np.float32(1e-7) - row_i[t]), t, index_bits))
            widest = max(widest, np.float32(gap).view(np.int32))
        if widest < _TOLERANCE_BITS:
            break
        j = int(best) & index_bits
        row_j = gram.rows[_slot(gram, j, i)]

        # The best step along the pair, as far as both have room.
        ceiling, floor = costs[i] * (costs[i] > 0), costs[j] * (costs[j] < 0)
        room_i, room_j = ceiling - coefficients[i], coefficients[j] - floor
        step = (highest - residuals[j]) / (1e-12 - 2.0 * row_i[j])
        step = room_i if room_i < step else step
        step = room_j if room_j < step else step
        coefficients[i] = ceiling if step == room_i else coefficients[i] + step
        coefficients[j] = floor if step == room_j else coefficients[j] - step
        no_rise[i], no_fall[i] = _CLOSED if step == room_i else 0, 0
        no_fall[j], no_rise[j] = _CLOSED if step == room_j else 0, 0

        # Keys measure from j's new residual, near which the highest lies, so that their few bits are precise.
        change = np.float32(step)
        origin = residuals[j] - change * row_i[j]
        best = np.int32(0)
        for t in range(learners):
            residual = residuals[t] - change * (row_i[t] - row_j[t])
            residuals[t] = residual
            best = max(best, _key(residual - origin - no_rise[t], t, index_bits))
        i = int(best) & index_bits if best > index_bits else j

    later = residuals[learners:]  # samples after the last learner were spared the steps, and catch up at once
    for i in range(learners if len(later) else 0):
        if coefficients[i]:
            change, row_i = np.float32(coefficients[i]), gram.rows[_slot(gram, i, i), learners:]
            for t in range(len(later)):
                later[t] -= change * row_i[t]
    bias = _bias(residuals, no_rise, no_fall)
    for t in range(len(costs)):
        margins[t] += bias - residuals[t]
    return bias


@inner_kernel
def _key(value: float, index: int, index_bits: int) -> np.int32:
    """Orders as a positive value does. Each step is cast, or Numba would widen it and halve the vector's lanes."""
    high_bits = np.int32(np.float32(value).view(np.int32) & np.int32(~index_bits))
    return np.int32(high_bits | np.int32(index))


@inner_kernel
def _bias(residuals: np.ndarray, no_rise: np.ndarray, no_fall: np.ndarray) -> float:
    """The middle of the range that the residuals allow, which is a point if any support vector is free."""
    low, high = -np.inf, np.inf
    for t in range(len(residuals)):
        low = residuals[t] if no_rise[t] == 0 and residuals[t] > low else low
        high = residuals[t] if no_fall[t] == 0 and residuals[t] < high else high
    if high - low == np.inf:  # a side with no sample loses every vote
        return (high == np.inf) - (low == -np.inf)
    return (low + high) / 2


@inner_kernel
def _slot(gram: Gram, sample: int, kept: int) -> int:
    """Where a sample's row is, once it is found or computed without evicting the row of `kept`."""
    slots, slot = len(gram.rows) - 1, sample
    if sample >= slots or kept >= slots:
        slot = slots if sample != kept and sample % slots == kept % slots else sample % slots
    if gram.cached[slot] != sample:
        _fill_row(gram.bits, gram.values, gram.gamma, gram.rbf, sample, gram.rows[slot])
        gram.cached[slot] = sample
    return slot


@_fused_kernel
def _fill_row(bits: np.ndarray, values: np.ndarray, gamma: float, rbf: bool, sample: int, row: np.ndarray) -> None:
    for t in range(len(row)):
        row[t] = 0
    for word in range(len(bits)):
        own = bits[word, sample]
        for t in range(len(row)):
            row[t] += np.float32(np.int32(popcount(bits[word, t] ^ own)))
    for f in range(0, len(values), 4):
        own_a, own_b = values[f, sample], values[f + 1, sample]
        own_c, own_d = values[f + 2, sample], values[f + 3, sample]
        for t in range(len(row)):
            a, b = values[f, t] - own_a, values[f + 1, t] - own_b
            c, d = values[f + 2, t] - own_c, values[f + 3, t] - own_d
            row[t] += (a * a + b * b) + (c * c + d * d)
    if rbf:
        # expm1(x / 32) by its series, then doubled five times. A call to exp would not vectorise.
        scale, two = np.float32(-gamma / 32), np.float32(2)
        for t in range(len(row)):
            x = row[t] * scale
            x = x if x > np.float32(-0.625) else np.float32(-0.625)
            x *= np.float32(1) + x * (np.float32(1 / 2) + x * (np.float32(1 / 6) + x * np.float32(1 / 24)))
            for _ in range(5):
                x *= x + two
            row[t] = x
    else:
        scale = np.float32(-gamma / 2)
        for t in range(len(row)):
            row[t] *= scale
