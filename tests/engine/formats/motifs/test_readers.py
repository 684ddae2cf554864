import gzip
import io
import random
from dataclasses import replace

import numpy as np
import pytest
from Bio import motifs as biopython

from motifnest.engine.formats.motifs.readers import read_motifs
from motifnest.engine.formats.motifs.writers import (
    WRITERS,
    Evidence,
    write_homer,
    write_jaspar,
    write_meme,
    write_transfac,
)
from motifnest.engine.formats.source import Upload
from motifnest.engine.motifs.known.jaspar import find_in_jaspar
from motifnest.engine.motifs.sequences import DNA, PROTEIN, RNA
from motifnest.engine.motifs.simulate import noisy_motif
from motifnest.engine.runtime.errors import InputError

KNOWN = find_in_jaspar(["MA0139", "MA0004", "MA0138"])
MOTIFS = (*KNOWN, replace(noisy_motif("TGAC", 0.13), name="motif_1"))
COUNTS = [[8, 1, 1, 0], [0, 10, 0, 0], [2, 2, 1, 5]]
MEME = "MEME version 4\nALPHABET= ACGT\nMOTIF M1 Myc\nletter-probability matrix: alength= 4 w= 3 nsites= 10\n"
ROWS = "0.8 0.1 0.1 0\n0 1 0 0\n.2 .2 1e-1 .5\n"
JASPAR = ">M1 Myc\nA [ 8 0 2 ]\nC [ 1 10 2 ]\nG [ 1 0 1 ]\nT [ 0 0 5 ]\n"
TRANSFAC = (
    "VV  all\n//\nAC  M1\nID  V$MYC\nNA  Myc\nDE  a factor\nPO A C G T\n01 8 1 1 0 A\n02 0 10 0 0 C\n03 2 2 1 5 N\n"
)
HOMER = ">ACT\tMyc\t5.1\t-20.5\t0\tT:10.0(5.0%),B:3.0(1.0%),P:1e-8\n" + ROWS
each_writer = pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer.label)


def read(content):
    return read_motifs(Upload("Myc.txt", content.encode() if isinstance(content, str) else content))


@pytest.mark.parametrize(
    "text",
    [
        MEME + ROWS + "\nURL http://example.org\n",
        MEME.replace("M1 Myc", "ACT Myc\twidth =  3  sites = 10\nlog-odds matrix: w= 3\n 1 -2 3 -4")
        + ROWS
        + "---\n1 x",
        JASPAR,
        JASPAR.replace("[", "").replace("]", "").replace(" ", "\t"),
        ">Myc\nT | 0 0 5\nG | 1 0 1\nC | 1 10 2\nA | 8 0 2\n",
        "8 0 2\n1 10 2\n1 0 1\n0 0 5\n",
        TRANSFAC + "XX\n//\n",
        TRANSFAC,
        HOMER,
        HOMER.replace("\t", " "),
        "TF\tT1\nTF Name\tMyc\nGene\tg\nMotif\tM1\nFamily\tbHLH\n"
        "Pos\tA\tC\tG\tT\n1\t8\t1\t1\t0\n2\t0\t10\t0\t0\n3\t2\t2\t1\t5\n",
        "Gene: Myc  Motif: AC.  Enrichment Score: 0.49\nA:\t8\t0\t2\nC:\t1\t10\t2\nG:\t1\t0\t1\nT:\t0\t0\t5\n",
        '"","T","G","C","A"\n"1",0,1,1,8\n"2",0,0,10,0\n"3",5,1,2,2\n',
        ",1,2,3\nA,8,0,2\nC,1,10,2\nG,1,0,1\nT,0,0,5\n",
        "8,0;1,0;1,0;0,0\n0,0;10,0;0,0;0,0\n2,0;2,0;1,0;5,0\n",
        "8, 1, 1, 0\n0, 10, 0, 0\n2, 2, 1, 5\n",
        "DE\tMyc\n0\t8\t1\t1\t0\tA\n1\t0\t10\t0\t0\tC\n2\t2\t2\t1\t5\tN\nXX\n",
        "//\nNA Myc\nP0 A C G T cons inf\n01 8 1 1 0 A 1.1\n02 0 10 0 0 C 2\n03 2 2 1 5 N 0.2\n//\n",
        TRANSFAC + "XX\nXL\n00 6\n01 2\nXX\n//\n",
        '<?xml version="1.0"?><STREME><motifs><motif id="1-ACT" alt="Myc" total_sites="10">'
        + "".join('<pos A="{}" C="{}" G="{}" T="{}"/>'.format(*row.split()) for row in ROWS.splitlines())
        + "</motif></motifs></STREME>",
        '<MEME><letter id="a" symbol="A"/><letter id="c" symbol="C"/><letter id="g" symbol="G"/>'
        '<letter id="t" symbol="T"/><motif id="m" name="Myc" sites="10"><probabilities><alphabet_matrix>'
        + "".join(
            "<alphabet_array>"
            + "".join(f'<value letter_id="{x}">{n / 10}</value>' for x, n in zip("acgt", row, strict=True))
            + "</alphabet_array>"
            for row in COUNTS
        )
        + "</alphabet_matrix></probabilities></motif></MEME>",
        '<!DOCTYPE HTML><script>var data = {"alphabet": {"ncore": 4, "symbols": [{"symbol": "A"}, {"symbol": "C"}, '
        '{"symbol": "G"}, {"symbol": "T"}, {"symbol": "N"}]}, "motifs": [{"id": "ACT", "alt": "Myc", "nsites": 10, '
        f'"pwm": {(np.array(COUNTS) / 10).tolist()}}}]}};</script>',
        HOMER.replace("0.", "0,").replace(".2", "0,2").replace(" .5", " 0,5"),
    ],
)
@pytest.mark.parametrize(
    "saved", [str.encode, str.rstrip, lambda text: gzip.compress(text.replace("\n", "\r\n\r\n").encode("utf-8-sig"))]
)
def test_each_dialect_gives_the_same_counts(text, saved):
    (motif,) = read(saved(text))
    assert (motif.name, motif.alphabet) == ("Myc", DNA)
    np.testing.assert_allclose(motif.counts, COUNTS)


