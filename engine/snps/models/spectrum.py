"""The eigenvalues and eigenvectors of a training set's relationship matrix, with the covariates projected out.

The matrix of samples, X X', has the same eigenvalues as that of SNPs, X'X, so the smaller one is decomposed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from motifnest.engine.runtime.tasks import Progress
from motifnest.engine.snps.models.columns import Columns
from motifnest.engine.snps.models.eigen import eigen
from motifnest.engine.snps.models.gram import gram
from motifnest.engine.snps.models.relationship import Relationships

_LEVERAGE_ERROR = 0.01
_MIN_SKETCH = 32


def basis_of(fixed: np.ndarray) -> np.ndarray:
    """Orthonormal float32 columns that span a constant and these."""
    left, sizes, _ = np.linalg.svd(np.column_stack([np.ones(len(fixed)), fixed]), full_matrices=False)
    return left[:, sizes > 1e-5 * sizes[0]].astype(np.float32)


def adjusted(vectors: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """float[samples, any], less their projection on the basis."""
    return vectors - np.dot(basis, basis.T @ vectors)


class Spectrum(Protocol):
    """U below is float32[samples, eigenvectors]."""

    values: np.ndarray  # float32[eigenvectors], of a matrix with a mean diagonal of 1
    blocks: int  # of samples, which are taken to be independent
    complete: bool  # whether the eigenvectors span all that the covariates leave

    def rotated(self, vectors: np.ndarray) -> np.ndarray:
        """float32[any, eigenvectors]: V'U, for float32[samples, any]."""

    def rotated_columns(self, columns: Columns) -> np.ndarray:
        """The same for some of the SNPs, on any scale."""

    def unrotated(self, rotated: np.ndarray) -> np.ndarray:
        """float32[samples, any]: U R'."""

    def rows(self, samples: np.ndarray) -> np.ndarray:
        """Those rows of U."""

    def leverages(self, fractions: np.ndarray) -> np.ndarray:
        """The diagonal of U diag(fractions) U'."""


@dataclass(frozen=True, eq=False)
class _Block:
    members: np.ndarray  # rising positions among the samples
    span: slice  # of the eigenvectors
    vectors: np.ndarray  # float32[eigenvectors, members]


class SampleSpectrum:
    """From the blocks of the study's relationship matrix, which `variance` scales."""

    complete = True

    def __init__(
        self, rows: np.ndarray, fixed: np.ndarray, relationships: Relationships, variance: float, progress: Progress
    ) -> None:
        self._samples, self.values = len(rows), np.empty(0, np.float32)
        self._blocks: list[_Block] = []
        for members, values, vectors in _decompositions(rows, fixed, relationships, progress):
            self._blocks.append(_Block(members, slice(len(self.values), len(self.values) + len(values)), vectors))
            self.values = np.append(self.values, values.clip(0) / np.float32(variance))
        self.blocks = len(self._blocks)

    def rotated(self, vectors: np.ndarray) -> np.ndarray:
        return np.hstack([vectors[block.members].T @ block.vectors.T for block in self._blocks])

    def rotated_columns(self, columns: Columns) -> np.ndarray:
        values, rotated = columns.by_snp(), np.empty((len(columns.snps), len(self.values)), np.float32)
        for block in self._blocks:
            own = values.take(block.members, axis=1) if self.blocks > 1 else values
            np.matmul(own, block.vectors.T, out=rotated[:, block.span])
        return rotated

    def unrotated(self, rotated: np.ndarray) -> np.ndarray:
        vectors = np.empty((self._samples, len(rotated)), np.float32)
        for block in self._blocks:
            vectors[block.members] = (rotated[:, block.span] @ block.vectors).T
        return vectors

    def rows(self, samples: np.ndarray) -> np.ndarray:
        rows = np.zeros((len(samples), len(self.values)), np.float32)
        for block in self._blocks:
            _, found, own = np.intersect1d(samples, block.members, assume_unique=True, return_indices=True)
            rows[found, block.span] = block.vectors.take(own, axis=1).T
        return rows

    def leverages(self, fractions: np.ndarray) -> np.ndarray:
        leverages = np.empty(self._samples)
        for block in self._blocks:
            leverages[block.members] = np.einsum("e,es,es->s", fractions[block.span], block.vectors, block.vectors)
        return leverages


