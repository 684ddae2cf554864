"""PLINK's binary files (.bed, .bim, .fam), and what its text files share with them."""

import sys
from collections.abc import Iterator, Sequence

import numpy as np

from motifnest.engine.formats.genotypes.cohort import (
    MAX_BYTES,
    MAX_SAMPLES,
    MAX_SNPS,
    Cohort,
    Column,
    check_size,
    quoted,
)
from motifnest.engine.formats.genotypes.tokenizer.lines import decoded, line_blocks
from motifnest.engine.formats.source import MEGABYTE, Source, name_of, read_blocks
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.snps.data.genotypes import Genotypes, pack_bits
from motifnest.engine.snps.data.study import Markers

BED_MAGIC = b"\x6c\x1b"
PEDIGREE = ("FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE")
_MAX_TEXT = 1000 * MEGABYTE
_BLOCK = 2**18
# Swapping bits at these distances moves the even bits of a word to its low half, and the odd bits to its high half.
_UNSHUFFLE = {
    1: 0x2222222222222222, 2: 0x0C0C0C0C0C0C0C0C, 4: 0x00F000F000F000F0, 8: 0x0000FF000000FF00, 16: 0x00000000FFFF0000,
}  # fmt: skip


def read_plink_binary(bed: Source, bim: Source, fam: Source) -> Cohort:
    """Calls count the .bim file's first allele, as PLINK's do."""
    pedigree: list[list[str]] = [[] for _ in PEDIGREE]
    for columns in _fields(fam, (len(PEDIGREE),), MAX_SAMPLES, "samples"):
        for whole, part in zip(pedigree, columns, strict=True):
            whole += part
    markers = read_markers(bim, (6,))
    samples, snps = len(pedigree[0]), len(markers.ids)
    check_size(name_of(bed), snps, samples)
    return with_pedigree(name_of(bed), pedigree, markers, Genotypes(_planes(bed, snps, samples), samples))


def with_pedigree(name: str, pedigree: list[list[str]], markers: Markers, genotypes: Genotypes) -> Cohort:
    columns = {key: Column(cells, plink=True) for key, cells in zip(PEDIGREE, pedigree, strict=True) if key != "IID"}
    return Cohort(name, pedigree_names(*pedigree[:2]), markers, genotypes, columns)


def pedigree_names(families: Sequence[str], individuals: list[str]) -> list[str]:
    """PLINK tells samples apart by both ids, so where families reuse an individual's id, a name holds both."""
    if len(set(individuals)) == len(set(zip(families, individuals, strict=True))):
        return individuals
    return [f"{family}_{individual}" for family, individual in zip(families, individuals, strict=True)]


def read_markers(source: Source, widths: tuple[int, ...]) -> Markers:
    """A .bim file, or a .map file, which has no alleles and may have no genetic distance."""
    ids: list[str] = []
    chromosomes: list[str] = []
    alleles: tuple[list[str], list[str]] = ([], [])
    positions = []
    for chromosome, names, *rest in _fields(source, widths, MAX_SNPS, "SNPs"):
        position, letters = (rest[1], rest[2:]) if len(rest) == 4 else (rest[-1], [])
        if "." in names:
            parts = zip(chromosome, position, *letters[::-1], strict=True)
            names = [":".join(part) if name == "." else name for name, part in zip(names, parts, strict=True)]
        ids += names
        chromosomes += map(sys.intern, chromosome)
        positions.append(positions_of(position))
        for whole, part in zip(alleles, letters, strict=False):
            spelled = {allele: "" if allele in ("0", ".") else allele.upper() for allele in set(part)}
            whole += map(spelled.__getitem__, part)
    return Markers(tuple(ids), tuple(alleles[0]), tuple(alleles[1]), tuple(chromosomes), np.concatenate(positions))


def positions_of(texts: Sequence[str]) -> np.ndarray:
    """Positions as int64, with PLINK's 0 for one that is unknown."""
    try:
        return np.fromiter(map(int, texts), np.int64, len(texts))
    except (ValueError, OverflowError):
        return np.array([_position(text) for text in texts], np.int64)


