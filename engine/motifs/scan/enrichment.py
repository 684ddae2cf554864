"""Whether a motif's sites are commoner in the sequences than in a control.

A piece either holds a site or does not, so a tandem repeat counts once, and one long sequence still gives a sample.
The counts are compared at a few fixed site p-values, and Fisher's p-value at the best is multiplied by their number.
Without a control of the user's, the sequences must beat their shuffle by the margin that ordinary DNA can.
"""

import math

import numpy as np

from motifnest.engine.motifs.null import Margin
from motifnest.engine.motifs.scan.matrix import ScoreMatrix
from motifnest.engine.motifs.scan.pieces import LONGEST_PIECE, Pieces
from motifnest.engine.motifs.scan.result import Enrichment
from motifnest.engine.motifs.significance import fisher_log_p, log_likelihood_ratio

_SITE_P_VALUES = (1e-3, 3e-4, 1e-4, 1e-5, 1e-6)


def thresholds(matrix: ScoreMatrix) -> list[int]:
    """The deficits to try, rising. A short motif that cannot reach a p-value is tried at its best score."""
    return sorted({max(matrix.allowed(p_value), 0) for p_value in _SITE_P_VALUES})


def enrichment(
    matrix: ScoreMatrix, sides: tuple[Pieces, Pieces], least: tuple[np.ndarray, np.ndarray], margin: Margin
) -> Enrichment:
    """Each pair is the sequences and then the control. `least` has the least deficit in each piece."""
    allowed = thresholds(matrix)
    hit = (deficits[(deficits <= allowed[-1]) & side.counted] for side, deficits in zip(sides, least, strict=True))
    holders = np.array([np.sort(deficits).searchsorted(allowed, "right") for deficits in hit])
    sizes = np.array([side.sizes[len(matrix.deficits)] for side in sides])
    pieces = sizes.sum(axis=1, keepdims=True)
    if not pieces.all():
        return Enrichment(0.0, 1.0, 1.0, 0.0, 0.0)

    # A longer piece holds a site more often. The side with the longer ones counts as more pieces of the shorter kind.
    windows = np.arange(1, LONGEST_PIECE + 1)
    pooled = (holders.sum(axis=0) + 0.5) / (pieces.sum() + 1)
    rate = -np.log1p(-pooled) * pieces.sum() / (sizes @ windows).sum()
    expected = sizes @ -np.expm1(-windows[:, None] * rate)
    totals = np.rint(expected / (expected / pieces).min(axis=0))

    ordinary = np.rint(margin.allowed(holders[1], totals[1], (sizes[1] @ windows) / totals[1]))
    ratio, others = totals[0] / totals[1], totals - [holders[0], ordinary]
    evidence = log_likelihood_ratio(holders[0], ordinary, ratio) + log_likelihood_ratio(others[0], others[1], ratio)
    best = int(np.where(holders[0] > ordinary * ratio, evidence, -evidence).argmax())
    (hits, control_hits), (total, control_total) = holders[:, best].tolist(), totals[:, best].astype(int).tolist()
    log_p = fisher_log_p(hits, total, int(ordinary[best]), control_total) + math.log(len(allowed))
    return Enrichment(
        log10_p=min(log_p / math.log(10), 0.0),
        fold=(hits + 1) / (total + 1) / ((control_hits + 1) / (control_total + 1)),
        site_p_value=float(matrix.p_values[allowed[best]]),
        share=hits / int(pieces[0, 0]),
        control_share=control_hits / int(pieces[1, 0]),
    )
