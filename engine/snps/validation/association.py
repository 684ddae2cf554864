"""Single-SNP statistics over all labelled samples, which describe the panel and take no part in any score."""

import math
import re

import numpy as np
from scipy.special import chdtrc, log_ndtr

from motifnest.engine.snps.data.counts import class_sizes
from motifnest.engine.snps.data.study import Markers, Study
from motifnest.engine.snps.estimates import Estimate
from motifnest.engine.snps.methods.training import Training
from motifnest.engine.snps.result import ChosenSnp, Manhattan

_COLUMNS, _ROWS = 600, 60  # the grid on which overlapping points are thinned
_UNTHINNED = 5000


def chosen_snps(
    study: Study,
    training: Training,
    trend: np.ndarray,
    snps: np.ndarray,
    importances: np.ndarray,
    stability: np.ndarray,
) -> tuple[ChosenSnp, ...]:
    """The panel's rows, the most important first."""
    markers, causal = study.markers.take(snps), set(study.causal)
    counts = training.counts[:, :, snps].transpose(2, 0, 1)
    tables = np.dstack([counts, class_sizes(training.labels) - counts.sum(axis=2)])
    p_values = chdtrc(max(len(study.classes) - 1, 1), trend[snps])
    return tuple(
        ChosenSnp(
            id=markers.ids[at],
            chromosome=markers.chromosomes[at] if markers.chromosomes else "",
            position=None if markers.positions is None else int(markers.positions[at]),
            counted=markers.counted[at] if markers.counted else "",
            other=markers.other[at] if markers.other else "",
            importance=float(importances[at]),
            fold_share=float(stability[at]),
            p_value=float(p_values[at]),
            counts=tuple(map(tuple, tables[at].tolist())) if training.genotyped else (),
            odds_ratio=odds_ratio(counts[at]) if training.genotyped and len(study.classes) == 2 else None,
            causal=markers.ids[at] in causal,
        )
        for at in np.argsort(-importances, kind="stable")
    )


def odds_ratio(counts: np.ndarray) -> Estimate:
    """The allelic odds ratio from [class, copies] counts, with Woolf's interval. An empty cell adds a half to all."""
    alleles = counts @ np.array([[2.0, 0], [1, 1], [0, 2]])
    alleles += 0.5 * (alleles == 0).any()
    ratio = float(alleles[1, 1] * alleles[0, 0] / (alleles[1, 0] * alleles[0, 1]))
    reach = math.exp(1.959964 * math.sqrt((1 / alleles).sum()))
    return Estimate(ratio, ratio / reach, ratio * reach)


def manhattan(
    study: Study, trend: np.ndarray, eligible: np.ndarray, panel: np.ndarray, causal: np.ndarray
) -> Manhattan:
    """`panel` and `causal` are SNPs whose points are kept and listed."""
    x, chromosome, names, centres = _genome_axis(study.markers)
    shown = np.flatnonzero(eligible)
    if len(shown) > _UNTHINNED:
        # The chi-square stands in for -log10 p, which it follows closely, so that few p-values are computed.
        cells = (x[shown] / x.max() * _COLUMNS).astype(np.int64) * (_ROWS + 1)
        cells += (trend[shown] / (trend[shown].max() + 1e-9) * _ROWS).astype(np.int64)
        grid = np.full((_COLUMNS + 1) * (_ROWS + 1), -1)
        grid[cells] = shown
        shown = grid[grid >= 0]
    shown = np.unique(np.concatenate([shown, panel, causal]))
    return Manhattan(
        x=x[shown],
        log_p=_log_p(trend[shown], max(len(study.classes) - 1, 1)).astype(np.float32),
        chromosome=chromosome[shown],
        chromosomes=names,
        centres=centres,
        panel=np.searchsorted(shown, panel),
        causal=np.searchsorted(shown, causal),
        threshold=-math.log10(0.05 / eligible.sum()),
    )


def _log_p(chi_squares: np.ndarray, freedom: int) -> np.ndarray:
    """-log10 p. Where p underflows, the degrees of freedom hardly matter, and the normal tail takes over."""
    p_values = chdtrc(freedom, chi_squares)
    tail = math.log(2) + log_ndtr(-np.sqrt(chi_squares))
    return -np.where(p_values > 1e-300, np.log(p_values.clip(1e-300)), tail) / math.log(10)


def _genome_axis(markers: Markers) -> tuple[np.ndarray, np.ndarray, tuple[str, ...], np.ndarray]:
    """Each SNP's x and chromosome, with the chromosomes' names and middles. They lie end to end, in natural order."""
    positions = np.arange(1.0, len(markers.ids) + 1)
    names = sorted(set(markers.chromosomes), key=lambda name: (int(re.sub(r"\D", "", name)[:9] or 10**9), name))
    if not set(names) - {"", "0"}:
        return positions, np.zeros(len(positions), np.int32), (), np.empty(0)
    numbers = {name: number for number, name in enumerate(names)}
    chromosome = np.fromiter(map(numbers.__getitem__, markers.chromosomes), np.int32, len(positions))
    if markers.positions is not None and markers.positions.any():
        positions = markers.positions.astype(float)
    starts, ends = np.full(len(names), np.inf), np.full(len(names), -np.inf)
    np.minimum.at(starts, chromosome, positions)
    np.maximum.at(ends, chromosome, positions)
    lengths = ends - starts + 1
    # A lone chromosome keeps its own coordinates.
    offsets = lengths.cumsum() - lengths + (starts[0] if len(names) == 1 else 1)
    return positions - starts[chromosome] + offsets[chromosome], chromosome, tuple(names), offsets + lengths / 2
