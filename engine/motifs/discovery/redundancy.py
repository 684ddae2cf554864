"""What would pass for a motif and is none: sequences given twice, and tandem repeats."""

from dataclasses import replace

import numpy as np

from motifnest.engine.motifs.sequences import Sequences, Sites

# For each period, how many letters in a row must equal the letter one period before. Chance gives under one such
# run in a million letters.
NUCLEOTIDE_RUNS = {1: 11, 2: 11, 3: 12, 4: 12, 5: 15, 6: 18}
PROTEIN_RUNS = {1: 6, 2: 7, 3: 9}


def on_every_copy(sites: Sites, distinct_index: np.ndarray) -> Sites:
    """Sites found on the distinct sequences, on all sequences. Sequence i is distinct sequence `distinct_index[i]`."""
    order = np.lexsort((sites.start, sites.sequence))
    first, stop = (np.searchsorted(sites.sequence[order], distinct_index, side) for side in ("left", "right"))
    sequence = np.repeat(np.arange(len(distinct_index)), stop - first)
    chosen = order[np.arange(len(sequence)) + (stop - np.cumsum(stop - first))[sequence]]
    return Sites.of(sequence, sites.start[chosen], (sites.end - sites.start)[chosen], sites.reverse[chosen])


def mask_tandem_repeats(sequences: Sequences) -> Sequences:
    """The sequences with the letters of long, perfect tandem repeats made unknown."""
    codes, unknown = sequences.codes, sequences.alphabet.size
    masked = codes.copy()
    for period, run in (NUCLEOTIDE_RUNS if unknown == 4 else PROTEIN_RUNS).items():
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
            masked[starts + position] = unknown
    return replace(sequences, codes=masked)
