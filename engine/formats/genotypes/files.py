"""Which reader each of a study's files needs."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from motifnest.engine.formats.bcf import BCF_MAGIC, bcf_blocks
from motifnest.engine.formats.cells import find
from motifnest.engine.formats.genotypes.cohort import Cohort, Roles, spelled_out
from motifnest.engine.formats.genotypes.file_sets import grouped, suffix_of
from motifnest.engine.formats.genotypes.headings import SAMPLE_IDS
from motifnest.engine.formats.genotypes.merging import merged
from motifnest.engine.formats.genotypes.plink.bed import BED_MAGIC, read_plink_binary
from motifnest.engine.formats.genotypes.plink.oxford import read_gen
from motifnest.engine.formats.genotypes.plink.ped import read_ped, read_tped
from motifnest.engine.formats.genotypes.plink.pgen import read_pgen
from motifnest.engine.formats.genotypes.table.long import layout_of, read_lgen, read_long, report_blocks
from motifnest.engine.formats.genotypes.table.series_matrix import read_series_matrix
from motifnest.engine.formats.genotypes.table.sheet import Sheet, open_sheet, sheet_of
from motifnest.engine.formats.genotypes.table.tables import read_table
from motifnest.engine.formats.genotypes.vcf.calls import PADDING
from motifnest.engine.formats.genotypes.vcf.reader import read_vcf
from motifnest.engine.formats.kinds import refuse_other_kinds
from motifnest.engine.formats.lines import line_blocks
from motifnest.engine.formats.source import Source, first_bytes, name_of
from motifnest.engine.runtime.errors import InputError

_HAPMAP = re.compile(rb"\brs[#.]\W+alleles\b", re.IGNORECASE)
_CONVERTED = {".bgen": "--bgen", ".haps": "--haps", ".hap": "--haps"}  # with the flag by which PLINK 2 reads each


def read_genotypes(sources: Sequence[Source], roles: Roles, keep_failed: bool = False) -> Cohort:
    if not sources:
        raise InputError("No genotype file was given. Choose one.")
    cohort = merged(_cohorts(grouped(sources), roles, keep_failed))
    notes = (f"{each}." for each in spelled_out(cohort.tallies))
    return replace(cohort, notes=(*cohort.notes, *notes))


def _cohorts(sets: list[list[Source]], roles: Roles, keep_failed: bool) -> Iterator[Cohort]:
    readers: dict[str, Callable[..., Cohort]] = {
        ".bed": partial(read_plink_binary, keep_failed=keep_failed),
        ".pgen": partial(read_pgen, keep_failed=keep_failed),
        ".ped": read_ped,
        ".tped": read_tped,
        ".lgen": read_lgen,
        ".gen": read_gen,
    }
    for at, (source, *lists) in enumerate(sets):
        name = name_of(source)
        if lists:
            yield readers[suffix_of(name)](source, *lists)
            continue
        start = _checked_start(source)
        if start.startswith(BCF_MAGIC):
            yield read_vcf(bcf_blocks(source, PADDING), name, keep_failed)
        elif start.lstrip(b'"').startswith((b"##fileformat=VCF", b"#CHROM\tPOS\tID\tREF")) or suffix_of(name) == ".vcf":
            yield read_vcf(line_blocks(source, padding=PADDING), name, keep_failed)
        elif start.lstrip(b'"').startswith((b"!Series_", b"!Sample_", b"!series_matrix")):
            yield read_series_matrix(partial(line_blocks, source), name, roles)
        elif layout_of(sheet := _sheet(source), roles.sample_ids):
            calls = (_sheet(each[0], "call") for each in sets[at:])
            yield replace(read_long(calls, roles.sample_ids), headings=roles.among(sheet.header))
            return
        else:
            if (is_report := _is_report(start)) and find(sheet.header, SAMPLE_IDS):  # its matrix form has no such
                raise InputError(f"{name} has no columns of alleles. Export a Final Report with Allele1 and Allele2.")
            sheets = chain([sheet], map(_sheet, [source]))
            own = replace(roles, rows=roles.rows or "snps") if is_report else roles
            yield replace(read_table(partial(next, sheets), own), headings=roles.among(sheet.header))


def _checked_start(source: Source) -> bytes:
    refuse_other_kinds(source, "genotypes")
    name, start = name_of(source), first_bytes(source)
    if flag := _CONVERTED.get(suffix_of(name)):
        raise InputError(f"{name} is in a format that is not read. Convert it with plink2 {flag} and --make-pgen.")
    if start.startswith(BED_MAGIC):
        raise InputError(
            f"{name} holds PLINK's binary genotypes. Give it as .bed with .bim and .fam, or .pgen with .pvar and .psam."
        )
    return start


def _is_report(start: bytes) -> bool:
    return start.lstrip(b'"').startswith(b"[Header]")


def _sheet(source: Source, vocabulary: str = "table") -> Sheet:
    if not _is_report(start := _checked_start(source)):
        return open_sheet(source, vocabulary="hapmap" if _HAPMAP.search(start) else vocabulary)
    blocks, line = report_blocks(source)
    return sheet_of(blocks, name_of(source), line=line, vocabulary=vocabulary)
