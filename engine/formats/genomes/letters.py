"""What the readers of genome files have in common."""

from typing import BinaryIO, Protocol

import numpy as np

UNKNOWN = 4  # the code of N; A, C, G and T are 0 to 3
REPEAT = 8  # added to the code of a soft-masked letter


class GenomeFile(Protocol):
    names: tuple[str, ...]
    lengths: np.ndarray  # int64

    def letters(self, chromosome: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The codes of regions that lie within their chromosomes, end to end, with REPEAT added."""


def read_ranges(file: BinaryIO, starts: np.ndarray, ends: np.ndarray) -> bytes:
    """Ranges of a file, end to end. A memory map would count every page that it touched as memory in use."""
    pieces = []
    for start, size in zip(starts.tolist(), (ends - starts).tolist(), strict=True):
        file.seek(start)
        pieces.append(file.read(size))
    return b"".join(pieces)


def covered(size: int, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Whether each of `size` positions lies in one of some sorted, disjoint intervals."""
    runs = np.diff(np.column_stack([starts, ends]).ravel(), prepend=0, append=size)
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs)
