"""The scan of one sequence, where the search spends most of its time."""

from typing import Any

import numpy as np

from motifnest.engine.motifs.front.packing import ABSENT, PackedSequences
from motifnest.engine.motifs.front.tally import Whole
from motifnest.engine.runtime.jit import inner_kernel
from motifnest.engine.runtime.rng import random_word
from motifnest.engine.runtime.simd import maximum, popcount


@inner_kernel
def best_site(
    packed: PackedSequences, tally: np.ndarray, gene: Whole, width: int, state: np.ndarray
) -> tuple[int, int]:
    """The start in a gene's sequence with the most leading letters, and their number. Ties are broken at random."""
    leaders, bits = tally[-1], packed.bits
    salt: Any = np.int64(random_word(state) >> np.uint64(40))
    best = -1
    start = packed.bounds[gene - 1]
    while start < packed.bounds[gene]:
        positions = range(start, start + packed.room[start] - width + 1)
        if len(leaders) == 4:
            for position in positions:
                at = np.uint64(
                    position
                )  # an unsigned index needs no test for a negative one, so the loop is vectorised
                columns = _of_four(bits[0, at], bits[1, at], leaders[0], leaders[1], leaders[2], leaders[3])
                best = maximum(best, popcount(columns) << 32 | position ^ salt)
        else:
            for position in positions:
                at = np.uint64(position)
                low, high = bits[0, at], bits[1, at]
                first = _of_four(low, high, leaders[0], leaders[1], leaders[2], leaders[3])
                second = _of_four(low, high, leaders[4], leaders[5], leaders[6], leaders[7])
                third = _of_four(low, high, leaders[8], leaders[9], leaders[10], leaders[11])
                fourth = _of_four(low, high, leaders[12], leaders[13], leaders[14], leaders[15])
                fifth = _of_four(low, high, leaders[16], leaders[17], leaders[18], leaders[19])
                columns = _of_four(bits[2, at], bits[3, at], first, second, third, fourth)
                best = maximum(best, popcount(columns ^ bits[4, at] & (columns ^ fifth)) << 32 | position ^ salt)
        start += abs(packed.room[start])
    return (ABSENT, -1) if best < 0 else (best & 0xFFFFFFFF ^ salt, best >> 32)


@inner_kernel
def _of_four(low: np.uint64, high: np.uint64, a: np.uint64, c: np.uint64, g: np.uint64, t: np.uint64) -> np.uint64:
    """In each column, the bit of the one word in four that two bits of a letter's code choose."""
    a_or_c, g_or_t = a ^ low & (a ^ c), g ^ low & (g ^ t)
    return a_or_c ^ high & (a_or_c ^ g_or_t)
