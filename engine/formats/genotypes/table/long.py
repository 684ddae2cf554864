"""Tables with a row for each call: Illumina's Final Report, 23andMe's and AncestryDNA's files, and PLINK's .lgen."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from motifnest.engine.formats.cells import find, key
from motifnest.engine.formats.genotypes import headings
from motifnest.engine.formats.genotypes.cohort import Cohort, Tally, check_size
from motifnest.engine.formats.genotypes.plink.lists import read_pedigree, read_variant_list, with_pedigree
from motifnest.engine.formats.genotypes.table.sheet import Sheet
from motifnest.engine.formats.genotypes.tokenizer.cells import SPACES
from motifnest.engine.formats.genotypes.tokenizer.codes import BIT, ODD
from motifnest.engine.formats.genotypes.tokenizer.packing import (
    Calls,
    allele_names,
    calls_of_snps,
    joined_alleles,
    third_allele_notes,
)
from motifnest.engine.formats.genotypes.tokenizer.scanner import Rows, scan
from motifnest.engine.formats.genotypes.variants import named_by_locus, positions_of
from motifnest.engine.formats.lines import line_blocks
from motifnest.engine.formats.source import Source, name_of
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import listed, quoted
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.study import Markers

_STRANDS = ("plus", "forward", "top", "ab", "design", "")  # a Final Report's, in order of preference
_GENOTYPES = ("genotype", "result", "gt", "gtype", "call")
_CONFLICTS = ("call", " given twice with different alleles, read as missing")
_UNLISTED = ("call", " without a row, read as missing")
_SUFFIXES = re.compile(r"(\.(txt|csv|tsv|zip|gz|bz2|xz|zst))+$", re.IGNORECASE)
_SCORE = re.compile(rb"\|(?:\d\.\d+|NaN)")  # the matrix form may follow each call with its GenCall score
_CALLS_PER_BLOCK = 2**22
_FEW_CALLS = 10**7


@dataclass(frozen=True)
class Layout:
    """The columns of a long table. One without `sample` is of one person."""

    snp: int
    calls: tuple[int, ...]  # a genotype, or two alleles
    sample: int | None
    locus: tuple[int, ...]  # chromosome and position, or neither


def layout_of(sheet: Sheet, sample_ids: str | None) -> Layout | None:
    """How a table lays out its rows, if it has one for each call."""
    header = sheet.header
    if len(header) > 100 or (snp := sheet.snp_column("name", "illuminaname")) is None:
        return None

    def columns(*wanted: Sequence[str]) -> tuple[int, ...]:
        """The column of each, or none unless the header has all."""
        found = [header.index(name) for names in wanted if (name := find(header, names))]
        return tuple(found) if len(found) == len(wanted) else ()

    pairs = (columns([f"allele1{strand}"], [f"allele2{strand}"]) for strand in _STRANDS)
    given = list(filter(None, [*pairs, columns(_GENOTYPES)]))
    if not given:
        return None
    calls = max(given, key=lambda each: any(map(str.isalpha, sheet.head[:1000].column(each[0]))))
    sample = sample_ids if sample_ids in header else find(header, headings.SAMPLE_IDS)
    # Allele1 and Allele2 may also be the alleles of a SNP whose samples follow, a column each.
    keys = list(map(key, header))
    if not sample and keys[calls[0]] == "allele1" and not headings.ANNOTATIONS.issuperset(keys):
        return None
    locus = columns(headings.CHROMOSOMES, headings.POSITIONS)
    return Layout(snp, calls, header.index(sample) if sample else None, locus)


def read_long(sheets: Iterator[Sheet], sample_ids: str | None) -> Cohort:
    """The samples of all files, with their SNPs joined by id. A file of one person gives the sample its name."""
    table, names, notes = _Table(), list[str](), list[str]()
    for sheet in sheets:
        if not (layout := layout_of(sheet, sample_ids)):
            raise InputError(f"{sheet.name} has no row for each call, as {names[0]} has. Give files of one kind.")
        names.append(sheet.name)
        person = _SUFFIXES.sub("", sheet.name)
        if layout.sample is None and person in table.samples:
            raise InputError(f"Two files are named {quoted(person)}, and each is a sample by that name. Rename one.")
        for rows in sheet.blocks():
            samples = [person] if layout.sample is None else rows.column(layout.sample)
            table.add(rows, samples, layout)
        if len(layout.calls) == 2 and key(column := sheet.header[layout.calls[0]]) != "allele1":
            notes.append(f"The calls are those of {quoted(column)} and {quoted(sheet.header[layout.calls[1]])}.")
    if len(notes := list(dict.fromkeys(notes))) > 1:
        raise InputError(
            f"{listed(names)} give their alleles on different strands. Export them all with the same columns."
        )
    name = names[0] + f" and {len(names) - 1} more" * (len(names) > 1)
    cohort = table.cohort(name)
    cohort.tallies[_UNLISTED] = max(0, len(table.samples) * len(table.snps) - table.rows)
    return replace(cohort, notes=(*notes, *cohort.notes))


def read_lgen(lgen: Source, map_file: Source, fam: Source) -> Cohort:
    variants, pedigree, name = read_variant_list(map_file, alleles=False), read_pedigree(fam), name_of(lgen)
    check_size(name, len(variants.kept), len(pedigree["IID"]))
    table = _Table(_both_ids(pedigree.get("FID", pedigree["IID"]), pedigree["IID"]), variants.markers.ids)
    listed_samples = len(table.samples)
    if listed_samples < len(pedigree["IID"]) or len(table.snps) < len(variants.markers.ids):
        raise InputError(
            f"{name_of(fam)} or {name_of(map_file)} repeats an id, and {name} is joined by id. Rename one."
        )
    for block in scan(line_blocks(lgen), name, SPACES, "compound"):
        compound = block.widths[0] == 4
        rows = block.with_width(4 if compound else 5, "PLINK writes")
        samples = _both_ids(rows.column(0), rows.column(1))
        table.add(rows, samples, Layout(2, (3,) if compound else (3, 4), None, ()))
    if unknown := list(table.samples)[listed_samples:]:
        raise InputError(f"{name} has samples that {name_of(fam)} lacks: {listed(unknown)}. Add them to it.")
    cohort = table.cohort(name).take_snps(np.arange(len(variants.markers.ids)))
    markers = replace(variants.markers, counted=cohort.markers.counted, other=cohort.markers.other)
    return replace(
        with_pedigree(name, pedigree, markers, cohort.data, variants.tallies + cohort.tallies), notes=cohort.notes
    )


def _both_ids(families: list[str], individuals: list[str]) -> list[str]:
    return [" ".join(pair) for pair in zip(families, individuals, strict=True)]


class _Table:
    """The code of each sample's call at each SNP, in a matrix that grows as new ones come."""

    def __init__(self, samples: Sequence[str] = (), snps: Sequence[str] = ()) -> None:
        self.samples: dict[str, int] = {}
        self.snps: dict[str, int] = {}
        _numbered(self.samples, samples)
        _numbered(self.snps, snps)
        self._loci: tuple[list[str], list[str]] = ([], [])
        self._codes = np.zeros((len(self.samples), len(self.snps)), np.uint16)
        self.rows = 0

    def add(self, rows: Rows, samples: list[str], layout: Layout) -> None:
        """`samples` names each row's sample, or the one sample of all."""
        if not len(rows):
            return
        known = len(self.snps)
        snps = _numbered(self.snps, _ids(rows, samples, layout))
        if len(self.snps) > known:
            firsts = rows[np.unique(snps, return_index=True)[1][known - len(self.snps) :]]
            for column, whole in enumerate(self._loci):
                whole += firsts.column(layout.locus[column]) if layout.locus else [""] * len(firsts)
        at = np.broadcast_to(_numbered(self.samples, samples), len(rows))
        self.rows += len(rows)
        self._make_room(rows.name)

        cells = [rows.codes[rows.firsts + column] for column in layout.calls]
        for column, each in zip(layout.calls, cells, strict=True):
            if len(odd := rows[each & ODD > 0]):
                raise InputError(
                    f"{rows.name}, line {odd.lines[0]:,}, has {quoted(odd[:1].column(column)[0])} in place of a "
                    "genotype such as AG. Fix it, or write -- for no call."
                )
        # As one of two alleles, 0 is none.
        codes = joined_alleles(*(each & ~np.uint16(BIT["0"]) for each in cells) if len(cells) == 2 else cells * 2)
        called = at[codes > 0], snps[codes > 0]
        before, codes = self._codes[called], codes[codes > 0]
        self._codes[called] = codes
        differing = ((before > 0) & (before != codes)) | (self._codes[called] != codes)
        self._codes[called[0][differing], called[1][differing]] = ODD

    def _make_room(self, name: str) -> None:
        shape = len(self.samples), len(self.snps)
        check_size(name, shape[1], shape[0])
        if shape[0] * shape[1] > _FEW_CALLS + 100 * self.rows and shape != self._codes.shape:
            raise InputError(f"{name} gives a call for very few of its samples and SNPs. Check its columns of ids.")
        sizes = zip(shape, self._codes.shape, strict=True)
        if any(more := [max(need - has, has // 2) if need > has else 0 for need, has in sizes]):
            self._codes = np.pad(self._codes, [(0, each) for each in more])

    def cohort(self, name: str) -> Cohort:
        if not self.rows:
            raise InputError(f"{name} holds no calls. Choose another file.")
        codes = self._codes[: len(self.samples), : len(self.snps)]
        parts, tallies, step = [], Counter[Tally](), max(64, _CALLS_PER_BLOCK // len(codes))
        for first in range(0, len(self.snps), step):
            block = np.ascontiguousarray(codes[:, first : first + step].T)
            tallies[_CONFLICTS] += int(np.count_nonzero(block == ODD))
            parts.append(calls_of_snps(block, np.bitwise_or.reduce(block, axis=1)))
        calls, ids = Calls.joined(parts), tuple(self.snps)
        other, counted = allele_names(calls)
        markers = Markers(ids, counted, other)
        if any(self._loci[0]):
            markers = replace(markers, chromosomes=tuple(self._loci[0]), positions=positions_of(self._loci[1]))
        notes = tuple(third_allele_notes(calls, ids))
        return Cohort(
            name, list(self.samples), markers, Genotypes(calls.planes, len(codes)), notes=notes, tallies=tallies
        )


def _ids(rows: Rows, samples: list[str], layout: Layout) -> list[str]:
    """A SNP without an id is named by its position."""
    ids = named_by_locus(rows.column(layout.snp), map(rows.column, layout.locus))
    for what, names in (("SNP", ids), ("sample", samples)):
        if blank := [names.index(each) for each in ("", ":") if each in names]:
            raise InputError(f"{rows.name}, line {rows.lines[blank[0]]:,}, names no {what}. Fix or remove it.")
    return ids


def _numbered(numbers: dict[str, int], names: Sequence[str]) -> np.ndarray:
    """The number of each name. A new one is given the next."""
    try:
        return np.fromiter(map(numbers.__getitem__, names), np.int64, len(names))
    except KeyError:
        for name in dict.fromkeys(names):
            numbers.setdefault(name, len(numbers))
        return _numbered(numbers, names)


def report_blocks(source: Source) -> tuple[Iterator[bytes], int]:
    """The lines of a Final Report below [Data], and the number of the first."""
    blocks = line_blocks(source)
    opening = next(blocks)
    if not (mark := re.search(rb'^"?\[Data\].*\n', opening, re.MULTILINE)):
        raise InputError(f"{name_of(source)} starts as an Illumina report does, but has no [Data] section of calls.")
    data = (_SCORE.sub(b"", block) if b"|" in block else block for block in chain([opening[mark.end() :]], blocks))
    return data, opening.count(b"\n", 0, mark.end()) + 1
