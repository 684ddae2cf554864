"""One small study, and the ways to write it."""

import numpy as np
import pytest

from motifnest.engine.formats.genotypes.studies import read_study
from motifnest.engine.formats.source import Upload
from motifnest.engine.runtime.errors import InputError

CALLS = np.random.default_rng(0).choice(np.int8([0, 1, 2, -1]), (12, 70), p=[0.4, 0.35, 0.2, 0.05])
SNPS = tuple(f"rs{100 + snp}" for snp in range(len(CALLS)))
SAMPLES = tuple(f"s{sample}" for sample in range(CALLS.shape[1]))
LABELS = np.arange(len(SAMPLES)) % 3 // 2
WORDS = [("control", "case")[label] for label in LABELS]
COUNTS = ("0", "1", "2", "NA")


def wide(spelling=COUNTS, **columns):
    """Rows of cells, a sample each. A column that is given as None is left out."""
    columns = {name: cells for name, cells in ({"sample": SAMPLES, "label": WORDS} | columns).items() if cells}
    rows = zip(*columns.values(), *([spelling[call] for call in calls] for calls in CALLS), strict=True)
    return [[*columns, *SNPS], *map(list, rows)]


def tall(spelling=COUNTS, **columns):
    rows = [list(row) for row in zip(*wide(spelling, **{"label": None} | columns), strict=True)]
    rows[0][0] = "snp"
    return rows


def text(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def upload(content, name="calls.csv", limit=None):
    content = content if isinstance(content, str | bytes) else text(content)
    return Upload(name, content.encode() if isinstance(content, str) else content, limit)


def label_file(header=("sample", "status"), delimiter=","):
    """In reverse order, so that a join by order would be wrong."""
    rows = list(zip(SAMPLES, WORDS, strict=True))[::-1]
    return upload(text([header, *rows] if header else rows, delimiter), "labels.csv")


def read(content, name="calls.csv", **keywords):
    return read_study(upload(content, name), **keywords)


def refusal(content, name="calls.csv", **keywords):
    with pytest.raises(InputError) as caught:
        read(content, name, **keywords)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def assert_clean(study, classes=("control", "case")):
    assert (study.samples, study.markers.ids, study.classes) == (SAMPLES, SNPS, classes)
    np.testing.assert_array_equal(study.labels, LABELS)
    np.testing.assert_array_equal(study.genotypes.calls(), CALLS)


def assert_same(study, original):
    """The same study, but for which of its two alleles each SNP counts."""
    assert (study.markers.ids, study.classes) == (original.markers.ids, original.classes)
    np.testing.assert_array_equal(study.labels, original.labels)
    swapped = np.array(study.markers.counted) != original.markers.counted
    assert (np.array(study.markers.counted) == original.markers.other)[swapped].all()
    calls = study.genotypes.calls()
    calls = np.where(swapped[:, None] & (calls >= 0), 2 - calls, calls)
    np.testing.assert_array_equal(calls, original.genotypes.calls())


def noted(study, words):
    return any(words in note for note in study.notes)


def vcf(records=None, samples=SAMPLES):
    spelling = ("0/0", "0|1", "1/1", "./.")
    records = records or [
        ["1", 1000 + at, snp, "A", "G", ".", "PASS", ".", "GT", *(spelling[call] for call in calls)]
        for at, (snp, calls) in enumerate(zip(SNPS, CALLS, strict=True))
    ]
    header = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *samples]
    return "##fileformat=VCFv4.2\n" + text([header, *records], "\t")


def series_matrix(characteristics=None):
    characteristics = characteristics or [[f"disease state: {word}" for word in WORDS]]
    described = [("geo_accession", SAMPLES), *(("characteristics_ch1", row) for row in characteristics)]
    table = tall(("AA", "AB", "BB", "NoCall"))
    table[0][0] = "ID_REF"
    return (
        '!Series_title\t"A study"\n\n'
        + text([[f"!Sample_{name}", *(f'"{cell}"' for cell in cells)] for name, cells in described], "\t")
        + "!series_matrix_table_begin\n"
        + text([[f'"{cell}"' for cell in row] for row in table], "\t")
        + "!series_matrix_table_end\n"
    )


def plink(phenotypes=None, families=SAMPLES, samples=SAMPLES, kind="bed"):
    """The uploads of a .bed or a .ped set."""
    phenotypes = LABELS + 1 if phenotypes is None else phenotypes
    fam = [[*ids, 0, 0, 1, phenotype] for *ids, phenotype in zip(families, samples, phenotypes, strict=True)]
    loci = [[1, snp, 0, 1000 + at] for at, snp in enumerate(SNPS)]
    if kind == "ped":
        pairs = [row[2:] for row in wide(("A A", "G A", "G G", "0 0"))[1:]]
        ped = [first + rest for first, rest in zip(fam, pairs, strict=True)]
        return [upload(text(ped, " "), "set.ped"), upload(text(loci, "\t"), "set.map")]
    codes = np.pad(np.uint8([3, 2, 0, 1])[CALLS], ((0, 0), (0, -len(SAMPLES) % 4))).reshape(len(SNPS), -1, 4)
    bed = b"\x6c\x1b\x01" + (codes << np.uint8([0, 2, 4, 6])).sum(axis=2, dtype=np.uint8).tobytes()
    bim = text([[*locus, "G", "A"] for locus in loci], "\t")
    return [upload(bed, "set.bed"), upload(bim, "set.bim"), upload(text(fam, " "), "set.fam")]
