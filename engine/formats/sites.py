"""Sites as BED, whose first column names a sequence."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from motifnest.engine.formats.source import MEGABYTE, Source, name_of, opened, read_text
from motifnest.engine.motifs.regions import Regions
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.runtime.errors import InputError

SIZE_LIMIT = 100 * MEGABYTE


def read_sites(source: Source, sequences: Sequences) -> Sites:
    """The sites of a BED file on the given sequences. An empty file has no sites, as a negative control does."""
    with opened(source) as stream:
        is_empty = not stream.read(1)
    lines = [] if is_empty else read_text(source, SIZE_LIMIT).split("\n")
    index_of = {name: index for index, name in enumerate(sequences.names)}
    lengths = sequences.lengths.tolist()
    rows: list[tuple[int, int, int, bool]] = []
    for number, line in enumerate(lines, 1):
        cells = [cell.strip() for cell in line.strip().split("\t" if "\t" in line.strip() else None)]
        if not cells or (cells[0] not in index_of and cells[0].startswith(("#", "track", "browser"))):
            continue
        where = f"Line {number:,} of {name_of(source)}"
        if len(cells) < 3 or not all(cell.isdecimal() and len(cell) < 12 for cell in cells[1:3]):
            if not rows and "start" in line.lower():
                continue
            raise InputError(f"{where} is not BED. Give a sequence's name, a start and an end, with tabs between.")
        name, start, end = cells[0], int(cells[1]), int(cells[2])
        if name not in index_of:
            raise InputError(f"{where} names {name[:40]!r}, which is no sequence. Use the names of the FASTA file.")
        if not start < end <= (length := lengths[index_of[name]]):
            raise InputError(f"{where} runs from {start} to {end}. Keep it within 0 to {length}, start before end.")
        rows.append((index_of[name], start, end - start, cells[5:6] == ["-"]))
    return Sites.of(*np.array(rows, np.int64).reshape(-1, 4).T)


def write_genome_bed(labelled: Sequence[tuple[Regions, str]]) -> bytes:
    """Six-column BED of several sets of sites in one genome, each with its name, sorted as genome browsers like."""
    rows = sorted(
        (sites.chromosomes[chromosome], start, end, "_".join(label.split()), "-" if reverse else "+")
        for sites, label in labelled
        for chromosome, start, end, reverse in zip(
            sites.chromosome.tolist(), sites.start.tolist(), sites.end.tolist(), sites.reverse.tolist(), strict=True
        )
    )
    return "".join(
        f"{name}\t{start}\t{end}\t{label}\t0\t{strand}\n" for name, start, end, label, strand in rows
    ).encode()


def write_bed(sites: Sites, names: Sequence[str], label: str | Sequence[str] = "site") -> bytes:
    """Six-column BED. `names` are the sequences' names, and `label` is one name for all sites or one for each."""
    labels = repeat(label) if isinstance(label, str) else label
    columns = (sites.sequence.tolist(), sites.start.tolist(), sites.end.tolist(), sites.reverse.tolist())
    return "".join(
        f"{names[index]}\t{start}\t{end}\t{'_'.join(name.split())}\t0\t{'-' if reverse else '+'}\n"
        for index, start, end, reverse, name in zip(*columns, labels, strict=False)
    ).encode()