def _decompositions(
    rows: np.ndarray, fixed: np.ndarray, relationships: Relationships, progress: Progress
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    for done, block in enumerate(relationships.blocks(progress)):
        progress(done / relationships.count, "Fitting the polygenic background")
        _, members, own = np.intersect1d(rows, block.rows, assume_unique=True, return_indices=True)
        if not len(members):
            continue
        matrix, basis = block.products[own].take(own, axis=1), basis_of(fixed[members])
        # This projects the covariates out, and gives their directions a negative eigenvalue to be known by.
        crossed, mark = matrix @ basis, matrix.diagonal().mean() + 1
        crossed -= basis @ (basis.T @ crossed - mark * np.eye(basis.shape[1], dtype=np.float32)) / 2
        matrix -= np.hstack([basis, crossed]) @ np.hstack([crossed, basis]).T
        values, vectors = eigen(matrix)
        yield members, values[basis.shape[1] :], vectors[basis.shape[1] :]


def _whitening(products: np.ndarray, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of X'X that are not rounding errors, and W', such that X W has orthonormal columns."""
    squares, vectors = eigen(products)
    first = np.count_nonzero(squares <= max(1e-5 * squares[-1], floor))
    return squares[first:], vectors[first:] / np.sqrt(squares[first:, None])


class SnpSpectrum:
    """From the products of a few SNPs. U = X W is never formed, as that would cost more than all else."""

    blocks, complete = 1, False

    def __init__(self, columns: Columns, basis: np.ndarray, variance: float) -> None:
        self._columns, self._basis = columns, basis
        self._squares, self._weights = _whitening(gram(columns, basis), 1e-5 * variance)
        self.values = self._squares / np.float32(variance)

    def extended(self, others: Columns, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The eigenvalues, with a 0 for each direction that other standardised SNPs add, and in all those directions
        the rotated SNPs and targets.
        """
        size, targets = len(self._columns.snps), targets.astype(np.float32)
        products = gram(self._columns.joined(others), self._basis)[size:]
        rotated, outcomes = products[:, :size] @ self._weights.T, self.rotated(targets)
        squares, weights = _whitening(products[:, size:] - rotated @ rotated.T, 1e-3 * len(targets))
        added = (others.products(adjusted(targets, self._basis)).T - outcomes @ rotated.T) @ weights.T
        values = np.append(self.values, np.zeros_like(squares))
        return values, np.ascontiguousarray(np.hstack([rotated, weights.T * squares])), np.hstack([outcomes, added])

    def rotated(self, vectors: np.ndarray) -> np.ndarray:
        return self._columns.products(adjusted(vectors, self._basis)).T @ self._weights.T

    def rotated_columns(self, columns: Columns) -> np.ndarray:
        own = self._columns.snps.searchsorted(columns.snps)
        rotated = np.ascontiguousarray(self._weights.take(own, axis=1).T)
        rotated *= self._squares
        rotated *= (self._columns.scales[own] / columns.scales)[:, None]
        return rotated

    def unrotated(self, rotated: np.ndarray) -> np.ndarray:
        return adjusted(self._columns.times((rotated @ self._weights).T), self._basis).astype(np.float32)

    def rows(self, samples: np.ndarray) -> np.ndarray:
        values = replace(self._columns, rows=self._columns.rows[samples]).by_snp().T
        return (values - self._basis[samples] @ self._columns.products(self._basis).T) @ self._weights.T

    def leverages(self, fractions: np.ndarray) -> np.ndarray:
        """Eigenvectors are summed into as few as keep the error small. Their cross terms average 0 (a count sketch)."""
        mean = fractions.sum() / len(self._basis)
        size = min(len(fractions), max(_MIN_SKETCH, int(2 * (mean / _LEVERAGE_ERROR) ** 2)))
        sketch = np.zeros((size, len(self._columns.snps)), np.float32)
        for first in range(0, len(fractions), size or 1):
            part = slice(first, first + size)
            sketch[: len(fractions[part])] += np.sqrt(fractions[part, None]) * self._weights[part]
        return np.square(adjusted(self._columns.times(sketch.T), self._basis)).sum(axis=1)