@pytest.mark.parametrize("transposed", [False, True])
def test_a_bare_square_matrix_is_read_the_way_its_totals_agree(transposed):
    counts = np.array([*COUNTS, [9, 1, 0, 0]])
    text = "\n".join(" ".join(map(str, row)) for row in (counts.T if transposed else counts))
    np.testing.assert_allclose(read(text)[0].counts, counts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 .1 .1 .1 .7\n2 .1 .1 .7 .1\n3 .7 .1 .1 .1\n4 .05 .85 .05 .05\n", ["TGAC"]),
        ("0.1,0.1,0.1,0.7\n0.1,0.1,0.7,0.1\n0.7,0.1,0.1,0.1\n0.05,0.85,0.05,0.05\n", ["TGAC"]),
        (">a_known1 x\nT .1 .1 .1 .7\nG .1 .2 .6 .1\nA .7 .1 .1 .1\nC .1 .8 .05 .05\n", ["TGAC"]),
        (">a\n" + "2 2 2 40\n2 120 2 2\n" * 10, ["TC" * 10]),
        (">a\n0 9 0 0\n0 0 9 0\n0 0 0 9\n9 0 0 0\n>b\n9 0 0 0\n0 9 0 0\n", ["CGTA", "AC"]),
        ("Pos A C G U\n1 0 0 0 1\n2 0 0 1 0\n", ["UG"]),
        ("A 1,200 0\nC 900 5\nG 0 0\nT 0 2,000\n", ["AT"]),
        ("# Motif: AC\tScore: 0.4\n1\tAC\t0.4\nEnergy\nPO 1 2\nA: -1 2\n"
         "Probability matrix\nA: 1 0\nC: 0 1\nG: 0 0\nT: 0 0", ["AC"]),
    ],
)  # fmt: skip
def test_tables_are_read_the_right_way_round(text, expected):
    assert [motif.consensus for motif in read(text)] == expected


@each_writer
def test_exported_ids_are_distinct(writer):
    twins = [replace(MOTIFS[-1], name=name) for name in ("a", "a", "a_2")]
    assert len({motif.accession or motif.name for motif in read(writer.write(twins, {}))}) == 3


def test_exports_carry_the_significance_and_a_threshold_that_finds_the_sites():
    motif = KNOWN[2]
    rng = np.random.default_rng(5)
    words = np.column_stack([rng.choice(4, 200, p=column) for column in motif.probabilities])
    evidence = {motif: Evidence(-412.5, words, 180, 400)}
    assert "E= 3.2e-413" in write_meme([motif], evidence).decode() and b"E=" not in write_meme([motif])
    assert "p-value: 3.2e-413" in write_transfac([motif], evidence).decode()
    header, _, rows = write_homer([motif], evidence).decode().partition("\n")
    _, _, threshold, log_p, _, counts = header.split("\t")
    scores = np.log(4 * np.loadtxt(io.StringIO(rows)))[np.arange(motif.width), words].sum(axis=1)
    assert np.mean(scores >= float(threshold)) == pytest.approx(0.9, abs=0.01)
    assert float(log_p) == pytest.approx(-949.8, abs=0.1) and counts.startswith("T:180.0(45.00%)")


@each_writer
def test_we_read_back_what_we_write(writer):
    for ours, back in zip(MOTIFS, read(writer.write(MOTIFS, {}).rstrip()), strict=True):
        labelled = f"{ours.name}/{ours.accession}" if ours.accession and writer.label == "HOMER" else ours.name
        assert back.name == labelled
        np.testing.assert_allclose(
            back.probabilities, ours.probabilities, atol=0.004 if writer.label == "HOMER" else 0.002
        )


