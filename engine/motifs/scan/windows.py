"""The windows that score well, found for several matrices on both strands at once.

A lane of the matrix scanner is a matrix on a strand; where matrices are few, the spare lanes read the next windows.
The few windows that pass are then scored exactly.
"""

from collections.abc import Callable, Sequence

import numpy as np

from motifnest.engine.motifs.scan.matrix import ScoreMatrix
from motifnest.engine.motifs.scan.pieces import Pieces
from motifnest.engine.motifs.scanner import block_width, countdown_table, four_windows
from motifnest.engine.motifs.sequences import Alphabet
from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import LANES, lowest_bit, minimum, not_negative
from motifnest.engine.runtime.tasks import Progress

NO_SITE = 2**22  # the deficit of an unknown letter: more than any site may have
_SPAN, _CAPACITY = 2**22, 2**16  # the most steps and sites between two returns to Python


class Scanner:
    """Up to BATCH matrices. `loosest` is, for each, the greatest deficit that is of any interest."""

    def __init__(
        self, matrices: Sequence[ScoreMatrix], loosest: Sequence[int], alphabet: Alphabet, both_strands: bool
    ) -> None:
        base, letters = alphabet.size + 1, block_width(alphabet)
        self._stride = LANES // (len(matrices) * (1 + both_strands))
        blocks = -(-(max(len(matrix.deficits) for matrix in matrices) + self._stride - 1) // letters)
        self._matrices = len(matrices)
        self._deficits = np.zeros((blocks * letters, base, LANES), np.int32)
        self._lanes = np.full((LANES, 5), -1)  # shift, matrix, strand, width and loosest deficit
        for lane, (shift, index, reverse) in enumerate(np.ndindex(self._stride, len(matrices), 1 + both_strands)):
            deficits = matrices[index].deficits[::-1, ::-1] if reverse else matrices[index].deficits
            columns = self._deficits[shift : shift + len(deficits), :, lane]
            columns[:, :-1], columns[:, -1] = deficits, NO_SITE
            self._lanes[lane] = shift, index, reverse, len(deficits), loosest[index]
        self._table = countdown_table(self._deficits, self._lanes[:, -1], letters)

    def scan(
        self, pieces: Pieces, allowed: Sequence[int], take: Callable[[np.ndarray], None], progress: Progress
    ) -> np.ndarray:
        """Each matrix's least deficit in each piece: int32[matrices, pieces].

        `take` is given the sites within the `allowed` deficits, a lot at a time, as the rows matrix, deficit, piece,
        position and strand.
        """
        least = np.full((self._matrices, len(pieces.bounds)), NO_SITE, np.int32)
        found = np.empty((5, _CAPACITY), np.int64)
        tables = (self._table, self._deficits, self._lanes, np.array(allowed, np.int64), self._stride)
        layout, position, end = pieces.layout, 0, int(pieces.bounds[:, 1].max(initial=0))
        while position < end and self._lanes[:, -1].max() >= 0:  # or no window can pass
            stop = min(position + _SPAN, end)
            position, count = _scan(layout.codes, layout.blocks, pieces.bounds, position, stop, *tables, least, found)
            if count:
                take(found[:, :count])
            progress(min(position / end, 1), "Scanning")
        return least


@lean_kernel
def _scan(
    codes: np.ndarray,
    blocks: np.ndarray,
    pieces: np.ndarray,
    position: int,
    stop: int,
    table: np.ndarray,
    deficits: np.ndarray,
    lanes: np.ndarray,
    allowed: np.ndarray,
    stride: int,
    least: np.ndarray,
    found: np.ndarray,
) -> tuple[int, int]:
    """Scan until `stop`, or until `found` is full. Gives the position to go on from, and the number of sites."""
    count = piece = 0
    step = len(deficits) // len(table)
    while position < stop and count + 4 * LANES <= found.shape[1]:
        passing = 0
        while not passing and position < stop:
            first, second, third, fourth = four_windows(blocks, table, step, position, stride)
            passing = not_negative(first) | not_negative(second) << LANES
            passing |= (not_negative(third) | not_negative(fourth) << LANES) << 2 * LANES
            position += 4 * stride
        while passing:
            bit = lowest_bit(passing)
            passing &= passing - 1
            lane, origin = bit % LANES, position - (4 - bit // LANES) * stride
            shift, matrix, width = lanes[lane, 0], lanes[lane, 1], lanes[lane, 3]
            start = origin + shift
            while piece + 1 < len(pieces) and pieces[piece, 1] <= start:
                piece += 1
            if (start < pieces[piece, 0]) | (start >= pieces[piece, 1]) | (start + width > pieces[piece, 2]):
                continue
            deficit, column = 0, shift
            while column < shift + width:
                deficit += deficits[np.uint64(column), codes[np.uint64(origin + column)], lane]
                column += 1
            least[matrix, piece] = minimum(least[matrix, piece], deficit)
            if deficit <= allowed[matrix]:
                found[0, count], found[1, count], found[2, count] = matrix, deficit, piece
                found[3, count], found[4, count] = start, lanes[lane, 2]
                count += 1
    return position, count
