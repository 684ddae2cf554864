"""What a search is asked, and what it hands back."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from motifnest.engine.motifs.centrality import Centrality
from motifnest.engine.motifs.discovery.similarity import is_simple_repeat
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.motifs.significance import LEVEL

CENTRAL_FOLD = 1.15
SMALL_SET = (150, 100_000)  # the most sequences, and the most letters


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
    own_organism: bool = False  # whether the known motifs are those of the sequences' organism group
    keep_repeats: bool = False  # whether a segment that copies an earlier one is evidence of its own
    copies: np.ndarray | None = None  # bool for each letter: whether its sites are listed without being evidence

    @cached_property
    def counted(self) -> Sequences:
        """The sequences with only the letters that are evidence."""
        return self.sequences if self.copies is None else self.sequences.without(self.copies)

    @property
    def large(self) -> bool:
        return len(self.sequences) > SMALL_SET[0] or len(self.sequences.codes) > SMALL_SET[1]


@dataclass(frozen=True, eq=False)
class Candidate:
    counts: np.ndarray  # float64[width, letters]; no row sums to 0
    sites: Sites  # on the question's sequences, as wide as the counts
    log_p: float  # the natural logarithm of a p-value that accounts for the search; at most 0
    guide: str = ""  # the name of the known motif that led to it, if it does not stand without one
    in_long_repeat: bool = False  # whether its sites are parts of one long element, such as Alu
    evidence: float = 0.0  # nats for it in all of the sequences, by which one search's candidates are ranked
    centrality: Centrality | None = None
    strand_biased: bool = False
    specific: bool = False  # whether a control, or the position or strand of its sites, shows it to be no ordinary DNA
    explained_by: str = ""

    @property
    def log10_central(self) -> float:
        """The test of centrality, unless the excess is so slight that the ends of short reads could give it."""
        test = self.centrality
        return test.log10_p if test and test.inside >= CENTRAL_FOLD * test.expected else 0.0

    @property
    def central_evidence(self) -> float:
        """The nats that central sites add. A faint tendency adds none, so that noise reorders nothing."""
        return -self.log10_central * math.log(10) if self.log10_central <= -2 else 0.0

    @property
    def significant(self) -> bool:
        return self.log_p <= math.log(LEVEL)

    @property
    def is_repeat(self) -> bool:
        return self.in_long_repeat or is_simple_repeat(self.counts)

    @property
    def is_incidental(self) -> bool:
        """Whether it is a repeat with no sign of being what is bound."""
        return not self.specific and self.is_repeat

    def reversed(self) -> "Candidate":
        sites = replace(self.sites, reverse=~self.sites.reverse)
        return replace(self, counts=self.counts[::-1, ::-1].copy(), sites=sites)
