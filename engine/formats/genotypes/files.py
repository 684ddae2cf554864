"""Which reader each of a study's files needs."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from motifnest.engine.formats.genotypes.cohort import Cohort, Roles
from motifnest.engine.formats.genotypes.file_sets import first_bytes, grouped, suffix_of
from motifnest.engine.formats.genotypes.merging import merged
from motifnest.engine.formats.genotypes.plink.bed import BED_MAGIC, read_plink_binary
from motifnest.engine.formats.genotypes.plink.oxford import read_gen
from motifnest.engine.formats.genotypes.plink.ped import read_ped, read_tped
from motifnest.engine.formats.genotypes.plink.pgen import read_pgen
from motifnest.engine.formats.genotypes.table.long import layout_of, read_lgen, read_long, report_blocks
from motifnest.engine.formats.genotypes.table.series_matrix import read_series_matrix
from motifnest.engine.formats.genotypes.table.sheet import Sheet, open_sheet, sheet_of
from motifnest.engine.formats.genotypes.table.tables import read_table
from motifnest.engine.formats.genotypes.tokenizer.lines import line_blocks
from motifnest.engine.formats.genotypes.vcf.bcf import bcf_blocks
from motifnest.engine.formats.genotypes.vcf.calls import PADDING
from motifnest.engine.formats.genotypes.vcf.reader import read_vcf
from motifnest.engine.formats.source import Source, name_of
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import counted

_MOTIF_PAGE = "It belongs on the Motif discovery page."
_BARE_SEQUENCE = re.compile(rb"(@.*\s+)?[ACGTUN]{8,}(\r|\n|$)", re.IGNORECASE)
_OTHER_FILES = {
    (b">", b"MEME version", b"LOCUS  "): f"holds sequences or motifs, not genotypes. {_MOTIF_PAGE}",
    (b"\xd0\xcf\x11\xe0",): "is an old or encrypted Excel workbook. Save it as .xlsx or CSV.",
    (b"^DATABASE", b"^SERIES"): "is a GEO SOFT file. Use the series matrix file of that series.",
    (b"IDAT",): "holds an array's raw intensities. Call the genotypes first, and export a Final Report.",
    (BED_MAGIC,): "holds PLINK's binary genotypes. Give it as .bed with .bim and .fam, or .pgen with .pvar and .psam.",
}


def read_genotypes(sources: Sequence[Source], roles: Roles, keep_failed: bool = False) -> Cohort:
    if not sources:
        raise InputError("No genotype file was given. Choose one.")
    cohort = merged(_cohorts(grouped(sources), roles, keep_failed))
    notes = (f"{counted(count, noun)}{remark}." for (noun, remark), count in cohort.tallies.items() if count)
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
        if start.startswith(b"BCF\2"):
            yield read_vcf(bcf_blocks(source), name, keep_failed)
        elif start.lstrip(b'"').startswith((b"##fileformat=VCF", b"#CHROM\tPOS\tID\tREF")) or suffix_of(name) == ".vcf":
            yield read_vcf(line_blocks(source, padding=PADDING), name, keep_failed)
        elif start.lstrip(b'"').startswith((b"!Series_", b"!Sample_", b"!series_matrix")):
            yield read_series_matrix(partial(line_blocks, source), name, roles)
        elif layout_of(sheet := _sheet(source), roles.sample_ids):
            calls = (_sheet(each[0], "call") for each in sets[at:])
            yield replace(read_long(calls, roles.sample_ids), headings=roles.among(sheet.header))
            return
        else:
            is_report = _is_report(start)  # in its matrix form
            sheets = chain([sheet], map(_sheet, [source]))
            own = replace(roles, rows=roles.rows or "snps") if is_report else roles
            yield replace(read_table(partial(next, sheets), own), headings=roles.among(sheet.header))


def _checked_start(source: Source) -> bytes:
    name, start = name_of(source), first_bytes(source)
    for openings, what in _OTHER_FILES.items():
        if start.startswith(openings):
            raise InputError(f"{name} {what}")
    if suffix_of(name) == ".bgen":
        raise InputError(f"{name} is a BGEN file. Convert it with plink2 --bgen and --make-pgen.")
    if _BARE_SEQUENCE.match(start):
        raise InputError(f"{name} holds sequences, not genotypes. {_MOTIF_PAGE}")
    return start


def _is_report(start: bytes) -> bool:
    return start.lstrip(b'"').startswith(b"[Header]")


def _sheet(source: Source, vocabulary: str = "table") -> Sheet:
    if not _is_report(_checked_start(source)):
        return open_sheet(source, vocabulary=vocabulary)
    blocks, line = report_blocks(source)
    return sheet_of(blocks, name_of(source), line=line, vocabulary=vocabulary)
