"""A library of motifs as the scanner's tables."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.scanner import NEVER, UNIT, block_table, block_width
from motifnest.engine.runtime.simd import LANES

NOISE = 0.06  # the fraction of a column that is spread evenly, since real sites stray from a database's matrix


@dataclass(frozen=True, eq=False)
class LibraryTables:
    """Both strands of each motif as log odds against equal letters, in batches of one width that fill the lanes."""

    tables: list[np.ndarray]
    widths: list[int]  # of each batch
    lanes: np.ndarray  # int[strand, motif], counted through all batches
    block_width: int


@lru_cache(maxsize=4)
def library_tables(motifs: tuple[Motif, ...]) -> LibraryTables:
    size = motifs[0].alphabet.size
    block = min(3, block_width(motifs[0].alphabet))  # so many tables must be small, to be built quickly
    motif_widths = np.array([motif.width for motif in motifs])
    tables: list[np.ndarray] = []
    widths, lanes = [], np.zeros((2, len(motifs)), int)
    for width in np.unique(motif_widths).tolist():
        members = np.flatnonzero(motif_widths == width)
        counts = np.array([motifs[index].counts for index in members.tolist()])
        scores = np.rint(UNIT * np.log((1 - NOISE) * size * counts / counts.sum(axis=2, keepdims=True) + NOISE))
        used = 2 * len(members)
        columns = np.zeros((used + -used % LANES, width + -width % block, size + 1), np.int16)
        columns[:, :width, size] = NEVER
        columns[0:used:2, :width, :size], columns[1:used:2, :width, :size] = scores, scores[:, ::-1, ::-1]
        lanes[:, members] = LANES * len(tables) + np.arange(used).reshape(-1, 2).T
        batches = np.ascontiguousarray(columns.reshape(-1, LANES, *columns.shape[1:]).transpose(0, 2, 3, 1))
        tables += [block_table(batch, block) for batch in batches]
        widths += [width] * len(batches)
    return LibraryTables(tables, widths, lanes, block)
