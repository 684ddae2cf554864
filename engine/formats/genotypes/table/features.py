"""Which of a table's features are SNPs, which describe the samples, and whether the SNPs are calls or numbers.

A feature is a row of a tall table, or a column of a wide one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import numpy as np

from motifnest.engine.formats.genotypes.cohort import Roles
from motifnest.engine.formats.genotypes.headings import is_snp, is_wordy, traits, without_digits
from motifnest.engine.formats.genotypes.tokenizer.codes import EMPTY, LETTERS, NO_CALL, ODD
from motifnest.engine.formats.genotypes.tokenizer.numbers import TEXT, parse_numbers
from motifnest.engine.formats.genotypes.tokenizer.scanner import Rows
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import quoted

_MAX_STRAYS = 0.2  # a feature with a larger fraction of other cells is no SNP with a few mistyped calls
_MANY_FEATURES = 10


class RealValues(Exception):
    """A table that was being read as calls holds real values."""


@dataclass(frozen=True, eq=False)
class Features:
    """A block of a table, either way round. The cell of a feature and a sample is `along[f] + across[s]`."""

    rows: Rows
    names: Sequence[str]
    codes: np.ndarray  # uint16[features, samples]
    along: np.ndarray
    across: np.ndarray

    @cached_property
    def seen(self) -> np.ndarray:
        """The OR of each feature's codes."""
        return np.bitwise_or.reduce(self.codes, axis=1)

    @cached_property
    def numbers(self) -> tuple[np.ndarray, np.ndarray]:
        """The value and the form of every cell, laid out as `codes` is."""
        if self.codes.flags.c_contiguous:
            return parse_numbers(self.rows, self.cells(slice(None)))
        values, forms = parse_numbers(self.rows, self.across[:, None] + self.along)
        return values.T, forms.T

    def cells(self, features: np.ndarray | slice) -> np.ndarray:
        return self.along[features, None] + self.across

    def texts(self, feature: int) -> list[str]:
        return self.rows.texts(self.along[feature] + self.across)

    def line(self, feature: int, sample: int) -> int:
        row = np.searchsorted(self.rows.firsts, self.along[feature] + self.across[sample], "right") - 1
        return int(self.rows.lines[row])

    def named_traits(self, roles: Roles) -> np.ndarray:
        """The features that their name, or the user, marks as no SNPs."""
        found = np.zeros(len(self.names), bool)
        found[traits(self.names)] = True
        return (found | self.among(roles.not_snps)) & ~self.among(roles.snps)

    def among(self, names: frozenset[str]) -> np.ndarray:
        if not names or names.isdisjoint(self.names):
            return np.zeros(len(self.names), bool)
        return np.array([name in names for name in self.names])

    def traits(self, roles: Roles, numbers: bool, earlier: Sequence[str] = ()) -> np.ndarray:
        """The features that are no SNPs, by their names or their cells. Among calls, may raise RealValues.

        `earlier` are the SNPs of the blocks before this one.
        """
        found = self.named_traits(roles)
        odd = np.flatnonzero(~found & (self.seen & ODD > 0))
        if not len(odd):
            return found
        of_snps = _mostly_snps(earlier or self.names)
        if numbers:
            wordy = np.array([*map(str.__eq__, self.names, without_digits(self.names))]) & of_snps
            texts = np.flatnonzero((self.numbers[1] == TEXT).any(axis=1))
            wordy[texts] |= _fraction(self.numbers[1][texts] == TEXT, self.codes[texts]) > _MAX_STRAYS
            return found | self._unless_snps(np.flatnonzero(wordy), roles)

        codes = self.codes[odd]
        values, forms = parse_numbers(self.rows, self.cells(odd))
        words = _fraction(forms == TEXT, codes) > _MAX_STRAYS
        names = [self.names[feature] for feature in odd.tolist()]
        wordy = np.array([*map(str.__eq__, names, without_digits(names))])
        # The table holds numbers if most features have other numbers than calls, or if any SNP has a dosage.
        voting = ~words & ~(wordy & of_snps)
        plain = (~found).sum() - len(odd) + _MANY_FEATURES * bool(earlier)
        beyond = (forms == TEXT) | ((codes & ODD > 0) & ((values < 0) | (values > 2)))
        dosage = ~wordy & ~beyond.any(axis=1)
        if not (self.seen[~found] & LETTERS).any() and (voting.sum() > max(plain, of_snps) or dosage.any()):
            raise RealValues
        return found | self._unless_snps(odd[_fraction(codes & ODD > 0, codes) > _MAX_STRAYS], roles)

    def _unless_snps(self, features: np.ndarray, roles: Roles) -> np.ndarray:
        """Flags for these features. One that is named like a SNP stays a SNP, and its cells get a message."""
        flags = np.zeros(len(self.names), bool)
        flags[features] = [not is_snp(self.names[feature]) for feature in features.tolist()]
        return flags & ~self.among(roles.snps)

    def refuse_strays(self, skipped: np.ndarray) -> None:
        """Stop at a cell of a SNP that is no call, unless such cells show that the table holds numbers."""
        strays = (self.codes & ODD > 0) & ~skipped[:, None]
        features, samples = np.nonzero(strays)
        if not len(features):
            return
        values, forms = parse_numbers(self.rows, self.along[features] + self.across[samples])
        numeric = (forms != TEXT).all() and not (self.seen[~skipped] & LETTERS).any()
        if numeric and (((values >= 0) & (values <= 2)).all() or len(set(features)) >= _MANY_FEATURES):
            raise RealValues
        self.refuse(features[0], samples[0], "a genotype such as 0, 1, 2, AG or 0/1")

    def refuse(self, feature: int, sample: int, wanted: str) -> NoReturn:
        raise InputError(
            f"{self.rows.name}, line {self.line(feature, sample):,}, has {quoted(self.texts(feature)[sample])} for "
            f"{quoted(self.names[feature])}, which is not {wanted}. Fix it, write NA, or ignore that name."
        )


def _fraction(flags: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The fraction of each feature's filled cells that is flagged."""
    return flags.sum(axis=1) / np.maximum(((codes != EMPTY) & (codes & NO_CALL == 0)).sum(axis=1), 1)


def _mostly_snps(names: Sequence[str]) -> bool:
    """Whether the names that hold a digit are mostly SNP ids, so that one without is something else."""
    numbered = [name for name in names[:: len(names) // 200 + 1] if not is_wordy(name)]
    return 2 * sum(map(is_snp, numbered)) > len(numbered)
