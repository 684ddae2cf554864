"""Products with a study's centred genotypes, which are unpacked a tile at a time and never held whole."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import minimum, spread_bits
from motifnest.engine.snps.data.genotypes import Genotypes

Data = Genotypes | np.ndarray

_VALUES_PER_TILE = 2**19  # few enough for the cache, and enough that threads seldom wait for the interpreter
_MAX_SUMMED = 3  # outputs, up to which summing the calls directly is quicker than a matrix product


@dataclass(frozen=True, eq=False)
class Columns:
    """The matrix X[sample, snp] = (value - mean) / scale of some samples and SNPs. A missing value is 0."""

    data: Data
    rows: np.ndarray
    snps: np.ndarray
    means: np.ndarray  # float32[snps]
    scales: np.ndarray  # float32[snps]

    def take(self, chosen: np.ndarray) -> "Columns":
        return Columns(self.data, self.rows, self.snps[chosen], self.means[chosen], self.scales[chosen])

    def by_snp(self) -> np.ndarray:
        """X transposed: float32[snps, samples]."""
        whole = np.empty((len(self.snps), len(self.rows)), np.float32)
        for part, tile in self._tiles():
            tile.take(self.rows, axis=1, out=whole[part], mode="clip")
        return whole

    def times(self, weights: np.ndarray) -> np.ndarray:
        """X @ float[snps, outputs]."""
        if isinstance(self.data, Genotypes) and weights.shape[1] <= _MAX_SUMMED:
            sums = np.zeros((weights.shape[1], 1, self._width), np.float32)
            for output, own in enumerate(sums):
                steps = (weights[:, output] / self.scales).astype(np.float32)
                _unpack(self.data.planes, self.snps, self.means, steps, own, True)
            return sums[:, 0].T[self.rows].astype(float)
        weights, total = weights.astype(np.float32), np.zeros((weights.shape[1], self._width))
        for part, tile in self._tiles():
            total += weights[part].T @ tile
        return total.T[self.rows]

    def gaps_times(self, weights: np.ndarray) -> np.ndarray:
        """The sum of float[snps, outputs] over the SNPs that each sample has no value for."""
        weights, total = weights.astype(np.float32), np.zeros((weights.shape[1], self._width))
        # No value equals a mean this far below its own, so only gaps are 0.
        for part, tile in replace(self, means=self.means - 1000 * self.scales)._tiles():
            total += weights[part].T @ (tile == 0).astype(np.float32)
        return total.T[self.rows]

    def products(self, vectors: np.ndarray) -> np.ndarray:
        """X' @ float[samples, outputs]."""
        padded, products = self._padded(vectors), np.empty((len(self.snps), vectors.shape[1]), np.float32)
        for part, tile in self._tiles():
            np.dot(tile, padded, out=products[part])
        return products

    def there_and_back(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """X' @ vectors and X @ X' @ vectors, in one pass."""
        padded, products = self._padded(vectors), np.empty((len(self.snps), vectors.shape[1]), np.float32)
        total = np.zeros(padded.shape[::-1])
        for part, tile in self._tiles():
            total += np.dot(tile, padded, out=products[part]).T @ tile
        return products, total.T[self.rows]

    @property
    def _width(self) -> int:
        return 64 * self.data.planes.shape[1] if isinstance(self.data, Genotypes) else self.data.shape[1]

    def _padded(self, vectors: np.ndarray) -> np.ndarray:
        padded = np.zeros((self._width, vectors.shape[1]), np.float32)
        padded[self.rows] = vectors
        return padded

    def _tiles(self) -> Iterator[tuple[slice, np.ndarray]]:
        """Some SNPs in all of the study's samples. Each tile overwrites the last."""
        step = max(16, _VALUES_PER_TILE // self._width)
        space = np.empty((min(step, len(self.snps)), self._width), np.float32)
        steps = 1 / self.scales
        for first in range(0, len(self.snps), step):
            part = slice(first, first + step)
            tile = space[: len(self.snps) - first]
            if isinstance(self.data, Genotypes):
                _unpack(self.data.planes, self.snps[part], self.means[part], steps[part], tile, False)
            else:
                np.subtract(self.data[self.snps[part]], self.means[part, None], out=tile)
                tile /= self.scales[part, None]
                tile[~np.isfinite(tile)] = 0
            yield part, tile


@lean_kernel
def _unpack(
    planes: np.ndarray, snps: np.ndarray, means: np.ndarray, steps: np.ndarray, tile: np.ndarray, summed: bool
) -> None:
    """Write (call - mean) * step to each SNP's row of the tile, or if `summed`, add them all to its only row."""
    for first in range(0, len(snps), 8):  # eight neighbours share a cache line
        for word in range(planes.shape[1]):
            for index in range(first, minimum(first + 8, len(snps))):
                at = np.uint64(index)
                snp, step = np.uint64(snps[at]), steps[at]
                zero = -means[at] * step
                values = np.float32(0), zero, zero + step + step, zero + step
                start = 64 * word + (0 if summed else index * tile.shape[1])
                spread_bits(tile, start, planes[0, word, snp], planes[1, word, snp], values, summed)
