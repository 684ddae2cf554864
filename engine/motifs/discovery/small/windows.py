"""Sequences laid out for scoring windows against their background."""

from dataclasses import dataclass, field

import numpy as np

from motifnest.engine.motifs.sequences import Sequences


@dataclass(frozen=True, eq=False)
class Windows:
    sequences: Sequences
    both_strands: bool
    log_background: np.ndarray  # float64 for each letter
    background_sums: np.ndarray  # float64; a window's log background is a difference of two
    room: np.ndarray  # int32: the known letters from each position on, within its sequence
    block: int  # letters that one look-up scores
    blocks: np.ndarray  # uint8: the block of letters that starts at each position, as one number
    _backgrounds: dict[int, np.ndarray] = field(default_factory=dict)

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

    def background(self, width: int) -> np.ndarray:
        """The log background of the window at each position, as float32. It is infinite where there is no room."""
        if width not in self._backgrounds:
            logs, starts = np.full(len(self.room), np.inf, np.float32), np.flatnonzero(self.room >= width)
            logs[starts] = self.background_sums[starts + width] - self.background_sums[starts]
            self._backgrounds[width] = logs
        return self._backgrounds[width]

    def without(self, letters: np.ndarray) -> "Windows":
        """The windows with these letters, given as positions or as a mask, made unknown."""
        return Windows.of(self.sequences.without(letters), self.log_background, self.both_strands)
