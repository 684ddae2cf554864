"""Letters that are no independent evidence for a motif: overlaps of windows, interspersed repeats, tandem repeats.

Each function gives a mask with one flag for each letter of the sequences.
"""

import numpy as np

from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.runtime.jit import inner_kernel, lean_kernel
from motifnest.engine.runtime.simd import popcount

# For each period, how many letters in a row must equal the letter one period before. Chance gives under one such
# run in a million letters.
NUCLEOTIDE_RUNS = {1: 11, 2: 11, 3: 12, 4: 12, 5: 15, 6: 18}
PROTEIN_RUNS = {1: 6, 2: 7, 3: 9}
MIN_OVERLAP = 24  # letters
WINDOW = 64  # letters that two copies of a repeat are compared over: a machine word for each bit of their codes
MATCHES, BEYOND_A_MOTIF = 48, 18  # of those that must agree: in all, and more than in two sites of the widest motif
SEED = 10  # letters in the middle of that window which must all agree
MAX_SLOTS = 2**18  # windows that are remembered; a common repeat has a recent copy among them

_HASH = np.uint64(0x9E3779B97F4A7C15)


def tandem_repeats(sequences: Sequences, runs: dict[int, int]) -> np.ndarray:
    """The letters of long, perfect repeats of a short unit. `runs` is shaped like NUCLEOTIDE_RUNS."""
    codes, unknown = sequences.codes, sequences.alphabet.size
    mask = np.zeros(len(codes), bool)
    for period, run in runs.items():
        repeats = codes[period:] == codes[:-period]
        across = (sequences.offsets[1:-1, None] - np.arange(1, period + 1)).ravel()
        repeats[across[(across >= 0) & (across < len(repeats))]] = False
        repeats &= codes[period:] != unknown
        length = 1
        while length < run:
            step = min(length, run - length)
            repeats, length = repeats[step:] & repeats[:-step], length + step
        starts = np.flatnonzero(repeats)
        for position in range(run + period):
            mask[starts + position] = True
    return mask


def repeat_matches(max_width: int) -> int:
    return max(MATCHES, max_width + BEYOND_A_MOTIF)


def interspersed_repeats(sequences: Sequences, min_matches: int = MATCHES) -> np.ndarray:
    """The windows of DNA or RNA in which this many letters match an earlier window's, on either strand."""
    mask = np.zeros(len(sequences.codes), bool)
    seen = np.zeros((min(MAX_SLOTS, 2 << len(mask).bit_length()), 2), np.uint64)
    _mark_repeats(sequences.codes, sequences.offsets, min_matches, seen, mask)
    return mask


@lean_kernel
def _mark_repeats(codes: np.ndarray, offsets: np.ndarray, min_matches: int, seen: np.ndarray, mask: np.ndarray) -> None:
    """A window is kept as the low and the high bits of its letters, on the strand where its seed is the lesser."""
    one, last, flank = np.uint64(1), np.uint64(WINDOW - 1), np.uint64((WINDOW - SEED) // 2)
    seed_bits, slots = np.uint64(2**SEED - 1), np.uint64(len(seen) - 1)
    low = high = back_low = back_high = np.uint64(0)
    for sequence in range(len(offsets) - 1):
        marked = known_from = offsets[sequence]
        for position in range(offsets[sequence], offsets[sequence + 1]):
            letter = np.uint64(codes[np.uint64(position)])
            low, high = low << one | letter & one, high << one | letter >> one & one
            back_low, back_high = back_low >> one | ~letter << last, back_high >> one | ~letter >> one << last
            if letter > 3:
                known_from = position + 1
            if position + 1 - known_from < WINDOW:
                continue
            seed = (low >> flank & seed_bits) << np.uint64(SEED) | high >> flank & seed_bits
            back_seed = (back_low >> flank & seed_bits) << np.uint64(SEED) | back_high >> flank & seed_bits
            first, second = low if seed < back_seed else back_low, high if seed < back_seed else back_high
            slot = min(seed, back_seed) * _HASH >> np.uint64(40) & slots
            if popcount((first ^ seen[slot, 0]) | (second ^ seen[slot, 1])) <= WINDOW - min_matches:
                for covered in range(max(marked, position + 1 - WINDOW), position + 1):
                    mask[covered] = True
                marked = position + 1
            seen[slot, 0], seen[slot, 1] = first, second


def overlaps(sequences: Sequences) -> np.ndarray:
    """The letters that an earlier sequence holds too, because the two are overlapping windows of one DNA or RNA.

    Such windows agree in every letter, on either strand, from an end of one to an end of either.
    """
    mask = np.zeros(len(sequences.codes), bool)
    ends = np.full((4 << len(sequences).bit_length(), 3), -1, np.int64)
    _mark_overlaps(sequences.codes, sequences.offsets, ends, np.zeros(16 * len(ends), bool), mask)
    return mask


@lean_kernel
def _mark_overlaps(
    codes: np.ndarray, offsets: np.ndarray, ends: np.ndarray, kept: np.ndarray, mask: np.ndarray
) -> None:
    """A first pass keeps each sequence's first and last word, and a second looks every word up among those.

    `ends` is a hash table of the word, its sequence, and its last position, which is negated on the reverse strand.
    """
    for second_pass in range(2):
        for sequence in range(len(offsets) - 1):
            start, end = offsets[sequence], offsets[sequence + 1]
            word = back = np.int64(0)
            known_from = start
            for position in range(start, end):
                letter = np.int64(codes[np.uint64(position)])
                word = (word << 2 | letter & 3) & 4**MIN_OVERLAP - 1
                back = back >> 2 | (~letter & 3) << 2 * MIN_OVERLAP - 2
                if letter > 3:
                    known_from = position + 1
                slot = np.uint64(min(word, back)) * _HASH >> np.uint64(32) & np.uint64(len(kept) - 1)
                wanted = kept[slot] if second_pass else position in (start + MIN_OVERLAP - 1, end - 1)
                if not wanted or position + 1 - known_from < MIN_OVERLAP:
                    continue
                kept[slot], row = True, np.int64(slot) // 16
                while ends[row, 0] not in (-1, min(word, back)):
                    row = (row + 1) % len(ends)
                signed = position if word < back else -position
                if not second_pass and ends[row, 0] < 0:
                    ends[row, 0], ends[row, 1], ends[row, 2] = min(word, back), sequence, signed
                elif second_pass and ends[row, 1] not in (-1, sequence):
                    _mark_overlap(codes, offsets, sequence, signed, ends[row, 1], ends[row, 2], mask)


@inner_kernel
def _mark_overlap(
    codes: np.ndarray, offsets: np.ndarray, one: int, here: int, other: int, there: int, mask: np.ndarray
) -> None:
    """Two sequences share the words that end at these positions. Mark the later one's part, if all of it agrees."""
    if one < other:
        one, here, other, there = other, there, one, here
    step = 1 if here * there > 0 else -1
    here, there = abs(here), abs(there) - (MIN_OVERLAP - 1) * (step < 0)
    before, after = there - offsets[other], offsets[other + 1] - 1 - there
    first = max(offsets[one], here - (before if step > 0 else after))
    last = min(offsets[one + 1] - 1, here + (after if step > 0 else before))
    for position in range(first, last + 1):
        letter = codes[there + step * (position - here)]
        if codes[position] != (letter if step > 0 or letter > 3 else 3 - letter):
            return
    for position in range(first, last + 1):
        mask[position] = True
