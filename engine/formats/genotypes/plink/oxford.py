"""The Oxford format: a .gen file with three genotype probabilities for each sample, and its .sample file."""

from collections import Counter

import numpy as np

from motifnest.engine.formats.genotypes.cohort import Cohort, Column, Tally, check_size
from motifnest.engine.formats.genotypes.planes import SnpBlocks
from motifnest.engine.formats.genotypes.plink.lists import pedigree_names
from motifnest.engine.formats.genotypes.tokenizer.cells import SPACES
from motifnest.engine.formats.genotypes.tokenizer.numbers import parse_numbers
from motifnest.engine.formats.genotypes.tokenizer.scanner import scan
from motifnest.engine.formats.genotypes.variants import MarkerBlocks
from motifnest.engine.formats.lines import line_blocks
from motifnest.engine.formats.source import MEGABYTE, Source, name_of, read_text
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import quoted


def read_gen(gen: Source, sample_file: Source) -> Cohort:
    """Dosages count the first allele, as in PLINK."""
    name, (samples, columns) = name_of(gen), _read_samples(sample_file)
    tallies = Counter[Tally]()
    variants, blocks = MarkerBlocks(), SnpBlocks(len(samples), tallies)
    first = 0
    for block in scan(line_blocks(gen), name, SPACES, "table"):
        first = first or (6 if block.widths[0] == 6 + 3 * len(samples) else 5)  # the longer form has two ids
        rows = block.with_width(
            first + 3 * len(samples), f"the {len(samples):,} samples of {name_of(sample_file)} need"
        )
        check_size(name, len(variants.ids) + len(rows), len(samples))
        cells = rows.firsts[:, None] + first + np.arange(3 * len(samples))
        chances = parse_numbers(rows, cells)[0]
        if (wrong := ~((chances >= 0) & (chances <= 1))).any():
            line, text = rows.lines[wrong.any(axis=1)][0], quoted(rows.texts(cells[wrong][:1])[0])
            raise InputError(f"{name}, line {line:,}, has {text} in place of a probability. Fix that line.")
        two, one, none = (chances[:, item::3] for item in range(3))
        with np.errstate(invalid="ignore"):  # three zeros are a missing call
            blocks.add((2 * two + one) / (two + one + none))
        variants.add(*map(rows.column, (0, first - 3, first - 4, first - 1, first - 2)))
    if not variants.ids:
        raise InputError(f"{name} is empty. Choose another file.")
    return Cohort(name, samples, variants.markers(), blocks.joined(), columns, tallies=tallies)


def _read_samples(source: Source) -> tuple[list[str], dict[str, Column]]:
    """The second line gives each column's type. B is binary, with 0 for a control and 1 for a case."""
    lines = [cells for line in read_text(source, 200 * MEGABYTE).split("\n") if (cells := line.split())]
    if len(lines) < 3 or lines[1][0] != "0":
        raise InputError(f"{name_of(source)} is no .sample file: a line of names, one of types, and one per sample.")
    if uneven := [" ".join(cells) for cells in lines if len(cells) != len(lines[0])]:
        raise InputError(f"{name_of(source)} has {len(lines[0])} headings, but the line {quoted(uneven[0])}. Fix it.")
    table = {name: (kind, cells) for name, kind, *cells in zip(*lines, strict=True)}
    ids = [table.pop(name)[1] for name in list(table)[:2] if name == lines[0][0] or name.upper() == "ID_2"]
    columns = {"FID": Column(ids[0])} if len(ids) == 2 else {}
    for name, (kind, cells) in table.items():
        if kind != "0":
            binary = {"0": "control", "1": "case"} if kind == "B" else {}
            columns[name] = Column([binary.get(cell, cell) for cell in cells], plink=name.lower() == "sex")
    return pedigree_names(ids[0], ids[-1]), columns
