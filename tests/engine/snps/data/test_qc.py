import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd

from motifnest.engine.formats.genotypes.studies import read_study
from motifnest.engine.snps.data import qc as quality
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.study import Markers, Study


def study_of(calls):
    snps, samples = calls.shape
    names = tuple(map(str, range(max(snps, samples))))
    return Study(
        names[:samples], Markers(names[:snps]), np.zeros(samples, np.int32), ("a",), Genotypes.from_calls(calls)
    )


def test_the_checks_agree_with_plinks(shared, tmp_path):
    prefix = shared / "genotypes" / "for_exercise" / "for_exercise"
    flags = ["--memory", "256", "--keep-allele-order", "--allow-no-sex", "--hardy", "--freq", "--missing"]
    subprocess.run(["plink1.9", "--bfile", prefix, *flags, "--out", tmp_path / "x"], check=True, capture_output=True)
    hardy, frequencies, missing = (pd.read_csv(tmp_path / f"x.{end}", sep=r"\s+") for end in ("hwe", "frq", "lmiss"))
    study = read_study(prefix)
    counts = quality.genotype_counts(study.genotypes)
    np.testing.assert_allclose(quality.allele_frequency(counts), frequencies["MAF"], atol=1e-4)
    np.testing.assert_allclose(quality.missing_rate(counts, 1000), missing["F_MISS"], atol=1e-6)
    controls = quality.genotype_counts(study.genotypes, np.flatnonzero(study.labels == 0))
    np.testing.assert_allclose(quality.hardy_weinberg(controls), hardy[hardy["TEST"] == "UNAFF"]["P"], rtol=1e-3)


def test_monomorphic_empty_and_extreme_snps_give_numbers():
    counts = np.int32([[0, 0, 0], [500, 0, 0], [0, 0, 500], [50_000, 0, 50_000]]).T
    assert quality.minor_allele_frequency(counts).tolist() == [0, 0, 0, 0.5]
    p_values = quality.hardy_weinberg(counts)
    assert p_values[:3].tolist() == [1, 1, 1] and 0 < p_values[3] < 1e-200


def test_a_duplicate_is_found_despite_errors_and_gaps_and_a_sibling_is_not():
    rng = np.random.default_rng(0)
    calls = rng.binomial(2, rng.uniform(0.02, 0.5, (3000, 1)), (3000, 100)).astype(np.int8)
    calls[:, 90] = np.where(rng.random(3000) < 0.98, calls[:, 7], calls[:, 90])
    calls[rng.random(3000) < 0.2, 90] = -1
    calls[:, 50] = np.where(rng.random(3000) < 0.5, calls[:, 8], calls[:, 50])
    calls[:, [3, 4]] = -1
    assert quality.duplicate_pairs(study_of(calls)).tolist() == [[7, 90]]


def test_few_snps_give_no_duplicates_by_chance():
    calls = np.random.default_rng(0).binomial(2, 0.2, (10, 2000)).astype(np.int8)
    assert not len(quality.duplicate_pairs(study_of(calls)))


def test_duplicates_among_real_values():
    values = np.random.default_rng(0).random((30, 20), np.float32)
    values[:, 11] = values[:, 2]
    study = replace(study_of(np.zeros((30, 20), np.int8)), genotypes=None, values=values)
    assert quality.duplicate_pairs(study).tolist() == [[2, 11]]
