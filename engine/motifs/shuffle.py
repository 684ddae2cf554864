"""Controls made from the data: each sequence shuffled so that it keeps its own dinucleotides.

A sequence is a walk over a graph whose edges are its dinucleotides, and a shuffle is another Eulerian walk over
that graph (Altschul and Erickson 1985). Wilson's algorithm draws the edges by which the walk last leaves each
letter, so that every shuffle is equally likely.
"""

from dataclasses import replace

import numpy as np

from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.runtime.jit import inner_kernel, lean_kernel
from motifnest.engine.runtime.rng import below, new_state


def known_runs(sequences: Sequences, shortest: int) -> np.ndarray:
    """The segments of known letters at least this long, as starts and ends in `codes`: int64[segments, 2]."""
    unknown = np.flatnonzero(sequences.codes == sequences.alphabet.size)
    starts = np.sort(np.concatenate([sequences.offsets[:-1], unknown + 1]))
    ends = np.sort(np.concatenate([sequences.offsets[1:], unknown]))
    return np.column_stack([starts, ends])[ends - starts >= shortest]


def shuffled(sequences: Sequences, seed: int) -> Sequences:
    """A shuffle of each sequence. Unknown letters stay in place, and each segment between them is shuffled alone.

    A protein keeps its letters only: most of its 400 pairs occur once, and keeping them would keep its motifs.
    """
    codes, size = sequences.codes.copy(), sequences.alphabet.size
    starts, ends = known_runs(sequences, 2).T.copy()
    state = new_state(seed)
    if size > 4:
        _permute(codes, starts, ends, state)
    else:
        successors = np.empty(int((ends - starts).max(initial=0)), np.uint8)
        _walk(codes, starts, ends, successors, np.empty((4, size), np.int64), state)
    return replace(sequences, codes=codes, notes=(), truth=None)


@lean_kernel
def _permute(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, state: np.ndarray) -> None:
    for segment in range(len(starts)):
        _permute_segment(codes, starts[segment], ends[segment], state)


@inner_kernel
def _permute_segment(codes: np.ndarray, start: int, end: int, state: np.ndarray) -> None:
    for last in range(end - 1, start, -1):
        other = start + below(state, last - start + 1)
        codes[last], codes[other] = codes[other], codes[last]


@lean_kernel
def _walk(
    codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, successors: np.ndarray, work: np.ndarray, state: np.ndarray
) -> None:
    """The letters that follow letter a are `successors[first[a]:stop[a]]`."""
    first, stop, last_exit, rooted = work[0], work[1], work[2], work[3]
    for segment in range(len(starts)):
        start, end = starts[segment], ends[segment]
        if end - start < 4:
            continue
        for letter in range(4):
            stop[letter] = rooted[letter] = 0
        for position in range(start, end - 1):
            stop[codes[position]] += 1
        total = 0
        for letter in range(4):
            first[letter] = total
            total += stop[letter]
            stop[letter] = first[letter]
        for position in range(start, end - 1):
            successors[stop[codes[position]]] = codes[position + 1]
            stop[codes[position]] += 1

        rooted[codes[end - 1]] = 1
        for origin in range(4):
            letter = origin
            while not rooted[letter] and stop[letter] > first[letter]:
                last_exit[letter] = first[letter] + below(state, stop[letter] - first[letter])
                letter = np.int64(successors[last_exit[letter]])  # type: ignore[assignment]
            letter = origin
            while not rooted[letter] and stop[letter] > first[letter]:
                rooted[letter] = 1
                letter = np.int64(successors[last_exit[letter]])  # type: ignore[assignment]

        for letter in range(4):
            free = stop[letter]
            if letter != codes[end - 1] and free > first[letter]:
                free -= 1
                successors[free], successors[last_exit[letter]] = successors[last_exit[letter]], successors[free]
            _permute_segment(successors, first[letter], free, state)
        for position in range(start + 1, end):
            codes[position] = successors[first[codes[position - 1]]]
            first[codes[position - 1]] += 1
