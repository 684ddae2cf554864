"""Conditional mutual information maximisation, with lazy updates (Fleuret 2004).

A SNP's score is the least that it tells of the class, alone or given any one SNP already picked. A score can only
fall, so the SNPs wait in a heap and only the one on top is ever brought up to date.

Information is summed in whole numbers, as samples x bits x _UNIT, so that equal tables tie exactly.
"""

import numpy as np

from motifnest.engine.runtime.jit import inner_kernel, lean_kernel
from motifnest.engine.runtime.simd import popcount
from motifnest.engine.runtime.tasks import Progress, silent
from motifnest.engine.snps.data.binning import as_genotypes
from motifnest.engine.snps.data.counts import class_masks, class_sizes, genotype_counts
from motifnest.engine.snps.data.genotypes import Genotypes

_UNIT = 2**18
_POSITIONS = 2**26  # a sort key is score * _POSITIONS - position, so that the earlier position wins a tie
_WORDS_PER_CALL = 10**7  # about a tenth of a second between progress reports


def cmim(
    data: Genotypes | np.ndarray,
    labels: np.ndarray,
    count: int,
    *,
    missing_as_state: bool = False,
    eligible: np.ndarray | None = None,
    progress: Progress = silent,
) -> tuple[np.ndarray, np.ndarray]:
    """The SNPs in the order picked, and the score in bits that each had then. `eligible` is a mask of SNPs.

    With `missing_as_state`, no call is a fourth genotype, as in Phogat and Kumar's coding. Without it, a sample tells
    nothing at a SNP where it has no call, so missingness that differs between classes earns no score.
    """
    genotypes = as_genotypes(data, labels)
    masks, sizes = class_masks(labels), class_sizes(labels)
    n_log_n = _n_log_n(sizes.sum())
    keys = _relevance(genotypes, labels, missing_as_state) * _POSITIONS - np.arange(genotypes.snps)
    keys = -np.sort(-keys if eligible is None else -keys[eligible])
    ranking = -keys % _POSITIONS
    heap = keys + ranking - np.arange(len(keys))  # among equal scores, the SNP that tells more alone comes first

    picks = np.empty(min(count, len(heap)), np.int64)
    compared = np.zeros(len(heap), np.int64)
    strata = np.zeros((len(picks) + 1, len(masks), 3, masks.shape[1]), np.uint64)
    totals = np.zeros((len(picks) + 1, len(masks), 4), np.int64)
    table = np.zeros((4, len(masks), 4), np.int64)
    done = 0
    while done < len(picks):
        progress(done / len(picks), "Filtering by CMIM")
        done = _pick(
            genotypes.planes, masks, missing_as_state, n_log_n,
            ranking, heap, compared, strata, totals, table, picks, done,
        )  # fmt: skip
    positions = -picks % _POSITIONS
    return ranking[positions], (picks + positions) // _POSITIONS / (_UNIT * sizes.sum())


def mutual_information(
    data: Genotypes | np.ndarray, labels: np.ndarray, *, missing_as_state: bool = False
) -> np.ndarray:
    """I(class; SNP) in bits, for every SNP."""
    return _relevance(as_genotypes(data, labels), labels, missing_as_state) / (_UNIT * (labels >= 0).sum())


def _n_log_n(samples: int) -> np.ndarray:
    sizes = np.arange(samples + 1)
    return np.rint(_UNIT * sizes * np.log2(np.maximum(sizes, 1))).astype(np.int64)


def _relevance(genotypes: Genotypes, labels: np.ndarray, missing_as_state: bool) -> np.ndarray:
    sizes = class_sizes(labels)
    relevance = np.empty(genotypes.snps, np.int64)
    table = np.zeros((1, len(sizes), 4), np.int64)
    _inform_each(genotype_counts(genotypes, labels), sizes, missing_as_state, _n_log_n(sizes.sum()), table, relevance)
    return relevance


@inner_kernel
def _information(table: np.ndarray, n_log_n: np.ndarray) -> int:
    """I(class; state | stratum) of counts [strata, classes, 4 states]."""
    total = 0
    for stratum in range(table.shape[0]):
        zero = one = two = missing = 0
        for label in range(table.shape[1]):
            a, b = table[stratum, label, 0], table[stratum, label, 1]
            c, d = table[stratum, label, 2], table[stratum, label, 3]
            total += n_log_n[a] + n_log_n[b] + n_log_n[c] + n_log_n[d] - n_log_n[a + b + c + d]
            zero, one, two, missing = zero + a, one + b, two + c, missing + d
        total -= n_log_n[zero] + n_log_n[one] + n_log_n[two] + n_log_n[missing] - n_log_n[zero + one + two + missing]
    return total if total > 0 else 0


