import pytest

from motifnest.engine.formats.genes import read_annotation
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
