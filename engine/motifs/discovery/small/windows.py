"""Sequences laid out for scoring windows against their background."""

from dataclasses import dataclass

import numpy as np

from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.runtime.jit import lean_kernel


@dataclass(frozen=True, eq=False)
class Windows:
    sequences: Sequences
    both_strands: bool
    log_background: np.ndarray  # float64 for each letter
    background_sums: np.ndarray  # float64; a window's log background is a difference of two
    room: np.ndarray  # int32: the known letters from each position on, within its sequence
    block: int  # letters that one look-up scores
    blocks: np.ndarray  # uint8: the block of letters that starts at each position, as one number

    @classmethod
    def of(cls, sequences: Sequences, log_background: np.ndarray, both_strands: bool) -> "Windows":
        codes, size = sequences.codes, sequences.alphabet.size
        positions = np.arange(len(codes))
        stops = np.where(codes == size, positions, sequences.offsets[1:].repeat(sequences.lengths))
        room = np.minimum.accumulate(stops[::-1])[::-1] - positions
        block = 4 if size == 4 else 1
        blocks = sum(np.roll(codes % size, -ahead) * size ** (block - 1 - ahead) for ahead in range(block))
        sums = np.append(0.0, log_background.cumsum())
        return cls(sequences, both_strands, log_background, sums, room.astype(np.int32), block, np.asarray(blocks))

    def without(self, letters: np.ndarray) -> "Windows":
        """The windows with these letters, given as positions or as a mask, made unknown."""
        return Windows.of(self.sequences.without(letters), self.log_background, self.both_strands)


def window_scores(windows: Windows, columns: np.ndarray) -> np.ndarray:
    """The sum of a float32 matrix over each window, as [strands, starts]. Only windows with room have a meaning.

    The matrix scanner's whole numbers are too coarse for a likelihood.
    """
    scores = np.zeros((1 + windows.both_strands, len(windows.blocks)), np.float32)
    _add_blocks(windows.blocks, windows.block, columns, np.empty(256, np.float32), scores)
    return scores


@lean_kernel
def _add_blocks(blocks: np.ndarray, block: int, columns: np.ndarray, table: np.ndarray, scores: np.ndarray) -> None:
    """Each block of columns is summed into a table, in which every window then needs one look-up."""
    width, size = columns.shape
    for strand in range(len(scores)):
        for first in range(0, width, block):
            table[0], entries = 0, 1
            for column in range(first + block - 1, first - 1, -1):
                for letter in range(size - 1, -1, -1):
                    gain = np.float32(0)
                    if column < width:
                        gain = columns[width - 1 - column, 3 - letter] if strand else columns[column, letter]
                    longer = table[letter * entries :]
                    for entry in range(entries):
                        longer[entry] = table[entry] + gain
                entries *= size
            sums, ahead = scores[strand], blocks[first:]
            for start in range(len(blocks) - width + 1):
                sums[start] += table[ahead[start]]
