"""The exhaustive scan for pairs of SNPs that interact, with the test of BOOST (Wan et al. 2010).

The statistic is the likelihood ratio between a pair's full table and the model in which each SNP has its own effect
and the two may be linked. So a strong SNP does not pass for an interaction with each of the others.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, chdtri

from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import aligned, popcount
from motifnest.engine.runtime.tasks import Progress, run_tasks, silent
from motifnest.engine.snps.data.binning import as_genotypes
from motifnest.engine.snps.data.counts import best_first, class_masks, genotype_counts, varies
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.filters.pair_screen import TILE, lay_out, screen

_SHORTLIST, _SHORTLIST_FRACTION = 20_000, 0.001  # the larger is about how many pairs pass the screen by chance
_MAX_ROUNDS = 500


@dataclass(frozen=True, eq=False)
class Pairs:
    """The pairs with the highest statistics, best first. The p-values are not corrected for the number `tested`."""

    snps: np.ndarray  # int64[pairs, 2]
    statistics: np.ndarray
    p_values: np.ndarray
    tested: int


def pair_scan(
    data: Genotypes | np.ndarray,
    labels: np.ndarray,
    count: int = 100,
    *,
    snps: np.ndarray | None = None,
    progress: Progress = silent,
) -> Pairs:
    """At most `count` pairs among all SNPs, or among those listed. A pair's test leaves out its missing calls."""
    if snps is None:
        genotypes = as_genotypes(data, labels)
        snps = np.arange(genotypes.snps)
    else:
        snps = np.unique(snps).astype(np.int64)
        genotypes = data.take_snps(snps) if isinstance(data, Genotypes) else as_genotypes(data[snps], labels)
    classes = np.unique(labels[labels >= 0])
    labels = np.where(labels >= 0, np.searchsorted(classes, labels), -1)
    counts = genotype_counts(genotypes, labels)
    usable = np.flatnonzero(varies(counts) & (len(classes) > 1))
    tested = len(usable) * (len(usable) - 1) // 2
    if not tested:
        return Pairs(np.empty((0, 2), np.int64), np.empty(0), np.empty(0), 0)

    genotypes, masks = genotypes.take_snps(usable), class_masks(labels)
    tiles = lay_out(genotypes, labels, counts[:, :, usable])
    passing = np.clip(max(_SHORTLIST, 20 * count) / tested, _SHORTLIST_FRACTION, 1)
    floor = float(chdtri(4 * (len(classes) - 1), passing))

    def scan_strip(columns: int, report: Progress) -> np.ndarray:
        cells, scores = aligned((len(classes) + 1, 4 * TILE), np.int32), aligned((TILE,), np.float32)
        passed, waiting = np.empty((TILE * TILE + _SHORTLIST, 2), np.int64), 0
        best = np.empty((0, 4))
        for rows in range(columns + 1):
            report(rows / (columns + 1), "Scanning pairs of SNPs")
            waiting += screen(tiles, rows, columns, floor, cells, scores, passed[waiting:])
            if waiting > _SHORTLIST or rows == columns:
                pairs, waiting = passed[:waiting][passed[:waiting, 1] < len(usable)], 0
                best = _best(np.concatenate([best, _test(genotypes, masks, pairs)]), count)
        return best

    best = _best(np.concatenate(run_tasks(scan_strip, reversed(range(len(tiles.bits))), progress)), count)
    statistics, freedom = best[:, 2:].T
    return Pairs(snps[usable[best[:, :2].astype(np.int64)]], statistics, chdtrc(freedom.clip(1), statistics), tested)


def _best(tests: np.ndarray, count: int) -> np.ndarray:
    return tests[best_first(tests[:, 2], count)]


def _test(genotypes: Genotypes, masks: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """A row for each pair: its two SNPs, its statistic and its degrees of freedom."""
    tables, statistics = np.empty((len(pairs), len(masks), 3, 3)), np.empty(len(pairs))
    _tabulate(genotypes.planes, masks, pairs, tables)
    margins = np.stack([tables.sum(axis=3), tables.sum(axis=2)], axis=1)
    _likelihood_ratios(tables, margins, np.empty(margins.shape[1:]), np.empty((3, 3)), statistics)
    genotypes_seen, classes_seen = margins.any(axis=2).sum(axis=2), margins.any(axis=(1, 3)).sum(axis=1)
    freedom = (genotypes_seen - 1).clip(0).prod(axis=1) * (classes_seen - 1)
    return np.column_stack([pairs, statistics * (freedom > 0), freedom])


@lean_kernel
def _tabulate(planes: np.ndarray, masks: np.ndarray, pairs: np.ndarray, tables: np.ndarray) -> None:
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        for label in range(len(masks)):
            for row in range(3):
                zero = one = two = 0
                for word in range(masks.shape[1]):
                    a, b = planes[0, word, first], planes[1, word, first]
                    members = masks[label, word] & (a if row < 2 else ~a) & (b if row > 0 else ~b)
                    c, d = planes[0, word, second] & members, planes[1, word, second] & members
                    zero, one, two = zero + popcount(c & ~d), one + popcount(c & d), two + popcount(d & ~c)
                tables[pair, label, row, 0], tables[pair, label, row, 1], tables[pair, label, row, 2] = zero, one, two


@lean_kernel
def _likelihood_ratios(
    tables: np.ndarray, margins: np.ndarray, effects: np.ndarray, links: np.ndarray, statistics: np.ndarray
) -> None:
    """Fit links[i, j] * effects[0, class, i] * effects[1, class, j] to each table by iterative scaling."""
    classes = tables.shape[1]
    for pair in range(len(tables)):
        for label in range(classes):
            for i in range(3):
                effects[0, label, i] = effects[1, label, i] = 1
        error = 1.0
        for turn in range(_MAX_ROUNDS):
            for i in range(3):
                for j in range(3):
                    size = fitted = 0.0
                    for label in range(classes):
                        size += tables[pair, label, i, j]
                        fitted += effects[0, label, i] * effects[1, label, j]
                    links[i, j] = size / fitted if size > 0 else 0.0
            if (turn > 2 and error < 1e-3) or turn == _MAX_ROUNDS - 1:
                break
            side, error = turn % 2, 0.0
            for label in range(classes):
                for i in range(3):
                    fitted = 0.0
                    for j in range(3):
                        link = links[j, i] if side else links[i, j]
                        fitted += link * effects[1 - side, label, j]
                    size = margins[pair, side, label, i]
                    error += abs(size - fitted * effects[side, label, i])
                    effects[side, label, i] = size / fitted if size > 0 else 0.0
        ratio = 0.0
        for label in range(classes):
            for i in range(3):
                for j in range(3):
                    seen = tables[pair, label, i, j]
                    if seen > 0:
                        ratio += seen * math.log(seen / (links[i, j] * effects[0, label, i] * effects[1, label, j]))
        statistics[pair] = 2 * ratio if ratio > 0 else 0
