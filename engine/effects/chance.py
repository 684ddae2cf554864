"""How often a variant in background sequence would meet a site so good, of any of the motifs.

The expected number of such windows bounds that chance. A short motif that cannot reach a p-value adds nothing to the
number, so it does not weaken the test of the long ones (Tarone 1990).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motifnest.engine.motifs.scan.matrix import ScoreMatrix


@dataclass(frozen=True, eq=False)
class Chance:
    levels: np.ndarray  # every site p-value that a motif can reach, rising
    per_window: np.ndarray  # at each level: the motifs' summed chances that one window does as well
    overlapping: np.ndarray  # the same, with each motif counted once for each position of it but one

    @classmethod
    def of(cls, matrices: Sequence[ScoreMatrix], allowed: Sequence[int]) -> "Chance":
        """`allowed` is the greatest deficit of each matrix's sites."""
        reached = [np.unique(matrix.p_values[: limit + 1]) for matrix, limit in zip(matrices, allowed, strict=True)]
        steps = np.concatenate([np.diff(each, prepend=0) for each in reached])
        overlaps = np.repeat([len(matrix.deficits) - 1 for matrix in matrices], list(map(len, reached)))
        levels = np.concatenate(reached)
        order = levels.argsort()
        return cls(levels[order], steps[order].cumsum(), (steps * overlaps)[order].cumsum())

    def corrected(self, site_p_values: np.ndarray, changed_letters: np.ndarray | int) -> np.ndarray:
        """The p-values among all motifs, strands and windows. `changed_letters` counts both alleles': 2 for a SNP."""
        level = self.levels.searchsorted(site_p_values, "right") - 1
        return np.minimum(2 * (2 * self.overlapping[level] + changed_letters * self.per_window[level]), 1)

    def called_fraction(self, level: float) -> float:
        """A bound on the fraction of background SNPs with a corrected p-value of at most `level`."""
        reached = self.corrected(self.levels, 2)
        return float(reached[reached <= level].max(initial=0))
