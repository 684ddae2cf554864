"""What a control is matched in: GC content, CpG density, repeat content and length."""

import numpy as np

from motifnest.engine.formats.genomes.letters import REPEAT, UNKNOWN

GC, CPG, REPEATS, LENGTH, UNKNOWNS = range(5)


def composition(letters: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """float32[5, sequences] for sequences that lie end to end, with REPEAT added to each soft-masked letter.

    The rows are the fraction of G and C, the square root of the CpG density, the soft-masked fraction, log2 of the
    length, and the fraction of unknown letters.
    """
    codes, ends = letters & REPEAT - 1, lengths.cumsum()
    starts, is_c, is_g = ends - lengths, codes == 1, codes == 2
    kinds = is_c | is_g, letters >= REPEAT, codes == UNKNOWN
    strong, masked, unknown = (_count(flags, starts, ends) for flags in kinds)
    cpg = _count(is_c[:-1] & is_g[1:], starts, np.maximum(starts, ends - 1))
    known = np.maximum(1, lengths - unknown)
    rows = strong / known, np.sqrt(cpg / known), masked / lengths, np.log2(lengths), unknown / lengths
    return np.array(rows, np.float32)


def _count(flags: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """How many flags are set between each start and end. They are summed 64 at a time."""
    packed = np.packbits(flags, bitorder="little")
    words = np.pad(packed, (0, 16 - len(packed) % 8)).view("<u8")
    word, bit = np.divmod(np.stack([starts, ends]), 64)
    before = np.bitwise_count(words).cumsum(dtype=np.int64)[word]
    before -= np.bitwise_count(words[word] >> bit.astype(np.uint64))
    return before[1] - before[0]