def _position(text: str) -> int:
    try:
        return int(np.int64(int(float(text.replace(",", "")))))  # R writes 100000 as 1e+05
    except (ValueError, OverflowError):
        return 0


def _fields(source: Source, widths: tuple[int, ...], most: int, what: str) -> Iterator[list[list[str]]]:
    """The columns of each block of a file with one of these numbers of fields on every line."""
    name, line, count = name_of(source), 1, 0
    for block in line_blocks(source, _MAX_TEXT):
        text = decoded(block, name)
        fields, lines = text.replace("\n", " \0 ").split(), text.count("\n")
        width = len(fields) // lines - 1
        if width not in widths or len(fields) != lines * (width + 1) or set(fields[width :: width + 1]) != {"\0"}:
            width, fields = _uneven_fields(text, widths, name, line)
        line, count, widths = line + lines, count + len(fields) // (width + 1), (width,)
        if count > most:
            raise InputError(f"{name} is over the limit of {most:,} {what}. Use a part of it.")
        yield [fields[column :: width + 1] for column in range(width)]
    if not count:
        raise InputError(f"{name} is empty. Choose another file.")


def _uneven_fields(text: str, widths: tuple[int, ...], name: str, first_line: int) -> tuple[int, list[str]]:
    """Line by line, for a block with blank lines, comments, or spaces inside tab-separated fields."""
    fields: list[str] = []
    for number, line in enumerate(text.split("\n"), first_line):
        cells = line.split()
        if not cells or line.startswith("#"):
            continue
        cells = cells if len(cells) in widths else line.strip().split("\t")
        if len(cells) not in widths:
            raise InputError(
                f"{name}, line {number:,}, has {len(line.split())} fields where PLINK writes {widths[0]}: "
                f"{quoted(line)}. Fix that line, or write the file again with PLINK."
            )
        fields += [*cells, "\0"]
        widths = (len(cells),)
    return widths[0], fields


def _planes(bed: Source, snps: int, samples: int) -> np.ndarray:
    """A call's low bit is clear where it carries the first allele, and its high bit is set for the second."""
    name, size, words = name_of(bed), -(-samples // 4), -(-samples // 64)
    planes = np.empty((2, words, snps), np.uint64)
    present = pack_bits(np.ones(samples, bool))
    waiting, done, total = b"", 0, 0
    for block in read_blocks(bed, MAX_BYTES, max(_BLOCK, 256 * size)):
        if not total:
            _check_magic(name, block)
        waiting += block if total else block[3:]
        total += len(block)
        count = len(waiting) // size
        if done + count > snps:
            break
        padded = np.zeros((count, 16 * words), np.uint8)
        padded[:, :size] = np.frombuffer(waiting, np.uint8, count * size).reshape(count, size)
        pairs = padded.view(np.uint64)
        for distance, mask in _UNSHUFFLE.items():
            swapped = (pairs ^ (pairs >> np.uint64(distance))) & np.uint64(mask)
            pairs ^= swapped ^ (swapped << np.uint64(distance))
        halves = padded.view(np.uint32)
        low, high = (np.ascontiguousarray(halves[:, half::2]).view(np.uint64) for half in (0, 1))
        planes[0, :, done : done + count] = (high & present).T
        planes[1, :, done : done + count] = (~low & present).T
        waiting, done = waiting[count * size :], done + count
    if total != 3 + snps * size:
        cause = "is cut short" if total < 3 + snps * size else "is too long"
        raise InputError(
            f"{name} {cause} for the {samples:,} samples of its .fam file and the {snps:,} SNPs of its .bim file. "
            "Copy the three files again, from one PLINK run."
        )
    return planes


def _check_magic(name: str, start: bytes) -> None:
    if not start.startswith(BED_MAGIC):
        raise InputError(f"{name} is not a PLINK genotype file. A BED file of genome intervals holds no genotypes.")
    if start[2:3] != b"\1":
        raise InputError(f"{name} is cut short, or not in PLINK 1's SNP order. Write it again with plink --make-bed.")
