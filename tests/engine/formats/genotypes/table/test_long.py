import numpy as np
import pytest

from motifnest.engine.formats import lines
from motifnest.engine.formats.genotypes.studies import read_study
from motifnest.engine.runtime.errors import InputError
from tests.cohort import CALLS, SAMPLES, SNPS, assert_clean, label_file, noted, read, refusal, tall, text, upload

LETTERS = ("AA", "GA", "GG", "--")
HEADER = "[Header]\nGSGT Version\t2.0.4\nContent\t\tchip.bpm\nNum SNPs\t12\n[Data]\n"
COLUMNS = [
    "SNP Name",
    "Sample ID",
    "Allele1 - AB",
    "Allele2 - AB",
    "Allele1 - Forward",
    "Allele2 - Forward",
    "GC Score",
]


def report(pairs, delimiter="\t"):
    rows = [
        [SNPS[snp], SAMPLES[sample], *("AA", "AB", "BB", "--")[CALLS[snp, sample]], *LETTERS[CALLS[snp, sample]], 0.81]
        for sample, snp in pairs
    ]
    return (HEADER + text([COLUMNS, *rows], "\t")).replace("\t", delimiter)


@pytest.mark.parametrize("delimiter", ["\t", ","])
@pytest.mark.parametrize("by_snp", [False, True])
def test_a_final_report(delimiter, by_snp, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK", 2000)
    pairs = sorted(np.ndindex(CALLS.T.shape), key=lambda pair: pair[::-1] if by_snp else pair)
    study = read(report(pairs, delimiter), labels=label_file())
    assert_clean(study)
    assert set(study.markers.counted) == {"G"} and noted(study, "'Allele1 - Forward'")


def test_a_final_report_for_each_sample_and_as_a_matrix():
    files = [
        upload(report((sample, snp) for snp in range(len(SNPS))), f"{sample}.txt") for sample in range(len(SAMPLES))
    ]
    assert_clean(read_study(*files, labels=label_file()))
    matrix = tall([f"{call}|0.8123" for call in LETTERS])
    matrix[0][0] = ""
    assert_clean(read(HEADER + text(matrix, "\t"), labels=label_file()))


def test_a_reports_column_of_alleles_is_not_taken_for_its_ids():
    heading, _, rows = report(np.ndindex(CALLS.T.shape)).partition("GC Score\n")
    assert_clean(read(heading + "SNP\n" + rows.replace("0.81", "[A/G]"), labels=label_file()))


def test_a_report_that_lacks_rows_or_calls_says_so():
    whole = report(np.ndindex(CALLS.T.shape))
    assert noted(read("".join(whole.splitlines(True)[:-5]), labels=label_file()), "5 calls without a row")
    assert "no columns of alleles" in refusal(whole.replace("Allele", "Signal"))


def person(sample):
    """In turn as 23andMe, AncestryDNA and MyHeritage write them."""
    rows = [[snp, 1, 1000 + at, LETTERS[CALLS[at, sample]]] for at, snp in enumerate(SNPS)]
    forms = (
        "# This file holds raw genotypes, one per line.\n#\n# rsid\tchromosome\tposition\tgenotype\n"
        + text(rows, "\t"),
        "#Raw data\n#Five columns, with tabs\nrsid\tchromosome\tposition\tallele1\tallele2\n"
        + text([[*row[:3], *row[3].replace("-", "0")] for row in rows], "\t"),
        "# Raw data\nRSID,CHROMOSOME,POSITION,RESULT\n" + text([[f'"{cell}"' for cell in row] for row in rows]),
    )
    return upload(forms[sample % 3], f"{SAMPLES[sample]}.txt")


def test_a_file_for_each_person():
    study = read_study(*map(person, range(len(SAMPLES))), labels=label_file())
    assert_clean(study)
    assert (study.markers.chromosomes[0], study.markers.positions[-1]) == ("1", 1011)
    with pytest.raises(InputError, match="Two files are named 's0'"):
        read_study(person(0), person(0))


def test_one_person_with_haploid_and_repeated_calls():
    rows = "rs1 1 5 AG\nrs2 Y 6 C\nrs3 1 7 AA\nrs3 1 7 GG\ni4 1 8 DI\nrs1 1 5 --\n"
    study = read("#rsid chromosome position genotype\n" + rows, "me.txt", need_labels=False)
    assert (study.samples, study.genotypes.calls()[:, 0].tolist()) == (("me",), [1, 0, -1, 1])
    assert study.markers.other == ("A", "C", "", "D") and noted(study, "1 call given twice")
    assert "line 3, has 'C?G'" in refusal("rsid chr pos genotype\n" + rows.replace("6 C", "6 C?G"))
