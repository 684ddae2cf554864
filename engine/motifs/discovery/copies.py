"""Long segments that repeat an earlier one: Alu elements, minisatellites, paralogous promoters, overlapping peaks.

Their letters are shared by descent, so they are one piece of evidence for a motif, however many copies there are.
"""

import numpy as np

from motifnest.engine.motifs.background import letter_frequencies
from motifnest.engine.motifs.sequences import Sequences, complement
from motifnest.engine.runtime.jit import inner_kernel, lean_kernel
from motifnest.engine.runtime.simd import maximum

WORD = 9  # letters that two copies must share exactly somewhere
MIN_LENGTH = 80  # well above the widest motif
DIVERGENCE = 0.2  # the fraction of a copy's letters that are drawn afresh
MIN_SCORE = 35.0  # nats of log odds that two segments are copies
DROP = 9.0  # a segment without gaps ends where its score has fallen this far
LONGEST_GAP = 6
GAP_COST = 6.0
FRINGE = 20  # letters on each side that go with a copy, since an alignment ends a little early


def copy_scores(sequences: Sequences) -> np.ndarray:
    """The log odds that two aligned letters are copies, in nats: float64[4, 4]."""
    return np.log(DIVERGENCE + (1 - DIVERGENCE) * np.eye(4) / letter_frequencies(sequences, both_strands=True))


def long_copies(sequences: Sequences) -> np.ndarray:
    """Whether each letter of DNA or RNA lies in a later copy, on either strand."""
    borders = sequences.offsets.repeat(LONGEST_GAP + 1)
    parted = np.insert(sequences.codes, borders, 4)
    text = np.concatenate([complement(parted)[::-1].astype(np.uint8), parted])
    marks = np.zeros(len(text), np.bool_)
    _mark_copies(text, copy_scores(sequences), np.zeros(4**WORD, np.int32), marks)
    return marks[len(parted) :][np.insert(np.ones(len(sequences.codes), bool), borders, False)]


@lean_kernel
def _mark_copies(text: np.ndarray, scores: np.ndarray, latest: np.ndarray, marks: np.ndarray) -> None:
    """`text` is the reverse and then the forward strand, with more unknown letters than a gap around each sequence."""
    word = mirrored = known = np.int64(0)
    for position in range(len(text) // 2, len(text)):
        letter = np.int64(text[position])
        known = known + 1 if letter < 4 else np.int64(0)
        word = (word * 4 + letter % 4) % 4**WORD
        mirrored = mirrored // 4 + (3 - letter % 4) * 4 ** (WORD - 1)
        if known < WORD:
            continue
        other = np.int64(latest[word])
        latest[word], latest[mirrored] = position, len(text) - 2 - position + WORD
        if not other or marks[position + 1]:
            continue
        left, left_score = _align(text, scores, position, other, np.int64(-1))
        right, right_score = _align(text, scores, position, other, np.int64(1))
        if left + right + 1 >= MIN_LENGTH and left_score + right_score >= MIN_SCORE:
            for step in range(-1, 2, 2):
                for distance in range((left if step < 0 else right) + FRINGE):
                    if text[position + step * distance] == 4:
                        break
                    marks[position + step * distance] = True


@inner_kernel
def _align(text: np.ndarray, scores: np.ndarray, position: int, other: np.int64, step: np.int64) -> tuple[int, float]:
    """The length and score of a greedy alignment from two positions on, one gapless segment at a time."""
    origin, total = position, 0.0
    while True:
        best, next_position, next_other = 0.0, position, other
        for gap in range(-LONGEST_GAP, LONGEST_GAP + 1):
            here, there = position + step * (1 + maximum(0, gap)), other + step * (1 + maximum(0, -gap))
            score = peak = -GAP_COST if gap else 0.0
            while score > peak - DROP and here != there and maximum(text[here], text[there]) < 4:
                score += scores[text[here], text[there]]
                peak = maximum(peak, score)
                if score > best:
                    best, next_position, next_other = score, here, there
                here, there = here + step, there + step
        if not best:
            return abs(position - origin), total
        position, other, total = next_position, next_other, total + best
