"""One cohort from all of a study's files of genotypes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from motifnest.engine.formats.genotypes.cohort import Cohort, Roles, spelled_out
from motifnest.engine.formats.genotypes.file_sets import grouped, suffix_of
from motifnest.engine.formats.genotypes.merging import merged
from motifnest.engine.formats.genotypes.plink.bed import read_plink_binary
from motifnest.engine.formats.genotypes.plink.pgen import read_pgen
from motifnest.engine.formats.source import Source, name_of
from motifnest.engine.runtime.errors import InputError

_BINARY = {".bed": read_plink_binary, ".pgen": read_pgen}


def read_genotypes(sources: Sequence[Source], roles: Roles, keep_failed: bool = False) -> Cohort:
    if not sources:
        raise InputError("No genotype file was given. Choose one.")
    cohort = merged(_cohorts(iter(grouped(sources)), roles, keep_failed))
    notes = (f"{each}." for each in spelled_out(cohort.tallies))
    return replace(cohort, notes=(*cohort.notes, *notes))


def _cohorts(sets: Iterator[list[Source]], roles: Roles, keep_failed: bool) -> Iterator[Cohort]:
    for source, *lists in sets:
        if read := _BINARY.get(suffix_of(name_of(source))):
            yield read(source, lists[0], lists[1], keep_failed)
        else:
            from motifnest.engine.formats.genotypes.text_files import read_text_file  # loads Numba, in 0.2 s

            yield read_text_file(source, lists, (files[0] for files in sets), roles, keep_failed)