@pytest.mark.parametrize(
    ("write", "dialect", "tolerance"),
    [
        (write_meme, "minimal", 0.01),  # Biopython rounds these to whole counts
        (write_jaspar, "jaspar", 0.002),
        (write_transfac, "transfac", 0.002),
        (write_homer, "pfm-four-columns", 0.004),
    ],
)
def test_biopython_reads_each_export(write, dialect, tolerance):
    for ours, theirs in zip(MOTIFS, biopython.parse(io.StringIO(write(MOTIFS).decode()), dialect), strict=True):
        counts = np.array([theirs.counts[letter] for letter in "ACGT"]).T
        np.testing.assert_allclose(counts / counts.sum(axis=1, keepdims=True), ours.probabilities, atol=tolerance)


@pytest.mark.parametrize(("write", "alphabet"), [(write_meme, RNA), (write_meme, PROTEIN), (write_transfac, PROTEIN)])
def test_other_alphabets_keep_their_letters(write, alphabet):
    motif = noisy_motif(alphabet.letters[::-1], 0.2, alphabet)
    (back,) = read(write([motif]))
    assert (back.alphabet, back.consensus) == (alphabet, motif.consensus)


@pytest.mark.parametrize("log", [np.log, np.log2])
@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_log_odds_against_equal_frequencies_give_back_their_probabilities(log, turn):
    chances = (np.array(COUNTS) + 1) / 14
    (motif,) = read(">Myc\n" + "".join("\t".join(map(str, row)) + "\n" for row in turn(log(4 * chances))))
    np.testing.assert_allclose(motif.probabilities, chances)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (">rTCAyt..Acg\tABF1/Yeast\t0\n" + ROWS, "ABF1/Yeast"),
        (MEME.replace("M1 Myc", " 2 MEME\twidth =  3  sites = 10") + ROWS, "MEME-2"),
        (MEME.replace("M1 Myc", " 2\twidth =  3  sites = 10") + ROWS, "MEME-2"),
    ],
)
def test_the_names_of_homers_yeast_motifs_and_of_old_meme_output(text, name):
    assert [(motif.name, motif.accession) for motif in read(text)] == [(name, "")]


def test_stremes_xml_counts_the_sites_that_its_text_does():
    counts = 'train_pos_count="9" test_pos_count="1" total_sites="9"'
    (motif,) = read(f'<STREME><motif id="1-A" {counts}><pos A="0.7" C="0.1" G="0.1" T="0.1"/></motif></STREME>')
    assert motif.counts.sum() == pytest.approx(10)


def test_homer_thresholds_let_the_best_site_through():
    for motif, entry in zip(MOTIFS, write_homer(MOTIFS).decode().split(">")[1:], strict=True):
        header, _, rows = entry.partition("\n")
        best = np.log(np.loadtxt(io.StringIO(rows)).max(axis=1) / 0.25).sum()
        assert 0 < float(header.split("\t")[2]) < best, motif.name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">M0 Lost\n" + JASPAR, "Motif Lost, at line 1 .* no matrix"),
        (MEME + ROWS + "MOTIF Lost", "Motif Lost, at line 8 .* no matrix"),
        (TRANSFAC + "//\nID Lost\n//", "Motif Lost, at line 12 .* no matrix"),
        (MEME + ROWS[:22], "states 3 rows but has 2"),
        (MEME + ROWS[:-6], "Line 7 .* not a whole row"),
        (JASPAR[:-3], "Line 5 .* not a whole row"),
        (JASPAR[: JASPAR.index("T")], "each of the 4 bases"),
        (JASPAR.replace("10", "-1.5"), "Line 3 .* not log odds"),
        (JASPAR.replace("10", "nan"), "Line 3"),
        (JASPAR.replace("10", "0"), "only zeros at position 2"),
        (JASPAR + ">peak\nACGTACGTACGTACGTAC\n", "Line 7 .* holds a sequence"),
        ("sample,label\na,case\n", "Give a MEME, JASPAR"),
        ("Pos A C G\n" + "".join(f"{n} .2 .2 .3\n" for n in range(1, 7)), "has 3 in each row"),
        ("MEME version 4\n", "holds no motif"),
        ("", "is empty"),
    ],
)
def test_a_bad_file_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_any_damage_gives_motifs_or_an_input_error():
    rng = random.Random(1)
    parts = ["", "\n", " ", "\t", ">", "[", "]", "0", "1e99", "-", "A", "é", "//", "MOTIF", "P0 ", "=", "|", "\0", "٣"]
    accepted = 0
    for _ in range(3000):
        text = rng.choice([MEME + ROWS, JASPAR, TRANSFAC, HOMER])
        for _ in range(rng.randrange(1, 4)):
            place = rng.randrange(len(text) + 1)
            text = text[:place] + rng.choice(parts) + text[place + rng.choice([0, 1, 5, 40]) :]
        try:
            motifs = read(text)
        except InputError as error:
            assert "\n" not in str(error)
            continue
        accepted += 1
        for motif in motifs:
            assert motif.name and motif.width and motif.counts.shape[1] == motif.alphabet.size
            np.testing.assert_allclose(motif.probabilities.sum(axis=1), 1)
    assert accepted > 100
