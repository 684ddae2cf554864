import gzip
import io
import tarfile

import pytest

from motifnest.engine.formats.genes import read_annotation
from motifnest.engine.formats.genotypes.studies import read_cohort
from motifnest.engine.formats.motifs.readers import read_motifs
from motifnest.engine.formats.sequences import read_fasta
from motifnest.engine.formats.source import Upload
from motifnest.engine.formats.variants import read_variants
from motifnest.engine.runtime.errors import InputError
from tests.cohort import series_matrix, vcf

READERS = {
    "sequences": read_fasta,
    "motifs": read_motifs,
    "genes": read_annotation,
    "variants": read_variants,
    "genotypes": read_cohort,
}


def tar():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.fa"))
    return content.getvalue()


# Each file, with the readers that take it, and what all others must say of it.
FILES = [
    (">a\nACGTACGTAC\n>b\nTTGACGTCAA\n", "sequences", "holds sequences"),
    ("@a\nACGTACGTAC\n+\nIIIIIIIIII\n", "sequences", "holds sequences"),
    (">M1 Myc\nA [ 8 0 2 ]\nC [ 1 10 2 ]\nG [ 1 0 1 ]\nT [ 0 0 5 ]\n", "motifs", "holds motifs"),
    ("MEME version 4\nMOTIF a\nletter-probability matrix:\n1 0 0 0\n", "motifs", "holds motifs"),
    ("track name=a\nchr1\t100\t200\ta\t5\t+\nchr1\t300\t400\tb\t7\t-\n", "", "holds BED intervals"),
    ("chr1\tsgd\tgene\t1\t90\t.\t+\t.\tID=a\n", "genes", "holds gene annotations"),
    (vcf(), "genotypes variants", "is a VCF"),
    (series_matrix(), "genotypes", "is a GEO series matrix"),
    ("SNP\tCHR\tBP\tA1\tA2\tBETA\tSE\tP\nrs1\t1\t100\tA\tG\t0.1\t0.02\t0.001\n", "variants", "summary statistics"),
    ("#pgs_id=PGS1\nrsID\teffect_allele\teffect_weight\nrs1\tA\t0.5\n", "", "is a scoring file"),
    ("@HD\tVN:1.0\nr1\t0\t1\t5\t60\t8M\t*\t0\t0\tACGTACGT\tIIIIIIII\n", "", "holds aligned reads"),
    ("^SERIES = GSE1\n!Series_title = a\n", "", "SOFT"),
    (gzip.compress(b"BAM\1\0\0\0\0"), "", "holds aligned reads"),
    (gzip.compress(gzip.compress(b">a\nACGT\n")), "", "zipped twice"),
    (b"\xeb\xf2\x89\x87\4\0", "", "bigBedToBed"),
    (tar(), "", "tar archive"),
]


@pytest.mark.parametrize(("content", "readers", "cause"), FILES, ids=range(len(FILES)))
@pytest.mark.parametrize("wanted", READERS)
def test_a_file_in_the_wrong_place_is_named_for_what_it_is(content, readers, cause, wanted):
    source = Upload("input", content.encode() if isinstance(content, str) else content)
    if wanted in readers:
        assert READERS[wanted](source)
    else:
        with pytest.raises(InputError, match=cause):
            READERS[wanted](source)


def test_a_table_is_not_taken_for_another_kind_by_its_names():
    assert list(read_cohort(Upload("calls", b"IDAT\trs1\trs2\nP0\tA C\tG T\nP1\tA A\tG G\n")).samples) == ["P0", "P1"]
