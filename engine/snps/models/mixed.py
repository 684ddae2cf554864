"""The polygenic background of a linear mixed model, in which every SNP has a small normal effect.

The outcomes' covariance is noise x (I + ratio x K), for a relationship matrix K with a mean diagonal of 1. Rotated to
K's eigenvectors, the samples are independent, so any ratio's likelihood costs one sum (Kang et al. 2008). Covariates
are projected out first, which makes that likelihood the restricted one, REML.
"""

from collections.abc import Iterator

import numpy as np

from motifnest.engine.runtime.tasks import Progress, silent
from motifnest.engine.snps.models.columns import Columns
from motifnest.engine.snps.models.eigen import eigen
from motifnest.engine.snps.models.relationship import BLOCK_SAMPLES, Relationships

HERITABILITIES = np.array([0, 0.005, 0.01, 0.02, 0.035, *np.arange(0.05, 0.96, 0.025), 0.97, 0.99])
RATIOS = HERITABILITIES / (1 - HERITABILITIES)
_REACH_FOR_EVEN_ODDS = 1 / 3
_TOLERANCE = 0.02  # of the equations' residual, relative to their right side
_MAX_ITERATIONS = 30


def basis_of(fixed: np.ndarray) -> np.ndarray:
    """Orthonormal float32 columns that span a constant and these."""
    left, sizes, _ = np.linalg.svd(np.column_stack([np.ones(len(fixed)), fixed]), full_matrices=False)
    return left[:, sizes > 1e-5 * sizes[0]].astype(np.float32)


