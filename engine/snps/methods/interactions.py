"""The pairs of SNPs that `auto` admits to its panel."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from motifnest.engine.runtime.tasks import Progress
from motifnest.engine.snps.data.counts import best_first
from motifnest.engine.snps.filters.cmim import mutual_information
from motifnest.engine.snps.filters.pairs import pair_scan
from motifnest.engine.snps.methods.training import Training
from motifnest.engine.snps.models.encoding import CELLS, fit_coding
from motifnest.engine.snps.models.shrinkage import class_contrasts

SIGNIFICANCE = 0.02  # after Bonferroni's correction
SCREENED = 4000  # SNPs
_CANDIDATES = 100


@dataclass(frozen=True, eq=False)
class Interactions:
    p_values: dict[tuple[int, int], float]
    scanned: int  # SNPs

    @property
    def snps(self) -> np.ndarray:
        return np.array(list(dict.fromkeys(snp for pair in self.p_values for snp in pair)), np.int64)

    @property
    def positions(self) -> np.ndarray:
        """int64[pairs, 2]: positions in `snps`."""
        snps = self.snps.tolist()
        return np.array([[snps.index(snp) for snp in pair] for pair in self.p_values], np.int64).reshape(-1, 2)


def find_interactions(training: Training, most_snps: int, progress: Progress) -> Interactions:
    """Scan all pairs of SNPs, or above `most_snps`, of the SCREENED ones that tell most alone.

    A pair that survives the correction is no accident of this training set, so inner folds need not find it again.
    """
    snps = np.flatnonzero(training.eligible)
    if min(len(snps), most_snps) < 2:
        return Interactions({}, 0)
    if len(snps) > most_snps:
        snps = snps[best_first(mutual_information(training.genotypes, training.labels)[snps], min(most_snps, SCREENED))]
    scan = pair_scan(training.genotypes, training.labels, _CANDIDATES, snps=snps, progress=progress)

    admitted: dict[tuple[int, int], float] = {}
    targets = class_contrasts(training.classes)[training.classes]
    for pair, p_value in zip(scan.snps, scan.p_values * scan.tested, strict=True):
        if p_value > SIGNIFICANCE:
            continue
        # Linked SNPs repeat a pair many times over. A copy explains nothing that the first has left.
        values = training.values(pair)
        cells = fit_coding("mean", values, training.genotyped, np.array([[0, 1]])).training_columns(values)[:, 2:]
        fitted = cells @ np.linalg.lstsq(cells, targets, rcond=1e-4)[0]
        statistic = np.square(fitted).sum() / max(np.square(targets).mean(), 1e-9)
        if not admitted or chdtrc((CELLS - 1) * targets.shape[1], statistic) * scan.tested < 1:
            admitted[int(pair[0]), int(pair[1])] = float(p_value)
            targets = targets - fitted
    return Interactions(admitted, len(snps))
