import json
import re

import numpy as np
import pytest

from motifnest.engine.api import run
from motifnest.engine.formats.source import Upload
from motifnest.engine.genome import scan_target, scanning
from motifnest.engine.genome.catalogue import open_genome
from motifnest.engine.jobs import scan as declaration
from motifnest.engine.motifs.known.jaspar import find_in_jaspar, jaspar_core
from motifnest.engine.motifs.scan.job import scan
from motifnest.engine.motifs.scan.result import ScanInput
from motifnest.engine.motifs.scan.settings import ScanSettings
from motifnest.engine.motifs.scan.words import word_motifs
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.runtime.codec import encode
from motifnest.engine.runtime.errors import InputError


def contigs(seed, lengths=(900, 3, 40, 17, 256, 1500)):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list("ACGTN"), n, p=[0.33, 0.17, 0.17, 0.325, 0.005])) for n in lengths]


def fasta(texts):
    return "".join(f">c{number}\n{text}\n" for number, text in enumerate(texts)).encode()


@pytest.mark.parametrize(("chunk", "limit"), [(64, 10**6), (257, 40), (5000, 40)])
def test_a_genome_in_chunks_gives_what_its_sequences_give_at_once(chunk, limit, monkeypatch):
    monkeypatch.setattr(scan_target, "CHUNK", chunk)
    texts, motifs = contigs(chunk), (*jaspar_core()[::200], *find_in_jaspar(["MA1930"]), *word_motifs("WWAT"))
    settings = ScanSettings(p_value=0.01, enrichment=False, max_sites=limit)
    streamed = scan(scanning.GenomeScanInput(motifs, genome=open_genome(Upload("g.fa", fasta(texts)))), settings)
    whole = scan(ScanInput(motifs, Sequences.from_texts(texts)), settings)
    assert sum(each.found for each in whole.motifs) > 500
    assert encode(streamed.motifs) == encode(whole.motifs)


def test_a_typed_word_has_its_exact_matches_as_sites_whatever_their_p_value(motifnest, tmp_path):
    (text,) = contigs(1, [20_000])
    (tmp_path / "s.fa").write_bytes(fasta([text]))
    code, out, _ = motifnest("scan tgaSnnnnnnnnnnnnnnnnnnnnnnWca,GAUY s.fa --strands forward --json --no-cache")
    result = json.loads(out)
    for word, pattern in {"TGAS" + "N" * 22 + "WCA": "TGA[CG][ACGT]{22}[AT]CA", "GAUY": "GAT[CT]"}.items():
        matches = [match.start() for match in re.finditer(f"(?={pattern})", text)]
        assert matches and sorted(site["start"] for site in result["sites"] if site["motif"] == word) == matches
    assert code == 0 and "p ≤" not in result["headline"]
    with pytest.raises(InputError, match="no IUPAC word"):
        word_motifs("TGA-TCA")


def test_a_named_genome_and_a_large_file_of_chromosomes_stream(tmp_path, monkeypatch):
    result = run("scan", "GCGGCCGC", "yeast")
    assert result.genome == "yeast" and not result.tested and "bp of yeast" in result.headline()
    assert {site["sequence"] for site in result.as_json()["sites"]} <= set(open_genome("yeast").chromosomes)

    monkeypatch.setattr(declaration, "_LARGE", 2000)
    monkeypatch.setattr(declaration, "_CHROMOSOME", 500)
    for lengths, streams in (([3000], True), ([100] * 30, False), ([1000], False)):
        (path := tmp_path / f"{len(lengths)}-{lengths[0]}.fa").write_bytes(fasta(contigs(1, lengths)))
        assert bool(run("scan", "GATC", path).genome) == streams


def test_lower_case_of_a_genome_can_be_masked():
    genome = Upload("g.fa", b">c\nTTGGATCCAAggatccTT\n")
    found = [run("scan", "GGATCC", genome, whole_genome=True, mask_lower_case=mask) for mask in (False, True)]
    assert [each.motifs[0].found for each in found] == [4, 2]


def test_similar_motifs_share_a_family():
    motifs = run("scan", "jaspar:MAX,MYC,CTCF", "example:crp").as_json()["motifs"]
    family = {each["name"]: each["family"] for each in motifs}
    assert family["MAX"] == family["MYC"] != family["CTCF"]
