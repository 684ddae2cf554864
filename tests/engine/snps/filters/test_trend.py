import subprocess

import numpy as np
import pytest
from scipy.stats import f_oneway

from motifnest.engine.formats.genotypes.studies import read_study
from motifnest.engine.snps.data.binning import as_genotypes
from motifnest.engine.snps.data.counts import best_first, genotype_counts
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.filters.trend import trend_test


def test_counts(awkward):
    calls, labels = awkward
    calls = np.tile(calls, (30, 1))
    expected = [[(calls[:, labels == c] == g).sum(axis=1) for g in range(3)] for c in range(labels.max() + 1)]
    assert np.array_equal(genotype_counts(Genotypes.from_calls(calls), labels), expected)


def test_labels_must_match_the_samples():
    with pytest.raises(ValueError, match="3 labels for 4 samples"):
        genotype_counts(Genotypes.from_calls(np.zeros((1, 4), np.int8)), np.array([0, 1, 0]))


def test_trend_is_the_fraction_of_variance_between_classes(awkward):
    calls, labels = awkward
    statistics = trend_test(Genotypes.from_calls(calls), labels)
    assert statistics[:2].tolist() == [0, 0]
    for snp in np.flatnonzero(statistics > 1e-9):
        groups = [g for c in range(labels.max() + 1) if len(g := calls[snp, (labels == c) & (calls[snp] >= 0)])]
        size = sum(map(len, groups))
        odds = f_oneway(*[g.astype(float) for g in groups]).statistic * (len(groups) - 1) / (size - len(groups))
        assert statistics[snp] == pytest.approx(size * odds / (1 + odds))
    values = np.where(calls < 0, np.nan, 1000.1 + calls * 0.5).astype(np.float32)
    assert trend_test(values, labels) == pytest.approx(statistics, abs=1e-9)


def test_trend_agrees_with_plink(shared, tmp_path):
    stem = shared / "genotypes" / "asthma" / "asthma"
    command = ["plink1.9", "--bfile", stem, "--model", "trend-only", "--allow-no-sex", "--memory", "200"]
    subprocess.run([*command, "--out", tmp_path / "out"], check=True, capture_output=True)
    theirs = [float(line.split()[7]) for line in (tmp_path / "out.model").read_text().splitlines()[1:]]
    study = read_study(*(stem.with_suffix(end) for end in (".bed", ".bim", ".fam")))
    assert trend_test(study.genotypes, study.labels) == pytest.approx(theirs, rel=1e-3)


def test_ties_go_to_the_lower_index():
    assert best_first(np.array([1.0, 3, 2, 3, 2, 2]), 3).tolist() == [1, 3, 2]
    assert best_first(np.array([1.0, 3]), 5).tolist() == [1, 0]


def test_bins_are_the_labelled_samples_tertiles():
    values = np.array([[*range(9), -50, 50, 4.5, np.nan]], np.float32)
    labels = np.array([0, 1] * 4 + [0] + [-1] * 4)
    assert as_genotypes(values, labels).calls().tolist() == [[0, 0, 0, 1, 1, 1, 2, 2, 2, 0, 2, 1, -1]]


@pytest.mark.parametrize("sizes", [(1, 1, 30), (30, 1, 1), (1, 30, 1), (10, 10, 10)])
def test_three_values_keep_three_bins(sizes):
    levels = np.repeat([0, 1, 2], sizes)
    assert np.array_equal(as_genotypes(levels[None] * 0.3 - 7, np.zeros(len(levels), int)).calls()[0], levels)
