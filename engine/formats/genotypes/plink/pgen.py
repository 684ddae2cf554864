"""PLINK 2's .pgen file, which Pgenlib reads."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from motifnest.engine.formats.genotypes.cohort import MAX_VALUES, Cohort, check_size
from motifnest.engine.formats.genotypes.planes import SnpBlocks
from motifnest.engine.formats.genotypes.plink.lists import VariantList, read_pedigree, read_variant_list, with_pedigree
from motifnest.engine.formats.genotypes.variants import MULTI_ALLELIC
from motifnest.engine.formats.on_disk import on_disk
from motifnest.engine.formats.source import Source, name_of
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.snps.data.genotypes import MISSING, Genotypes

_CALLS_PER_BLOCK = 2**18


def read_pgen(pgen: Source, pvar: Source, psam: Source, keep_failed: bool = False) -> Cohort:
    """Calls count ALT. Dosages are kept where the study is small enough for them, and else PLINK's hard calls."""
    name = name_of(pgen)
    try:
        import pgenlib
    except ImportError as error:
        raise InputError(
            f"{name} needs Pgenlib, which has no build for Windows. Convert it with plink2 --make-bed."
        ) from error
    pedigree, variants = read_pedigree(psam), read_variant_list(pvar, keep_failed=keep_failed)
    samples = len(pedigree["IID"])
    check_size(name, len(variants.markers.ids), samples)
    offsets = np.concatenate([[0], np.cumsum(variants.alleles)]).astype(np.uintp)
    with on_disk(pgen) as path:
        try:
            with pgenlib.PgenReader(os.fsencode(path), samples, len(variants.kept), allele_idx_offsets=offsets) as file:
                data, counted = _read(file, variants, samples)
        except RuntimeError as error:
            raise InputError(
                f"{name} cannot be read with the {samples:,} samples of {name_of(psam)} and the {len(variants.kept):,} "
                f"variants of {name_of(pvar)}. Copy the three files again, from one PLINK run."
            ) from error
    return with_pedigree(name, pedigree, replace(variants.markers, counted=counted), data, variants.tallies)


def _read(file: Any, variants: VariantList, samples: int) -> tuple[Genotypes | np.ndarray, tuple[str, ...]]:
    """The calls or dosages of the kept variants, and the allele that each counts."""
    kept, counted = np.flatnonzero(variants.kept).astype(np.uint32), list(variants.markers.counted)
    large, step = len(kept) * samples > MAX_VALUES, max(64, _CALLS_PER_BLOCK // samples)
    planes = np.empty((2, -(-samples // 64), len(kept) * large), np.uint64)
    blocks = SnpBlocks(samples, variants.tallies)
    for first in range(0, len(kept), step):
        snps = kept[first : first + step]
        calls = np.empty((len(snps), samples), np.int8)
        file.read_list(snps, calls)
        dosages = np.empty((0 if large else len(snps), samples), np.float32)
        if not large:
            file.read_dosages_list(snps, dosages)
        for row in np.flatnonzero(variants.alleles[snps] > 2).tolist():
            calls[row], allele = _commonest_alt(file, int(snps[row]), samples)
            dosages[row : row + 1] = calls[row]
            counted[first + row] = counted[first + row].split(",")[allele - 1]
            variants.tallies[MULTI_ALLELIC] += 1
        if large:
            planes[:, :, first : first + step] = Genotypes.from_calls(calls).planes
        else:
            blocks.add(
                Genotypes.from_calls(calls) if (dosages == calls).all() else np.where(dosages < 0, np.nan, dosages)
            )
    return Genotypes(planes, samples) if large else blocks.joined(), tuple(counted)


def _commonest_alt(file: Any, snp: int, samples: int) -> tuple[np.ndarray, int]:
    """The calls of REF and the ALT with most carriers, and its number."""
    pairs = np.empty((samples, 2), np.int32)
    file.read_alleles(snp, pairs.reshape(-1))
    carried = np.concatenate([pairs[:, 0], pairs[pairs[:, 0] != pairs[:, 1], 1]])
    allele = int(np.bincount(carried[carried > 0], minlength=2)[1:].argmax()) + 1
    return np.where(np.isin(pairs, (0, allele)).all(axis=1), (pairs == allele).sum(axis=1), MISSING), allele
