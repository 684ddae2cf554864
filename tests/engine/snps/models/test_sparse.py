from itertools import product

import numpy as np
import pytest

from motifnest.engine.snps.models import sparse


def test_contrasts_are_centred_and_white():
    labels = np.repeat([0, 1, 2], [10, 30, 60])
    points = sparse.class_contrasts(labels)[labels]
    assert points.mean(axis=0) == pytest.approx(0)
    assert points.T @ points / 100 == pytest.approx(np.eye(2))


@pytest.mark.parametrize("outputs", [1, 2])
def test_the_sampler_gives_the_exact_posterior_mean(outputs):
    """Three SNPs, two of them linked, under a fixed prior: few enough to sum over every assignment to its parts."""
    random = np.random.default_rng(outputs)
    pool = random.normal(size=(3, 100)).astype(np.float32)
    pool[1] = -0.9 * pool[0] + 0.4 * pool[1]
    targets = (0.45 * pool[0] + 0.2 * pool[2] + random.normal(size=(outputs, 100))).astype(np.float32)
    weights = random.uniform(0.5, 1.5, 100).astype(np.float32)
    variances, prior = sparse.VARIANCES / 100, np.array([0.96, 0.01, 0.01, 0.01, 0.01])

    total, exact, pulls = 0, 0, targets * weights @ pool.T
    for parts in map(list, product(range(len(prior)), repeat=3)):
        widened = np.eye(3) + pool * weights @ pool.T * variances[parts]
        effects = (variances[parts, None] * np.linalg.solve(widened, pulls.T)).T
        weight = prior[parts].prod() * np.linalg.det(widened) ** (-outputs / 2) * np.exp(np.vdot(effects, pulls) / 2)
        total, exact = total + weight, exact + weight * effects

    effects, means = np.zeros((2, 3, outputs), np.float32)
    links, state, scratch = sparse._links(np.corrcoef(pool)), sparse.new_state(1), np.empty(5 + outputs)
    assert links.tolist() == [[0, 1, -1]]
    for _ in range(20_000):
        sparse._sweep(
            pool, weights, targets, effects, variances, prior, links, state, scratch, np.zeros(5), means, 5e-5
        )
    assert pytest.approx(exact / total, abs=0.01) == means.T
