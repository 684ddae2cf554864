from dataclasses import replace

import numpy as np
import pytest

from motifnest.engine.benchmarks import published
from motifnest.engine.benchmarks.fronts import covered, pool, published_points
from motifnest.engine.benchmarks.readings import ONE_SITE, READINGS, Solutions, log_bayes_factors, readings
from motifnest.engine.benchmarks.suites import planted_set
from motifnest.engine.motifs.front.result import Points
from motifnest.engine.motifs.sequences import Sites
from motifnest.engine.motifs.simulate import random_sequences


def solutions_of(widths, starts, similarity=0.9, sequence=None):
    starts = np.array(starts, np.int32)
    points = Points(np.array(widths), (starts >= 0).sum(axis=1), np.broadcast_to(similarity, len(starts)))
    sequence = np.arange(starts.shape[1]) if sequence is None else np.array(sequence)
    return Solutions(points, sequence, starts, np.zeros(starts.shape, bool))


def test_each_reading_on_a_worked_example():
    sequences = replace(random_sequences(3, 500, 1), truth=Sites.of([0, 1, 2], [100, 200, 300], 10))
    # Two solutions hit the first known site, one overlaps the second without starting near it, and one misses.
    starts = [[103, 20, -1], [100, 40, -1], [10, 207, -1], [-1, 400, 400]]
    found = {name: each.found for name, each in readings(solutions_of([8, 9, 10, 11], starts), sequences, 0).items()}
    counts = {name: (each.correct_sites, each.predicted_sites, each.found_sites) for name, each in found.items()}
    assert counts["every site"] == (2, 8, 1)
    assert counts["any site of a solution"] == counts["best 20 by the key"] == (1, 4, 1)
    assert counts["any overlap"] == (2, 4, 2)
    assert found[ONE_SITE].predicted_sites == 4


def test_random_solutions_score_what_their_chance_figure_says():
    random = np.random.default_rng(0)
    sequences = replace(random_sequences(8, 300, 1), truth=Sites.of(range(8), random.integers(280, size=8), 12))
    gaps = []
    for seed in range(25):
        solutions = solutions_of([12] * 40, random.integers(289, size=(40, 8)))
        gaps.append(
            [each.found.f_score - each.chance.f_score for each in readings(solutions, sequences, seed).values()]
        )
    assert np.abs(np.mean(gaps, axis=0)).max() < 0.04
    assert len(gaps[0]) == len(READINGS)


def test_the_bayes_factor_picks_the_planted_motif_over_a_wider_or_a_partial_one():
    sequences = planted_set("w16-15pc")
    true = sequences.truth.start
    partial = np.where(np.arange(len(true)) < 3, true, -1)
    solutions = solutions_of([40, 16, 16, 8], [np.minimum(true, 360), true, partial, true])
    assert log_bayes_factors(solutions, sequences).argmax() == 1


@pytest.mark.parametrize("seed", range(5))
def test_coverage_is_weak_dominance(seed):
    first, second = np.random.default_rng(seed).integers(1, 6, (2, 3, 15))
    expected = [(point <= first.T).all(axis=1).any() for point in second.T]
    assert covered(Points(*first), Points(*second)).tolist() == expected
    assert not covered(Points(*first[:, :0]), Points(*second)).any()


def test_pooling_keeps_the_best_with_their_own_sequences():
    first = solutions_of([10, 20], [[1, 2], [3, 4]], [0.9, 0.6], sequence=[0, 2])
    second = solutions_of([20], [[5, 6]], [0.7], sequence=[3, 1])
    sites = pool([first, second]).sites()
    assert list(zip(sites.sequence, sites.start, sites.end, strict=True)) == [
        (0, 1, 11),
        (2, 2, 12),
        (1, 6, 26),
        (3, 5, 25),
    ]


def test_published_figures_agree_with_themselves():
    assert sum(len(published_points(name)) for name in published.TOMPA_SETS) == 31
    rows = list(published.TABLE_9.values())
    for figures in published.TABLE_10.values():
        rows += [(c, p, known, f) for (c, p, f), known in zip(figures, published.TABLE_10_SETS.values(), strict=True)]
    for correct, predicted, known, f_score in rows:
        assert 2 * correct / (predicted + known) == pytest.approx(f_score, abs=0.01)
