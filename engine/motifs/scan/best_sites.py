"""The sites with the smallest p-values among all of a scan's motifs, in memory that does not grow with the input."""

import threading

import numpy as np


class BestSites:
    """Threads add sites in any order. Ties go to the earlier motif and position, so the outcome is always the same."""

    def __init__(self, limit: int) -> None:
        self._limit, self._size, self._cutoff = limit, 0, np.inf
        self._p_values, self._sites = [np.empty(0)], [np.empty((5, 0), np.int32)]
        self._lock = threading.Lock()

    def add(self, p_values: np.ndarray, *columns: np.ndarray) -> None:
        """`columns` are each site's motif, deficit, sequence, start and strand."""
        kept = np.flatnonzero(p_values <= self._cutoff)
        sites = np.array([column[kept] for column in columns], np.int32)
        with self._lock:
            self._p_values.append(p_values[kept])
            self._sites.append(sites)
            self._size += len(kept)
            if self._size > 2 * self._limit:
                self._trim()

    def by_motif(self, motifs: int) -> list[np.ndarray]:
        """Each motif's sites, best first, as the rows deficit, sequence, start and strand."""
        self._trim()
        sites = self._sites[0][:, _in_order(self._sites[0])]
        return np.split(sites[1:], sites[0].searchsorted(np.arange(1, motifs)), axis=1)

    def _trim(self) -> None:
        p_values, sites = np.concatenate(self._p_values), np.concatenate(self._sites, axis=1)
        if len(p_values) > self._limit:
            self._cutoff = np.partition(p_values, self._limit - 1)[self._limit - 1]
            better, tied = np.flatnonzero(p_values < self._cutoff), np.flatnonzero(p_values == self._cutoff)
            kept = np.concatenate([better, tied[_in_order(sites[:, tied])[: self._limit - len(better)]]])
            p_values, sites = p_values[kept], sites[:, kept]
        self._p_values, self._sites, self._size = [p_values], [sites], len(p_values)


def _in_order(sites: np.ndarray) -> np.ndarray:
    motif, deficit, sequence, start, strand = sites.astype(np.int64)
    by_position = (sequence << 32 | start << 1 | strand).argsort()
    return by_position[(motif << 32 | deficit)[by_position].argsort(kind="stable")]
