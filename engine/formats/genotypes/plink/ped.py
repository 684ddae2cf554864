"""PLINK's text genotypes: .ped with a line for each sample, and .tped with a line for each SNP."""

from collections import Counter
from dataclasses import replace
from itertools import chain

import numpy as np

from motifnest.engine.formats.genotypes.cohort import Cohort, Tally, check_size
from motifnest.engine.formats.genotypes.plink.lists import (
    EXCLUDED,
    PEDIGREE,
    Fields,
    read_pedigree,
    read_variant_list,
    with_pedigree,
)
from motifnest.engine.formats.genotypes.tokenizer.cells import SPACES
from motifnest.engine.formats.genotypes.tokenizer.codes import BIT, ODD
from motifnest.engine.formats.genotypes.tokenizer.packing import (
    Calls,
    SampleRows,
    allele_names,
    calls_of_snps,
    joined_alleles,
    third_allele_notes,
)
from motifnest.engine.formats.genotypes.tokenizer.scanner import Rows, scan
from motifnest.engine.formats.genotypes.variants import MarkerBlocks, positions_of
from motifnest.engine.formats.lines import line_blocks, split_preamble
from motifnest.engine.formats.source import Source, name_of
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import quoted
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.study import Markers

_SPARE = "1234"  # the bits that stand for a SNP's long alleles, such as those of an indel
_LOCUS = 4  # the columns of a .tped file before its calls

_LongAlleles = dict[int, list[str]]


def read_ped(ped: Source, map_file: Source) -> Cohort:
    variants = read_variant_list(map_file, alleles=False)
    name, snps, first = name_of(ped), len(variants.kept), len(PEDIGREE)
    comments, blocks = split_preamble(line_blocks(ped), (b"#",))
    opening = next(blocks, b"")
    compound = len(opening.partition(b"\n")[0].split()) == first + snps  # AG in place of A G
    width = first + (snps if compound else 2 * snps)

    pedigree: Fields = {column: [] for column in PEDIGREE}
    packed, numbers = SampleRows(snps), np.where(variants.kept, np.cumsum(variants.kept) - 1, -1 - np.arange(snps))
    long_alleles: _LongAlleles = {}
    for block in scan(chain([opening], blocks), name, SPACES, "compound" if compound else "ped", len(comments) + 1):
        if not len(rows := block.with_width(width, f"the {snps:,} SNPs of {name_of(map_file)} need")):
            continue
        for column, cells in enumerate(pedigree.values()):
            cells += rows.column(column)
        check_size(name, snps, len(pedigree["IID"]))
        codes = rows.grid(first, width)
        if (codes & ODD).any():
            _code_long_alleles(rows, first, codes, None if compound else np.repeat(numbers, 2)[None], long_alleles)
        packed.add(codes if compound else joined_alleles(codes[:, ::2], codes[:, 1::2]))
    if not pedigree["IID"]:
        raise InputError(f"{name} holds no samples. Choose another file.")
    return _cohort(name, pedigree, variants.markers, packed.calls(variants.kept), long_alleles, variants.tallies)


def read_tped(tped: Source, tfam: Source) -> Cohort:
    pedigree, name = read_pedigree(tfam), name_of(tped)
    samples = len(pedigree["IID"])
    comments, blocks = split_preamble(line_blocks(tped), (b"#",))
    variants, tallies, parts = MarkerBlocks(), Counter[Tally](), []
    long_alleles: _LongAlleles = {}
    for block in scan(blocks, name, SPACES, "ped", len(comments) + 1):
        rows = block.with_width(_LOCUS + 2 * samples, f"the {samples:,} samples of {name_of(tfam)} need")
        kept = positions_of(rows.column(3)) >= 0
        tallies[EXCLUDED] += int((~kept).sum())
        if not len(rows := rows[kept]):
            continue
        check_size(name, len(variants.ids) + len(rows), samples)
        codes = rows.grid(_LOCUS, _LOCUS + 2 * samples)
        if (codes & ODD).any():
            _code_long_alleles(rows, _LOCUS, codes, len(variants.ids) + np.arange(len(rows))[:, None], long_alleles)
        codes = joined_alleles(codes[:, ::2], codes[:, 1::2])
        parts.append(calls_of_snps(codes, np.bitwise_or.reduce(codes, axis=1)))
        variants.add(rows.column(0), rows.column(3), rows.column(1))
    if not parts:
        raise InputError(f"{name} holds no SNPs. Choose another file.")
    return _cohort(name, pedigree, variants.markers(), Calls.joined(parts), long_alleles, tallies)


def _cohort(
    name: str, pedigree: Fields, markers: Markers, calls: Calls, long_alleles: _LongAlleles, tallies: Counter[Tally]
) -> Cohort:
    other, counted = map(list, allele_names(calls))
    for snp, spelled in long_alleles.items():
        if snp >= 0 and other:
            names = dict(zip(_SPARE, spelled, strict=False))
            other[snp], counted[snp] = (names.get(each[snp], each[snp]) for each in (other, counted))
    markers = replace(markers, counted=tuple(counted), other=tuple(other))
    cohort = with_pedigree(name, pedigree, markers, Genotypes(calls.planes, len(pedigree["IID"])), tallies)
    return replace(cohort, notes=tuple(third_allele_notes(calls, markers.ids)))


def _code_long_alleles(
    rows: Rows, first: int, codes: np.ndarray, snps: np.ndarray | None, long_alleles: _LongAlleles
) -> None:
    """`snps` broadcasts to the number of each code's SNP. It is None where a cell holds a whole call."""
    lines, columns = np.nonzero(codes & ODD)
    texts = map(str.upper, rows.texts(rows.firsts[lines] + first + columns))
    numbers = np.broadcast_to(0 if snps is None else snps, codes.shape)[lines, columns]
    for row, column, snp, text in zip(lines.tolist(), columns.tolist(), numbers.tolist(), texts, strict=True):
        spelled = long_alleles.setdefault(snp, [])
        if text not in spelled:
            spelled.append(text)
        if snps is None or len(spelled) > len(_SPARE):
            raise InputError(
                f"{rows.name}, line {rows.lines[row]:,}, has the allele {quoted(text)}, which cannot be read. "
                "Convert the file with plink --make-bed."
            )
        codes[row, column] = BIT[_SPARE[spelled.index(text)]]
