"""The sequences and their control, cut into short pieces and laid out for scanning."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from motifnest.engine.motifs.null import NO_MARGIN, Margin, genomic_shuffle
from motifnest.engine.motifs.scanner import Layout
from motifnest.engine.motifs.sequences import Alphabet, Sequences
from motifnest.engine.motifs.shuffle import LONGEST_PIECE, cut, known_runs, shuffled
from motifnest.engine.runtime.tasks import Progress, run_tasks, silent

SPACER = 4  # unknown letters after each piece: a scan takes four windows at a time
TAIL = 64  # unknown letters after the last piece, for the widest window to read
CHUNK = 2**18  # letters in one task
CONTROL_LETTERS = 300_000  # smaller sets are shuffled several times, so that the control adds little noise
MAX_SHUFFLES = 4
MAX_CONTROLS = 10  # control pieces for each piece of data, beyond which more add next to nothing


@dataclass(frozen=True, eq=False)
class Contrast:
    """Pieces of the data and of the control, whose lengths are distributed alike. Each is in random order."""

    layout: Layout
    both_strands: bool
    data: np.ndarray  # int64[pieces, 2]: where each starts and ends in the layout
    control: np.ndarray
    margin: Margin = NO_MARGIN  # by which the data must beat the control

    @property
    def ratio(self) -> float:
        """What one control piece weighs, so that the control weighs as much as the data."""
        return len(self.data) / len(self.control)

    @cached_property
    def tasks(self) -> list[tuple[np.ndarray, int]]:
        """Chunks of pieces, each with its side: 0 for the data and 1 for the control."""
        return [(chunk, side) for side, pieces in enumerate((self.data, self.control)) for chunk in chunks(pieces)]

    @cached_property
    def letters(self) -> int:
        return int((self.data[:, 1] - self.data[:, 0]).sum())

    def sample(self, fraction: float) -> "Contrast":
        return self.split(fraction)[0] if fraction < 1 else self

    def split(self, fraction: float) -> tuple["Contrast", "Contrast"]:
        """The first fraction of the pieces, and the rest. A piece and its shuffles stay together."""
        data = max(1, int(fraction * len(self.data)))
        control = max(1, data * len(self.control) // len(self.data))
        first = replace(self, data=self.data[:data], control=self.control[:control])
        return first, replace(self, data=self.data[data:], control=self.control[control:])


def chunks(pieces: np.ndarray) -> list[np.ndarray]:
    """Pieces in groups of about one task's work, which do not depend on the number of threads."""
    size = -(-len(pieces) // (1 + int((pieces[:, 1] - pieces[:, 0]).sum()) // CHUNK))
    return [pieces[start : start + size] for start in range(0, len(pieces), size)]


def lay_out(codes: np.ndarray, pieces: np.ndarray, alphabet: Alphabet) -> tuple[np.ndarray, np.ndarray]:
    """The pieces end to end with spacers between them, and where each now starts and ends."""
    lengths = pieces[:, 1] - pieces[:, 0]
    ends = np.cumsum(lengths + SPACER)
    placed = np.column_stack([ends - lengths, ends])
    letters, unknown = np.ascontiguousarray(codes).data, bytearray([alphabet.size])
    parts = [letters[start:end] for start, end in zip(*pieces.T.tolist(), strict=True)]
    return np.frombuffer((unknown * SPACER).join([b"", *parts, unknown * TAIL]), np.uint8), placed


def against_shuffles(
    sequences: Sequences, shortest: int, both_strands: bool, seed: int, progress: Progress = silent
) -> Contrast:
    rng, alphabet = np.random.default_rng(seed), sequences.alphabet
    codes, data = lay_out(sequences.codes, rng.permutation(cut(known_runs(sequences, shortest))), alphabet)
    return _with_shuffles(codes, alphabet, both_strands, data, NO_MARGIN, rng, progress)


def reshuffled(contrast: Contrast, margin: Margin, rng: np.random.Generator) -> Contrast:
    """The same pieces against new shuffles, which lack the letters of erased sites. With a margin they keep codons."""
    codes = contrast.layout.codes[: contrast.data[-1, 1] + TAIL + SPACER]
    return _with_shuffles(codes, contrast.layout.alphabet, contrast.both_strands, contrast.data, margin, rng, silent)


def _with_shuffles(
    codes: np.ndarray,
    alphabet: Alphabet,
    both_strands: bool,
    data: np.ndarray,
    margin: Margin,
    rng: np.random.Generator,
    progress: Progress,
) -> Contrast:
    copies, kept = min(MAX_SHUFFLES, -(-CONTROL_LETTERS // len(codes))), genomic_shuffle(data) if margin else ()
    edges = [chunk[0, 0] for chunk in chunks(data)[1:]]
    parts = [Sequences(("",), part, np.array([0, len(part)]), alphabet) for part in np.split(codes, edges)]
    tasks = zip(parts * copies, rng.integers(2**62, size=copies * len(parts)).tolist(), strict=True)
    shuffles = run_tasks(lambda task, _: shuffled(*task, *kept).codes, tasks, progress)
    control = data[:, None, :] + len(codes) * np.arange(1, copies + 1)[:, None]
    layout = Layout.of(np.concatenate([codes, *shuffles]), alphabet)
    return Contrast(layout, both_strands, data, control.reshape(-1, 2), margin)


def against_control(sequences: Sequences, control: Sequences, shortest: int, both_strands: bool, seed: int) -> Contrast:
    """A longer piece holds more chance sites, so pieces of the same rank in length are trimmed to one length."""
    rng, alphabet = np.random.default_rng(seed), sequences.alphabet
    sides = [known_runs(side, shortest) for side in (sequences, control)]
    usual = sorted(float(np.median(side[:, 1] - side[:, 0])) for side in sides)
    longest = LONGEST_PIECE if usual[1] < 2 * usual[0] else min(LONGEST_PIECE, max(3 * shortest, int(1.5 * usual[0])))
    sides = [cut(side, longest) for side in sides]
    sides = [side[np.argsort(side[:, 1] - side[:, 0], kind="stable")] for side in sides]
    strata = min(map(len, sides))
    ranks = [np.arange(len(side)) * strata // len(side) for side in sides]
    firsts = [side[np.searchsorted(rank, np.arange(strata))] for side, rank in zip(sides, ranks, strict=True)]
    lengths = np.minimum(*(first[:, 1] - first[:, 0] for first in firsts))
    laid = []
    for source, side, rank in zip((sequences, control), sides, ranks, strict=True):
        starts = (side.sum(axis=1) - lengths[rank]) // 2
        trimmed = np.column_stack([starts, starts + lengths[rank]])
        laid.append(lay_out(source.codes, rng.permutation(trimmed)[: MAX_CONTROLS * len(sides[0])], alphabet))
    (codes, data), (other_codes, others) = laid
    return Contrast(Layout.of(np.concatenate([codes, other_codes]), alphabet), both_strands, data, others + len(codes))
