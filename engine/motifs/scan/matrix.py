"""A motif as whole-number log odds, with the exact p-value of each score (Staden 1989).

Scores are rounded to the grid that FIMO uses (Grant et al. 2011), so that both call the same windows sites.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.scan.words import is_word
from motifnest.engine.motifs.sequences import Alphabet
from motifnest.engine.runtime.errors import InputError

WIDTH_LIMIT = 200
_GRID = 1000  # steps between a matrix's least and greatest log odds


@dataclass(frozen=True, eq=False)
class ScoreMatrix:
    """A window's deficit is how many steps it scores below the best possible window."""

    log_odds: np.ndarray  # float64[width, letters], in bits and not rounded
    deficits: np.ndarray  # int32[width, letters]
    best: float  # the best window's log odds, in bits
    step: float  # in bits
    p_values: np.ndarray  # for each deficit, the chance that a background window has that much or less
    exact: bool = False  # a typed word: its sites are its matches, whatever their p-value

    def allowed(self, p_value: float) -> int:
        """The greatest deficit whose p-value is at most the given one, or -1 if no window is that rare."""
        return 0 if self.exact else int(self.p_values.searchsorted(p_value, "right")) - 1

    def bits(self, deficits: np.ndarray) -> np.ndarray:
        return self.best - self.step * deficits


def score_matrix(motif: Motif, background: np.ndarray, pseudocount: float) -> ScoreMatrix:
    # The letters that a word allows get equal log odds, so that all of its matches score alike.
    counts = (motif.counts > 0) * background * motif.counts.max() if is_word(motif) else motif.counts
    smoothed = counts + pseudocount * background
    log_odds = np.log2(smoothed / smoothed.sum(axis=1, keepdims=True) / background)
    lowest = math.floor(log_odds.min())
    steps_in_bit = _GRID // max(log_odds.max() - lowest, 1)
    scores = ((log_odds - lowest) * steps_in_bit + 0.5).astype(np.int32)
    tops = scores.max(axis=1, keepdims=True)
    deficits = tops - scores
    best = float(tops.sum() / steps_in_bit + lowest * motif.width)
    p_values = _distribution(deficits, background).cumsum()
    return ScoreMatrix(log_odds, deficits, best, 1 / steps_in_bit, p_values, is_word(motif))


def check_motifs(motifs: Sequence[Motif], alphabet: Alphabet) -> None:
    """Refuse motifs that cannot score sequences of this alphabet."""
    if not motifs:
        raise InputError("There is no motif to scan with. Choose at least one.")
    for motif in motifs:
        if motif.alphabet.size != alphabet.size:
            raise InputError(f"{motif.name} is a {motif.alphabet.name} motif. Give motifs of {alphabet.name}.")
        if motif.width > WIDTH_LIMIT:
            raise InputError(f"{motif.name} is over the limit of {WIDTH_LIMIT} positions. Use a part of it.")


def _distribution(deficits: np.ndarray, background: np.ndarray) -> np.ndarray:
    """The chance of each total deficit, built up one column at a time."""
    chances, frequencies = np.ones(1), background.tolist()
    for column in deficits.tolist():
        longer = np.zeros(len(chances) + max(column))
        for deficit, frequency in zip(column, frequencies, strict=True):
            longer[deficit : deficit + len(chances)] += frequency * chances
        chances = longer
    return chances
