"""What sequences would hold with no motif in them: the null hypothesis of every test of enrichment.

A given control says so itself. Without one the control is a shuffle, and a genome is no shuffle: it has repeats,
codons, and words that are common for reasons of their own. So repeats are masked, the shuffle keeps codons, and a
motif must beat it by a margin that grows with how far the sequences' own words stray from chance.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from motifnest.engine.motifs.repeats import NUCLEOTIDE_RUNS, interspersed_repeats, overlaps, tandem_repeats
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.motifs.shuffle import cut, known_runs, shuffled
from motifnest.engine.motifs.significance import fisher_log_p

WORD = 5  # letters in the words whose dispersion is measured
MIN_COUNT = 15  # that a word must be expected to have, to be measured
MEASURED_LETTERS = 200_000
MIN_DISPERSION, GENOMIC_DISPERSION = 0.04, 0.08  # of random DNA at most, and of a genome at least
FOLD_PER_DISPERSION = 3.0  # as natural logarithms
GENOMIC_RATE = 1 / 25_000  # sites per letter that a genome may hold of a word of its own
LETTERS_PER_SHUFFLED = 1000  # of the sequences for each shuffled piece, beyond which more add next to nothing
LETTERS_PER_NODE = 2  # a shuffle of shorter pieces than this would give most of them back unchanged

_MEDIAN_SQUARE = 0.455  # of a standard normal variable


@dataclass(frozen=True)
class Margin:
    """How far ordinary DNA may exceed a control: by a factor, and then by some sites per letter."""

    fold: float = 1.0
    rate: float = 0.0

    def __bool__(self) -> bool:
        """Whether it is a genome's."""
        return self.rate > 0

    def allowed(self, control_hits: Any, control_total: Any, length: Any) -> Any:
        """How many of the control's pieces, of this mean length, would hold a site if it used the whole margin."""
        if self == NO_MARGIN:
            return control_hits
        return control_total * (1 - (1 - control_hits / control_total) ** self.fold * np.exp(-self.rate * length))


NO_MARGIN = Margin()


@dataclass(frozen=True, eq=False)
class Null:
    """Sequences and their control, each with the letters that are no evidence made unknown."""

    sequences: Sequences
    control: Sequences
    margin: Margin
    every: int = 1  # only one sequence in so many is tested, where the shuffle is of a sample anyway

    def log_p(self, hits: int, total: int, control_hits: int, control_total: int, length: float) -> float:
        """Fisher's test of how many pieces hold a site, as a natural logarithm. `length` is the pieces' mean."""
        return fisher_log_p(hits, total, round(self.margin.allowed(control_hits, control_total, length)), control_total)


