import pytest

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


def test_a_record_without_an_alt_allele():
    study = read_record("0/0 0/0 0/0 0/0 0/0", alt=".")
    assert (study.genotypes.calls().tolist(), study.markers.counted) == ([[0] * 5], ("",))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (vcf([record("0.1 1.9", keys="DS")], "ab"), "line 3, has the FORMAT 'DS'"),
        (vcf([record("0/1 0/2")], "ab"), "an allele that ALT lacks"),
        (vcf([record("0/1 0/")], "ab"), "'0/' in place of a genotype"),
        (vcf([record("")], ""), "no samples"),
        ("".join(vcf().splitlines(keepends=True)[:2]), "no records"),
        (vcf(), "has no labels"),
    ],
    ids=range(6),
)
def test_refusals(content, words):
    assert words in refusal(content)
