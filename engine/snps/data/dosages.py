"""Genotype calls from a study of either calls or dosages."""

import numpy as np

from motifnest.engine.snps.data.genotypes import MISSING, Genotypes
from motifnest.engine.snps.data.study import Study

_INSPECTED_VALUES = 200_000
_SNPS_PER_BLOCK = 512


def has_genotypes(study: Study) -> bool:
    """Whether the study holds calls or dosages. Dosages run from 0 to 2 and gather at whole numbers."""
    if study.values is None:
        return True
    some = study.values[:: 1 + study.values.size // _INSPECTED_VALUES]
    some = some[np.isfinite(some)]
    if not len(some) or some.min() < -0.01 or not 1.5 < some.max() <= 2.01:
        return False
    return bool(np.abs(some - some.round()).mean() < 0.22 or any(study.markers.counted))


def hard_calls(study: Study, snps: np.ndarray) -> Genotypes:
    """The calls of some SNPs. A dosage becomes the nearest call."""
    if study.genotypes is not None:
        return study.genotypes.take_snps(snps)
    assert study.values is not None
    blocks = (study.values[each] for each in np.array_split(snps, 1 + len(snps) // _SNPS_PER_BLOCK))
    calls = (np.where(np.isfinite(each), each.clip(0, 2).round(), MISSING).astype(np.int8) for each in blocks)
    return Genotypes.from_blocks(calls, len(study.samples))
