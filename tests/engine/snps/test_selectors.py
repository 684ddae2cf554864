import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from motifnest.engine.snps.selectors import (
    BACO,
    BCS,
    BGA,
    BPSO,
    CBFS,
    CMIM,
    IBCS,
    RFS,
    SVMRFE,
    PairScan,
    ReliefF,
    TrendTest,
)

FILTERS = [TrendTest(2), CMIM(2), ReliefF(2), CBFS(2), RFS(2), SVMRFE(2)]
SEARCHES = [search(population=6, generations=3, cv=2, random_state=0) for search in (IBCS, BCS, BPSO, BACO, BGA)]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(1)
    ill = rng.random(300) < 0.5
    calls = rng.binomial(2, 0.3 + 0.4 * np.outer(ill, np.isin(np.arange(30), [4, 20]))).astype(float)
    calls[rng.random(calls.shape) < 0.03] = np.nan
    return pd.DataFrame(calls, columns=[f"rs{snp}" for snp in range(30)]), np.where(ill, "case", "control")


@pytest.mark.parametrize("selector", [*FILTERS, PairScan(2), *SEARCHES], ids=lambda each: type(each).__name__)
def test_estimator_checks(selector):
    results = check_estimator(selector, on_skip=None, on_fail=None)
    assert [(each["check_name"], each["exception"]) for each in results if each["status"] == "failed"] == []


@pytest.mark.parametrize("selector", FILTERS, ids=lambda each: type(each).__name__)
def test_any_coding_gives_the_causal_snps(selector, table):
    calls, labels = table
    for coded in calls, calls.fillna(-1).astype(np.int8), calls - 1, calls * 0.37:
        assert selector.fit(coded, labels).get_feature_names_out().tolist() == ["rs4", "rs20"]


def test_pair_scan_keeps_both_snps_of_an_interaction():
    calls = np.random.default_rng(2).binomial(2, 0.5, (300, 30))
    assert PairScan(2).fit(calls, (calls[:, 3] + calls[:, 9]) % 2).selected_.tolist() == [3, 9]


def test_the_papers_pipeline_scores_signal_and_not_noise(table):
    calls, labels = table
    pipeline = make_pipeline(CMIM(10), IBCS(generations=10, random_state=1), SimpleImputer(), SVC())
    assert cross_val_score(pipeline, calls, labels).mean() > 0.72
    assert cross_val_score(pipeline, calls, np.roll(labels, 7)).mean() < 0.6


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (CMIM(0), "k == 0"),
        (IBCS(C=0), "C == 0"),
        (IBCS(kernel="poly"), "rbf"),
        (BGA(cv=ShuffleSplit()), "exactly once"),
    ],
)
def test_bad_parameters(selector, message, table):
    with pytest.raises(ValueError, match=message):
        selector.fit(*table)
