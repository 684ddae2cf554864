import re

import numpy as np
import pytest

from motifnest.engine.formats import lines
from motifnest.engine.formats.genotypes import planes
from tests.cohort import noted, read, refusal, vcf


def record(calls, alt="G", name="rs1", keys="GT"):
    return ["7", 55, name, "A", alt, ".", "PASS", 'NOTE="x', keys, *calls.split()]


def read_record(*arguments, **keywords):
    return read(vcf([record(*arguments, **keywords)], "abcde"), need_labels=False)


def test_fields_after_the_genotype_are_skipped():
    study = read_record("0/0:1/1 1|0:9:0,3 1/1:. ./.:0/0 0/.:3", keys="GT:X", name=".")
    assert study.genotypes.calls().tolist() == [[0, 1, 2, -1, -1]]
    assert (study.markers.ids, study.markers.counted, study.markers.other) == (("7:55:A:G",), ("G",), ("A",))
    assert study.notes == ()


def test_a_multi_allelic_record_counts_its_commonest_alt():
    study = read_record("0/0 0/2 2/2 0/1 1/2", alt="G,T")
    assert study.genotypes.calls().tolist() == [[0, 1, 2, -1, -1]]
    assert study.markers.counted == ("T",) and noted(study, "1 multi-allelic record")


def test_haploid_calls_are_homozygotes_and_polyploid_ones_missing():
    study = read_record("0 1 . 0/1 0/1/1")
    assert study.genotypes.calls().tolist() == [[0, 2, -1, 1, -1]]
    assert noted(study, "1 record with haploid calls") and noted(study, "1 call with more than two alleles")


def obvious_calls(cells):
    """A record's calls by the stated rules, one cell at a time."""
    called = [re.split("[/|]", cell.replace('"', "").partition(":")[0].lstrip("/|")) for cell in cells]
    called = [[int(each[0]), int(each[-1])] if len(each) < 3 and "." not in each else None for each in called]
    carriers = [sum(allele in each for each in called if each) for allele in range(1, 13)]
    counted = 1 + carriers.index(max(carriers))
    return [each.count(counted) if each and set(each) <= {0, counted} else -1 for each in called]


@pytest.mark.parametrize("samples", [1, 63, 64, 65, 200])
def test_every_spelling_agrees_with_an_obvious_reader(samples, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK", 3000)
    rng = np.random.default_rng(samples)
    usual = ["0/0", "0/1", "1|0", "1|1", "./.", ".|."]
    rare = [*usual, "0", "1", ".", "0/.", "./1", "|0|1", "/1/1", "|1", '"0/1"', "0/1/1", "0|0|0|1"]
    kinds = [(usual, "G"), (rare, "G"), ([*rare, "0/2", "2|2", "1/2", "0/11", "11/11", "11|0"], ",".join("G" * 12))]
    records = []
    for at in range(120):
        spellings, alt = kinds[at % 3]
        cells = [cell + ":" + "9" * rng.integers(90) if at % 2 else cell for cell in rng.choice(spellings, samples)]
        records.append(record(" ".join(cells), alt, f"rs{at}", "GT:X"))
    study = read(vcf(records, [f"s{at}" for at in range(samples)]), need_labels=False)
    assert study.genotypes.calls().tolist() == [obvious_calls(each[9:]) for each in records]


@pytest.mark.parametrize(
    ("keys", "cells"),
    [("DS", "0.25 1 2 . 1.5"), ("GT:DS:GP", "0|0:0.25:1,0,0 0/1 1:1:0,1 ./.:.:. ./.:1.5:0,0,1"),
     ("DP:GP", "3:0.75,0.25,0 3:0,1,0 3:0,1 3:0,0,0 3:0,0.5,0.5")],
)  # fmt: skip
def test_dosages(keys, cells, monkeypatch):
    content = vcf([record("0/0 0/1 1/1 ./. 0/0", name="rs0"), record(cells, keys=keys)], "abcde")
    study = read(content, need_labels=False)
    np.testing.assert_array_equal(study.values, [[0, 1, 2, np.nan, 0], [0.25, 1, 2, np.nan, 1.5]])
    assert study.markers.counted == ("G", "G") and noted(study, "1 record read as dosages")
    monkeypatch.setattr(planes, "MAX_VALUES", 9)
    study = read(content, need_labels=False)
    assert study.genotypes.calls()[1].tolist() == [0, 1, 2, -1, 2] and noted(study, "rounded to calls")


def test_failed_and_badly_imputed_records_are_left_out_and_counted():
    checks = [("PASS", "DR2=0.9"), ("LowQual", "."), (".", "AF=0.1;R2=0.05"), ("PASS;GENOTYPED", "ER2=0.1")]
    records = [["1", at, f"rs{at}", "A", "G", ".", *each, "GT", "0/1"] for at, each in enumerate(checks)]
    study = read(vcf(records, "a"), need_labels=False)
    assert study.markers.ids == ("rs0", "rs3") and noted(study, "1 record with a failed") and noted(study, "R2 under")
    assert len(read(vcf(records, "a"), need_labels=False, keep_failed=True).markers.ids) == 4


def test_a_record_without_an_alt_allele():
    study = read_record("0/0 0/0 0/0 0/0 0/0", alt=".")
    assert (study.genotypes.calls().tolist(), study.markers.counted) == ([[0] * 5], ("",))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (vcf([record("0.1 2.9", keys="DS")], "ab"), "line 3, has the dosage 2.9"),
        (vcf([record("7 9", keys="DP")], "ab"), "no records to use: 1 record without GT"),
        (vcf([record("0/1"), record("0/1 0/0")], "ab"), "line 3, has 10 cells where the #CHROM line has 11. Fix"),
        (vcf([record("0/1 0/0 " * 400)], "ab"), "has 809 cells"),
        (vcf().replace("\t", " "), "with tabs"),
        (vcf([record("0/1 0/2")], "ab"), "an allele that ALT lacks"),
        (vcf([record("0/1 0/")], "ab"), "'0/' in place of a genotype"),
        (vcf([record("")], ""), "no samples"),
        ("".join(vcf().splitlines(keepends=True)[:2]), "no records"),
        (vcf(), "has no labels"),
    ],
    ids=range(10),
)
def test_refusals(content, words):
    assert words in refusal(content)
