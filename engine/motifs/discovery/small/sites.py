"""The sites that are reported, and whether the user's control holds them as often."""

import math

import numpy as np

from motifnest.engine.motifs.discovery.small.expectation import expect
from motifnest.engine.motifs.discovery.small.models import Models
from motifnest.engine.motifs.discovery.small.prior import Prior
from motifnest.engine.motifs.discovery.small.windows import Windows
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.scanner import UNIT, best_scores
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.motifs.shuffle import cut, known_runs
from motifnest.engine.motifs.significance import fisher_log_p

CONTROL_LETTERS = 500_000  # that are used
FAMILIES = 5  # about so many of a genome's own repeated words could each have been the one that was found
CUTS = (0.0, 0.25, 0.5)  # the fractions of the weakest sites that a comparison with the control may leave out


def as_sites(windows: Windows, positions: np.ndarray, width: int) -> Sites:
    sequence = positions["sequence"]
    return Sites.of(sequence, positions["start"] - windows.sequences.offsets[sequence], width, positions["reverse"])


def likely_sites(windows: Windows, prior: Prior, model: Models, min_chance: float) -> Sites:
    """The sites with at least this chance, and at any rate the likeliest two. No two of them overlap."""
    positions, width = expect(windows, prior, model).positions, int(model.widths[0])
    # A palindrome's site has half of its chance on each strand.
    either_strand = np.bincount(positions["start"], positions["chance"])[positions["start"]]
    covered = np.zeros(len(windows.room), bool)
    chosen: list[int] = []
    for index in np.lexsort((-positions["chance"].round(6), -either_strand)).tolist():
        if either_strand[index] < min_chance and len(chosen) >= 2:
            break
        sequence, start = positions["sequence"][index], positions["start"][index]
        if not covered[start : start + width].any():
            chosen.append(index)
            first, end = (
                (start, start + width) if prior.any_number else windows.sequences.offsets[sequence : sequence + 2]
            )
            covered[first:end] = True
    return as_sites(windows, positions[sorted(chosen)], width)


def control_log_p(windows: Windows, sites: Sites, control: Sequences, prior: Prior) -> float:
    """The log p-value of Fisher's test that the data holds more of these sites, for their length, than the control.

    Each site is scored by the matrix of the others, so it has no advantage over the control's.
    """
    words = windows.sequences.words(sites)
    words = words[(words < len(prior.frequencies)).all(axis=1)]
    if not len(words):
        return 0.0
    width, pseudocounts = words.shape[1], 2 * prior.frequencies
    counts = Motif.from_words("", windows.sequences.alphabet, words).counts + pseudocounts
    scores = np.log((counts[np.arange(width), words] - 1) / (len(words) + 1) / prior.frequencies[words]).sum(axis=1)
    # Windows are taken a few at a time, so that a run of overlapping sites counts about once.
    last = np.array([0, width - 1])
    starts = cut(known_runs(control, width) - last, max(width, 8))
    log_odds = np.log(counts / (len(words) + 2) / prior.frequencies)
    rivals = best_scores(control, starts + last, log_odds, windows.both_strands) / UNIT
    total = int(np.count_nonzero(windows.room >= width))
    log_ps = []
    for least in np.quantile(scores, CUTS, method="lower"):
        hits, control_hits = (int((each >= least).sum()) for each in (scores, rivals))
        log_ps.append(fisher_log_p(hits, total, control_hits, int(np.diff(starts).sum())))
    return min(log_ps) + math.log(len(CUTS) * FAMILIES)
