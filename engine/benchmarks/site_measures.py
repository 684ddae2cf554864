"""How well predicted sites agree with known ones: the measures of Tompa et al. 2005, and site precision and recall."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt

import numpy as np

from motifnest.engine.motifs.sequences import Sequences, Sites

SITE_TOLERANCE = 3  # letters by which a correct site's start may miss a known start


@dataclass(frozen=True)
class Agreement:
    """Counts of letters and of sites. A measure with nothing in its denominator is 0."""

    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    true_negatives: int = 0
    predicted_sites: int = 0
    correct_sites: int = 0  # predicted sites that start near a known one
    known_sites: int = 0
    found_sites: int = 0  # known sites that start near a predicted one

    @property
    def nSn(self) -> float:
        return _ratio(self.true_positives, self.true_positives + self.false_negatives)

    @property
    def nPPV(self) -> float:
        return _ratio(self.true_positives, self.true_positives + self.false_positives)

    @property
    def nPC(self) -> float:
        return _ratio(self.true_positives, self.true_positives + self.false_positives + self.false_negatives)

    @property
    def nCC(self) -> float:
        tp, fp, fn, tn = self.true_positives, self.false_positives, self.false_negatives, self.true_negatives
        return _ratio(tp * tn - fn * fp, sqrt((tp + fn) * (tn + fp) * (tp + fp) * (tn + fn)))

    @property
    def precision(self) -> float:
        return _ratio(self.correct_sites, self.predicted_sites)

    @property
    def recall(self) -> float:
        return _ratio(self.found_sites, self.known_sites)

    @property
    def f_score(self) -> float:
        return _ratio(2 * self.precision * self.recall, self.precision + self.recall)


def agreement(sequences: Sequences, predicted: Sites, known: Sites) -> Agreement:
    """Compare two sets of sites on the same sequences. Strands are ignored, as in the published benchmark."""
    said, true = _covered(sequences, predicted), _covered(sequences, known)
    return Agreement(
        true_positives=int(np.count_nonzero(said & true)),
        false_positives=int(np.count_nonzero(said & ~true)),
        false_negatives=int(np.count_nonzero(~said & true)),
        true_negatives=int(np.count_nonzero(~said & ~true)),
        predicted_sites=len(predicted),
        correct_sites=int(starting_near(predicted, known).sum()),
        known_sites=len(known),
        found_sites=int(starting_near(known, predicted).sum()),
    )


def pooled(agreements: Iterable[Agreement]) -> Agreement:
    """Several data sets counted as one, which is Tompa's combined statistic."""
    return Agreement(*map(sum, zip(*(vars(each).values() for each in agreements), strict=True)))


def random_sites(sequences: Sequences, like: Sites, seed: int) -> Sites:
    """Sites of the same widths on the same sequences, at random positions: what chance scores."""
    widths = like.end - like.start
    starts = np.random.default_rng(seed).integers(sequences.lengths[like.sequence] - widths + 1)
    return Sites.of(like.sequence, starts, widths, like.reverse)


def starting_near(sites: Sites, others: Sites) -> np.ndarray:
    """Whether each site starts within the tolerance of one of the others."""
    positions, other_positions = ((each.sequence.astype(np.int64) << 32) + each.start for each in (sites, others))
    other_positions.sort()
    low = np.searchsorted(other_positions, positions - SITE_TOLERANCE, "left")
    high = np.searchsorted(other_positions, positions + SITE_TOLERANCE, "right")
    return high > low


def _covered(sequences: Sequences, sites: Sites) -> np.ndarray:
    size = len(sequences.codes) + 1
    first, lengths = sequences.offsets[sites.sequence], sequences.lengths[sites.sequence]
    opened, closed = (np.bincount(first + edge.clip(0, lengths), minlength=size) for edge in (sites.start, sites.end))
    return np.cumsum(opened - closed)[:-1] > 0


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else 0.0
