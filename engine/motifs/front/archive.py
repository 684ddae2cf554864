"""An alignment holds a motif of every width. Offer them all to the archive, for little more than the cost of one."""

from typing import Any

import numpy as np

from motifnest.engine.motifs.front.objectives import Archive, shortfall
from motifnest.engine.motifs.front.packing import ABSENT, FRAME, PackedSequences
from motifnest.engine.motifs.front.tally import agreement, break_ties, count_sites, first_columns, lead
from motifnest.engine.runtime.jit import inner_kernel
from motifnest.engine.runtime.rng import below
from motifnest.engine.runtime.simd import maximum, minimum, popcount

NEAR_MISS = 3  # the matches that an empty cell's stand-in may lack


@inner_kernel
def minimum_total(archive: Archive, width: int, support: int) -> int:
    """What a motif needs to take a cell: a record, and sites that are more than half identical on average."""
    return maximum(archive.totals[width, support] + 1, support * (width // 2 + 1))


@inner_kernel
def archive_windows(
    packed: PackedSequences,
    archive: Archive,
    tally: np.ndarray,
    sums: np.ndarray,
    habitat: np.ndarray,
    state: np.ndarray,
) -> None:
    """Offer each window of a frame of 64 columns around the sites. `sums` is room for 65 running totals."""
    back = below(state, FRAME + 1 - habitat[0])
    for gene in range(1, len(habitat)):
        while habitat[gene] != ABSENT and packed.room[habitat[gene] - back] < back + habitat[0]:
            back -= 1
    span: Any = np.int64(FRAME)
    for gene in range(1, len(habitat)):
        if habitat[gene] != ABSENT:
            span = minimum(span, packed.room[habitat[gene] - back])
    support = count_sites(tally, packed.windows, habitat, back)
    if support < 2:
        return
    lead(tally, span)
    break_ties(tally)
    _running_totals(tally, sums)

    for width in range(packed.min_width, minimum(span, packed.max_width) + 1):
        required = minimum_total(archive, width, support)
        greatest = 0
        for offset in range(span - width + 1):
            greatest = maximum(greatest, sums[np.uint64(offset + width)] - sums[np.uint64(offset)])
        if greatest < required:
            continue
        for offset in range(span - width + 1):
            total = sums[offset + width] - sums[offset]
            if total < required:
                continue
            held = archive.totals[width, support]
            allowed = 0 if held > 0 else -held if held else NEAR_MISS
            columns = first_columns(width) << np.uint64(offset)
            lacking, gene = 0, 1
            while gene < len(habitat) and lacking <= allowed:
                if habitat[gene] != ABSENT:
                    lacking += shortfall(agreement(tally, packed.windows, habitat[gene] - back) & columns, width)
                gene += 1
            if lacking <= allowed and total > held:
                archive.totals[width, support] = -lacking if lacking else total
                archive.habitats[width, support, 0] = width
                for gene in range(1, len(habitat)):
                    start = ABSENT if habitat[gene] == ABSENT else habitat[gene] - back + offset
                    archive.habitats[width, support, gene] = start


@inner_kernel
def _running_totals(tally: np.ndarray, sums: np.ndarray) -> None:
    """Set `sums[j]` to the consensus letters' counts in the first j columns."""
    for column in range(FRAME + 1):
        sums[column] = 0
    for digit in range(len(tally) - 1):
        digits = np.uint64(0)
        for letter in range(tally.shape[1]):
            digits |= tally[-1, letter] & tally[digit, letter]
        for column in range(FRAME):
            sums[column + 1] += popcount(digits << np.uint64(FRAME - 1 - column)) << digit
