from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.filters.cbfs import cbfs
from motifnest.engine.snps.filters.cmim import cmim
from motifnest.engine.snps.filters.pairs import pair_scan
from motifnest.engine.snps.filters.relieff import relieff
from motifnest.engine.snps.filters.rfs import rfs
from motifnest.engine.snps.filters.trend import trend_test

FILTERS = {
    "trend": trend_test,
    "relieff": relieff,
    "cbfs": cbfs,
    "rfs": rfs,
    "cmim": lambda data, labels: np.concatenate(cmim(data, labels, 10)),
    "pairs": lambda data, labels: pair_scan(data, labels).statistics,
}


def slow_relieff(calls, labels, neighbours):
    calls, labels = calls.T[labels >= 0], labels[labels >= 0]
    differing, compared = np.zeros((2, 2, calls.shape[1]))
    for target, own in enumerate(calls):
        both = (calls >= 0) & (own >= 0)
        unequal = both & (calls != own)
        order = np.argsort(unequal.sum(axis=1) / both.sum(axis=1), kind="stable")
        for label in np.unique(labels):
            nearest = [other for other in order if labels[other] == label and other != target][:neighbours]
            hit = int(label == labels[target])
            weight = 1 if hit else (labels == label).sum() / (labels != labels[target]).sum()
            differing[hit] += weight * unequal[nearest].mean(axis=0)
            compared[hit] += weight * both[nearest].mean(axis=0)
    misses, hits = differing / np.maximum(compared, 1e-9)
    return (misses - hits) * compared.all(axis=0)


def test_relieff(awkward):
    calls, labels = awkward
    assert relieff(Genotypes.from_calls(calls), labels) == pytest.approx(slow_relieff(calls, labels, 10), abs=1e-5)


def test_relieff_across_blocks_of_snps():
    rng = np.random.default_rng(1)
    calls, labels = rng.integers(-1, 3, (17_001, 20), np.int8), np.arange(20) % 2
    scores = relieff(Genotypes.from_calls(calls), labels, neighbours=3)
    assert np.allclose(scores, slow_relieff(calls, labels, 3), atol=1e-5)


def test_relieff_finds_a_pure_interaction_from_a_sample_of_targets():
    calls = np.random.default_rng(2).binomial(2, 0.5, (20, 2500)).astype(np.int8)
    scores = relieff(Genotypes.from_calls(calls), (calls[3] + calls[11]) % 2)
    assert set(np.argsort(scores)[-2:]) == {3, 11}


def test_cbfs(awkward):
    calls, labels = awkward
    for snp, score in zip(calls, cbfs(Genotypes.from_calls(calls), labels), strict=True):
        called = [(int(x), y) for x, y in zip(snp, labels, strict=True) if x >= 0 and y >= 0]
        groups = {label: [x for x, y in called if y == label] for _, label in called}
        clear = 0
        for x, y in called:
            distances = {label: abs(x - Fraction(sum(group), len(group))) for label, group in groups.items()}
            nearest = [label for label, distance in distances.items() if distance == min(distances.values())]
            clear += (y in nearest) / len(nearest)
        assert score == pytest.approx(clear / (labels >= 0).sum() if len({x for x, _ in called}) > 1 else 0)


@pytest.mark.parametrize("classes", [2, 3])
def test_rfs_averages_over_every_way_to_break_the_ties(classes):
    rng = np.random.default_rng(classes)
    calls = rng.choice(np.arange(-1, 3, dtype=np.int8), (12, 14), p=[0.15, 0.5, 0.2, 0.15])
    calls[0, 5:] = -1
    labels = rng.permutation(np.resize([*range(classes), 0], 14))
    for snp, score in zip(calls, rfs(Genotypes.from_calls(calls), labels), strict=True):
        clear, called = 0, np.flatnonzero(snp >= 0)
        for sample in called:
            others = called[called != sample]
            groups = np.array(list(combinations(others, min(7, len(others)))))
            distances = np.abs(snp[groups] - snp[sample]).sum(axis=1)
            clear += ((labels[groups[distances == distances.min()]] != labels[sample]).sum(axis=1) <= 3).mean()
        assert score == pytest.approx(clear / 14 if len(set(snp[called])) > 1 else 0)


@pytest.mark.parametrize("score", [trend_test, relieff, cbfs, rfs])
def test_monomorphic_and_empty_snps_score_zero(awkward, score):
    calls, labels = awkward
    for data in Genotypes.from_calls(calls), np.where(calls < 0, np.nan, calls * 0.7).astype(np.float32):
        scores = score(data, labels)
        assert np.isfinite(scores).all()
        assert scores[:2].tolist() == [0, 0]


@pytest.mark.parametrize("name", FILTERS)
def test_unlabelled_samples_and_absent_classes_take_no_part(awkward, name):
    calls, labels = awkward
    used, score = labels >= 0, FILTERS[name]
    gapped = np.where(labels > 0, labels + 1, labels)
    expected = score(Genotypes.from_calls(calls[:, used]), labels[used])
    assert score(Genotypes.from_calls(calls), gapped) == pytest.approx(expected)
    values = np.random.default_rng(3).normal(size=calls.shape).astype(np.float32) + 99 * ~used
    assert score(values, gapped) == pytest.approx(score(values[:, used], labels[used]))
