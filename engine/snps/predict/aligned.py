"""New samples' values, read as a model's study was coded."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.qc import pooled_counts
from motifnest.engine.snps.data.study import Markers, Study
from motifnest.engine.snps.predict.matching import Matches, match_snps
from motifnest.engine.snps.predict.strands import resolve_strands

_VALUES_PER_BLOCK = 2**22


@dataclass(frozen=True, eq=False)
class Aligned:
    study: Study
    matches: Matches

    def totals(self) -> tuple[np.ndarray, np.ndarray]:
        """For each wanted SNP: the sum of its values, and how many samples have one."""
        found = self.matches.found
        sums, called = np.zeros((2, len(found)))
        columns = self.matches.columns[found]
        if self.study.genotypes is not None:
            counts = pooled_counts(self.study.genotypes)[:, columns]
            sums[found], called[found] = counts[1] + 2 * counts[2], counts.sum(axis=0)
        else:
            assert self.study.values is not None
            known = np.isfinite(self.study.values)
            sums[found] = self.study.values.sum(axis=1, dtype=float, where=known)[columns]
            called[found] = known.sum(axis=1)[columns]
        return np.where(self.matches.swapped, 2 * called - sums, sums), called

    def blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """Runs of samples, each with its float32[samples, wanted SNPs]. NaN is missing."""
        matches, samples = self.matches, len(self.study.samples)
        columns = matches.columns.clip(0)
        step = 64 * int(np.clip(_VALUES_PER_BLOCK // 64 // len(columns), 1, 16))
        for first in range(0, samples, step):
            rows = slice(first, min(first + step, samples))
            if self.study.genotypes is not None:
                planes = self.study.genotypes.planes[:, first // 64 : (first + step) // 64]
                calls = Genotypes(planes, rows.stop - first).calls(columns)
                values = np.where(calls < 0, np.float32(np.nan), calls)
            else:
                assert self.study.values is not None
                values = self.study.values[columns, rows]
                values[np.isinf(values)] = np.nan
            values[matches.swapped] = 2 - values[matches.swapped]
            values[~matches.found] = np.nan
            yield rows, values.T


def align(study: Study, *wanted: tuple[Markers, np.ndarray]) -> list[Aligned]:
    """Find each set of SNPs, given with its allele frequencies. The sets pool what they show of the strand."""
    parts = [match_snps(markers, study.markers) for markers, _ in wanted]
    pooled = Matches(*map(np.concatenate, zip(*(vars(each).values() for each in parts), strict=True)))
    if pooled.palindromic.any():
        frequencies = np.concatenate([each for _, each in wanted])
        pooled = resolve_strands(pooled, frequencies, *Aligned(study, pooled).totals())
    ends = np.cumsum([len(markers.ids) for markers, _ in wanted])[:-1]
    fields = [np.split(each, ends) for each in vars(pooled).values()]
    return [Aligned(study, Matches(*each)) for each in zip(*fields, strict=True)]
