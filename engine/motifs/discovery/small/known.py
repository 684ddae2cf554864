"""Known motifs as hypotheses.

A new motif has to pay for each of its columns out of the evidence of its sites, which a few promoters can seldom
afford. A known motif pays only for being one among some thousands.
"""

import math
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from motifnest.engine.motifs.discovery.small.models import Models
from motifnest.engine.motifs.discovery.small.prior import KNOWN, Prior
from motifnest.engine.motifs.discovery.small.text import Text
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import LANES, add, fill, load, store, where_above

SHORTLIST = 60
NOISE = 0.06  # the share of a column that is spread evenly, since real sites stray from a database's matrix
PIECE = 250  # letters for which the screening keeps one best site
BLOCK = 3  # letters that one look-up scores
UNIT = 64  # steps of a whole-number score in one nat
NEVER = -32768

_LOG_4 = math.log(4)


def known_seeds(text: Text, prior: Prior, known: tuple[Motif, ...]) -> Models:
    """The known motifs of allowed widths whose best sites are the most striking.

    On one strand, a motif and its reverse complement are two hypotheses.
    """
    scores, lengths = best_log_odds(text, known)
    if text.both_strands:
        scores = scores.max(axis=0, keepdims=True)
    # The share of the pieces that hold a site, if most sequences do, and there are at least a few sites.
    share = np.float32(0.6 * max(len(text.sequences), 5) / max(len(lengths) + 1, 5))
    odds = np.exp(scores.clip(-10, 40)) / (lengths * (1 + text.both_strands)).astype(np.float32)
    promise = np.log(1 - share + share * odds).sum(axis=2)
    allowed = np.isin([motif.width for motif in known], np.flatnonzero(np.isfinite(prior.log_widths)))
    hypotheses = np.flatnonzero(np.broadcast_to(allowed, promise.shape))
    shortlist = hypotheses[np.argsort(-promise.ravel()[hypotheses], kind="stable")[:SHORTLIST]]
    flipped, guides = np.unravel_index(shortlist, promise.shape)
    models = Models.starting([_strands(known[g])[f] for f, g in zip(flipped, guides, strict=True)], prior)
    return replace(models, guides=guides, log_prior=np.full(len(guides), np.log(KNOWN / max(1, len(hypotheses)))))


def best_log_odds(text: Text, known: tuple[Motif, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The best site in each piece of a sequence, as float32[strands, motifs, pieces], and the pieces' lengths."""
    tables, widths, lanes = _tables(known)
    sequences = pairwise(text.sequences.offsets)
    bounds = np.unique(np.hstack([np.linspace(a, b, (b - a) // PIECE + 2, dtype=np.int64) for a, b in sequences]))
    best = np.empty((len(widths), len(bounds) - 1, LANES), np.int16)
    blocks = np.pad(text.blocks // 4 ** (text.block - BLOCK), (0, widths[-1]))
    _best_scores(blocks, text.room, text.background_sums, bounds, tables, widths, np.empty_like(blocks, np.int16), best)
    return best.transpose(0, 2, 1).reshape(-1, len(bounds) - 1)[lanes] * np.float32(1 / UNIT), np.diff(bounds)


def _strands(motif: Motif) -> tuple[np.ndarray, np.ndarray]:
    columns = (1 - NOISE) * motif.probabilities + NOISE / 4
    return columns, columns[::-1, ::-1]


@lru_cache(maxsize=1)
def _tables(known: tuple[Motif, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both strands of the motifs, in batches of one width that fill the lanes.

    Gives each block's log odds against equal letters as int16[batches, blocks, codes, LANES], each batch's width,
    and the lane of each [strand, motif], counted through all batches.
    """
    motif_widths = np.array([motif.width for motif in known])
    distinct, group, sizes = np.unique(motif_widths, return_inverse=True, return_counts=True)
    batches = -(-2 * sizes // LANES)
    free = (batches.cumsum() - batches) * LANES
    blocks = -(-distinct[-1] // BLOCK)
    columns, lanes = np.ones((batches.sum() * LANES, blocks * BLOCK, 4), np.float32), np.zeros((2, len(known)), int)
    for index, motif in enumerate(known):
        for strand, matrix in enumerate(_strands(motif)):
            lanes[strand, index] = free[group[index]]
            columns[free[group[index]], : len(matrix)] = 4 * matrix
            free[group[index]] += 1
    steps = np.rint(np.log(columns) * UNIT).astype(np.int16).reshape(-1, LANES, blocks, BLOCK, 4)
    first, second, third = np.ascontiguousarray(steps.transpose(3, 0, 2, 4, 1))
    tables = first[:, :, :, None, None] + second[:, :, None, :, None] + third[:, :, None, None, :]
    return tables.reshape(-1, blocks, 4**BLOCK, LANES), distinct.repeat(batches), lanes


@lean_kernel
def _best_scores(
    blocks: np.ndarray,
    room: np.ndarray,
    background_sums: np.ndarray,
    bounds: np.ndarray,
    tables: np.ndarray,
    widths: np.ndarray,
    surprises: np.ndarray,
    best: np.ndarray,
) -> None:
    """Each lane's best log odds, against the background, among the windows that start in each piece."""
    width = 0
    for batch in range(len(widths)):
        if widths[batch] != width:
            width = widths[batch]
            for start in range(len(room)):
                surprises[start] = NEVER
                if room[start] >= width:
                    log_background = background_sums[start + width] - background_sums[start]
                    surprises[start] = UNIT * (-log_background - width * _LOG_4)
        table, used = tables[batch], -(-width // BLOCK)
        for piece in range(len(bounds) - 1):
            peak = fill(NEVER)
            for start in range(bounds[piece], bounds[piece + 1]):
                score = fill(surprises[np.uint64(start)])
                for block in range(used):
                    score = add(score, load(table, block * 4**BLOCK + blocks[np.uint64(start + block * BLOCK)]))
                peak = where_above(score, peak, score, peak)
            store(best, batch * best.shape[1] + piece, peak)
