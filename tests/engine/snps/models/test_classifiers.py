import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from motifnest.engine.snps.models.classifiers import (
    FITTERS,
    class_weights,
    logistic,
    naive_bayes,
    nearest_neighbours,
    random_forest,
)
from motifnest.engine.snps.models.lasso import penalised_path
from motifnest.engine.snps.models.model import softmax


def samples(count, columns=6, classes=2, seed=0):
    labels = np.arange(count) % classes
    noise = np.random.default_rng(seed).normal(size=(count, columns))
    return (noise + np.eye(classes, columns)[labels]).astype(np.float32), labels


@pytest.mark.parametrize("columns", [6, 150])
def test_logistic_equals_scikit_learns(columns):
    x, labels = samples(100, columns)
    labels[:40] = 0
    peer = LogisticRegression(C=1 / columns, class_weight="balanced", tol=1e-9).fit(x.astype(float), labels)
    assert softmax(logistic(x, labels).scores(x)) == pytest.approx(peer.predict_proba(x), abs=1e-4)


def test_naive_bayes_equals_scikit_learns_for_genotypes_and_for_real_values():
    x, labels = samples(300, classes=3)
    calls = x.round().clip(0, 2)
    scaled = (calls - 0.4) / 0.7
    expected = CategoricalNB().fit(calls, labels).predict_proba(calls)
    assert softmax(naive_bayes(scaled, labels).scores(scaled)) == pytest.approx(expected, abs=1e-5)
    assert softmax(naive_bayes(x, labels).scores(x)) == pytest.approx(
        GaussianNB().fit(x, labels).predict_proba(x), abs=5e-3
    )


def test_neighbours_and_the_stored_forest_equal_scikit_learns():
    (x, labels), (new, _) = samples(120, classes=3), samples(600, classes=3, seed=1)
    votes = np.exp(nearest_neighbours(x, labels).scores(new)) - 1
    assert votes / 10 == pytest.approx(KNeighborsClassifier(10).fit(x, labels).predict_proba(new))
    peer = RandomForestClassifier(100, min_samples_leaf=3, class_weight="balanced", random_state=4).fit(x, labels)
    assert np.exp(random_forest(x, labels, 4).scores(new)) - 0.01 == pytest.approx(peer.predict_proba(new), abs=1e-6)


@pytest.mark.parametrize("name", FITTERS)
def test_a_rare_class_is_not_ignored(name):
    (x, labels), (new, truth) = samples(1000, 2), samples(1000, 2, seed=1)
    kept = (labels == 0) | (np.arange(1000) < 160)
    predicted = FITTERS[name](x[kept], labels[kept], 0).scores(new).argmax(axis=1)
    assert predicted[truth == 1].mean() > 0.55


def test_the_lasso_path_equals_scikit_learns():
    x, labels = samples(200, 40)
    labels[:60] = 0
    weights, penalties = class_weights(labels), np.array([0.1, 0.04, 0.01])
    rows = np.vstack([x.T, np.ones(200)]).astype(np.float32)
    for penalty, ours in zip(penalties, penalised_path(rows, 40, labels, weights, penalties, 1.0, True), strict=True):
        peer = LogisticRegression(C=1 / (200 * penalty), solver="saga", l1_ratio=1, tol=1e-7, max_iter=5000)
        peer.fit(x.astype(float), labels, sample_weight=weights)
        assert ours == pytest.approx(np.append(peer.coef_, peer.intercept_), abs=0.01)
