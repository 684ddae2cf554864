"""Which reader a set of files needs."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from motifnest.engine.formats.genotypes.cohort import Cohort, Roles, listed
from motifnest.engine.formats.genotypes.ped import read_ped
from motifnest.engine.formats.genotypes.plink import BED_MAGIC, read_plink_binary
from motifnest.engine.formats.genotypes.table.series_matrix import read_series_matrix
from motifnest.engine.formats.genotypes.table.sheet import open_sheet
from motifnest.engine.formats.genotypes.table.tables import read_table
from motifnest.engine.formats.genotypes.tokenizer.lines import line_blocks
from motifnest.engine.formats.genotypes.vcf import read_vcf
from motifnest.engine.formats.source import Source, Upload, name_of, opened
from motifnest.engine.runtime.errors import InputError

_PLINK_SETS: dict[tuple[str, ...], Callable[..., Cohort]] = {
    (".bed", ".bim", ".fam"): read_plink_binary,
    (".ped", ".map"): read_ped,
}
_MOTIF_PAGE = "It belongs on the Motif discovery page."
_BARE_SEQUENCE = re.compile(rb"(@.*\s+)?[ACGTUN]{8,}(\r|\n|$)", re.IGNORECASE)
_OTHER_FILES = {
    (b">", b"MEME version", b"LOCUS  "): f"holds sequences or motifs, not genotypes. {_MOTIF_PAGE}",
    (b"BCF\2",): "is a binary VCF. Convert it with bcftools view.",
    (b"\xd0\xcf\x11\xe0",): "is an old or encrypted Excel workbook. Save it as .xlsx or CSV.",
    (b"^DATABASE", b"^SERIES"): "is a GEO SOFT file. Use the series matrix file of that series.",
    (BED_MAGIC,): "holds PLINK's binary genotypes. Give a .bed file with its .bim and .fam, as --make-bed writes them.",
}


def read_genotypes(sources: Sequence[Source], roles: Roles) -> Cohort:
    if not sources:
        raise InputError("No genotype file was given. Choose one.")
    for suffixes, read in _PLINK_SETS.items():
        if parts := _plink_parts(sources, suffixes):
            return read(*parts)
    if len(sources) > 1:
        raise InputError(
            f"{listed(map(name_of, sources))} are not one PLINK set. Give one genotype file, and any file of labels "
            "or covariates in its own place."
        )
    source, name = sources[0], name_of(sources[0])
    start = _start(source)
    for openings, what in _OTHER_FILES.items():
        if start.startswith(openings):
            raise InputError(f"{name} {what}")
    if _BARE_SEQUENCE.match(start):
        raise InputError(f"{name} holds sequences, not genotypes. {_MOTIF_PAGE}")
    if start.startswith((b"##fileformat=VCF", b"#CHROM\tPOS\tID\tREF")) or _suffix(name) == ".vcf":
        return read_vcf(line_blocks(source), name)
    if start.lstrip(b'"').startswith((b"!Series_", b"!Sample_", b"!series_matrix")):
        return read_series_matrix(partial(line_blocks, source), name, roles)
    return read_table(partial(open_sheet, source), roles)


def _start(source: Source) -> bytes:
    """The first bytes that tell formats apart, also in UTF-16."""
    with opened(source) as stream:
        start = stream.read(4096)
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        start = start.decode("utf-16", "replace").encode()
    return start.removeprefix(b"\xef\xbb\xbf").lstrip()


def _suffix(name: str) -> str:
    return Path(name.lower().removesuffix(".gz").removesuffix(".bgz")).suffix


def _stem(name: str) -> str:
    return name[: name.lower().rindex(_suffix(name))]


def _plink_parts(sources: Sequence[Source], suffixes: tuple[str, ...]) -> list[Source]:
    """The files of a PLINK set, in order. A path to one of them, or their shared prefix, finds the others."""
    first = sources[0]
    given = {_suffix(name_of(source)): source for source in sources}
    if not isinstance(first, Upload) and len(sources) == 1:
        path = Path(first)
        stem = _stem(path.name) if given.keys() & set(suffixes) else None if path.exists() else path.name
        beside = sorted(path.parent.iterdir()) if stem and path.parent.is_dir() else []
        found = {_suffix(each.name): each for each in beside if _suffix(each.name) and _stem(each.name) == stem}
        given = {suffix: each for suffix, each in (found | given).items() if suffix in suffixes}
    if not given.keys() & set(suffixes):
        return []
    if len(given) < len(sources) or given.keys() - set(suffixes):
        return []
    if absent := [suffix for suffix in suffixes if suffix not in given]:
        if suffixes[0] in given:
            start = _start(given[suffixes[0]])
            if suffixes[0] == ".bed" and not start.startswith(BED_MAGIC):
                raise InputError(f"{name_of(first)} holds no PLINK genotypes. A BED file of intervals has none.")
        fix = (
            "Upload all of them together." if isinstance(first, Upload) else "Keep them in one folder, under one name."
        )
        raise InputError(f"{name_of(first)} lacks its {' and '.join(absent)}: PLINK needs {', '.join(suffixes)}. {fix}")
    return [given[suffix] for suffix in suffixes]
