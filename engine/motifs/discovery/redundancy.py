"""What would pass for a motif and is none: sequences given twice, and tandem repeats."""

import numpy as np

from motifnest.engine.motifs.repeats import NUCLEOTIDE_RUNS, PROTEIN_RUNS, tandem_repeats
from motifnest.engine.motifs.sequences import Sequences, Sites


def on_every_copy(sites: Sites, distinct_index: np.ndarray) -> Sites:
    """Sites found on the distinct sequences, on all sequences. Sequence i is distinct sequence `distinct_index[i]`."""
    order = np.lexsort((sites.start, sites.sequence))
    first, stop = (np.searchsorted(sites.sequence[order], distinct_index, side) for side in ("left", "right"))
    sequence = np.repeat(np.arange(len(distinct_index)), stop - first)
    chosen = order[np.arange(len(sequence)) + (stop - np.cumsum(stop - first))[sequence]]
    return Sites.of(sequence, sites.start[chosen], (sites.end - sites.start)[chosen], sites.reverse[chosen])


def mask_tandem_repeats(sequences: Sequences) -> Sequences:
    """The sequences with the letters of long, perfect tandem repeats made unknown."""
    return sequences.without(
        tandem_repeats(sequences, NUCLEOTIDE_RUNS if sequences.alphabet.size == 4 else PROTEIN_RUNS)
    )
