import numpy as np
import pytest

from motifnest.engine.benchmarks.site_measures import Agreement, agreement, pooled, random_sites
from motifnest.engine.motifs.sequences import Sites
from motifnest.engine.motifs.simulate import random_sequences

SEQUENCES = random_sequences(2, 50, 1)
KNOWN = Sites.of([0, 1], [10, 40], 10)


def test_a_worked_example():
    scores = agreement(SEQUENCES, Sites.of([0, 0, 1], [13, 14, 0], [10, 10, 5]), KNOWN)
    assert scores == Agreement(7, 9, 13, 71, predicted_sites=3, correct_sites=1, known_sites=2, found_sites=1)
    assert (scores.nSn, scores.nPPV, scores.nPC) == (7 / 20, 7 / 16, 7 / 29)
    assert (scores.precision, scores.recall, scores.f_score) == pytest.approx((1 / 3, 1 / 2, 0.4))
    said, true = np.zeros((2, 100))
    said[13:24] = said[50:55] = true[10:20] = true[90:] = 1
    assert scores.nCC == pytest.approx(np.corrcoef(said, true)[0, 1])


def test_no_prediction_scores_zero_and_pools():
    nothing = agreement(SEQUENCES, Sites.of([], [], 5), KNOWN)
    assert (nothing.nCC, nothing.nPPV, nothing.f_score) == (0, 0, 0)
    both = pooled([nothing, agreement(SEQUENCES, KNOWN, KNOWN)])
    assert (both.nSn, both.nPPV, both.recall) == (0.5, 1, 0.5)
    assert pooled([]) == Agreement()


def test_random_sites_score_what_chance_does():
    draws = [random_sites(SEQUENCES, KNOWN, seed) for seed in range(400)]
    assert max(sites.end.max() for sites in draws) == 50
    assert abs(pooled(agreement(SEQUENCES, sites, KNOWN) for sites in draws).nCC) < 0.06