def null_model(sequences: Sequences, control: Sequences | None, seed: int, max_pieces: int | None = None) -> Null:
    """The null hypothesis for these sequences. A shuffle has a sequence for each piece, or for a random sample."""
    if control is not None:
        return Null(sequences.without(duplicates(sequences)), control.without(duplicates(control)), NO_MARGIN)
    every = min(len(sequences), len(sequences.codes) // (LETTERS_PER_SHUFFLED * max_pieces)) if max_pieces else 1
    if every > 1:
        chosen = np.arange(len(sequences)) % every == 0
        null = null_model(sequences.take(np.flatnonzero(chosen)), None, seed, max_pieces)
        codes = np.full_like(sequences.codes, sequences.alphabet.size)
        codes[chosen.repeat(sequences.lengths)] = null.sequences.codes
        return replace(null, sequences=replace(sequences, codes=codes), every=every * null.every)
    mask = duplicates(sequences)
    if genomic_margin(sequences.without(mask)):
        mask |= interspersed_repeats(sequences) | tandem_repeats(sequences, NUCLEOTIDE_RUNS)
    return shuffle_null(sequences.without(mask), seed, max_pieces)


def shuffle_null(masked: Sequences, seed: int, max_pieces: int | None = None) -> Null:
    """The null hypothesis for sequences that have no control, and whose repeats are masked already."""
    margin = genomic_margin(masked)
    pieces = cut(known_runs(masked, 1))
    if max_pieces is not None and len(pieces) > max_pieces:
        pieces = pieces[np.sort(np.random.default_rng(seed).choice(len(pieces), max_pieces, replace=False))]
    spans = np.diff(pieces.ravel(), prepend=0)
    inside = np.repeat(np.arange(len(spans)) % 2 == 1, spans)
    offsets = np.append(0, spans[1::2].cumsum())
    laid_out = Sequences(("",) * len(pieces), masked.codes[: len(inside)][inside], offsets, masked.alphabet)
    return Null(masked, shuffled(laid_out, seed, *(genomic_shuffle(pieces) if margin else ())), margin)


def excluded_starts(sequences: Sequences, null: Null) -> np.ndarray | None:
    """Whether a site that starts at each letter lies, for the most part, in what the null hypothesis has masked."""
    excluded = null.sequences.codes != sequences.codes
    for step in (1, 2, 4) if null.margin else ():
        excluded[:-step] |= excluded[step:]
    return excluded if excluded.any() else None


def duplicates(sequences: Sequences) -> np.ndarray:
    """Whether each letter was given before, in an identical sequence or an overlapping window."""
    mask = (sequences.originals() != np.arange(len(sequences))).repeat(sequences.lengths)
    return mask | overlaps(sequences) if sequences.alphabet.size == 4 else mask


def genomic_shuffle(pieces: np.ndarray) -> tuple[int, int]:
    """The order and period of the shuffle that keeps the most of these pieces: if it can, each frame's triplets."""
    lengths = pieces[:, 1] - pieces[:, 0]
    nodes = lengths @ lengths / max(1, lengths.sum()) / LETTERS_PER_NODE
    return (2, 3) if nodes >= 40 else (2, 1) if nodes >= 16 else (1, 1)


def genomic_margin(sequences: Sequences) -> Margin:
    """No margin for protein, or for DNA whose words are as common as chance would have them."""
    dispersion = word_dispersion(sequences) if sequences.alphabet.size == 4 else 0.0
    if dispersion < MIN_DISPERSION:
        return NO_MARGIN
    return Margin(math.exp(FOLD_PER_DISPERSION * dispersion), GENOMIC_RATE * min(1, dispersion / GENOMIC_DISPERSION))


def word_dispersion(sequences: Sequences) -> float:
    """The standard deviation, beyond chance, of the log ratio of words' counts to what their triplets predict.

    It comes from the median word, which a motif barely moves. It is 0 where the sequences are too few to show it.
    """
    step = 1 + len(sequences.codes) // MEASURED_LETTERS
    runs = cut(known_runs(sequences, WORD))[::step]
    lengths = runs[:, 1] - runs[:, 0] - WORD + 1
    starts = np.arange(lengths.sum()) + (runs[:, 0] - lengths.cumsum() + lengths).repeat(lengths)
    words = np.zeros(len(starts), np.uint16)
    for ahead in range(WORD):
        words *= 4
        words += sequences.codes[ahead:].take(starts)
    counts = np.bincount(words, minlength=4**WORD).reshape((4,) * WORD)
    counts = counts + np.flip(counts.T)
    expected = triplets = counts.sum(axis=tuple(range(3, WORD))) + 1e-9
    for _ in range(WORD - 3):
        expected = expected[..., None] * triplets / triplets.sum(axis=2, keepdims=True)
    common = expected >= max(MIN_COUNT, np.median(expected))
    if common.sum() < common.size / 4:
        return 0.0
    squares = np.log((counts[common] + 0.5) / (expected[common] + 0.5)) ** 2
    # A fifth more than the Poisson variance covers the error of the median.
    return math.sqrt(max(0, np.median(squares / _MEDIAN_SQUARE - 1.2 / expected[common])))
