"""Sequences packed for the kernels: a window of up to 64 letters is one machine word per letter.

A habitat is the paper's Table 2 as int64[1 + sequences]: the width, then a packed position for each sequence.
"""

from typing import NamedTuple

import numpy as np

from motifnest.engine.motifs.sequences import Sequences, complement
from motifnest.engine.runtime.errors import InputError

FRAME = 64
ABSENT = -1  # the start of a sequence that has no site


class PackedSequences(NamedTuple):
    """Each sequence, then its reverse complement if both strands count, with an unknown letter after each."""

    windows: np.ndarray  # uint64[letters, positions]; bit j is set where that letter stands j positions further on
    bits: np.ndarray  # uint64[2 or 5, positions]: the same for each bit of a letter's code, which a scan reads faster
    room: np.ndarray  # int64[positions]: the known letters in a row from each position, or minus the unknown ones
    bounds: np.ndarray  # int64[sequences + 1]: where each sequence begins
    min_width: int
    max_width: int


def pack(sequences: Sequences, both_strands: bool, min_width: int, max_width: int) -> PackedSequences:
    size = sequences.alphabet.size
    gap = np.full(FRAME, size, np.uint8)
    pieces = [gap]
    for index in range(len(sequences)):
        pieces += [sequences[index], gap[:1]]
        if both_strands:
            pieces += [complement(sequences[index][::-1]), gap[:1]]
    codes = np.concatenate([*pieces, gap])

    windows = _as_windows(codes == np.arange(size, dtype=np.uint8)[:, None])
    bits = _as_windows(codes >> np.arange((size - 1).bit_length(), dtype=np.uint8)[:, None] & 1)
    known = codes < size
    ends = np.flatnonzero(np.append(known[1:] != known[:-1], True)) + 1
    run = np.repeat(ends, np.diff(ends, prepend=0)) - np.arange(len(codes))
    bounds = FRAME + (sequences.offsets + np.arange(len(sequences) + 1)) * (1 + both_strands)
    room = np.where(known, run, -run)
    widest = max(0, int(np.sort(np.maximum.reduceat(room, bounds[:-1]))[-2]))
    if widest < min_width:
        raise InputError(
            f"A front needs two sequences with {min_width} known letters in a row, and no two have more than {widest}. "
            "Use longer sequences, or lower the minimum width."
        )
    return PackedSequences(windows, bits, room, bounds, min_width, min(max_width, widest))


def _as_windows(flags: np.ndarray) -> np.ndarray:
    """At each position of each row, the next 64 flags as one word."""
    windows = flags.astype(np.uint64)
    for row in windows:
        for step in (1, 2, 4, 8, 16, 32):
            row[:-step] |= row[step:] << np.uint64(step)
    return windows


def on_forward_strand(
    packed: PackedSequences, lengths: np.ndarray, habitats: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each habitat's starts on the forward strands (-1 for no site), and which of its sites are reversed."""
    width, genes = habitats[:, :1], habitats[:, 1:]
    start = genes - packed.bounds[:-1]
    reverse = start > lengths
    start = np.where(reverse, 2 * lengths + 1 - start - width, start)
    return np.where(genes == ABSENT, -1, start).astype(np.int32), reverse
