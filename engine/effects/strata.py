"""Kinds of DNA around a variant. DNA that is rich in G and C, or repetitive, holds many more sites by chance."""

from dataclasses import dataclass

import numpy as np

from motifnest.engine.motifs.sequences import DNA

TIERS = (0.8, 0.93)  # the quantiles of repetitiveness that part three tiers
# Those of GC content within each tier. Sites by chance rise steeply in the richest DNA.
BANDS = ((0.08, 0.22, 0.38, 0.52, 0.64, 0.75, 0.84, 0.92, 0.97), (0.6,), (0.6,))
MAX_STRATA = sum(len(each) + 1 for each in BANDS)

_LOT = 2048  # variants, whose counts stay in the processor's cache
_BASE = DNA.size + 1
_LETTERS = np.array(np.divmod(np.arange(_BASE**2), _BASE))  # of each dinucleotide
_KNOWN = (DNA.size > _LETTERS).all(axis=0).astype(np.float32)
_STRONG = np.isin(_LETTERS, DNA.encode("CG")).sum(axis=0).astype(np.float32)


def composition(flanks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each variant's flanks, the GC content, and how much oftener dinucleotides recur than it implies."""
    gc, repeats = np.hstack([_composition(lot) for lot in np.split(flanks, range(_LOT, len(flanks), _LOT))])
    return gc, repeats


def _composition(flanks: np.ndarray) -> np.ndarray:
    words = flanks[..., :-1] * _BASE + flanks[..., 1:] + _BASE**2 * np.arange(len(flanks))[:, None, None]
    counts = np.bincount(words.ravel(), minlength=len(flanks) * _BASE**2).reshape(-1, _BASE**2).astype(np.float32)
    total = counts @ _KNOWN
    gc = (counts @ (_KNOWN * _STRONG) + 1) / (2 * total + 2)
    alike = counts * (counts - 1) @ _KNOWN / np.maximum(1, total * (total - 1))
    return np.stack([gc, alike / ((gc**2 + (1 - gc) ** 2) / 2) ** 2])


@dataclass(frozen=True, eq=False)
class Strata:
    """Bands of GC content within tiers of repetitiveness."""

    flank: int  # letters on each side that decide
    tiers: np.ndarray  # the upper ends of all but the last
    edges: tuple[np.ndarray, ...]  # the same for each tier's bands

    @classmethod
    def of(cls, flanks: np.ndarray) -> "Strata":
        """The strata of these flanks."""
        gc, repeats = composition(flanks)
        tiers = _edges(repeats, TIERS)
        tier = tiers.searchsorted(repeats)
        edges = (_edges(gc[tier == at], BANDS[at]) for at in range(len(tiers) + 1))
        return cls(flanks.shape[2], tiers, tuple(edges))

    def __len__(self) -> int:
        return sum(len(each) + 1 for each in self.edges)

    def index(self, flanks: np.ndarray) -> np.ndarray:
        """Each variant's stratum. A set with indels has longer flanks, whose far letters take no part."""
        spare = flanks.shape[2] - self.flank
        gc, repeats = composition(np.stack([flanks[:, 0, spare:], flanks[:, 1, : self.flank]], axis=1))
        firsts = np.cumsum([0, *(len(each) + 1 for each in self.edges)])
        bands = [first + each.searchsorted(gc) for first, each in zip(firsts, self.edges, strict=False)]
        return np.choose(self.tiers.searchsorted(repeats), bands)


def _edges(values: np.ndarray, quantiles: tuple[float, ...]) -> np.ndarray:
    """The values at these quantiles, but for any that would leave a part empty."""
    edges = np.unique(np.quantile(values, quantiles, method="lower")) if len(values) else values
    return edges[edges < values.max(initial=0)]
