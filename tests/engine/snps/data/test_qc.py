import subprocess

import numpy as np
import pandas as pd

from motifnest.engine.formats.genotypes.studies import read_study
from motifnest.engine.snps.data import qc as quality


def test_the_checks_agree_with_plinks(shared, tmp_path):
    prefix = shared / "genotypes" / "for_exercise" / "for_exercise"
    flags = ["--memory", "256", "--keep-allele-order", "--allow-no-sex", "--hardy", "--freq", "--missing"]
    subprocess.run(["plink1.9", "--bfile", prefix, *flags, "--out", tmp_path / "x"], check=True, capture_output=True)
    hardy, frequencies, missing = (pd.read_csv(tmp_path / f"x.{end}", sep=r"\s+") for end in ("hwe", "frq", "lmiss"))
    study = read_study(prefix)
    counts = quality.pooled_counts(study.genotypes)
    np.testing.assert_allclose(quality.allele_frequency(counts), frequencies["MAF"], atol=1e-4)
    np.testing.assert_allclose(quality.missing_rate(counts, 1000), missing["F_MISS"], atol=1e-6)
    controls = quality.pooled_counts(study.genotypes, np.flatnonzero(study.labels == 0))
    np.testing.assert_allclose(quality.hardy_weinberg(controls), hardy[hardy["TEST"] == "UNAFF"]["P"], rtol=1e-3)


def test_monomorphic_empty_and_extreme_snps_give_numbers():
    counts = np.int32([[0, 0, 0], [500, 0, 0], [0, 0, 500], [50_000, 0, 50_000]]).T
    assert quality.minor_allele_frequency(counts).tolist() == [0, 0, 0, 0.5]
    p_values = quality.hardy_weinberg(counts)
    assert p_values[:3].tolist() == [1, 1, 1] and 0 < p_values[3] < 1e-200
