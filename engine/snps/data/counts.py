"""Each class's genotype counts, from which most filters work."""

import numpy as np

from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import popcount
from motifnest.engine.snps.data.genotypes import Genotypes, pack_bits

_BLOCK = 1024  # SNPs whose counts stay in the first cache while all words pass


def class_masks(labels: np.ndarray) -> np.ndarray:
    """uint64[classes, words]: the members of each class."""
    return pack_bits(labels == np.arange(labels.max() + 1)[:, None])


def class_sizes(labels: np.ndarray) -> np.ndarray:
    return np.bincount(labels[labels >= 0])


def genotype_counts(genotypes: Genotypes, labels: np.ndarray) -> np.ndarray:
    """int32[classes, 3, snps]: how many of each class have 0, 1 and 2 copies. Missing calls are in no count."""
    if len(labels) != genotypes.samples:
        raise ValueError(f"There are {len(labels)} labels for {genotypes.samples} samples.")
    masks = class_masks(labels)
    counts = np.zeros((len(masks), 3, genotypes.snps), np.int32)
    _count(genotypes.planes, masks, counts)
    return counts


def varies(counts: np.ndarray) -> np.ndarray:
    """bool[snps]: whether at least two genotypes were seen."""
    return counts.any(axis=0).sum(axis=0) > 1


def best_first(scores: np.ndarray, count: int) -> np.ndarray:
    """The indices of the highest scores. Ties go to the lower index."""
    lowest = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -np.inf
    kept = np.flatnonzero(scores >= lowest)
    return kept[np.argsort(-scores[kept], kind="stable")[:count]]


@lean_kernel
def _count(planes: np.ndarray, masks: np.ndarray, counts: np.ndarray) -> None:
    for first in range(0, planes.shape[2], _BLOCK):
        last = first + _BLOCK
        for word in range(planes.shape[1]):
            other, counted = planes[0, word, first:last], planes[1, word, first:last]
            for label in range(len(masks)):
                members = masks[label, word]
                if not members:
                    continue
                zero, one, two = (
                    counts[label, 0, first:last],
                    counts[label, 1, first:last],
                    counts[label, 2, first:last],
                )
                for snp in range(len(other)):
                    a, b = other[snp] & members, counted[snp] & members
                    zero[snp] += popcount(a & ~b)
                    one[snp] += popcount(a & b)
                    two[snp] += popcount(b & ~a)
