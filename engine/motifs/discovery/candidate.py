"""What a search is asked, and what it hands back."""

import math
from dataclasses import dataclass

import numpy as np

from motifnest.engine.motifs.discovery.similarity import is_simple_repeat
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.motifs.significance import LEVEL


@dataclass(frozen=True, eq=False)
class Question:
    """The data and the settings of a search, with every `auto` decided."""

    sequences: Sequences  # no two identical
    control: Sequences | None
    count: int
    min_width: int  # some sequence is at least this long
    max_width: int
    both_strands: bool
    any_number: bool  # whether a sequence may hold several sites of one motif
    seed: int
    known: tuple[Motif, ...] = ()  # motifs that a search may expect; none of them comes from these sequences
    keep_repeats: bool = False  # whether a segment that copies an earlier one is evidence of its own


@dataclass(frozen=True, eq=False)
class Candidate:
    counts: np.ndarray  # float64[width, letters]; no row sums to 0
    sites: Sites  # on the question's sequences, as wide as the counts
    log_p: float  # the natural logarithm of a p-value that accounts for the search; at most 0
    guide: str = ""  # the name of the known motif that led to it, if it does not stand without one
    in_long_repeat: bool = False  # whether its sites are parts of one long element, such as Alu

    @property
    def significant(self) -> bool:
        return self.log_p <= math.log(LEVEL)

    @property
    def is_repeat(self) -> bool:
        return self.in_long_repeat or is_simple_repeat(self.counts)
