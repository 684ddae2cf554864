import pytest

from motifnest.engine.formats.genes import read_annotation, read_gene_list
from motifnest.engine.formats.source import Upload

GENE = "chr1\tAUGUSTUS\tgene\t101\t900\t0.01\t-\t.\tID=g1\n"


@pytest.mark.parametrize(
    "content",
    [GENE.encode("utf-16"), GENE.replace("ID=", "").encode(), GENE.replace("101\t900", "900\t101").encode()],
    ids=["UTF-16", "a bare id", "the higher position first"],
)
def test_genes_as_gene_finders_and_spreadsheets_write_them(content):
    annotation = read_annotation(Upload("genes.gtf", content))
    assert (annotation.find("G1"), annotation.regions.labels()) == ([0], ["chr1:100-900(-)"])


def test_a_table_of_genes_below_a_title():
    names, scores = read_gene_list(
        Upload("genes.csv", b"Induced\ngene,score\nA1 , 2.5\nB2,-1\n"), {"A1": 1, "B2": 2}.get
    )
    assert (names, scores.tolist()) == (["A1", "B2"], [2.5, -1])
