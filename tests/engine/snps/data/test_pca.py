from dataclasses import replace

import numpy as np
import pytest

from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.pca import PrincipalComponents
from motifnest.engine.snps.data.study import Markers, Study

GROUPS = np.arange(200) % 2
TRAIN = np.arange(100)


@pytest.fixture
def calls():
    """Two populations that are close enough for a plain projection to shrink by a third."""
    rng = np.random.default_rng(0)
    frequencies = rng.uniform(0.2, 0.8, (4000, 1)) + rng.normal(0, 0.04, (4000, 2))
    return rng.binomial(2, frequencies[:, GROUPS]).astype(np.int8)


def study_of(calls):
    return Study(("",) * calls.shape[1], Markers(("",) * len(calls)), GROUPS, ("a", "b"), Genotypes.from_calls(calls))


def test_the_first_component_is_that_of_an_exact_svd(calls):
    standard = (calls - calls.mean(axis=1, keepdims=True)) / calls.std(axis=1, keepdims=True)
    squares, vectors = np.linalg.eigh(standard.T @ standard)
    scores = PrincipalComponents(study_of(calls)).components(np.arange(200), 2)[:, 0]
    assert abs(np.corrcoef(scores, vectors[:, -1])[0, 1]) > 0.99
    assert scores.var() == pytest.approx(squares[-1] / squares.sum(), rel=0.02)


def test_new_samples_land_where_their_population_did(calls):
    scores = PrincipalComponents(study_of(calls)).components(TRAIN, 1)[:, 0]
    gaps = [half[::2].mean() - half[1::2].mean() for half in (scores[:100], scores[100:])]
    assert gaps[1] == pytest.approx(gaps[0], rel=0.15)


def test_other_samples_do_not_shape_the_axes(calls):
    before = PrincipalComponents(study_of(calls)).components(TRAIN, 3)
    calls[:, 150:] = -1
    np.testing.assert_array_equal(PrincipalComponents(study_of(calls)).components(TRAIN, 3)[:150], before[:150])


def test_little_data_gives_zeros_and_never_nan(calls):
    assert not PrincipalComponents(study_of(0 * calls)).components(TRAIN, 2).any()
    values = np.float32(calls[:1])
    values[0, ::7] = np.nan
    scores = PrincipalComponents(replace(study_of(calls[:1]), genotypes=None, values=values)).components(TRAIN, 3)
    assert np.isfinite(scores).all() and scores[:, 0].any() and not scores[:, 1:].any()
