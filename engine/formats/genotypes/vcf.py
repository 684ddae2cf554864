"""The GT field of a VCF file."""

import re
import sys
from collections.abc import Iterator

import numpy as np

from motifnest.engine.formats.genotypes.cohort import Cohort, check_size, counted, quoted
from motifnest.engine.formats.genotypes.plink import positions_of
from motifnest.engine.formats.genotypes.tokenizer.codes import CARRIED, NOTED, ODD
from motifnest.engine.formats.genotypes.tokenizer.lines import decoded, split_preamble
from motifnest.engine.formats.genotypes.tokenizer.packing import Calls, calls_of_snps
from motifnest.engine.formats.genotypes.tokenizer.scanner import Rows, scan
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.study import Markers

_CHROM, _POS, _ID, _REF, _ALT, _QUAL, _FILTER, _INFO, _FORMAT, _SAMPLES = range(10)
_ANY_PLOIDY = re.compile(r"([\d.]+([/|][\d.]+)*)?(:.*)?")


def read_vcf(blocks: Iterator[bytes], name: str) -> Cohort:
    """Calls count ALT. Of several ALT alleles the commonest is kept, and a haploid call is a homozygote."""
    preamble, blocks = split_preamble(blocks, (b"#",))
    header = next((line for line in reversed(preamble) if line.upper().startswith(b"#CHROM")), None)
    if header is None:
        raise InputError(f"{name} has no #CHROM line, so it is cut short or no VCF. Copy it again.")
    samples = [cell.strip() for cell in decoded(header, name).rstrip().split("\t")[_SAMPLES:]]
    if not samples:
        raise InputError(f"{name} lists variants but no samples. Use a tab-separated VCF with genotype columns.")

    width = _SAMPLES + len(samples)
    ids: list[str] = []
    chromosomes: list[str] = []
    references: list[str] = []
    alternatives: list[str] = []
    parts, positions = [], []
    several = haploid = unread = flagged = 0
    for block in scan(blocks, name, "\t", "vcf", len(preamble) + 1):
        rows = block.with_width(width, "the #CHROM line has")
        if not len(rows):
            continue
        check_size(name, len(ids) + len(rows), len(samples))
        _require_genotypes(rows)
        codes = rows.grid(_SAMPLES, width)
        seen = np.bitwise_or.reduce(codes, axis=1)
        haploid += int(np.count_nonzero(seen & NOTED))
        unread += _count_unread(rows, codes) if (seen & ODD).any() else 0
        flagged += len(filters := rows.column(_FILTER)) - filters.count("PASS") - filters.count(".")
        calls = calls_of_snps(codes, seen, reference=True)

        chromosome, position, names, reference, alternative = map(rows.column, (_CHROM, _POS, _ID, _REF, _ALT))
        for row in np.flatnonzero((seen & CARRIED > 3) | ["," in text for text in alternative]):
            alleles = alternative[row].split(",")
            if int(seen[row] & CARRIED).bit_length() - 1 > len(alleles):
                raise InputError(f"{name}, line {rows.lines[row]:,}, calls an allele that ALT lacks. Fix that line.")
            alternative[row] = alleles[int(calls.alleles[1, row]).bit_length() - 2]
            several += 1
        if "." in names:
            loci = zip(chromosome, position, reference, alternative, strict=True)
            names = [":".join(part) if text == "." else text for text, part in zip(names, loci, strict=True)]
        ids += names
        chromosomes += map(sys.intern, chromosome)
        references += map(sys.intern, map(str.upper, reference))
        alternatives += ["" if text == "." else sys.intern(text.upper()) for text in alternative]
        positions.append(positions_of(position))
        parts.append(calls)
    if not ids:
        raise InputError(f"{name} has a header but no records. Choose another file.")

    remarks = (
        (several, "multi-allelic record", ": the commonest ALT allele is counted, and calls of the others are missing"),
        (haploid, "record", " with haploid calls, which are read as homozygotes"),
        (unread, "call", " with more than two alleles, or an allele past the ninth ALT, read as missing"),
        (flagged, "record", " with a failed FILTER, kept all the same"),
    )
    notes = tuple(f"{counted(count, noun)}{remark}." for count, noun, remark in remarks if count)
    markers = Markers(tuple(ids), tuple(alternatives), tuple(references), tuple(chromosomes), np.concatenate(positions))
    return Cohort(name, samples, markers, Genotypes(Calls.joined(parts).planes, len(samples)), notes=notes)


def _require_genotypes(rows: Rows) -> None:
    formats = rows.column(_FORMAT)
    for text in sorted(set(formats)):
        if text.split(":")[0] != "GT":
            raise InputError(
                f"{rows.name}, line {rows.lines[formats.index(text)]:,}, has the FORMAT {quoted(text)}, which does "
                "not start with GT. Use called genotypes, or give dosages as a table."
            )


def _count_unread(rows: Rows, codes: np.ndarray) -> int:
    lines, columns = np.nonzero(codes & ODD)
    for row, text in zip(lines, rows.texts(rows.firsts[lines] + _SAMPLES + columns), strict=True):
        if not _ANY_PLOIDY.fullmatch(text):
            raise InputError(
                f"{rows.name}, line {rows.lines[row]:,}, has {quoted(text)} in place of a genotype such as 0/1. "
                "The file may be cut short: copy it again, or fix that line."
            )
    return len(lines)
