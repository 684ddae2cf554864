"""Which families of known motifs are enriched.

Each segment of the sequences and of the control gives a motif's best score. The fractions of segments that reach a
threshold are compared by the null model's test, at a few thresholds that are chosen blind to which side is which.
"""

import math
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from motifnest.engine.motifs.known.families import family_members
from motifnest.engine.motifs.known.result import FamilyEnrichment
from motifnest.engine.motifs.known.tables import library_tables
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.null import Null
from motifnest.engine.motifs.scanner import UNIT, Layout, best_windows
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.motifs.shuffle import LONGEST_PIECE, cut, known_runs
from motifnest.engine.motifs.significance import log_likelihood_ratio

_FRACTIONS = np.array(
    [0.6, 0.45, 0.3, 0.18, 0.1, 0.05, 0.025, 0.012, 0.005]
)  # of all segments, which reach each threshold
_MAX_RATE = 2e-3  # of sites per letter of the control: a looser threshold would only measure composition
_MIN_SEGMENT = 12
_STRATA = 64
_SCREENED_FROM = 50_000_000  # letters times motifs, past which a family is first tried by one member
_REFINED = 6  # how many enriched families are then tried by all


@dataclass(frozen=True, eq=False)
class _Segments:
    """The sequences' segments and then the control's, with an unknown letter after each."""

    codes: np.ndarray
    bounds: np.ndarray
    count: int  # how many are the sequences'


def enriched_families(library: tuple[Motif, ...], null: Null, both_strands: bool) -> tuple[FamilyEnrichment, ...]:
    """Every family of the library, the most enriched first."""
    if not library or not (segments := _segments(null)):
        return ()
    family_of, typical = _families(library)
    sizes = Counter(family_of.values())

    def tested(motifs: tuple[Motif, ...]) -> dict[str, FamilyEnrichment]:
        thresholds, hits, control_hits, evidence = _best_thresholds(motifs, segments, null, both_strands)
        totals, length = (segments.count, len(segments.bounds) - segments.count), _mean_length(segments)
        rows = {}
        for at in np.argsort(-evidence, kind="stable").tolist():
            if (family := family_of[motifs[at]]) not in rows:
                counts = int(hits[at]), totals[0], int(control_hits[at]), totals[1]
                log_p = null.log_p(*counts, length) if evidence[at] > 1 else 0.0
                log10_p = min(0.0, (log_p + math.log(len(_FRACTIONS))) / math.log(10))
                log10_e = log10_p + math.log10(len(library))
                bits = float(thresholds[at]) / UNIT / math.log(2)
                rows[family] = FamilyEnrichment(family, motifs[at], sizes[family], bits, *counts, log10_p, log10_e)
        return rows

    if len(library) * len(segments.codes) <= _SCREENED_FROM:
        rows = tested(library)
    else:
        rows = tested(typical)
        leading = [name for name, row in rows.items() if row.log10_p < -2 and row.members > 1][:_REFINED]
        if members := tuple(motif for motif in library if family_of[motif] in leading):
            rows |= tested(members)
    return tuple(sorted(rows.values(), key=lambda row: row.log10_p))


@lru_cache(maxsize=2)
def _families(library: tuple[Motif, ...]) -> tuple[dict[Motif, str], tuple[Motif, ...]]:
    """Each motif's family, and each family's most typical member."""
    members = family_members(library)
    return {motif: name for name in members for motif in members[name]}, tuple(each[0] for each in members.values())


def _best_thresholds(
    motifs: tuple[Motif, ...], segments: _Segments, null: Null, both_strands: bool
) -> tuple[np.ndarray, ...]:
    """For each motif: its best threshold, the segments of each side that reach it, and the log-likelihood ratio."""
    scores = _best_scores(motifs, segments, null.sequences, both_strands)
    total, control_total = segments.count, scores.shape[1] - segments.count
    ranks = ((1 - _FRACTIONS) * scores.shape[1]).astype(int)
    thresholds = np.maximum(np.sort(scores, axis=1)[:, ranks], 1)
    hits, control_hits = (
        np.column_stack([(side >= level[:, None]).sum(axis=1, dtype=np.int32) for level in thresholds.T])
        for side in (scores[:, :total], scores[:, total:])
    )
    length, ratio = _mean_length(segments), total / control_total
    allowed = null.margin.allowed(control_hits, control_total, length)
    evidence = log_likelihood_ratio(hits, allowed, ratio)
    evidence += log_likelihood_ratio(total - hits, control_total - allowed, ratio)
    evidence = np.where(hits > allowed * ratio, evidence, -evidence)
    evidence[control_hits > -math.expm1(-_MAX_RATE * length) * control_total + 1] = -np.inf
    best = np.arange(len(motifs)), evidence.argmax(axis=1)
    return thresholds[best], hits[best], control_hits[best], evidence[best]


def _best_scores(motifs: tuple[Motif, ...], segments: _Segments, like: Sequences, both_strands: bool) -> np.ndarray:
    """int16[motifs, segments]"""
    library = library_tables(motifs)
    padded = np.pad(segments.codes, (0, max(library.widths) + 16), constant_values=like.alphabet.size)
    layout = Layout.of(padded, like.alphabet, library.block_width)
    starts = {width: segments.bounds - [0, width - 1] for width in set(library.widths)}
    batches = zip(library.tables, library.widths, strict=True)
    by_batch = np.array([best_windows(layout, table, starts[width])[:, 0].T for table, width in batches], order="C")
    by_lane = by_batch.reshape(-1, len(segments.bounds))
    forward = by_lane[library.lanes[0]]
    return np.maximum(forward, by_lane[library.lanes[1]]) if both_strands else forward


def _segments(null: Null) -> _Segments | None:
    """A longer segment holds a site more often, so both sides are trimmed to the same distribution of lengths."""
    sides = null.sequences, null.control
    runs = [known_runs(side, _MIN_SEGMENT) for side in sides]
    if not all(map(len, runs)):
        return None
    longest = min(LONGEST_PIECE, *(3 * int(np.diff(each).max()) // 2 for each in runs))
    pieces = [cut(each, longest) for each in runs]
    pieces = [each[np.diff(each)[:, 0].argsort(kind="stable")] for each in pieces]
    strata = min(_STRATA, *map(len, pieces))
    numbers = [np.arange(len(each)) * strata // len(each) for each in pieces]
    shortest = np.minimum(
        *(
            np.diff(each)[number.searchsorted(np.arange(strata)), 0]
            for each, number in zip(pieces, numbers, strict=True)
        )
    )
    codes, lengths = [], []
    for side, each, number in zip(sides, pieces, numbers, strict=True):
        lengths.append(shortest[number])
        firsts, steps = (each.sum(axis=1) - lengths[-1]) // 2, np.arange(shortest.max() + 1)
        letters = side.codes.take(firsts[:, None] + steps, mode="clip")
        letters[steps >= lengths[-1][:, None]] = side.alphabet.size
        codes.append(letters.ravel())
    length = np.concatenate(lengths)
    starts = np.arange(len(length)) * (shortest.max() + 1)
    return _Segments(np.concatenate(codes), np.column_stack([starts, starts + length]), len(pieces[0]))


def _mean_length(segments: _Segments) -> float:
    return float(np.diff(segments.bounds).mean())
