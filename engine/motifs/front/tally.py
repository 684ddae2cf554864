"""The letter counts of 64 columns at once.

A tally is uint64[digits + 1, letters]. Bit j of `tally[d, letter]` is binary digit d of that letter's count in column
j, so one word operation counts in every column. The last row holds a set of letters for each column: see `lead`.
"""

import numpy as np

from motifnest.engine.motifs.front.packing import ABSENT
from motifnest.engine.runtime.jit import inner_kernel
from motifnest.engine.runtime.simd import popcount

ADD, REMOVE = np.uint64(0), ~np.uint64(0)
# Numba compiles a kernel again for each literal argument, so callers pass a constant as np.int64.
Whole = int | np.int64


def new_tally(greatest_count: int, letters: int) -> np.ndarray:
    return np.zeros((greatest_count.bit_length() + 1, letters), np.uint64)


@inner_kernel
def first_columns(width: Whole) -> np.uint64:
    return ~np.uint64(0) >> np.uint64(64 - width)


@inner_kernel
def count_site(tally: np.ndarray, windows: np.ndarray, start: int, borrow: np.uint64) -> None:
    """ADD a site's letters to the counts, or REMOVE them."""
    for letter in range(tally.shape[1]):
        carry = windows[letter, start]
        for digit in range(len(tally) - 1):
            before = tally[digit, letter]
            tally[digit, letter] = before ^ carry
            carry &= before ^ borrow


@inner_kernel
def count_sites(tally: np.ndarray, windows: np.ndarray, habitat: np.ndarray, back: Whole) -> int:
    """Count a habitat's sites afresh, from `back` columns before their starts. Gives how many there are."""
    for digit in range(len(tally)):
        for letter in range(tally.shape[1]):
            tally[digit, letter] = 0
    sites = 0
    for gene in range(1, len(habitat)):
        if habitat[gene] != ABSENT:
            count_site(tally, windows, habitat[gene] - back, ADD)
            sites += 1
    return sites


@inner_kernel
def lead(tally: np.ndarray, width: Whole) -> int:
    """Put each column's commonest letters, ties included, in the last row. Gives the sum of their counts (eq. 2)."""
    leaders = tally[-1]
    for letter in range(len(leaders)):
        leaders[letter] = first_columns(width)
    total = 0
    for digit in range(len(tally) - 2, -1, -1):
        reached = np.uint64(0)
        for letter in range(len(leaders)):
            reached |= leaders[letter] & tally[digit, letter]
        for letter in range(len(leaders)):
            leaders[letter] &= tally[digit, letter] | ~reached
        total += popcount(reached) << digit
    return total


@inner_kernel
def break_ties(tally: np.ndarray) -> None:
    """Turn the leaders into the consensus: ties go to alphabet order."""
    taken = np.uint64(0)
    for letter in range(tally.shape[1]):
        tally[-1, letter] &= ~taken
        taken |= tally[-1, letter]


@inner_kernel
def agreement(tally: np.ndarray, windows: np.ndarray, start: int) -> np.uint64:
    """The columns in which a site has a leading letter."""
    columns = np.uint64(0)
    for letter in range(tally.shape[1]):
        columns |= windows[letter, start] & tally[-1, letter]
    return columns
