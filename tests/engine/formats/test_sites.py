import random

import pytest

from motifnest.engine.formats.sequences import read_fasta
from motifnest.engine.formats.sites import read_sites, write_bed
from motifnest.engine.formats.source import Upload
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.runtime.errors import InputError

SEQUENCES = Sequences.from_texts(["A" * 30, "C" * 20], names=["a", "track7"])
SITES = Sites.of([0, 1], [0, 12], [5, 8], [False, True])
CLEAN = "a\t0\t5\tmy_site\t0\t+\ntrack7\t12\t20\tmy_site\t0\t-\n"


def read(text):
    return read_sites(Upload("sites.bed", text.encode()), SEQUENCES).as_json(SEQUENCES.names)


def test_writing():
    assert write_bed(SITES, SEQUENCES.names, "my site").decode() == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\t", " ").rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        'track name="x"\n# note\n' + CLEAN,
        "chrom\tchromStart\tchromEnd\n" + CLEAN,
        CLEAN.replace("my_site", "my site"),
    ],
)
def test_reading(text):
    assert read(text) == SITES.as_json(SEQUENCES.names)


def test_an_empty_file_has_no_sites():
    assert read("") == []


@pytest.mark.parametrize(
    ("line", "message"),
    [("b\t0\t5", "no sequence"), ("a\t25\t31", "within 0 to 30"), ("a\t5\t5", "start before end"), ("a\t5", "not BED")],
)
def test_a_bad_line_is_named(line, message):
    with pytest.raises(InputError, match=f"Line 3 .*{message}"):
        read(CLEAN + line)


def test_tompa_sites_spell_their_listed_letters(shared):
    sequences = read_fasta(shared / "tompa/dm01r.fasta")
    sites = read_sites(shared / "tompa/dm01r.sites.bed", sequences)
    spans = zip(sites.sequence, sites.start, sites.end, strict=True)
    spelled = [sequences.alphabet.decode(sequences[index][start:end]) for index, start, end in spans]
    assert spelled == (shared / "tompa/dm01r.sites.bed").read_text().split()[3::4]


def test_any_text_gives_sites_or_an_input_error():
    rng = random.Random(1)
    parts = ["a\t", "a\t1\t9", "\t", "\n", "3", "-", "9" * 30, " ", "#", "²", "٣", "start", "\0"]
    for _ in range(1500):
        try:
            sites = read("".join(rng.choices(parts, k=rng.randrange(7))))
        except InputError:
            continue
        assert all(0 <= site["start"] < site["end"] <= 30 for site in sites)
