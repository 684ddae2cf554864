import subprocess

import numpy as np
import pytest
from bed_reader import to_bed
from scipy.stats import chi2

from motifnest.engine.runtime.tasks import threads
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.filters.pairs import pair_scan


def slow_test(first, second, labels):
    """The deviance of the log-linear model with no three-way term, and its degrees of freedom."""
    kept = (first >= 0) & (second >= 0) & (labels >= 0)
    table = np.zeros((3, 3, labels.max() + 1))
    np.add.at(table, (first[kept], second[kept], labels[kept]), 1)
    fitted = np.ones(table.shape)
    for axis in [0, 1, 2] * 300:
        fitted *= table.sum(axis, keepdims=True) / np.maximum(fitted.sum(axis, keepdims=True), 1e-300)
    freedom = np.prod([len(set(each[kept])) - 1 for each in (first, second, labels)])
    return 2 * (table[table > 0] * np.log(table[table > 0] / fitted[table > 0])).sum(), freedom


def noise(snps, samples, seed):
    rng = np.random.default_rng(seed)
    return rng, rng.binomial(2, rng.uniform(0.1, 0.5, (snps, 1)), (snps, samples)).astype(np.int8)


def test_statistics_and_p_values(awkward):
    calls, labels = awkward
    pairs = pair_scan(Genotypes.from_calls(calls), labels, 15, snps=np.arange(12)[::-1])
    assert pairs.tested == 45
    assert len(pairs.snps) == 15
    assert (np.diff(pairs.statistics) <= 0).all()
    for (first, second), statistic, p_value in zip(pairs.snps, pairs.statistics, pairs.p_values, strict=True):
        expected, freedom = slow_test(calls[first], calls[second], labels)
        assert statistic == pytest.approx(expected, abs=0.1)
        assert p_value == pytest.approx(chi2.sf(statistic, freedom))


@pytest.mark.parametrize(("missing", "cases"), [(0, 0.5), (0.05, 0.25)])
def test_the_best_pairs_are_plinks(tmp_path, missing, cases):
    rng, calls = noise(900, 700, 1)
    labels = (rng.random(700) < cases).astype(int)
    calls[rng.random(calls.shape) < missing] = -1
    properties = {"pheno": labels + 1, "chromosome": ["1"] * 900, "sex": [1] * 700, "sid": list(map(str, range(900)))}
    to_bed(tmp_path / "in.bed", np.where(calls < 0, np.nan, calls).T, properties=properties)
    command = "plink1.9 --bfile in --fast-epistasis boost --epi1 0.001 --threads 1 --memory 200 --out out"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    theirs = np.loadtxt(tmp_path / "out.epi.cc", skiprows=1)
    theirs = theirs[np.argsort(-theirs[:, 4])[:30]]
    pairs = pair_scan(Genotypes.from_calls(calls), labels, 30)
    assert np.array_equal(pairs.snps, theirs[:, [1, 3]])
    assert pairs.statistics == pytest.approx(theirs[:, 4], abs=0.01)


@pytest.mark.parametrize(("classes", "missing"), [(2, 0), (2, 0.3), (3, 0.02), (6, 0)])
def test_the_screen_keeps_what_a_full_scan_ranks_first(classes, missing):
    rng, calls = noise(600, 900, 2)
    labels = rng.integers(classes, size=900)
    calls[rng.random(calls.shape) < missing] = -1
    genotypes = Genotypes.from_calls(calls)
    assert np.array_equal(pair_scan(genotypes, labels, 10).snps, pair_scan(genotypes, labels, 10_000).snps[:10])


def test_a_pure_interaction_stands_out_from_strong_linked_snps_and_failed_calls():
    rng, calls = noise(1000, 1200, 3)
    calls[[17, 900]] = rng.binomial(2, 0.5, (2, 1200))
    labels = (rng.random(1200) < 0.33 + 0.34 * ((calls[17] + calls[900]) % 2)).astype(int)
    calls[100:300] = rng.binomial(2, 0.25 + 0.35 * labels, (2, 1200)).repeat(100, axis=0)
    calls[400:500, (labels == 1) & (rng.random(1200) < 0.5)] = -1
    pairs = pair_scan(Genotypes.from_calls(calls), labels)
    assert pairs.snps[pairs.p_values * pairs.tested < 0.05].tolist() == [[17, 900]]
    with threads(1):
        assert np.array_equal(pair_scan(Genotypes.from_calls(calls), labels).snps, pairs.snps)


@pytest.mark.parametrize("name", ["gametes_2way", "gametes_3class"])
def test_gametes(shared, name):
    head, *rows = (line.split(",") for line in (shared / "genotypes" / name / f"{name}.csv").read_text().split())
    table = np.array(rows)
    pairs = pair_scan(Genotypes.from_calls(table[:, 2:].astype(np.int8).T), np.unique_inverse(table[:, 1])[1])
    assert [head[2 + snp] for snp in pairs.snps[0]] in (["P1", "P2"], ["M0P0", "M0P1"])
    assert pairs.p_values[0] < 1e-20


def test_nothing_to_scan():
    calls = np.array([[0, 1, 2, 1], [1, 1, 1, 1]], np.int8)
    assert pair_scan(Genotypes.from_calls(calls), np.array([0, 1, 0, 1])).snps.shape == (0, 2)
