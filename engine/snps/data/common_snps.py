"""The SNPs from which kinship and ancestry are estimated."""

from dataclasses import dataclass

import numpy as np

from motifnest.engine.snps.data.chromosomes import Inheritance
from motifnest.engine.snps.data.dosages import hard_calls, has_genotypes
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.qc import evenly_spaced, minor_allele_frequency, missing_rate, pooled_counts
from motifnest.engine.snps.data.study import Markers, Study

_MAX_SNPS = 16_384
_MIN_FREQUENCY = 0.02
_MAX_MISSING = 0.5


@dataclass(frozen=True, eq=False)
class CommonSnps:
    """Common autosomal SNPs, spread over the genome and in its order."""

    snps: np.ndarray  # indices into the study's markers
    genotypes: Genotypes

    def at_most(self, limit: int) -> "CommonSnps":
        kept = evenly_spaced(len(self.snps), limit)
        return self if len(kept) == len(self.snps) else CommonSnps(self.snps[kept], self.genotypes.take_snps(kept))


def common_snps(study: Study, inherited: Inheritance) -> CommonSnps | None:
    """None for a study of intensities or the like, or with no such SNP."""
    autosomal = np.flatnonzero(inherited.autosomal)
    if not len(autosomal) or not has_genotypes(study):
        return None
    candidates = autosomal[evenly_spaced(len(autosomal), (4 if study.genotypes else 1) * _MAX_SNPS)]
    candidates = candidates[_genome_order(study.markers, candidates)]
    genotypes = hard_calls(study, candidates)
    counts = pooled_counts(genotypes)
    kept = np.flatnonzero(
        (minor_allele_frequency(counts) >= _MIN_FREQUENCY) & (missing_rate(counts, genotypes.samples) <= _MAX_MISSING)
    )
    if not len(kept):
        return None
    kept = kept[evenly_spaced(len(kept), _MAX_SNPS)]
    return CommonSnps(candidates[kept], genotypes.take_snps(kept))


def _genome_order(markers: Markers, snps: np.ndarray) -> np.ndarray:
    """By position, with the chromosomes in the order that the file meets them. With no map, the file's order stands."""
    numbers: dict[str, int] = {}
    names = map(markers.chromosomes.__getitem__, snps.tolist()) if markers.chromosomes else [""] * len(snps)
    chromosomes = np.array([numbers.setdefault(name, len(numbers)) for name in names])
    return np.lexsort((snps if markers.positions is None else markers.positions[snps], chromosomes))
