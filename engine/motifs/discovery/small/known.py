"""Known motifs as hypotheses.

A new motif has to pay for each of its columns out of the evidence of its sites, which a few promoters can seldom
afford. A known motif pays only for being one among some thousands.
"""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from motifnest.engine.motifs.discovery.small.models import Models
from motifnest.engine.motifs.discovery.small.prior import KNOWN, Prior
from motifnest.engine.motifs.discovery.small.windows import Windows
from motifnest.engine.motifs.known.tables import NOISE, library_tables
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.scanner import NEVER, UNIT, Layout, best_windows
from motifnest.engine.motifs.sequences import DNA

MIN_SHORTLIST, SHORTLIST = 16, 60  # motifs that are refined, of a small library and of a large one
PIECE = 250  # letters for which the screening keeps one best site


def known_seeds(windows: Windows, prior: Prior, known: tuple[Motif, ...]) -> Models:
    """The known motifs of allowed widths whose best sites are the most striking.

    On one strand, a motif and its reverse complement are two hypotheses.
    """
    scores, lengths = best_log_odds(windows, known)
    if windows.both_strands:
        scores = scores.max(axis=0, keepdims=True)
    # The fraction of the pieces that hold a site, if most sequences do, and there are at least a few sites.
    fraction = np.float32(0.6 * max(len(windows.sequences), 5) / max(len(lengths) + 1, 5))
    odds = np.exp(scores.clip(-10, 40)) / (lengths * (1 + windows.both_strands)).astype(np.float32)
    priority = np.log(1 - fraction + fraction * odds).sum(axis=2)
    allowed = np.isin([motif.width for motif in known], np.flatnonzero(np.isfinite(prior.log_widths)))
    hypotheses = np.flatnonzero(np.broadcast_to(allowed, priority.shape))
    count = min(SHORTLIST, MIN_SHORTLIST + len(known) // 60)
    shortlist = hypotheses[np.argsort(-priority.ravel()[hypotheses], kind="stable")[:count]]
    flipped, guides = np.unravel_index(shortlist, priority.shape)
    models = Models.starting([_strands(known[g])[f] for f, g in zip(flipped, guides, strict=True)], prior)
    return replace(models, guides=guides, log_prior=np.full(len(guides), np.log(KNOWN / max(1, len(hypotheses)))))


def best_log_odds(windows: Windows, known: tuple[Motif, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The best site in each piece of a sequence, as float32[strands, motifs, pieces], and the pieces' lengths."""
    library = library_tables(known)
    tables, widths, lanes, block = library.tables, library.widths, library.lanes, library.block_width
    sequences = pairwise(windows.sequences.offsets)
    bounds = np.unique(np.hstack([np.linspace(a, b, (b - a) // PIECE + 2, dtype=np.int64) for a, b in sequences]))
    starts = np.column_stack([bounds[:-1], bounds[1:]])
    layout = Layout.of(np.pad(windows.sequences.codes, (0, max(widths) + 4 * block), constant_values=4), DNA, block)
    bonuses = {width: bonus(windows, width) for width in set(widths)}
    best = np.array([best_windows(layout, table, starts, bonuses[w]) for table, w in zip(tables, widths, strict=True)])
    return best[:, :, 0].transpose(0, 2, 1).reshape(-1, len(starts))[lanes] * np.float32(1 / UNIT), np.diff(bounds)


def bonus(windows: Windows, width: int) -> np.ndarray:
    """What turns each window's log odds against equal letters into those against the background."""
    gains = -UNIT * (windows.background(width) + width * math.log(windows.sequences.alphabet.size))
    return np.pad(gains.clip(NEVER, None).astype(np.int16), (0, 4), constant_values=NEVER)


def _strands(motif: Motif) -> tuple[np.ndarray, np.ndarray]:
    columns = (1 - NOISE) * motif.probabilities + NOISE / 4
    return columns, columns[::-1, ::-1]
