import numpy as np
import pytest
from sklearn.svm import SVC

from motifnest.engine.runtime.codec import decode, encode
from motifnest.engine.snps.models import svm
from motifnest.engine.snps.models.svm import fit_svm
from motifnest.engine.snps.models.svm_model import Svm


def problem(samples, features, classes, binary):
    rng = np.random.default_rng(samples)
    labels = rng.permutation(np.resize([*range(classes), 0], samples))
    values = rng.normal(size=(samples, features)) + 0.5 * rng.normal(size=(classes, features))[labels]
    return (values > 0 if binary else values + 3).astype(np.float32), labels


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize(
    ("samples", "features", "classes", "binary", "cost"),
    [
        (200, 7, 2, False, 1),
        (128, 130, 2, True, 1),
        (150, 64, 3, True, 10),
        (90, 1, 4, False, 1),
        (40, 4, 2, False, 0.01),
        (300, 3, 2, True, 1),
    ],
)
def test_scores_are_scikit_learns(samples, features, classes, binary, cost, kernel, balanced):
    x, labels = problem(samples, features, classes, binary)
    model = fit_svm(x[20:], labels[20:], kernel=kernel, cost=cost, balanced=balanced)
    assert model.gamma == pytest.approx(1 / x[20:].var(axis=0).sum(), rel=1e-5)
    theirs = SVC(
        kernel="rbf" if kernel == "rbf" else "poly",
        degree=1,
        gamma=model.gamma,
        C=cost,
        class_weight="balanced" if balanced else None,
        tol=1e-6,
        decision_function_shape="ovo",
    ).fit(x[20:], labels[20:])
    margins = theirs.decision_function(x).reshape(samples, -1) * (1 if classes == 2 else -1)
    assert model.margins(x) == pytest.approx(margins, abs=0.02)
    clear = (np.abs(margins) > 0.02).all(axis=1)
    assert np.array_equal(
        model.predict(x)[clear], theirs.set_params(break_ties=True, decision_function_shape="ovr").predict(x)[clear]
    )


@pytest.mark.parametrize("rows", [1, 7])
def test_a_small_cache_gives_the_same_machine(monkeypatch, rows):
    x, labels = problem(128, 5, 3, False)
    whole = fit_svm(x, labels)
    monkeypatch.setattr(svm, "_CACHE_BYTES", rows * 4 * 128)
    assert np.array_equal(fit_svm(x, labels).coefficients, whole.coefficients)


def test_unlabelled_samples_take_no_part_and_the_model_survives_storing():
    x, labels = problem(100, 6, 2, False)
    model = fit_svm(x.reshape(100, 3, 2), np.where(np.arange(100) < 70, labels, -1))
    assert decode(encode(model), Svm).scores(x) == pytest.approx(fit_svm(x[:70], labels[:70]).scores(x))


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_constant_features_give_the_majority_and_an_absent_class_is_never_predicted(kernel):
    x, labels = problem(60, 4, 2, False)
    assert not fit_svm(np.full_like(x, 5), labels, kernel=kernel).predict(x * 0 + 5).any()
    assert set(fit_svm(x, 2 * labels, kernel=kernel).predict(x)) == {0, 2}
    assert set(fit_svm(x, labels + 1, kernel=kernel).predict(x)) == {1, 2}


def test_bad_input():
    x, labels = problem(20, 2, 2, False)
    with pytest.raises(ValueError, match="rbf, linear"):
        fit_svm(x, labels, kernel="poly")
    with pytest.raises(ValueError, match="Impute"):
        fit_svm(x * np.nan, labels)
