"""The sites that are reported, and whether the user's control holds them as often."""

import math

import numpy as np

from motifnest.engine.motifs.discovery.small.expectation import expect
from motifnest.engine.motifs.discovery.small.models import Models
from motifnest.engine.motifs.discovery.small.prior import Prior
from motifnest.engine.motifs.discovery.small.text import Text, window_scores
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.motifs.surprise import fisher_log_p

CUTS = (0.0, 0.25, 0.5)  # the shares of the weakest sites that a comparison with the control may leave out


def as_sites(text: Text, places: np.ndarray, width: int) -> Sites:
    sequence = places["sequence"]
    return Sites.of(sequence, places["start"] - text.sequences.offsets[sequence], width, places["reverse"])


def likely_sites(text: Text, prior: Prior, model: Models, least_chance: float) -> Sites:
    """The sites with at least this chance, and at any rate the likeliest two. No two of them overlap."""
    places, width = expect(text, prior, model).places, int(model.widths[0])
    # A palindrome's site has half of its chance on each strand.
    either_strand = np.bincount(places["start"], places["chance"])[places["start"]]
    covered = np.zeros(len(text.room), bool)
    chosen: list[int] = []
    for index in np.lexsort((-places["chance"].round(6), -either_strand)).tolist():
        if either_strand[index] < least_chance and len(chosen) >= 2:
            break
        sequence, start = places["sequence"][index], places["start"][index]
        if not covered[start : start + width].any():
            chosen.append(index)
            first, end = (start, start + width) if prior.any_number else text.sequences.offsets[sequence : sequence + 2]
            covered[first:end] = True
    return as_sites(text, places[sorted(chosen)], width)


def control_log_p(text: Text, sites: Sites, control: Sequences, prior: Prior) -> float:
    """The log p-value of Fisher's test that the text holds more of these sites, for their length, than the control.

    Each site is scored by the matrix of the others, so it has no advantage over the control's.
    """
    words = text.sequences.words(sites)
    width, pseudocounts = words.shape[1], 2 * prior.frequencies
    counts = Motif.from_words("", text.sequences.alphabet, words).counts + pseudocounts
    scores = np.log((counts[np.arange(width), words] - 1) / (len(words) + 1) / prior.frequencies[words]).sum(axis=1)
    log_odds = np.log(counts / (len(words) + 2) / prior.frequencies).astype(np.float32)
    control_text = Text.of(control, np.zeros(len(control.codes)), text.both_strands)
    starts = np.flatnonzero(control_text.room >= width)
    rivals = window_scores(control_text, log_odds).max(axis=0)[starts]
    windows = int(np.count_nonzero(text.room >= width))
    log_ps = []
    for least in np.quantile(scores, CUTS, method="lower"):
        hits = len(np.unique(starts[rivals >= least] // width))  # about one for each run of overlapping windows
        log_ps.append(fisher_log_p(int((scores >= least).sum()), windows, hits, len(starts)))
    return min(log_ps) + math.log(len(CUTS))
