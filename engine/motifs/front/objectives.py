"""The three objectives (section 2 of the paper), and the archive of the best motif of each width and support."""

from typing import NamedTuple

import numpy as np

from motifnest.engine.motifs.front.packing import ABSENT, PackedSequences
from motifnest.engine.motifs.front.settings import WIDEST
from motifnest.engine.motifs.front.tally import REMOVE, agreement, break_ties, count_site, count_sites, lead
from motifnest.engine.runtime.jit import inner_kernel, lean_kernel
from motifnest.engine.runtime.simd import maximum, minimum, popcount


class Archive(NamedTuple):
    """A motif's total is the sum of its columns' greatest counts, so its similarity is total / (width * support).

    An empty cell has a total of 0. A negative total marks a near miss, whose sites lack that many matches in all.
    """

    totals: np.ndarray  # int32[width, support]
    habitats: np.ndarray  # int32[width, support, genes]


@inner_kernel
def clamp(bounds: np.ndarray, min_width: int, max_width: int, habitat: np.ndarray) -> None:
    """Bring the width into its range, and each site into its sequence."""
    habitat[0] = minimum(maximum(habitat[0], min_width), max_width)
    for gene in range(1, len(habitat)):
        if habitat[gene] != ABSENT:
            habitat[gene] = maximum(minimum(habitat[gene], bounds[gene] - 1 - habitat[0]), bounds[gene - 1])


@inner_kernel
def copy_known(room: np.ndarray, habitat: np.ndarray, copy: np.ndarray) -> None:
    """Copy a habitat without the sites that cover an unknown letter."""
    copy[0] = habitat[0]
    for gene in range(1, len(habitat)):
        copy[gene] = habitat[gene] if habitat[gene] != ABSENT and room[habitat[gene]] >= habitat[0] else ABSENT


@inner_kernel
def shortfall(matching: np.uint64, width: int) -> int:
    """The matches that a site lacks to be more than half identical to the consensus."""
    return maximum(0, width // 2 + 1 - popcount(matching))


@lean_kernel
def score(
    packed: PackedSequences,
    archive: Archive,
    tally: np.ndarray,
    kept: np.ndarray,
    habitats: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Give each habitat's width / 60, support / sequences and similarity, and offer its motif to the archive.

    A habitat with fewer than two supporting sites is left with its zeros.
    """
    for index in range(len(habitats)):
        clamp(packed.bounds, packed.min_width, packed.max_width, habitats[index])
        copy_known(packed.room, habitats[index], kept)
        width = kept[0]
        support = count_sites(tally, packed.windows, kept, np.int64(0))
        counted = total = 0
        while support >= 2 and support != counted:
            counted = support
            total = lead(tally, width)
            break_ties(tally)
            for gene in range(1, len(kept)):
                start = kept[gene]
                if start != ABSENT and shortfall(agreement(tally, packed.windows, start), width):
                    count_site(tally, packed.windows, start, REMOVE)
                    kept[gene] = ABSENT
                    support -= 1
        if support >= 2:
            scores[index, 0] = width / WIDEST
            scores[index, 1] = support / (len(kept) - 1)
            scores[index, 2] = total / (width * support)  # equation 1
            if total > archive.totals[width, support]:
                archive.totals[width, support] = total
                for gene in range(len(kept)):
                    archive.habitats[width, support, gene] = kept[gene]
