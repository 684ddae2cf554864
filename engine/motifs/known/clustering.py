"""Clusters of similar motifs.

Two motifs' similarity is the cosine between their matrices, each less the uniform column, at the best offset and
strand. Columns that overhang count against it by the information that they hold. Clusters are by average linkage.
"""

from collections.abc import Sequence

import numpy as np

from motifnest.engine.motifs.motif import Motif

MIN_SIMILARITY = 0.75
_SAME_DOMAIN = 0.11  # added to the similarity of two factors with the same kind of DNA-binding domain
_CHUNK = 3000  # motifs whose similarities are held at once
_BAND = 128  # motifs of similar width that are padded alike
_MAX_WIDTH = 40  # of a wider motif, the most informative window is compared


def clusters(motifs: Sequence[Motif], domains: np.ndarray | None = None) -> np.ndarray:
    """A number for each motif, which similar motifs have in common: the index of their most typical member.

    `domains` names each factor's structural family, where that is known.
    """
    typical = np.arange(len(motifs))
    for alphabet in {motif.alphabet for motif in motifs}:
        standing = np.flatnonzero([motif.alphabet == alphabet for motif in motifs])
        # A list too long to compare at once is clustered in chunks, and then the chunks' typical members are.
        while True:
            leader = np.arange(len(motifs))
            for chunk in np.array_split(standing, -(-len(standing) // _CHUNK)):
                similarity = similarities([motifs[index] for index in chunk])
                if domains is not None:
                    similarity += np.float32(_SAME_DOMAIN) * (domains[chunk, None] == domains[chunk])
                leader[chunk] = chunk[_typical(similarity)]
            typical, before, standing = leader[typical], len(standing), np.unique(leader[standing])
            if before <= _CHUNK or len(standing) > 0.9 * before:
                break
    return typical


def similarities(motifs: Sequence[Motif]) -> np.ndarray:
    """The similarity of each pair of motifs of one alphabet, as float32[motifs, motifs]."""
    matrices = [_unit_matrix(motif) for motif in motifs]
    order = np.argsort([len(matrix) for matrix in matrices], kind="stable")
    bands = [order[first : first + _BAND] for first in range(0, len(order), _BAND)]
    stacks = [_stacked([matrices[index] for index in band]) for band in bands]
    result = np.zeros((len(motifs), len(motifs)), np.float32)
    for at, (rows, above) in enumerate(zip(bands, stacks, strict=True)):
        for columns, below in zip(bands[at:], stacks[at:], strict=True):
            best = _best_products(above, below)
            if motifs[0].alphabet.two_strands:
                best = np.maximum(best, _best_products(above[:, ::-1, ::-1].copy(), below))
            result[np.ix_(rows, columns)] = best
    return np.maximum(result, result.T)


def _unit_matrix(motif: Motif) -> np.ndarray:
    centred = motif.probabilities - 1 / motif.alphabet.size
    if motif.width > _MAX_WIDTH:
        first = np.convolve((centred**2).sum(axis=1), np.ones(_MAX_WIDTH), "valid").argmax()
        centred = centred[first : first + _MAX_WIDTH]
    return centred / max(float(np.linalg.norm(centred)), 1e-9)


def _stacked(matrices: list[np.ndarray]) -> np.ndarray:
    stack = np.zeros((len(matrices), *matrices[-1].shape), np.float32)
    for row, matrix in zip(stack, matrices, strict=True):
        row[: len(matrix)] = matrix
    return stack


def _best_products(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """The greatest inner product over all offsets, for each matrix above and each below."""
    best = np.zeros((len(above), len(below)), np.float32)
    for offset in range(1 - below.shape[1], above.shape[1]):
        first, end = max(offset, 0), min(above.shape[1], offset + below.shape[1])
        upper, lower = above[:, first:end], below[:, first - offset : end - offset]
        np.maximum(best, upper.reshape(len(above), -1) @ lower.reshape(len(below), -1).T, out=best)
    return best


def _typical(similarity: np.ndarray) -> np.ndarray:
    """For each motif, the member of its cluster that is most similar to the others."""
    from scipy.cluster.hierarchy import fcluster, linkage

    typical = np.zeros(len(similarity), np.int64)
    if len(similarity) > 1:
        distances = np.maximum(1 - similarity[np.triu_indices(len(similarity), 1)], 0)
        labels = fcluster(linkage(distances, "average"), 1 - MIN_SIMILARITY, "distance")
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            typical[members] = members[similarity[np.ix_(members, members)].sum(axis=1).round(4).argmax()]
    return typical
