import gzip

import pytest

from motifnest.engine.formats import variants as reader
from motifnest.engine.formats.source import Upload
from motifnest.engine.formats.variants import read_variants
from motifnest.engine.runtime.errors import InputError

VCF = (
    "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ts1\n"
    "chr1\t12345\trs1\tA\tG\t.\t.\tXBETA=9;BETA=-0.5\tGT\t0/1\nchrX\t7\t.\tCT\tC\t.\t.\tBETA=2\tGT\t1/1\n"
)
ROWS = [("chr1", 12345, "A", "G"), ("chrX", 7, "CT", "C")]


def read(text, **keywords):
    return read_variants(Upload("variants.txt", text if isinstance(text, bytes) else text.encode()), **keywords)


def rows(variants):
    names = [variants.chromosomes[index] for index in variants.chromosome]
    return list(zip(names, variants.positions.tolist(), variants.refs, variants.alts, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        VCF,
        gzip.compress(VCF.replace("\n", "\r\n").encode("utf-8-sig")),
        VCF.split("\n", 2)[2],
        "#CHROM POS ID REF ALT\nchr1 12345 rs1 A G\nchrX 7 . CT C",
        "chr1\trs1\t0\t12345\tG\tA\nchrX\t.\t0.5\t7\tC\tCT\n",
        "chr1:12345:A:G\n\nchrX:7:ct:c",
        "# my hits\nchr1:12,345 A>G rs1\nchrX:7 CT/C\n",
        "chr1_12345_A_G_b38\nchrX-7-CT-C\n",
        "chr1:12345:A:G, chrX:7:CT:C",
        "variant\nchr1:12345:A:G\nchrX:7:CT:C",
        "chr1\t12345\tA\tG\nchrX\t7\tCT\tC\n",
        "chr,pos,ref,alt\nchr1,12345.0,A,G\nchrX,7e+00,CT,C\n",
        "chr1,12345,A,G\nchrX,7,CT,C\n",
        'Hits of May\n;;\nAlt;Ref;"Chromosome";Position\nG;A;"chr1";12345\nC;CT;"chrX";7\n;;;\n',
    ],
    ids=range(14),
)
def test_every_form_gives_the_same_variants(text):
    assert rows(read(text)) == ROWS


def test_ids_are_kept_or_made_and_only_a_ref_column_means_the_reference():
    assert read(VCF).ids == ("rs1", "chrX:7:CT:C") and read(VCF).ref_is_reference
    assert not read("1 rs1 0 5 G A\n").ref_is_reference
    assert not read("rsID\tchr_name\tchr_position\teffect_allele\tother_allele\nrs1\t1\t5\tG\tA\n").ref_is_reference


@pytest.mark.parametrize(
    "text",
    [
        VCF,
        "CHROM;POS;REF;ALT;Beta\nchr1;12345;A;G;-0,5\nchrX;7;CT;C;2\n",
        "variant_id\tbeta\nchr1_12345_A_G_b38\t−0.5\nchrX_7_CT_C_b38\t2\n",
        "#CHROM\tPOS\tID\tREF\tALT\tA1\tBETA\nchr1\t12345\trs1\tA\tG\tA\t0.5\nchrX\t7\t.\tCT\tC\tC\t2\n",
    ],
    ids=range(4),
)
def test_the_effect_is_always_alts(text):
    variants = read(text, effect="BETA")
    assert (rows(variants), variants.effects.tolist()) == (ROWS, [-0.5, 2])


def test_each_alt_of_a_record_is_a_variant_with_its_own_effect():
    variants = read(VCF.replace("A\tG", "A\tG,T").replace("-0.5", "-0.5,."), effect="BETA")
    assert (variants.alts, variants.effects.tolist(), len(variants.notes)) == (("G", "T", "C"), [-0.5, 0, 2], 2)


@pytest.mark.parametrize(
    ("text", "effect", "message"),
    [
        (VCF[:-25], None, "Line 4 .* fewer cells than the header"),
        (VCF.split("chr1")[0], None, "no variants"),
        (VCF, "SLOPE", "No variant has a value of SLOPE"),
        (VCF.replace("=2", "=high"), "BETA", "Line 4 .* no number"),
        ("chr1:12345:A:G\n", "BETA", "no headings"),
        ("chr1:12345:A:G\nchr1:99\n", None, "Line 2"),
        ("chr,pos,ref,alt\n1,1.23E+08,A,G\n", None, "no whole number"),
        ("rs12\nrs13\n", None, "rs numbers alone"),
        (">a\nACGT\n", None, "holds sequences"),
        ("chr1\t100\t200\tpeak\t0\t+\n", None, "holds BED intervals"),
        ("SNP,chr,pos\nrs1,1,5\n", None, "no REF or ALT column"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_explained(text, effect, message):
    with pytest.raises(InputError, match=message):
        read(text, effect=effect)


def test_too_many_variants_are_refused(monkeypatch):
    monkeypatch.setattr(reader, "MAX_VARIANTS", 1)
    with pytest.raises(InputError, match="limit of 1 variants"):
        read(VCF)


@pytest.mark.parametrize(
    ("cells", "values"),
    [("1 0 NA", "[1.0, 0.0, nan]"), ("TRUE FALSE TRUE", "[1.0, 0.0, 1.0]"), ("1 . 1", "[1.0, 0.0, 1.0]")],
)
def test_a_flag_belongs_to_neither_allele(cells, values):
    lines = (f"1\t{at}\tA\tG\tA\t{cell}\n" for at, cell in enumerate(cells.split(), 1))
    variants = read("CHROM\tPOS\tREF\tALT\tA1\tHIT\n" + "".join(lines), effect="HIT")
    assert variants.flags and str(variants.effects.tolist()) == values


def test_a_bcf_file(tmp_path):
    cyvcf2 = pytest.importorskip("cyvcf2")
    declared = '##contig=<ID=chr1>\n##contig=<ID=chrX>\n##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n#CHROM'
    writer = cyvcf2.Writer.from_string(
        str(tmp_path / "a.bcf"), VCF.partition("chr1")[0].replace("#CHROM", declared), "wb"
    )
    for name, position, ref, alt in ROWS:
        writer.write_record(writer.variant_from_string(f"{name}\t{position}\t.\t{ref}\t{alt}\t.\t.\t.\tGT\t0/1"))
    writer.close()
    assert rows(read_variants(tmp_path / "a.bcf")) == ROWS


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (VCF, ["XBETA", "BETA"]),
        (VCF.replace("XBETA=9", "DB;GENE=TP53"), ["BETA"]),
        (
            "A title\nchr;pos;ref;alt;gene;beta;hit;empty\n1;5;A;G;7;-0,5;TRUE;\n1;9;A;G;TP53;NA;no;\n",
            ["beta", "hit"],
        ),
        ("chr1:12345:A:G\n", []),
    ],
)
def test_the_fields_that_are_offered_as_effects_can_be_read(text, fields):
    assert reader.effect_fields(Upload("variants.txt", text.encode())) == fields
    assert all(read(text, effect=field).effects.any() for field in fields)


def test_a_stray_word_does_not_hide_a_field_of_effects():
    text = "chr pos ref alt beta\n1 5 A G 0.5\n1 6 A G 2\n1 7 A G #VALUE!\n"
    assert reader.effect_fields(Upload("variants.txt", text.encode())) == ["beta"]
