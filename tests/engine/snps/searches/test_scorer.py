import numpy as np
import pytest
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from motifnest.engine.snps.searches.rfe import rfe_ranking
from motifnest.engine.snps.searches.scorer import MAX_LEARNERS, SubsetScorer


def problem(samples, classes):
    """Twelve SNPs of two features each, of which the first three tell the classes apart."""
    rng = np.random.default_rng(classes)
    labels = rng.permutation(np.resize([*range(classes), 0], samples))
    features = rng.normal(size=(samples, 12, 2))
    features[:, :3] += np.where(np.arange(6).reshape(3, 2) % classes == labels[:, None, None], 1, 0)
    return features.astype(np.float32), labels, np.sort(rng.integers(3, size=samples))


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(("classes", "balanced"), [(2, False), (2, True), (3, True)])
def test_accuracy_is_scikit_learns(classes, balanced, binary):
    features, labels, folds = problem(300, classes)
    features = (features > 0.5).astype(np.float32) if binary else features
    labels[:10] = -1
    subsets = np.random.default_rng(1).random((4, 12)) < np.array([[1], [0.4], [0.7], [0.3]])
    scorer = SubsetScorer(features, labels, folds, balanced=balanced)
    for subset, accuracy in zip(subsets, scorer.accuracies(subsets), strict=True):
        x = features[10:, subset].reshape(290, -1)
        theirs = SVC(gamma=1 / x.var(axis=0).sum(), class_weight="balanced" if balanced else None, break_ties=True)
        predicted = cross_val_predict(theirs, x, labels[10:], cv=PredefinedSplit(folds[10:]))
        expected = (balanced_accuracy_score if balanced else accuracy_score)(labels[10:], predicted)
        assert accuracy == pytest.approx(expected, abs=0.005)  # one sample on the boundary may differ


@pytest.mark.parametrize("samples", [400, MAX_LEARNERS + 1000])
def test_signal_is_found_and_noise_is_not_learnt_by_heart(samples):
    scorer = SubsetScorer(*problem(samples, 2), cost=5, balanced=True)
    signal, noise = scorer.accuracies(np.array([np.arange(12) < 3, np.arange(12) >= 3]))
    assert signal > 0.82
    assert noise == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("classes", [2, 3])
def test_elimination_keeps_the_informative_snps(classes):
    features, labels, _ = problem(300, classes)
    ranking = rfe_ranking(features[:, ::-1], labels)
    assert sorted(ranking) == list(range(12))
    assert set(ranking[:3]) == {9, 10, 11}