@lean_kernel
def _inform_each(
    counts: np.ndarray,
    sizes: np.ndarray,
    missing_as_state: bool,
    n_log_n: np.ndarray,
    table: np.ndarray,
    relevance: np.ndarray,
) -> None:
    for snp in range(len(relevance)):
        for label in range(len(sizes)):
            zero, one, two = counts[label, 0, snp], counts[label, 1, snp], counts[label, 2, snp]
            table[0, label, 0], table[0, label, 1], table[0, label, 2] = zero, one, two
            table[0, label, 3] = (sizes[label] - zero - one - two) * missing_as_state
        relevance[snp] = _information(table, n_log_n)


@inner_kernel
def _split(planes: np.ndarray, snp: int, masks: np.ndarray, strata: np.ndarray, totals: np.ndarray, slot: int) -> None:
    """Put in a slot each class's samples by their genotype at a SNP, and their numbers, with the missing last."""
    for label in range(len(masks)):
        zero = one = two = missing = 0
        for word in range(masks.shape[1]):
            members = masks[label, word]
            a, b = planes[0, word, snp] & members, planes[1, word, snp] & members
            strata[slot, label, 0, word] = a & ~b
            strata[slot, label, 1, word] = a & b
            strata[slot, label, 2, word] = b & ~a
            zero, one, two = zero + popcount(a & ~b), one + popcount(a & b), two + popcount(b & ~a)
            missing += popcount(members & ~(a | b))
        totals[slot, label, 0], totals[slot, label, 1], totals[slot, label, 2] = zero, one, two
        totals[slot, label, 3] = missing


@inner_kernel
def _tabulate(
    strata: np.ndarray, totals: np.ndarray, given: int, slot: int, missing_as_state: bool, table: np.ndarray
) -> None:
    """Count [genotype of the given pick, class, genotype of the SNP in the slot]. Missing calls are what is left."""
    for label in range(strata.shape[1]):
        for state in range(4):
            table[3, label, state] = totals[slot, label, state]
        for stratum in range(3):
            zero = one = two = 0
            for word in range(strata.shape[3]):
                members = strata[given, label, stratum, word]
                zero += popcount(members & strata[slot, label, 0, word])
                one += popcount(members & strata[slot, label, 1, word])
                two += popcount(members & strata[slot, label, 2, word])
            missing = totals[given, label, stratum] - zero - one - two
            table[stratum, label, 0], table[stratum, label, 1], table[stratum, label, 2] = zero, one, two
            table[stratum, label, 3] = missing * missing_as_state
            table[3, label, 0] -= zero
            table[3, label, 1] -= one
            table[3, label, 2] -= two
            table[3, label, 3] -= missing
        table[3, label, 3] *= missing_as_state


@lean_kernel
def _pick(
    planes: np.ndarray,
    masks: np.ndarray,
    missing_as_state: bool,
    n_log_n: np.ndarray,
    ranking: np.ndarray,
    heap: np.ndarray,
    compared: np.ndarray,
    strata: np.ndarray,
    totals: np.ndarray,
    table: np.ndarray,
    picks: np.ndarray,
    done: int,
) -> int:
    """Go on picking for a bounded time, and say how many picks are done.

    `compared` is how many of the picks each score accounts for. The SNP on top of the heap is split into the first
    free slot of `strata`, where it stays if it is picked.
    """
    work = 0
    while done < len(picks) and work < _WORDS_PER_CALL:
        size = len(heap) - done
        key = heap[0]
        position = -key % _POSITIONS
        rival = heap[2] if size > 2 and heap[2] > heap[1] else heap[1] if size > 1 else -_POSITIONS
        _split(planes, ranking[position], masks, strata, totals, done)
        while compared[position] < done and key > rival and key > 0:
            _tabulate(strata, totals, compared[position], done, missing_as_state, table)
            lowered = _information(table, n_log_n) * _POSITIONS - position
            key = lowered if lowered < key else key
            compared[position] += 1
            work += masks.size
        if key > rival:
            picks[done] = key
            done += 1
            size -= 1
            key = heap[size]
        parent = 0
        while 2 * parent + 1 < size:
            child = 2 * parent + 1
            child += child + 1 < size and heap[child + 1] > heap[child]
            if heap[child] < key:
                break
            heap[parent] = heap[child]
            parent = child
        heap[parent] = key
    return done
