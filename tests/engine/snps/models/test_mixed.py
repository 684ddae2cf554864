from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet

from motifnest.engine.runtime.tasks import silent
from motifnest.engine.snps.data.simulate import Population
from motifnest.engine.snps.models import mixed, relationship
from motifnest.engine.snps.models.calibration import calibrate
from motifnest.engine.snps.models.columns import Columns
from motifnest.engine.snps.models.lasso import penalised_path
from motifnest.engine.snps.models.model import softmax


def columns_of(snps, missing=0.0, real=False):
    """Some columns, and the same as a plain matrix."""
    genotypes = Population(snps, causal=0, linkage=0.8, missing=missing).sample(150).genotypes
    values = np.where(genotypes.calls() < 0, np.nan, genotypes.calls()).astype(np.float32)
    rows = np.arange(10, 150)
    means = np.nanmean(values[:, rows], axis=1)
    columns = Columns(values if real else genotypes, rows, np.arange(snps), means, np.ones(snps, np.float32))
    return columns, np.nan_to_num(values[:, rows].T - means).astype(float)


@pytest.mark.parametrize("real", [False, True])
def test_products_equal_those_of_the_unpacked_matrix(real):
    columns, matrix = columns_of(1500, 0.1, real)
    random = np.random.default_rng(0)
    chosen, scales = random.permutation(1500)[:1200], random.uniform(0.5, 2, 1500).astype(np.float32)
    columns, matrix = replace(columns, scales=scales).take(chosen), (matrix / scales)[:, chosen]
    weights, vectors = random.normal(size=(1200, 2)), random.normal(size=(140, 3))
    assert np.allclose(columns.by_snp(), matrix.T, atol=1e-5)
    assert np.allclose(columns.times(weights), matrix @ weights, atol=1e-3)
    assert np.allclose(columns.products(vectors), matrix.T @ vectors, atol=1e-3)
    assert np.allclose(columns.there_and_back(vectors)[1], matrix @ matrix.T @ vectors, atol=0.05)


@pytest.mark.parametrize(("snps", "real"), [(63, False), (9000, False), (200, True)])
def test_the_relationship_matrix_is_the_product_of_centred_genotypes(snps, real):
    columns, matrix = columns_of(snps, real=real)
    (block,) = relationship.Relationships(columns).blocks(silent)
    assert np.allclose(block.products, matrix @ matrix.T, atol=0.01)


@pytest.mark.parametrize(
    ("snps", "missing", "block"), [(50, 0.1, 2500), (400, 0, 2500), (400, 0.2, 2500), (400, 0, 50)]
)
def test_the_background_is_ridge_regression_given_the_covariates(snps, missing, block, monkeypatch):
    monkeypatch.setattr(relationship, "BLOCK_SAMPLES", block)
    (columns, matrix), random = columns_of(snps, missing), np.random.default_rng(0)
    variance, fixed = matrix.var(axis=0).sum(), np.column_stack([random.normal(size=140) + matrix[:, 0]])
    targets = matrix @ random.normal(size=(snps, 1)) / variance**0.5 + 3 * fixed + random.normal(size=(140, 1))
    background = mixed.Background(columns, matrix.var(axis=0), fixed, relationship.Relationships(columns))
    design = np.column_stack([matrix, fixed, np.ones(140)])
    exact = np.linalg.solve(design.T @ design + np.diag([variance] * snps + [0, 0]), design.T @ targets)[:snps]
    assert np.linalg.norm(background.solve(targets, 0.5)[0] - exact) < 0.04 * np.linalg.norm(exact)

    if block > 140 and missing < 0.2:
        free = np.linalg.qr(design[:, snps:], mode="complete")[0][:, 2:]
        kernel, outcome, logs = free.T @ matrix @ matrix.T @ free / variance, free.T @ targets[:, 0], []
        for covariance in (np.eye(138) + ratio * kernel for ratio in mixed.RATIOS):
            logs.append(
                -69 * np.log(outcome @ np.linalg.solve(covariance, outcome)) - np.linalg.slogdet(covariance)[1] / 2
            )
        expected = softmax(np.log(background._prior) + np.array([logs]))[0] @ mixed.HERITABILITIES
        assert background.heritability(targets) == pytest.approx(expected, abs=0.002)


def test_the_elastic_net_is_scikit_learns():
    matrix = columns_of(200)[1]
    trait = matrix[:, :5].sum(axis=1) + np.random.default_rng(0).normal(size=140) + 4
    rows = np.vstack([matrix.T, np.ones(140)]).astype(np.float32)
    *_, ours = penalised_path(rows, 200, trait, np.ones(140), np.array([0.5, 0.2, 0.1]), 0.5, False)
    theirs = ElasticNet(alpha=0.1, l1_ratio=0.5, tol=1e-8).fit(matrix, trait)
    assert ours == pytest.approx([*theirs.coef_, theirs.intercept_], abs=0.01)


@pytest.mark.parametrize("prevalence", [0.05, 0.3])
def test_calibration_recovers_the_true_log_odds(prevalence):
    labels = (np.arange(20_000) < 1000).astype(int)
    lead = np.random.default_rng(0).normal(labels - 0.5)  # whose log-likelihood ratio is itself
    slope, offsets = calibrate(
        np.column_stack([0 * lead, 3 * lead + 1]), labels, np.array([1 - prevalence, prevalence])
    )
    assert 3 * slope == pytest.approx(1, abs=0.07)
    assert slope + offsets[1] - offsets[0] == pytest.approx(np.log(prevalence / (1 - prevalence)), abs=0.07)
