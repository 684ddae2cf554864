from itertools import product

import numpy as np
import pytest

from motifnest.engine.snps.models import shrinkage
from motifnest.engine.snps.models.shrinkage import VARIANCES, class_contrasts, effect_prior, posterior_effects


def test_contrasts_are_centred_and_white():
    labels = np.repeat([0, 1, 2], [10, 30, 60])
    points = class_contrasts(labels)[labels]
    assert points.mean(axis=0) == pytest.approx(0)
    assert points.T @ points / 100 == pytest.approx(np.eye(2))


def test_the_prior_counts_the_large_effects():
    z = np.random.default_rng(0).normal(size=20_000)
    assert effect_prior(z**2, 1, 10**5)[0][3:].sum() * len(z) < 2
    z[:200] *= np.sqrt(65)
    assert effect_prior(z**2, 1, 10**5)[0][3:].sum() * len(z) == pytest.approx(200, rel=0.15)


def test_inflation_does_not_count_as_large_effects():
    prior, inflation = effect_prior(8 * np.random.default_rng(0).normal(size=20_000) ** 2, 1, 1000)
    assert 7 < inflation < 8 and prior[3:].sum() * 20_000 < 2 and prior.sum() == pytest.approx(1)


@pytest.mark.parametrize("z_scores", [[[5.0, -4.6, 1.0]], [[4.0, -3.9, 0.5], [2.0, -1.5, 3.0]]])
def test_the_sampler_gives_the_exact_posterior_mean(z_scores, monkeypatch):
    """Three SNPs, two of them linked, under a fixed prior: few enough to sum over every assignment to its parts."""
    monkeypatch.setattr(shrinkage, "_SWEEPS", 10_000)
    monkeypatch.setattr(shrinkage, "_update_prior", lambda *_: None)
    z = np.array(z_scores, np.float32)
    linkage = np.array([[1, -0.9, 0.2], [-0.9, 1, -0.1], [0.2, -0.1, 1]], np.float32)
    prior = np.array([0.97, 0.01, 0.005, 0.005, 0.005, 0.005])
    total, mean = 0, 0
    for parts in map(list, product(range(len(prior)), repeat=3)):
        spread = np.diag(VARIANCES[parts])
        widened = np.eye(3) + linkage @ spread
        effects = z @ spread @ np.linalg.inv(widened)
        weight = prior[parts].prod() * np.linalg.det(widened) ** (-len(z) / 2) * np.exp(np.vdot(effects, z) / 2)
        total, mean = total + weight, mean + weight * effects
    assert posterior_effects(linkage, z, 1.0, 10**9, np.empty(0), prior, 1) == pytest.approx(mean / total, abs=0.1)