class Background:
    """The model of some columns, given the covariates `fixed`.

    `variances` has one for each SNP of the study, in the columns' units.
    """

    def __init__(
        self,
        columns: Columns,
        variances: np.ndarray,
        fixed: np.ndarray,
        relationships: Relationships,
        progress: Progress = silent,
    ) -> None:
        self.columns, self.basis = columns, basis_of(fixed)
        self._variance = float(variances[columns.snps].sum(dtype=float))
        self._related_variance = float(variances[relationships.snps].sum(dtype=float)) or 1.0
        samples, snps = len(columns.rows), len(columns.snps)
        few_snps = snps <= min(samples, BLOCK_SAMPLES)
        parts = list(self._by_snps() if few_snps else self._by_samples(fixed, relationships, progress))
        self._blocks = [(members, vectors) for members, _, vectors in parts]
        self.eigenvalues = np.concatenate([values for _, values, _ in parts]).clip(0)
        # With few SNPs, the directions that none of them reaches are not listed.
        self.freedom = max(1, samples - self.basis.shape[1] if few_snps else len(self.eigenvalues))
        self._complete = not few_snps
        # The samples per independent segment of the genome. Where it is small, a background could add little but
        # noise, and the data could not tell one from none. So the prior odds of having one fall with it.
        self.reach = max(1e-4, float(np.square(self.eigenvalues).sum()) / self.freedom - 1) * len(parts)
        self._prior = np.where(HERITABILITIES, self.reach / _REACH_FOR_EVEN_ODDS, len(HERITABILITIES) - 1)
        self.precisions = (1 / (1 + RATIOS[:, None] * self.eigenvalues)).astype(np.float32)
        self._log_determinants = -np.log(self.precisions).sum(axis=1, dtype=float)

    def adjusted(self, vectors: np.ndarray) -> np.ndarray:
        """float[samples, any], less what the covariates explain."""
        return vectors - self.basis @ (self.basis.T @ vectors)

    def rotated(self, rows: np.ndarray) -> np.ndarray:
        """float32[any, eigenvectors], from float[any, samples]."""
        rows = rows.astype(np.float32, copy=False)
        return np.hstack([rows[:, members] @ vectors.T for members, vectors in self._blocks])

    def unreached(self, targets: np.ndarray) -> float:
        """The sum of squares of float[samples, outputs] that no SNP and no covariate can explain."""
        if self._complete:
            return 0.0
        return max(0.0, float(np.square(self.adjusted(targets)).sum() - np.square(self.rotated(targets.T)).sum()))

    def likelihoods(self, rotated: np.ndarray, unreached: float) -> tuple[np.ndarray, np.ndarray]:
        """For each of RATIOS: its probability given the rotated outcomes, and the noise's variance."""
        outputs = len(rotated)
        noises = (self.precisions @ np.square(rotated).sum(axis=0) + (unreached + 1e-9)) / (outputs * self.freedom)
        logs = -outputs / 2 * (self.freedom * np.log(noises, dtype=float) + self._log_determinants)
        odds = self._prior * np.exp(logs - logs.max())
        return odds / odds.sum(), noises

    def heritability(self, targets: np.ndarray) -> float:
        """The posterior mean of the background's fraction of the variance."""
        return float(self.likelihoods(self.rotated(targets.T), self.unreached(targets))[0] @ HERITABILITIES)

    def residuals(self, targets: np.ndarray, heritability: float) -> np.ndarray:
        """What the covariates and the background leave of the targets, as far as the blocks can tell."""
        residuals = self.adjusted(targets).astype(np.float32)
        for members, vectors, fitted in self._fitted_fractions(heritability):
            residuals[members] -= vectors.T @ (fitted[:, None] * (vectors @ residuals[members]))
        return self.adjusted(residuals)

    @property
    def in_blocks(self) -> bool:
        return len(self._blocks) > 1

    def outcomes_leaving(self, residuals: np.ndarray, heritability: float) -> np.ndarray:
        """The inverse of `residuals`."""
        outcomes = residuals.astype(np.float32)
        for members, vectors, fitted in self._fitted_fractions(heritability):
            outcomes[members] += vectors.T @ ((fitted / (1 - fitted))[:, None] * (vectors @ outcomes[members]))
        return outcomes

    def leverages(self, heritability: float) -> np.ndarray:
        """How much of its own outcome each sample's fitted value holds."""
        leverages = np.zeros(len(self.basis))
        for members, vectors, fitted in self._fitted_fractions(heritability):
            leverages[members] = fitted @ np.square(vectors)
        return leverages.clip(0, 0.99)

    def solve(
        self, targets: np.ndarray, heritability: float, progress: Progress = silent
    ) -> tuple[np.ndarray, np.ndarray]:
        """The best linear unbiased predictions: the columns' effects, float32[snps, outputs], and the residuals.

        Conjugate gradients solve the equations of the genotypes themselves. The eigenvectors precondition them, so one
        step is enough unless the study has many missing calls or several blocks.
        """
        scale = heritability / (1 - heritability) / self._variance
        left = self.adjusted(targets).astype(np.float32)
        effects, residuals = np.zeros((len(self.columns.snps), left.shape[1]), np.float32), np.zeros_like(left)
        direction, before, goal = np.zeros_like(left), np.ones(left.shape[1]), _TOLERANCE * np.linalg.norm(left)
        for done in range(_MAX_ITERATIONS):
            progress(done / _MAX_ITERATIONS, "Fitting the polygenic background")
            guess = self.residuals(left, heritability)
            now = (guess * left).sum(axis=0) + 1e-30
            direction, before = guess + now / before * direction, now
            products, back = self.columns.there_and_back(direction)
            image = direction + scale * self.adjusted(back)
            length = now / ((direction * image).sum(axis=0) + 1e-30)
            effects += products * (scale * length).astype(np.float32)
            residuals += length * direction
            left = left - length * image
            if np.linalg.norm(left) <= goal:
                break
        return effects, residuals

    def structure(self) -> float:
        """The fraction of the SNPs' sample correlations that will recur in new samples (Ledoit and Wolf 2004)."""
        size = len(self.basis) / len(self._blocks)
        squares = float(self.eigenvalues @ self.eigenvalues) / len(self._blocks) / size**2
        noise = max(0.0, 1 - squares) / size
        signal = max(0.0, squares - 1 / len(self.columns.snps) - noise)
        return signal / (signal + noise / len(self._blocks) + 1e-12)

    def _fitted_fractions(self, heritability: float) -> Iterator[tuple[np.ndarray | slice, np.ndarray, np.ndarray]]:
        signal, first = np.float32(heritability) * self.eigenvalues, 0
        fractions = signal / (signal + np.float32(1 - heritability))
        for members, vectors in self._blocks:
            yield members, vectors, fractions[first : (first := first + len(vectors))]

    def _by_snps(self) -> Iterator[tuple[np.ndarray | slice, np.ndarray, np.ndarray]]:
        rows = self.adjusted(self.columns.by_snp().T).T
        squares, vectors = eigen(rows @ rows.T)
        kept = squares > 1e-5 * max(squares[-1], self._variance)
        yield (
            slice(None),
            squares[kept] / np.float32(self._variance),
            vectors[kept] / np.sqrt(squares[kept, None]) @ rows,
        )

    def _by_samples(
        self, fixed: np.ndarray, relationships: Relationships, progress: Progress
    ) -> Iterator[tuple[np.ndarray | slice, np.ndarray, np.ndarray]]:
        for done, block in enumerate(relationships.blocks(progress)):
            progress(done / relationships.count, "Fitting the polygenic background")
            _, members, own = np.intersect1d(self.columns.rows, block.rows, assume_unique=True, return_indices=True)
            if not len(members):
                continue
            matrix, basis = block.products[own].take(own, axis=1), basis_of(fixed[members])
            matrix /= self._related_variance
            # This projects the covariates out, and gives their directions an eigenvalue of -1 to be known by.
            crossed = matrix @ basis
            crossed -= basis @ (basis.T @ crossed - np.eye(basis.shape[1], dtype=np.float32)) / 2
            matrix -= np.hstack([basis, crossed]) @ np.hstack([crossed, basis]).T
            values, vectors = eigen(matrix)
            whole = len(members) == len(fixed)
            yield slice(None) if whole else members, values[basis.shape[1] :], vectors[basis.shape[1] :]
