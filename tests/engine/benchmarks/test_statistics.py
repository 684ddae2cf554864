import numpy as np
import pandas as pd
import pytest
from scipy import stats

from motifnest.engine.benchmarks.statistics import blocks, half_interval, holm, mean_ranks, paired_tests, signed_rank_p


@pytest.mark.parametrize("seed", range(8))
def test_signed_rank_p_is_scipys_exact_one(seed):
    differences = np.random.default_rng(seed).normal(0.4, 1, 6 + 3 * seed)
    assert signed_rank_p(differences) == pytest.approx(stats.wilcoxon(differences, method="exact").pvalue)


@pytest.mark.parametrize("seed", range(4))
def test_ties_and_zeros_give_the_p_of_all_sign_flips(seed):
    differences = np.random.default_rng(seed).integers(-2, 4, 9).astype(float)
    flips = stats.wilcoxon(differences, method=stats.PermutationMethod(np.inf))
    assert signed_rank_p(differences) == pytest.approx(flips.pvalue)


def test_equal_methods_do_not_differ():
    assert signed_rank_p(np.zeros(12)) == 1


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_interval_is_students():
    values = pd.Series([1.0, 2.0, 4.0, 8.0])
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert half_interval(values) == pytest.approx((high - low) / 2)
    assert np.isnan(half_interval(values[:1]))


def scores(sets, seeds, methods="abc", seed=0):
    index = pd.MultiIndex.from_product([range(sets), list(methods), range(seeds)], names=["set", "method", "seed"])
    return pd.DataFrame({"score": np.random.default_rng(seed).random(len(index))}, index).reset_index()


def test_seeds_count_as_blocks_only_where_sets_are_few():
    assert len(blocks(scores(12, 5), "score")) == 12
    assert len(blocks(scores(2, 5), "score")) == 10


def test_a_method_with_a_gap_is_not_ranked():
    table = scores(6, 1)
    assert list(blocks(table.drop(index=0), "score")) == ["b", "c"]


def test_best_ranks_first_and_ties_share():
    assert mean_ranks(pd.DataFrame({"a": [3, 3], "b": [1, 3], "c": [2, 0]})).tolist() == [1.25, 2.25, 2.5]


def test_equal_methods_are_seldom_told_apart():
    tables = (blocks(scores(12, 1, "abcde", seed), "score") for seed in range(60))
    assert sum((paired_tests(table)["p (Holm)"] <= 0.05).any() for table in tables) <= 6
