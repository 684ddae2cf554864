"""Which reader a file of genotypes needs, if it is text or is read as text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from motifnest.engine.formats.bcf import BCF_MAGIC, bcf_blocks
from motifnest.engine.formats.cells import find
from motifnest.engine.formats.genotypes.cohort import Cohort, Roles
from motifnest.engine.formats.genotypes.file_sets import suffix_of
from motifnest.engine.formats.genotypes.headings import SAMPLE_IDS
from motifnest.engine.formats.genotypes.plink.bed import BED_MAGIC
from motifnest.engine.formats.genotypes.plink.oxford import read_gen
from motifnest.engine.formats.genotypes.plink.ped import read_ped, read_tped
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
_WITH_LISTS: dict[str, Callable[..., Cohort]] = {
    ".ped": read_ped,
    ".tped": read_tped,
    ".lgen": read_lgen,
    ".gen": read_gen,
}
_CONVERTED = {".bgen": "--bgen", ".haps": "--haps", ".hap": "--haps"}  # with the flag by which PLINK 2 reads each


def read_text_file(
    source: Source, lists: list[Source], later: Iterator[Source], roles: Roles, keep_failed: bool
) -> Cohort:
    """`lists` belong to the file. One with a row for each call is read together with the `later` files."""
    name = name_of(source)
    if lists:
        return _WITH_LISTS[suffix_of(name)](source, *lists)
    start = _checked_start(source)
    if start.startswith(BCF_MAGIC):
        return read_vcf(bcf_blocks(source, PADDING), name, keep_failed)
    if start.lstrip(b'"').startswith((b"##fileformat=VCF", b"#CHROM\tPOS\tID\tREF")) or suffix_of(name) == ".vcf":
        return read_vcf(line_blocks(source, padding=PADDING), name, keep_failed)
    if start.lstrip(b'"').startswith((b"!Series_", b"!Sample_", b"!series_matrix")):
        return read_series_matrix(partial(line_blocks, source), name, roles)
    if layout_of(sheet := _sheet(source), roles.sample_ids):
        calls = (_sheet(each, "call") for each in chain([source], later))
        return replace(read_long(calls, roles.sample_ids), headings=roles.among(sheet.header))
    if (is_report := _is_report(start)) and find(sheet.header, SAMPLE_IDS):  # its matrix form has no such
        raise InputError(f"{name} has no columns of alleles. Export a Final Report with Allele1 and Allele2.")
    sheets = chain([sheet], map(_sheet, [source]))
    own = replace(roles, rows=roles.rows or "snps") if is_report else roles
    return replace(read_table(partial(next, sheets), own), headings=roles.among(sheet.header))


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
