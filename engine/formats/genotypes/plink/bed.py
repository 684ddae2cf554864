"""PLINK 1's binary genotypes."""

from collections.abc import Iterator

import numpy as np

from motifnest.engine.formats.genotypes.cohort import Cohort, check_size
from motifnest.engine.formats.genotypes.plink.lists import read_pedigree, read_variant_list, with_pedigree
from motifnest.engine.formats.lines import MAX_BYTES
from motifnest.engine.formats.source import Source, name_of, opened, read_blocks
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.snps.data.genotypes import Genotypes, pack_bits

BED_MAGIC = b"\x6c\x1b"
_BY_SAMPLE, _BY_SNP = BED_MAGIC + b"\0", BED_MAGIC + b"\1"
_BLOCK = 2**18
# Swapping bits at these distances moves the even bits of a word to its low half, and the odd bits to its high half.
_UNSHUFFLE = {
    1: 0x2222222222222222, 2: 0x0C0C0C0C0C0C0C0C, 4: 0x00F000F000F000F0, 8: 0x0000FF000000FF00, 16: 0x00000000FFFF0000,
}  # fmt: skip


def read_plink_binary(bed: Source, bim: Source, fam: Source, keep_failed: bool = False) -> Cohort:
    """Calls count the .bim file's first allele, as PLINK's do."""
    name, pedigree, variants = name_of(bed), read_pedigree(fam), read_variant_list(bim, keep_failed=keep_failed)
    samples, snps = len(pedigree["IID"]), len(variants.kept)
    check_size(name, snps, samples)
    with opened(bed) as stream:
        order = stream.read(3)
    if order not in (_BY_SAMPLE, _BY_SNP):
        cause = "Rename it .pgen." if order[:2] == BED_MAGIC and order[2:] else "A BED file of intervals has none."
        raise InputError(f"{name} holds no PLINK 1 genotypes. {cause}")
    sizes = f"the {samples:,} samples of {name_of(fam)} and the {snps:,} SNPs of {name_of(bim)}"
    if order == _BY_SNP:
        genotypes = _unpacked(bed, variants.kept, samples, sizes)
    else:
        genotypes = Genotypes.from_calls(_unpacked(bed, np.ones(samples, bool), snps, sizes).calls().T[variants.kept])
    return with_pedigree(name, pedigree, variants.markers, genotypes, variants.tallies)


def _unpacked(bed: Source, kept: np.ndarray, calls: int, sizes: str) -> Genotypes:
    """A call's low bit is clear where it carries the first allele, and its high bit is set for the second."""
    size, words = -(-calls // 4), -(-calls // 64)
    planes = np.empty((2, words, np.count_nonzero(kept)), np.uint64)
    present, done = pack_bits(np.ones(calls, bool)), 0
    for rows in _rows(bed, kept, size, sizes):
        padded = np.zeros((len(rows), 16 * words), np.uint8)
        padded[:, :size] = rows
        pairs = padded.view(np.uint64)
        for distance, mask in _UNSHUFFLE.items():
            swapped = (pairs ^ (pairs >> np.uint64(distance))) & np.uint64(mask)
            pairs ^= swapped ^ (swapped << np.uint64(distance))
        halves = padded.view(np.uint32)
        low, high = (np.ascontiguousarray(halves[:, half::2]).view(np.uint64) for half in (0, 1))
        planes[0, :, done : done + len(rows)] = (high & present).T
        planes[1, :, done : done + len(rows)] = (~low & present).T
        done += len(rows)
    return Genotypes(planes, calls)


def _rows(bed: Source, kept: np.ndarray, size: int, sizes: str) -> Iterator[np.ndarray]:
    """Blocks of the kept rows of `size` bytes."""
    waiting, done, total = b"", 0, 0
    for block in read_blocks(bed, MAX_BYTES, max(_BLOCK, 64 * size)):
        waiting += block if total else block[3:]
        total += len(block)
        count = len(waiting) // size
        if done + count > len(kept):
            break
        rows, wanted = np.frombuffer(waiting, np.uint8, count * size).reshape(count, size), kept[done : done + count]
        yield rows if wanted.all() else rows[wanted]
        waiting, done = waiting[count * size :], done + count
    if total != 3 + len(kept) * size:
        cause = "too short" if total < 3 + len(kept) * size else "too long"
        raise InputError(f"{name_of(bed)} is {cause} for {sizes}. Copy the three files again, from one PLINK run.")
