"""Covariates and families from the columns that describe the samples."""

import math
import re
from collections import Counter

import numpy as np

from motifnest.engine.formats.genotypes import headings
from motifnest.engine.formats.genotypes.cohort import Cohort, Column, quoted
from motifnest.engine.formats.genotypes.headings import find
from motifnest.engine.formats.genotypes.samples.labels import spelled
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.snps.data.study import Covariate

MAX_LEVELS = 200
_LARGEST_FAMILY = 20  # a larger group that is also over a tenth of the samples is a population or a site
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)


def is_free_text(column: Column) -> bool:
    """Whether a column is empty, or has too many different words for groups, as names and dates have."""
    levels = set(spelled(column)) - {""}
    words = sum(not _NUMBER.fullmatch(level) for level in levels)
    return not levels or words > _most_levels(column)


def _most_levels(column: Column) -> int:
    return min(MAX_LEVELS, max(10, len(column.cells) // 2))


def read_covariate(name: str, column: Column) -> Covariate:
    """Numbers stay numbers, except those of a batch, a site or the like, which name groups."""
    cells = spelled(column)
    if column.plink and headings.key(name) == "sex" and "2" in cells:
        cells = ["" if cell == "0" else cell for cell in cells]
    levels = sorted(set(cells) - {""})
    words = [level for level in levels if not _NUMBER.fullmatch(level)]
    if not levels:
        raise InputError(f"The covariate {quoted(name)} is empty. Leave it out.")
    if not words and not (headings.is_grouping(name) and all(level.isdigit() for level in levels)):
        values = np.array([float(cell.replace(",", ".")) if cell else math.nan for cell in cells])
        if np.isinf(values).any() or (any("," in each for each in levels) and any("." in each for each in levels)):
            raise InputError(f"The covariate {quoted(name)} mixes ways to write numbers. Use plain decimal points.")
        return Covariate(name, values)
    if words and len(levels) > max(10, 5 * len(words)):
        raise InputError(f"The covariate {quoted(name)} has {quoted(words[0])} among numbers. Fix it, or write NA.")
    if len(levels) > _most_levels(column):
        raise InputError(
            f"The covariate {quoted(name)} has {len(levels):,} different values, too many for groups. Leave it out."
        )
    index = {level: float(at) for at, level in enumerate(levels)}
    return Covariate(name, np.array([index.get(cell, math.nan) for cell in cells]), tuple(levels))


def read_families(cohort: Cohort) -> tuple[list[str], list[str]]:
    """A family for each sample, by its family id or else its parents, and by the person that it is from. And notes."""
    count = len(cohort.samples)

    def cells(wanted: tuple[str, ...]) -> list[str]:
        name = find(cohort.columns, wanted)
        given = cohort.columns[name].cells if name else [""] * count
        return ["" if cell in ("0", "-9", ".", "NA") else cell for cell in given]

    families = cells(headings.FAMILIES)
    sizes = Counter(families)
    largest = max(count / 10, min(_LARGEST_FAMILY, count / 4), 4)
    crowds = [family for family, size in sizes.items() if family and size > largest]
    notes = [
        f"The family id {quoted(family)} covers {sizes[family]:,} samples, so it was not read as one family."
        for family in crowds
    ]

    leader: dict[str, str] = {}

    def root(member: str) -> str:
        while (above := leader.get(member, member)) != member:
            leader[member] = leader.get(above, above)
            member = leader[member]
        return member

    parents = zip(cells(headings.FATHERS), cells(headings.MOTHERS), strict=True)
    for sample, family, pair in zip(cohort.samples, families, parents, strict=True):
        in_family = family and family not in crowds
        for relative in [f"family {family}"] if in_family else filter(None, pair):
            leader[root(sample)] = root(relative)
    people = cells(headings.PEOPLE)
    repeats = Counter(filter(None, people))
    if 1 < max(repeats.values(), default=0) <= largest:
        notes.append(f"Samples with the same {quoted(str(find(cohort.columns, headings.PEOPLE)))} stay in one fold.")
        for sample, person in zip(cohort.samples, people, strict=True):
            leader[root(sample)] = root(f"family of {person}" if person else sample)
    return [root(sample).removeprefix("family ") for sample in cohort.samples], notes
