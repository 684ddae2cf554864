from contextlib import suppress

import numpy as np
import pytest

from motifnest.engine.benchmarks.imported import ResultFile, read_result
from motifnest.engine.formats.source import Upload
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.runtime.errors import InputError

SET = Sequences.from_texts(["CCCCTGACACCCC", "GGTGTCAGGGGGG", "CCCCCCCCCCCCC"], names=["a", "b" * 30, "c"])
SETS = {"one": SET, "two": SET}
MEME = f"""MEME version 5.4.1
PRIMARY SEQUENCES= data/two.fasta
MOTIF TGACA MEME-1\twidth =   5  sites =   2  llr = 14  E-value = 2.2e+001
\tMotif TGACA MEME-1 sites sorted by position p-value
Sequence name            Strand  Start   P-value              Site
-------------            ------  ----- ---------            -----
a                            +      5  2.59e-04       CCCC TGACA CCCC
{"b" * 24}     -      3  2.59e-04     CCCCCC TGACA CC
\tMotif TGACA MEME-1 block diagrams
MOTIF CCCCC MEME-2\twidth =   5  sites =   2  llr = 14  E-value = 2.2e+001
\tMotif CCCCC MEME-2 sites sorted by position p-value
c                            +      1  2.59e-04          . CCCCC CCCCCCCC
"""
STREME = """MEME version 5.4.1

ALPHABET= ACGT

MOTIF 1-TGACA STREME-1
letter-probability matrix: alength= 4 w= 5 nsites= 2 S= 1.4e-002
0 0 0 1
0 0 1 0
1 0 0 0
0 1 0 0
1 0 0 0

COMMAND:\tstreme --p two.fasta --dna
"""


def read(text, name="result.txt", sets=SETS):
    return read_result(ResultFile(name, text), sets)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("text", "tool"), [(MEME, "MEME"), (STREME, "STREME")])
def test_the_first_motifs_sites(text, tool, newline):
    found = read(text.replace("\n", newline))
    assert (found.set, found.tool) == ("two", f"{tool} (imported)")
    assert [SET.alphabet.decode(word) for word in SET.words(found.sites)] == ["TGACA", "TGACA"]
    assert sorted(found.sites.start) == [2, 4]


def test_one_strand_has_no_strand_column():
    assert read(MEME.replace("  +   ", "").replace("  -   ", "")).sites.start.tolist() == [4, 2]


def test_the_files_name_decides_its_set():
    assert read(MEME, "one.meme.txt").set == "one"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (MEME.replace("two.fasta", "other.fasta"), "names none"),
        (MEME.replace("      5  2.59", "     50  2.59"), "not in this set"),
        (MEME.partition("block")[0], "cut short"),
        ("<?xml version='1.0'?>", "XML"),
        (">a\nACGT", "no motif"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("text", [MEME, STREME])
def test_any_bytes_give_sites_inside_the_sequences_or_a_message(text):
    random = np.random.default_rng(0)
    accepted = 0
    for _ in range(200):
        content = np.frombuffer(text.encode(), np.uint8).copy()
        content[random.integers(len(content), size=3)] = random.choice(list(b"0159 -+e\n\xff."), 3)
        with suppress(InputError):
            sites = read_result(ResultFile.read(Upload("one.txt", content.tobytes())), SETS).sites
            assert (sites.start >= 0).all() and (sites.end <= SET.lengths[sites.sequence]).all()
            accepted += 1
    assert accepted
