"""PLINK's text files: a .ped file with a line for each sample, and its .map file."""

from dataclasses import replace
from itertools import chain

import numpy as np

from motifnest.engine.formats.genotypes.cohort import Cohort, check_size, quoted
from motifnest.engine.formats.genotypes.plink import PEDIGREE, read_markers, with_pedigree
from motifnest.engine.formats.genotypes.table.matrix import third_allele_notes
from motifnest.engine.formats.genotypes.tokenizer.cells import SPACES
from motifnest.engine.formats.genotypes.tokenizer.codes import BIT, CARRIED, ODD
from motifnest.engine.formats.genotypes.tokenizer.lines import line_blocks, split_preamble
from motifnest.engine.formats.genotypes.tokenizer.packing import SampleRows, allele_names
from motifnest.engine.formats.genotypes.tokenizer.scanner import Rows, scan
from motifnest.engine.formats.source import Source, name_of
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.snps.data.genotypes import Genotypes

_SPARE = "1234"  # the bits that stand for a SNP's long alleles, such as those of an indel


def read_ped(ped: Source, map_file: Source) -> Cohort:
    markers = read_markers(map_file, (4, 3))
    name, snps, first = name_of(ped), len(markers.ids), len(PEDIGREE)
    comments, blocks = split_preamble(line_blocks(ped), (b"#",))
    opening = next(blocks, b"")
    compound = len(opening.partition(b"\n")[0].split()) == first + snps  # AG in place of A G
    width = first + (snps if compound else 2 * snps)

    pedigree: list[list[str]] = [[] for _ in PEDIGREE]
    packed = SampleRows(snps)
    long_alleles: dict[int, list[str]] = {}
    for block in scan(chain([opening], blocks), name, SPACES, "table" if compound else "ped", len(comments) + 1):
        rows = block.with_width(width, f"the {snps:,} SNPs of {name_of(map_file)} need")
        if not len(rows):
            continue
        for column, cells in enumerate(pedigree):
            cells += rows.column(column)
        check_size(name, snps, len(pedigree[0]))
        codes = rows.grid(first, width)
        if (codes & ODD).any():
            _code_long_alleles(rows, codes, long_alleles, compound)
        if not compound:
            left, right = codes[:, ::2] & CARRIED, codes[:, 1::2] & CARRIED
            codes = (left | right) * ((left > 0) & (right > 0))
        packed.add(codes)
    if not pedigree[0]:
        raise InputError(f"{name} holds no samples. Choose another file.")

    calls = packed.calls()
    other, counted = map(list, allele_names(calls))
    for snp, spelled in long_alleles.items():
        names = dict(zip(_SPARE, spelled, strict=False))
        other[snp], counted[snp] = (names.get(each[snp], each[snp]) for each in (other, counted))
    markers = replace(markers, counted=tuple(counted), other=tuple(other))
    cohort = with_pedigree(name, pedigree, markers, Genotypes(calls.planes, len(pedigree[0])))
    return replace(cohort, notes=tuple(third_allele_notes(calls, markers.ids)))


def _code_long_alleles(rows: Rows, codes: np.ndarray, long_alleles: dict[int, list[str]], compound: bool) -> None:
    lines, columns = np.nonzero(codes & ODD)
    texts = rows.texts(rows.firsts[lines] + len(PEDIGREE) + columns)
    for row, column, text in zip(lines.tolist(), columns.tolist(), map(str.upper, texts), strict=True):
        spelled = long_alleles.setdefault(column // 2, [])
        if text not in spelled:
            spelled.append(text)
        if compound or len(spelled) > len(_SPARE):
            raise InputError(
                f"{rows.name}, line {rows.lines[row]:,}, has the allele {quoted(text)}, which cannot be read. "
                "Convert the file with plink --make-bed."
            )
        codes[row, column] = BIT[_SPARE[spelled.index(text)]]
