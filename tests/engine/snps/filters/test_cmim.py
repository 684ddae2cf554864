import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.filters.cmim import cmim, mutual_information


def slow_information(labels, snp, given, missing_as_state):
    """I(class; SNP | given) in bits, from entropies of the joint values."""
    kept = (labels >= 0) & (missing_as_state | (snp >= 0))
    y, x, z = labels[kept], snp[kept] + 1, given[kept] + 1

    def entropy(values):
        counts = np.unique(values, return_counts=True)[1]
        return -(counts * np.log2(counts)).sum()

    total = entropy(4 * y + z) + entropy(4 * x + z) - entropy(16 * y + 4 * x + z) - entropy(z)
    return total / (labels >= 0).sum()


@pytest.mark.parametrize("missing_as_state", [False, True])
def test_every_lazy_pick_is_the_best_of_a_full_search(awkward, missing_as_state):
    calls, labels = awkward
    picks, bits = cmim(Genotypes.from_calls(calls), labels, 100, missing_as_state=missing_as_state)
    assert sorted(picks) == list(range(len(calls)))
    scores = np.array([slow_information(labels, snp, 0 * snp, missing_as_state) for snp in calls])
    for pick, score in zip(picks, bits, strict=True):
        assert score == pytest.approx(scores.max(), abs=1e-5) == scores[pick]
        scores = np.minimum(scores, [slow_information(labels, snp, calls[pick], missing_as_state) for snp in calls])
        scores[pick] = -1
    assert bits[np.isin(picks, [0, 1, 9])].tolist() == [0, 0, 0]


def test_information(awkward):
    calls, labels = awkward
    genotypes, used = Genotypes.from_calls(calls), labels >= 0
    theirs = [mutual_info_score(labels[used], snp[used]) / np.log(2) for snp in calls]
    assert mutual_information(genotypes, labels, missing_as_state=True) == pytest.approx(theirs, abs=1e-5)


def test_missingness_is_signal_only_in_the_papers_coding():
    rng = np.random.default_rng(1)
    labels = np.arange(600) % 2
    calls = rng.binomial(2, 0.3, (50, 600)).astype(np.int8)
    calls[3] = rng.binomial(2, 0.3 + 0.15 * labels)
    calls[7, (labels == 1) & (rng.random(600) < 0.6)] = -1
    genotypes = Genotypes.from_calls(calls)
    assert cmim(genotypes, labels, 1, missing_as_state=True)[0] == [7]
    assert cmim(genotypes, labels, 1)[0] == [3]
    assert mutual_information(genotypes, labels)[7] < 0.01


def test_only_eligible_snps_are_picked(awkward):
    calls, labels = awkward
    eligible = np.arange(len(calls)) % 3 == 2
    picks, _ = cmim(Genotypes.from_calls(calls), labels, 99, eligible=eligible)
    assert np.array_equal(picks, np.flatnonzero(eligible)[cmim(Genotypes.from_calls(calls[eligible]), labels, 99)[0]])
    assert not len(cmim(Genotypes.from_calls(calls), labels, 5, eligible=eligible & False)[0])


def test_pausing_for_progress_changes_nothing():
    rng = np.random.default_rng(2)
    genotypes, labels = Genotypes.from_calls(rng.integers(0, 3, (3000, 3000), np.int8)), rng.integers(0, 2, 3000)
    fractions = []
    picks, bits = cmim(genotypes, labels, 600, progress=lambda fraction, _: fractions.append(fraction))
    assert len(fractions) > 1
    assert (np.diff(bits) <= 0).all()
    last, *earlier = genotypes.calls(picks[::-1])
    expected = min(slow_information(labels, last, given, False) for given in [0 * last, *earlier])
    assert bits[-1] == pytest.approx(expected, abs=1e-7)
