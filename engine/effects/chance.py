"""How often a random variant would gain or lose a site so good, of any of the motifs.

Among independent letters, the expected number of such windows bounds that chance. A short motif that cannot reach a
p-value adds nothing to the number, so it does not weaken the test of the long ones (Tarone 1990). A real genome has
more sites, above all in repeats, so a p-value is raised to the fraction of its random SNPs that do as well.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from motifnest.engine.motifs.scan.matrix import ScoreMatrix

_SNP = 2  # changed letters, in its two alleles


@dataclass(frozen=True, eq=False)
class Chance:
    levels: np.ndarray  # every site p-value that a motif can reach, rising
    per_window: np.ndarray  # at each level: the motifs' summed chances that one window does as well
    overlapping: np.ndarray  # the same, with each motif counted once for each position of it but one
    decoys: np.ndarray = field(default_factory=lambda: np.ones(1))  # each random SNP's least bound, rising

    @classmethod
    def of(cls, matrices: Sequence[ScoreMatrix], allowed: Sequence[int]) -> "Chance":
        """`allowed` is the greatest deficit of each matrix's sites."""
        reached = [np.unique(matrix.p_values[: limit + 1]) for matrix, limit in zip(matrices, allowed, strict=True)]
        steps = np.concatenate([np.diff(each, prepend=0) for each in reached])
        overlaps = np.repeat([len(matrix.deficits) - 1 for matrix in matrices], list(map(len, reached)))
        levels = np.concatenate(reached)
        order = levels.argsort()
        return cls(levels[order], steps[order].cumsum(), (steps * overlaps)[order].cumsum())

    def calibrated(self, count: int, decoy: np.ndarray, site_p_values: np.ndarray) -> "Chance":
        """With the sites that `count` random SNPs gain or lose: each site's SNP, and its p-value."""
        least = np.ones(max(count, 1))
        np.minimum.at(least, decoy, self._bound(site_p_values, _SNP))
        return replace(self, decoys=np.sort(least))

    def corrected(self, site_p_values: np.ndarray, changed_letters: np.ndarray | int) -> np.ndarray:
        """The p-values among all motifs, strands and windows. `changed_letters` counts both alleles'."""
        bound = self._bound(site_p_values, changed_letters)
        as_good = self.decoys.searchsorted(bound, "right")
        # Two standard errors are added, as the random SNPs are only a sample.
        return np.maximum(bound, (as_good + 2 * np.sqrt(as_good)) / len(self.decoys)).clip(max=1)

    def called_fraction(self, level: float) -> float:
        """A bound on the fraction of random SNPs with a corrected p-value of at most `level`."""
        reached = self.corrected(self.levels, _SNP)
        return float(reached[reached <= level].max(initial=0))

    def loosest_called(self, level: float) -> float:
        """The greatest site p-value that any variant can be called with. A one-letter indel has the fewest windows."""
        return float(self.levels[self.corrected(self.levels, 1) <= level].max(initial=0))

    def _bound(self, site_p_values: np.ndarray, changed_letters: np.ndarray | int) -> np.ndarray:
        level = self.levels.searchsorted(site_p_values, "right") - 1
        return np.minimum(2 * (2 * self.overlapping[level] + changed_letters * self.per_window[level]), 1)
