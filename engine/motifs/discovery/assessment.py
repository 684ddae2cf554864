"""What a candidate's sites say beyond their number: where they lie, on which strand, and whether any genome has them.

Random windows of a genome favour neither their centre nor a strand. So a motif that does is not ordinary DNA.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from motifnest.engine.motifs.background import letter_frequencies
from motifnest.engine.motifs.centrality import best_sites, central_enrichment
from motifnest.engine.motifs.discovery.candidate import Candidate, Question
from motifnest.engine.motifs.discovery.flanks import WIDEST_USUAL, frame_signal, in_broken_repeat, in_long_repeat
from motifnest.engine.motifs.discovery.similarity import is_low_complexity, is_simple_repeat
from motifnest.engine.motifs.null import Margin, Null, genomic_margin, shuffle_null
from motifnest.engine.motifs.scanner import best_scores
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.motifs.shuffle import cut, known_runs
from motifnest.engine.motifs.significance import binomial_log_p

INTERSPERSED, SIMPLE, CODONS, COMMON = "interspersed repeats", "simple repeats", "codons", "common words"
COMPOSITION = "composition"
CENTRAL = -4.0  # the base-10 logarithm of a p-value that shows sites to be central
BIASED, ONE_SIDED = 0.6, 0.75  # fractions of the sites on one strand
STRAND_P = 1e-3
MARGIN_EVIDENCE, COLUMN_COST = 7.5, 0.5  # nats by which a motif must beat the margin, and more for each fitted column
TESTED_LETTERS, FRAMED_SITES = 600_000, 3000
IN_FRAME = 5.0  # how many times stronger than by chance the flanks' period of three must be
# Of the strongest period that the sites could show. Past the second they are part of a protein motif.
SOME_FRAME, ONE_FRAME = 0.02, 0.2


@dataclass(frozen=True, eq=False)
class Searched:
    """A question's sequences without their copies, and without the sites of earlier findings.

    Several candidates in a row may be held to its null hypothesis, which is made once.
    """

    sequences: Sequences
    seed: int

    @cached_property
    def margin(self) -> Margin:
        return genomic_margin(self.sequences)

    @cached_property
    def null(self) -> Null:
        sequences, step = self.sequences, 1 + len(self.sequences.codes) // TESTED_LETTERS
        return shuffle_null(sequences.take(np.arange(0, len(sequences), step)) if step > 1 else sequences, self.seed)

    def without(self, sites: Sites) -> "Searched":
        return Searched(self.sequences.without(self.sequences.covered(sites)), self.seed)


def assessed(candidate: Candidate, question: Question, left: Searched) -> Candidate:
    """The candidate with its centrality, turned to the strand that it favours, and with whatever explains it."""
    searched = left.sequences
    sites, size = candidate.sites, searched.alphabet.size
    counted = sites.take((searched.codes[searched.covered(sites)] < size).all(axis=1))
    sites = counted.take(best_sites(searched, candidate.counts, counted))
    candidate = replace(candidate, centrality=central_enrichment(searched, candidate.counts, sites))
    if size > 4:
        return candidate
    whole, skipped = question.sequences, max(0, WIDEST_USUAL - question.max_width)
    related = in_long_repeat(whole, sites, skipped) or in_broken_repeat(whole, counted, skipped)
    candidate = replace(candidate, in_long_repeat=related and not is_simple_repeat(candidate.counts))
    strands = _strand_counts(candidate, question, searched, sites)
    if question.both_strands and _favours(max(strands), sum(strands), BIASED):
        candidate = replace(candidate if strands[0] > strands[1] else candidate.reversed(), strand_biased=True)
    simple = is_simple_repeat(candidate.counts)
    favoured = max(strands) if question.both_strands else strands[0]
    one_sided = simple and _favours(favoured, sum(strands), ONE_SIDED)
    if question.control is not None or candidate.log10_central <= CENTRAL or one_sided:
        return replace(candidate, specific=not candidate.in_long_repeat)
    evidence = sites if question.large else counted  # a small set has too few sequences to show a frame
    if candidate.significant and (cause := _explanation(candidate, question, left, evidence)):
        return replace(candidate, log_p=0.0, explained_by=cause)
    return candidate


def _strand_counts(candidate: Candidate, question: Question, searched: Sequences, sites: Sites) -> tuple[int, int]:
    """How many sequences have a site on each strand. Where one strand was searched, only a repeat's other is read."""
    counts = candidate.counts
    if np.allclose(counts, counts[::-1, ::-1], rtol=0.01):
        return 0, 0
    if question.both_strands:
        return int((~sites.reverse).sum()), int(sites.reverse.sum())
    if not (len(sites) and question.large and is_simple_repeat(counts)):
        return 0, 0
    forward, reverse = (_piece_scores(searched, _log_odds(each, searched))[0] for each in (counts, counts[::-1, ::-1]))
    cutoff = np.sort(forward)[-min(len(forward), 1 + len(sites) // 2)]
    return int((forward >= cutoff).sum()), int((reverse >= cutoff).sum())


def _favours(hits: int, total: int, fraction: float) -> bool:
    return hits >= fraction * total and binomial_log_p(hits, total, 0.5) <= math.log(STRAND_P / 2)


def _explanation(candidate: Candidate, question: Question, searched: Searched, sites: Sites) -> str:
    if question.keep_repeats and candidate.is_repeat:
        return ""
    if candidate.is_repeat:
        return INTERSPERSED if candidate.in_long_repeat else SIMPLE
    if not searched.margin:
        return ""
    sites = sites.take(np.arange(0, len(sites), 1 + len(sites) // FRAMED_SITES))
    frames = frame_signal(searched.sequences, sites)
    if not question.large and frames < IN_FRAME:  # the background of a small set knows its words, but no frame
        return ""
    needed = MARGIN_EVIDENCE + COLUMN_COST * len(candidate.counts)
    if (
        frames < max(IN_FRAME, ONE_FRAME * len(sites))
        and -_margin_log_p(candidate, searched.null, question.both_strands) >= needed
    ):
        return ""
    if frames >= max(IN_FRAME, SOME_FRAME * len(sites)):
        return CODONS
    return SIMPLE if is_low_complexity(candidate.counts) else COMMON


def _margin_log_p(candidate: Candidate, null: Null, both_strands: bool) -> float:
    """The test against the genomic null, at the best of the scores that a half, a quarter... of the pieces reach."""
    log_odds = _log_odds(candidate.counts, null.sequences)
    (data, length), (control, _) = (_piece_scores(s, log_odds, both_strands) for s in (null.sequences, null.control))
    cutoffs = np.sort(data)[-(len(data) >> np.arange(1, len(data).bit_length() - 2))].tolist()
    counts = [(int((data >= cutoff).sum()), int((control >= cutoff).sum())) for cutoff in cutoffs]
    return min((null.log_p(hits, len(data), others, len(control), length) for hits, others in counts), default=0.0)


def _log_odds(counts: np.ndarray, sequences: Sequences) -> np.ndarray:
    return np.log((counts / counts.sum(axis=1, keepdims=True) + 0.005) / letter_frequencies(sequences, True))


def _piece_scores(sequences: Sequences, log_odds: np.ndarray, both_strands: bool = False) -> tuple[np.ndarray, float]:
    """The best score in each piece, and the pieces' mean length."""
    pieces = cut(known_runs(sequences, len(log_odds)))
    return best_scores(sequences, pieces, log_odds, both_strands), np.diff(pieces).sum() / max(1, len(pieces))
