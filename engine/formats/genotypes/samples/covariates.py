"""Covariates from the columns that describe the samples."""

import math
from collections.abc import Collection
from contextlib import suppress

import numpy as np

from motifnest.engine.formats.cells import key
from motifnest.engine.formats.genotypes import headings
from motifnest.engine.formats.genotypes.cohort import Column
from motifnest.engine.formats.genotypes.samples.values import is_number, numbers, sexes, spelled, value_counts
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import quoted
from motifnest.engine.snps.data.study import Covariate

MAX_LEVELS = 200
_NO_COVARIATES = headings.IDS | {*headings.FATHERS, *headings.MOTHERS, *headings.LABELS} - {"group"}


def default_covariates(columns: dict[str, Column]) -> list[str]:
    """The columns of the covariate file, but for labels, ids, free text and the pedigree."""
    return [
        name
        for name, column in columns.items()
        if column.origin == "covariates" and key(name) not in _NO_COVARIATES and not _is_free_text(column)
    ]


def read_covariate(name: str, column: Column) -> tuple[Covariate, list[str]]:
    """Numbers stay numbers, except those of a batch, a site or the like, which name groups. Also gives notes."""
    cells = sexes(column) if headings.is_sex(name) else spelled(column)
    levels = sorted(set(cells) - {""})
    words = [level for level in levels if not is_number(level)]
    if not levels:
        raise InputError(f"The covariate {quoted(name)} is empty. Leave it out.")
    numbered_groups = headings.is_grouping(name) and all(level.isdigit() for level in levels)
    if len(levels) > max(10, 5 * len(words)) if words else not numbered_groups:
        values, notes = numbers(name, column)
        return Covariate(name, values), notes
    if len(levels) > _most_levels(column):
        raise InputError(
            f"The covariate {quoted(name)} has {len(levels):,} different values, too many for groups. Leave it out."
        )
    index = {level: float(at) for at, level in enumerate(levels)}
    return Covariate(name, np.array([index.get(cell, math.nan) for cell in cells]), tuple(levels)), []


def read_checks(columns: dict[str, Column], used: Collection[str]) -> list[Covariate]:
    """The columns of sex, age, batch and ancestry that have no other use. Sex comes first, as "sex"."""
    checks = []
    if not any(map(headings.is_sex, used)):
        coded = [Column(sexes(column)) for name, column in columns.items() if headings.is_sex(name)]
        checks = [("sex", max(coded, key=lambda column: value_counts(column).total()))] if coded else []
    checks += [(name, column) for name, column in columns.items() if name not in used and headings.is_check(name)]
    found = []
    for name, column in checks:
        with suppress(InputError):  # nobody asked for this column, so it stops no run
            if len(value_counts(column)) > 1:
                found.append(read_covariate(name, column)[0])
    return found


def _is_free_text(column: Column) -> bool:
    """Whether a column is empty, or has too many different words for groups, as names and dates have."""
    levels = value_counts(column)
    return not levels or sum(not is_number(level) for level in levels) > _most_levels(column)


def _most_levels(column: Column) -> int:
    return min(MAX_LEVELS, max(10, len(column.cells) // 2))
