"""A quick score for every pair of SNPs: how badly their separate effects explain their joint table.

The score is Pearson's chi-square of a class against the rest over the nine joint genotypes, where the expected odds
are the product of each SNP's own. As in BOOST (Wan et al. 2010), it only decides which pairs get the exact test.

Missing calls are drawn from their class's genotype frequencies, which adds no interaction. Every sample then has a
genotype, so four counts and the margins give all nine cells.
"""

from typing import NamedTuple

import numpy as np

from motifnest.engine.runtime.jit import inner_kernel, kernel, lean_kernel
from motifnest.engine.runtime.simd import aligned, popcount
from motifnest.engine.snps.data.genotypes import Genotypes

TILE = 256  # SNPs that lie side by side; constant offsets within a tile let the loops vectorise


class Tiles(NamedTuple):
    bits: np.ndarray  # uint32[tiles, words of 64 samples, (half of the word, 0 or 1 copies, SNP)], class by class
    first_words: np.ndarray  # int64[classes + 1]
    margins: np.ndarray  # float32[tiles, classes, (in the class | in all classes | odds, genotype, SNP)]
    boosts: np.ndarray  # float32[tiles, SNP]: makes up for the signal that the drawn calls dilute


def lay_out(genotypes: Genotypes, labels: np.ndarray, counts: np.ndarray) -> Tiles:
    """Arrange the labelled samples class by class. No class is empty, and `counts` are their genotype counts."""
    sizes = np.bincount(labels[labels >= 0])
    first_words = np.concatenate([[0], np.cumsum(-(-sizes // 64))])
    tiles = -(-genotypes.snps // TILE)
    counts = np.pad(counts, ((0, 0), (0, 0), (0, tiles * TILE - genotypes.snps)))
    smoothed = counts + counts.sum(axis=0) / sizes.sum() + 1e-9  # a class with no call borrows from the others
    limits = (65535 * smoothed.cumsum(axis=1) / smoothed.sum(axis=1, keepdims=True)).astype(np.uint32)
    bits = aligned((tiles, first_words[-1], 4 * TILE), np.uint32)
    bits.fill(0)
    own = np.empty((tiles, len(sizes), 3, TILE))
    for label, size in enumerate(sizes):
        _pack_class(genotypes.planes, np.flatnonzero(labels == label), limits[label], first_words[label], bits)
        words = bits[:, first_words[label] : first_words[label + 1]].reshape(tiles, -1, 2, TILE)
        own[:, label, :2] = np.bitwise_count(words).sum(axis=1, dtype=np.int32)
        own[:, label, 2] = size - own[:, label, :2].sum(axis=1)
    everyone = np.broadcast_to(own.sum(axis=1, keepdims=True), own.shape)
    fraction = (sizes / sizes.sum())[:, None, None]
    # Each SNP carries half of the division by the class's overall odds.
    odds = (own + fraction) / (everyone - own + 1 - fraction) / np.sqrt(fraction / (1 - fraction))
    margins = aligned((tiles, len(sizes), 9 * TILE), np.float32)
    margins[:] = np.stack([own, everyone, odds], axis=2).reshape(margins.shape)
    boosts = 1 / np.maximum(counts.sum(axis=(0, 1)) / sizes.sum(), 0.7)
    return Tiles(bits, first_words, margins, boosts.reshape(tiles, TILE).astype(np.float32))


@lean_kernel
def _pack_class(planes: np.ndarray, members: np.ndarray, limits: np.ndarray, first_word: int, bits: np.ndarray) -> None:
    for tile in range(len(bits)):
        first, last = tile * TILE, (tile + 1) * TILE
        below_one, below_two = limits[0, first:last], limits[1, first:last]
        for position in range(len(members)):
            sample = members[position]
            other, counted = planes[0, sample >> 6, first:last], planes[1, sample >> 6, first:last]
            own, bit = np.uint64(1) << np.uint64(sample & 63), np.uint32(1 << (position & 31))
            half = bits[tile, first_word + (position >> 6), (position >> 5 & 1) * 2 * TILE :]
            for snp in range(len(other)):
                mixed = np.uint32((first + snp) * 0x9E3779B1 + position * 0x85EBCA77)
                mixed = np.uint32((mixed ^ mixed >> 15) * 0x2C1B3C6D)
                draw = np.uint32((mixed ^ mixed >> 13) * 0x297A2D39) >> 16
                a, b = other[snp] & own != 0, counted[snp] & own != 0
                zero, two = draw < below_one[snp], draw >= below_two[snp]
                half[snp] |= bit * (~b & (a | zero))
                half[TILE + snp] |= bit * (a & b | ~(a | b | zero | two))


@inner_kernel
def _shared(one: np.uint32, other: np.uint32) -> np.int32:
    """The samples in both half words. The casts keep the count in 32-bit lanes."""
    return np.int32(popcount(np.uint32(one & other)))


@inner_kernel
def _count_cells(own: np.ndarray, snp: int, tile: np.ndarray, first: int, last: int, cells: np.ndarray) -> None:
    """The counts of genotypes (0, 0), (0, 1), (1, 0) and (1, 1) between one SNP and a tile, over a class's words."""
    for t in range(4 * TILE):
        cells[t] = 0
    for word in range(first, last):
        a0, a1, b0, b1 = own[word, snp], own[word, TILE + snp], own[word, 2 * TILE + snp], own[word, 3 * TILE + snp]
        for t in range(TILE):
            c0, c1, d0, d1 = tile[word, t], tile[word, TILE + t], tile[word, 2 * TILE + t], tile[word, 3 * TILE + t]
            cells[t] += _shared(a0, c0) + _shared(b0, d0)
            cells[TILE + t] += _shared(a0, c1) + _shared(b0, d1)
            cells[2 * TILE + t] += _shared(a1, c0) + _shared(b1, d0)
            cells[3 * TILE + t] += _shared(a1, c1) + _shared(b1, d1)


@kernel(_nrt=False, no_cpython_wrapper=True, fastmath=True)
def _misfit(inside: np.float32, size: np.float32, odds: np.float32) -> np.float32:
    """One cell's fraction of the chi-square. A quarter added to its variance tames the nearly empty cells."""
    excess, spread = inside - (size - inside) * odds, np.float32(0.5) * odds + np.float32(0.5)
    return excess * excess / (size * odds + spread * spread)


@kernel(_nrt=False, no_cpython_wrapper=True, fastmath=True)
def _add_misfits(
    cells: np.ndarray, totals: np.ndarray, own: np.ndarray, snp: int, tile: np.ndarray, scores: np.ndarray
) -> None:
    """Add one class's chi-square, from its `cells`, the `totals` of all classes, and both sides' margins."""
    row0, row1 = own[snp], own[TILE + snp]
    all_row0, all_row1 = own[3 * TILE + snp], own[4 * TILE + snp]
    odds0, odds1, odds2 = own[6 * TILE + snp], own[7 * TILE + snp], own[8 * TILE + snp]
    for t in range(TILE):
        a00, a01 = np.float32(cells[t]), np.float32(cells[TILE + t])
        a10, a11 = np.float32(cells[2 * TILE + t]), np.float32(cells[3 * TILE + t])
        n00, n01 = np.float32(totals[t]), np.float32(totals[TILE + t])
        n10, n11 = np.float32(totals[2 * TILE + t]), np.float32(totals[3 * TILE + t])
        a02, a12, n02, n12 = row0 - a00 - a01, row1 - a10 - a11, all_row0 - n00 - n01, all_row1 - n10 - n11
        a20, a21, a22 = tile[t] - a00 - a10, tile[TILE + t] - a01 - a11, tile[2 * TILE + t] - a02 - a12
        n20, n21, n22 = tile[3 * TILE + t] - n00 - n10, tile[4 * TILE + t] - n01 - n11, tile[5 * TILE + t] - n02 - n12
        by0, by1, by2 = tile[6 * TILE + t], tile[7 * TILE + t], tile[8 * TILE + t]
        scores[t] += (
            (_misfit(a00, n00, odds0 * by0) + _misfit(a01, n01, odds0 * by1) + _misfit(a02, n02, odds0 * by2))
            + (_misfit(a10, n10, odds1 * by0) + _misfit(a11, n11, odds1 * by1) + _misfit(a12, n12, odds1 * by2))
            + (_misfit(a20, n20, odds2 * by0) + _misfit(a21, n21, odds2 * by1) + _misfit(a22, n22, odds2 * by2))
        )


@lean_kernel
def screen(
    tiles: Tiles, rows: int, columns: int, floor: float, cells: np.ndarray, scores: np.ndarray, passed: np.ndarray
) -> int:
    """List in `passed` the pairs between two tiles that score at threshold `floor`, and say how many they are.

    `cells` is int32[classes + 1, 4 * TILE] and `scores` float32[TILE], both scratch.
    """
    classes, found = len(cells) - 1, 0
    compared = 1 if classes == 2 else classes  # with two classes, each one's chi-square is the other's
    floor *= compared / (classes - 1)
    by_chance = 4.0 * compared if floor > 4 * compared else floor  # only what exceeds this was diluted
    totals, boosts = cells[classes], tiles.boosts[columns]
    for snp in range(TILE):
        for t in range(4 * TILE):
            totals[t] = 0
        for label in range(classes):
            first, last = tiles.first_words[label], tiles.first_words[label + 1]
            _count_cells(tiles.bits[rows], snp, tiles.bits[columns], first, last, cells[label])
            for t in range(4 * TILE):
                totals[t] += cells[label, t]
        for t in range(TILE):
            scores[t] = -by_chance
        for label in range(compared):
            _add_misfits(cells[label], totals, tiles.margins[rows, label], snp, tiles.margins[columns, label], scores)
        threshold = np.float32((floor - by_chance) / tiles.boosts[rows, snp])
        any_passed = False
        for t in range(TILE):
            any_passed |= scores[t] * boosts[t] >= threshold
        for t in range(snp + 1 if rows == columns else 0, TILE if any_passed else 0):
            if scores[t] * boosts[t] >= threshold:
                passed[found, 0], passed[found, 1] = rows * TILE + snp, columns * TILE + t
                found += 1
    return found
