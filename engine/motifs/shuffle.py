"""Controls made from the data: each sequence shuffled so that it keeps its own dinucleotides, or its codons.

A sequence is a walk over a graph whose edges are its dinucleotides, and a shuffle is another Eulerian walk over
that graph (Altschul and Erickson 1985). Wilson's algorithm draws the edges by which the walk last leaves each
node, so that every shuffle is equally likely.
"""

from dataclasses import replace

import numpy as np

from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.runtime.jit import inner_kernel, lean_kernel
from motifnest.engine.runtime.rng import below, new_state

LONGEST_PIECE = 250  # letters over which composition is taken to be even


def known_runs(sequences: Sequences, shortest: int) -> np.ndarray:
    """The segments of known letters at least this long, as starts and ends in `codes`: int64[segments, 2]."""
    known = np.zeros(len(sequences.codes) + 2, bool)
    np.less(sequences.codes, sequences.alphabet.size, out=known[1:-1])
    edges, borders = np.flatnonzero(known[1:] != known[:-1]), sequences.offsets
    borders = borders[known[borders] & known[borders + 1]]
    starts, ends = (np.sort(np.append(each, borders), kind="stable") for each in (edges[::2], edges[1::2]))
    return np.column_stack([starts, ends])[ends - starts >= shortest]


def cut(bounds: np.ndarray, longest: int = LONGEST_PIECE) -> np.ndarray:
    """Each segment in equal pieces. Their number is odd, which spares the middle, where a peak has its site."""
    lengths = bounds[:, 1] - bounds[:, 0]
    counts = -(-lengths // longest) | 1
    owner = np.repeat(np.arange(len(bounds)), counts)
    number = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    return bounds[owner, :1] + (number[:, None] + [0, 1]) * lengths[owner, None] // counts[owner, None]


def shuffled(sequences: Sequences, seed: int, order: int = 1, period: int = 1) -> Sequences:
    """A shuffle of each sequence. Unknown letters stay in place, and each segment between them is shuffled alone.

    It keeps the words of `order + 1` letters, which is 2 or 3, in each of `period` reading frames.
    A protein keeps its letters only: most of its 400 pairs occur once, and keeping them would keep its motifs.
    """
    codes, size = sequences.codes.copy(), sequences.alphabet.size
    starts, ends = known_runs(sequences, 2).T.copy()
    state = new_state(seed)
    if size > 4:
        _permute(codes, starts, ends, state)
    else:
        successors = np.empty(int((ends - starts).max(initial=0)), np.uint8)
        _walk(codes, starts, ends, order, period, successors, np.zeros((5, period * 4**order), np.int64), state)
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
    codes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    order: int,
    period: int,
    successors: np.ndarray,
    work: np.ndarray,
    state: np.ndarray,
) -> None:
    """A node is a frame and the last `order` letters. Those after node a are `successors[first[a]:stop[a]]`."""
    counts, first, stop, last_exit, rooted = work[0], work[1], work[2], work[3], work[4]
    nodes, words = len(first), 1 << 2 * order
    for segment in range(len(starts)):
        start, end = starts[segment] + order - 1, ends[segment] - 1
        if end - start < 3:
            continue
        word, frame = codes[starts[segment]] + 0, 0
        for position in range(start, end + 1):
            word = (word << 2 | codes[position]) & words - 1
            codes[position] = frame + word
            counts[frame + word] += position < end
            frame = frame + words if frame + words < nodes else 0
        total = 0
        for node in range(nodes):
            first[node] = stop[node] = total
            total += counts[node]
            rooted[node], counts[node], last_exit[node] = counts[node] == 0, 0, -1
        for position in range(start, end):
            successors[stop[codes[position]]] = codes[position + 1]
            stop[codes[position]] += 1

        rooted[codes[end]] = 1
        for origin in range(nodes):
            reached = origin
            while not rooted[reached]:
                last_exit[reached] = first[reached] + below(state, stop[reached] - first[reached])
                reached = successors[last_exit[reached]]
            reached = origin
            while not rooted[reached]:
                rooted[reached] = 1
                reached = successors[last_exit[reached]]

        for node in range(nodes):
            free, last = stop[node], last_exit[node]
            if last >= 0:
                free -= 1
                successors[free], successors[last] = successors[last], successors[free]
            _permute_segment(successors, first[node], free, state)
        letter = codes[start]
        for position in range(start, end + 1):
            codes[position] = letter & 3
            first[letter] += 1
            letter = successors[first[letter] - 1]
