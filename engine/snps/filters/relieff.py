"""ReliefF (Kononenko 1994): a good SNP differs between near samples of different classes, and not within a class.

Two calls either differ or do not. A comparison with a missing call is left out, of distances and of scores.
"""

import numpy as np

from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import popcount
from motifnest.engine.runtime.tasks import Progress, part, silent
from motifnest.engine.snps.data.binning import as_genotypes
from motifnest.engine.snps.data.counts import best_first
from motifnest.engine.snps.data.genotypes import Genotypes

MAX_TARGETS = 2000  # Kononenko's m: above this many samples, an even spread of them look for neighbours
_DISTANCES_AT_ONCE = 2**22
_WORDS_PER_BLOCK = 256
_SNPS_PER_BLOCK = 1024


def relieff(
    data: Genotypes | np.ndarray, labels: np.ndarray, *, neighbours: int = 10, progress: Progress = silent
) -> np.ndarray:
    """Each SNP's weight, from -1 to 1. Of equally near samples, the earlier is the neighbour."""
    if not 1 <= neighbours <= 255:
        raise ValueError(f"ReliefF takes from 1 to 255 neighbours, not {neighbours}.")
    planes = as_genotypes(data, labels).planes
    used = np.flatnonzero(labels >= 0)
    _, labels, sizes = np.unique(labels[used], return_inverse=True, return_counts=True)
    targets = np.argsort(labels, kind="stable")[np.linspace(0, len(used) - 1, min(len(used), MAX_TARGETS), dtype=int)]
    nearest = np.full((len(targets), len(sizes), neighbours), -1)
    classes = [np.flatnonzero(labels == label) for label in range(len(sizes))]
    step = max(1, _DISTANCES_AT_ONCE // len(used))
    for first in range(0, len(targets), step):
        report = part(progress, 0.7 * first / len(targets), 0.7 * min(1, (first + step) / len(targets)))
        for position, distances in enumerate(_distances(planes, used, targets[first : first + step], report), first):
            for label, members in enumerate(classes):
                nearest[position, label, : len(members)] = members[best_first(-distances[members], neighbours)]
    nearest[nearest == targets[:, None, None]] = -1  # in a small class, a sample comes last among its own
    hits = labels[targets, None] == np.arange(len(sizes))
    fractions = np.where(hits, 1, sizes / np.maximum(len(used) - sizes[labels[targets], None], 1))
    weights = (fractions / np.maximum((nearest >= 0).sum(axis=2), 1)).astype(np.float32)

    scores = np.zeros(planes.shape[2])
    calls, tallies = np.zeros((len(used), _SNPS_PER_BLOCK), np.uint8), np.empty(2 * _SNPS_PER_BLOCK, np.uint8)
    for first in range(0, len(scores), _SNPS_PER_BLOCK):
        progress(0.7 + 0.3 * first / len(scores), "Filtering by ReliefF")
        sums = np.zeros((2, 2, _SNPS_PER_BLOCK), np.float32)
        _unpack(planes, used, first, calls)
        _sum_differences(calls, targets, nearest, hits, weights, tallies, sums)
        differing, compared = sums[:, :, : len(scores) - first].swapaxes(0, 1)
        among_misses, among_hits = differing / np.where(compared > 0, compared, 1)
        scores[first : first + _SNPS_PER_BLOCK] = (among_misses - among_hits) * compared.all(axis=0)
    return scores


def _distances(planes: np.ndarray, used: np.ndarray, targets: np.ndarray, progress: Progress) -> np.ndarray:
    """float[targets, samples]: the fraction of differing calls, 1 where none is shared, and infinite to oneself."""
    differing, compared = np.zeros((2, len(targets), len(used)), np.int32)
    for first in range(0, planes.shape[2], 64 * _WORDS_PER_BLOCK):
        progress(first / planes.shape[2], "Filtering by ReliefF")
        rows = np.zeros((len(used), 2, min(_WORDS_PER_BLOCK, -(-(planes.shape[2] - first) // 64))), np.uint64)
        _transpose(planes, used, first, rows)
        _compare(rows, targets, differing, compared)
    distances = np.divide(differing, compared, out=np.ones(compared.shape), where=compared > 0)
    distances[np.arange(len(targets)), targets] = np.inf
    return distances


@lean_kernel
def _transpose(planes: np.ndarray, used: np.ndarray, first: int, rows: np.ndarray) -> None:
    """Pack a block of SNPs sample by sample. Their order within a row does not matter to a distance."""
    words = rows.shape[2]
    for position in range(len(used)):
        own = np.uint64(1) << np.uint64(used[position] & 63)
        for plane in range(2):
            for bit in range(64):
                source = planes[plane, used[position] >> 6, first + bit * words : first + (bit + 1) * words]
                for word in range(len(source)):
                    rows[position, plane, word] |= np.uint64(source[word] & own != 0) << np.uint64(bit)


@lean_kernel
def _compare(rows: np.ndarray, targets: np.ndarray, differing: np.ndarray, compared: np.ndarray) -> None:
    for first in range(0, len(rows), 64):  # these rows stay in the cache while all targets pass
        for position in range(len(targets)):
            target = targets[position]
            for other in range(first, min(first + 64, len(rows))):
                unequal = called = 0
                for word in range(rows.shape[2]):
                    a, b, c, d = (
                        rows[target, 0, word],
                        rows[target, 1, word],
                        rows[other, 0, word],
                        rows[other, 1, word],
                    )
                    both = (a | b) & (c | d)
                    unequal += popcount(((a ^ c) | (b ^ d)) & both)
                    called += popcount(both)
                differing[position, other] += unequal
                compared[position, other] += called


@lean_kernel
def _unpack(planes: np.ndarray, used: np.ndarray, first: int, calls: np.ndarray) -> None:
    """A byte for each call of a block of SNPs, zero where it is missing."""
    for position in range(len(used)):
        word, own = used[position] >> 6, np.uint64(1) << np.uint64(used[position] & 63)
        other, counted = (
            planes[0, word, first : first + _SNPS_PER_BLOCK],
            planes[1, word, first : first + _SNPS_PER_BLOCK],
        )
        for snp in range(len(other)):
            calls[position, snp] = (other[snp] & own != 0) + 2 * (counted[snp] & own != 0)


@lean_kernel
def _sum_differences(
    calls: np.ndarray,
    targets: np.ndarray,
    nearest: np.ndarray,
    hits: np.ndarray,
    weights: np.ndarray,
    tallies: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to sums[miss or hit, differing or compared, SNP] the weighted comparisons of each target."""
    for position in range(len(targets)):
        own = calls[targets[position]]
        for label in range(nearest.shape[1]):
            for snp in range(len(tallies)):
                tallies[snp] = 0
            for neighbour in nearest[position, label]:
                if neighbour < 0:
                    continue
                for snp in range(_SNPS_PER_BLOCK):
                    both = (own[snp] != 0) & (calls[neighbour, snp] != 0)
                    tallies[snp] += both & (own[snp] != calls[neighbour, snp])
                    tallies[_SNPS_PER_BLOCK + snp] += both
            weight, side = weights[position, label], sums[1 if hits[position, label] else 0]
            for snp in range(_SNPS_PER_BLOCK):
                side[0, snp] += weight * np.float32(tallies[snp])
                side[1, snp] += weight * np.float32(tallies[_SNPS_PER_BLOCK + snp])
