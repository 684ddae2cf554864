import gzip
import io
import random
from dataclasses import replace

import numpy as np
import pytest
from Bio import motifs as biopython

from motifnest.engine.formats.motifs.readers import read_motifs
from motifnest.engine.formats.motifs.writers import WRITERS, write_homer, write_jaspar, write_meme, write_transfac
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


@each_writer
def test_we_read_back_what_we_write(writer):
    for ours, back in zip(MOTIFS, read(writer.write(MOTIFS).rstrip()), strict=True):
        labelled = f"{ours.name}/{ours.accession}" if ours.accession and writer.label == "HOMER" else ours.name
        assert back.name == labelled
        np.testing.assert_allclose(
            back.probabilities, ours.probabilities, atol=0.004 if writer.label == "HOMER" else 1e-5
        )


@pytest.mark.parametrize(
    ("write", "dialect", "tolerance"),
    [
        (write_meme, "minimal", 0.01),  # Biopython rounds these to whole counts
        (write_jaspar, "jaspar", 1e-5),
        (write_transfac, "transfac", 1e-5),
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
        (MEME + ROWS[:-6], "Line 7 .* cut short"),
        (JASPAR[:-3], "Line 5 .* not a whole row"),
        (JASPAR[: JASPAR.index("T")], "each of the 4 bases"),
        (JASPAR.replace("10", "-1.5"), "Line 3 .* not log odds"),
        (JASPAR.replace("10", "nan"), "Line 3"),
        (JASPAR.replace("10", "0"), "only zeros at position 2"),
        (">peak\nACGTACGTACGTACGTAC\n", "Line 2 .* holds a sequence"),
        ("sample,label\na,case\n", "Give a MEME, JASPAR"),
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
