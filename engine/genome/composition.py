"""What a control is matched in: GC content, CpG density, repeat content and length."""

import numpy as np

from motifnest.engine.formats.genomes.letters import REPEAT, UNKNOWN
from motifnest.engine.runtime.jit import lean_kernel

GC, CPG, REPEATS, LENGTH, UNKNOWNS = range(5)


def composition(letters: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """float32[5, sequences] for sequences that lie end to end, with REPEAT added to each soft-masked letter.

    The rows are the fraction of G and C, the square root of the CpG density, the soft-masked fraction, log2 of the
    length, and the fraction of unknown letters.
    """
    counts = np.zeros((4, len(lengths)), np.int64)
    _count(letters, np.append(0, lengths.cumsum()), counts)
    strong, cpg, masked, unknown = counts
    known = np.maximum(1, lengths - unknown)
    rows = strong / known, np.sqrt(cpg / known), masked / lengths, np.log2(lengths), unknown / lengths
    return np.array(rows, np.float32)


@lean_kernel
def _count(letters: np.ndarray, offsets: np.ndarray, counts: np.ndarray) -> None:
    for index in range(len(offsets) - 1):
        own = letters[offsets[index] : offsets[index + 1]]
        strong = cpg = masked = unknown = 0
        for position in range(len(own)):
            code = own[position] & (REPEAT - 1)
            strong += (code == 1) | (code == 2)
            masked += own[position] >= REPEAT
            unknown += code == UNKNOWN
        for position in range(len(own) - 1):
            cpg += (own[position] & (REPEAT - 1) == 1) & (own[position + 1] & (REPEAT - 1) == 2)
        counts[0, index], counts[1, index], counts[2, index], counts[3, index] = strong, cpg, masked, unknown
