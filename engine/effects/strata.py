"""Kinds of DNA around a variant. DNA that is rich in G and C, or repetitive, holds many more sites by chance."""

from dataclasses import dataclass

import numpy as np

from motifnest.engine.motifs.sequences import DNA

REPETITIVE = 0.2  # of the random SNPs, the fraction that counts as such
BANDS = (8, 2)  # of GC content, among the others and among those

_LOT = 2048  # variants, whose counts stay in the processor's cache
_BASE = DNA.size + 1
_LETTERS = np.array(np.divmod(np.arange(_BASE**2), _BASE))  # of each dinucleotide
_KNOWN = (DNA.size > _LETTERS).all(axis=0).astype(np.float32)
_STRONG = np.isin(_LETTERS, DNA.encode("CG")).sum(axis=0).astype(np.float32)


def composition(flanks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each variant's flanks, the fraction of G and C, and the chance that two dinucleotides are the same."""
    gc, repeats = np.hstack([_composition(lot) for lot in np.split(flanks, range(_LOT, len(flanks), _LOT))])
    return gc, repeats


def _composition(flanks: np.ndarray) -> np.ndarray:
    words = flanks[..., :-1] * _BASE + flanks[..., 1:] + _BASE**2 * np.arange(len(flanks))[:, None, None]
    counts = np.bincount(words.ravel(), minlength=len(flanks) * _BASE**2).reshape(-1, _BASE**2).astype(np.float32)
    total = counts @ _KNOWN
    gc = (counts @ (_KNOWN * _STRONG) + 1) / (2 * total + 2)
    return np.stack([gc, counts * (counts - 1) @ _KNOWN / np.maximum(1, total * (total - 1))])


@dataclass(frozen=True, eq=False)
class Strata:
    """Each holds about as many of the random SNPs."""

    flank: int  # letters on each side that decide
    repetitive: float  # the most that other DNA reaches
    edges: tuple[np.ndarray, np.ndarray]  # between the bands of GC content, of other and of repetitive DNA

    @classmethod
    def of(cls, flanks: np.ndarray) -> "Strata":
        """From the flanks of the random SNPs."""
        gc, repeats = composition(flanks)
        limit = float(np.quantile(repeats, 1 - REPETITIVE)) if len(flanks) else 1.0
        return cls(
            flanks.shape[2], limit, (_edges(gc[repeats <= limit], BANDS[0]), _edges(gc[repeats > limit], BANDS[1]))
        )

    def __len__(self) -> int:
        return sum(len(each) + 1 for each in self.edges)

    def index(self, flanks: np.ndarray) -> np.ndarray:
        """Each variant's stratum. A set with indels has longer flanks, whose far letters take no part."""
        spare = flanks.shape[2] - self.flank
        gc, repeats = composition(np.stack([flanks[:, 0, spare:], flanks[:, 1, : self.flank]], axis=1))
        other, repetitive = (each.searchsorted(gc) for each in self.edges)
        return np.where(repeats > self.repetitive, len(self.edges[0]) + 1 + repetitive, other)


def _edges(values: np.ndarray, bands: int) -> np.ndarray:
    """The upper ends of all bands but the last. No band is empty."""
    edges = np.unique(np.sort(values)[len(values) * np.arange(1, bands if len(values) else 0) // bands])
    return edges[edges < values.max(initial=0)]
