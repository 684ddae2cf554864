"""Our exports, loaded into the tools that people take them to."""

import shutil
import subprocess
from dataclasses import replace

import lightmotif
import numpy as np
import pytest
from Bio import motifs as biopython

from motifnest.engine.motifs.regions import Regions
from motifnest.engine.report import discovery
from tests.genomes import as_fasta, reverse_complement
from tests.motif_results import SEQUENCES, discovered

RESULT = discovered()
# A fitted matrix has fractional counts.
RESULT = replace(
    RESULT, motifs=tuple(replace(f, motif=replace(f.motif, counts=f.motif.counts + 0.013)) for f in RESULT.motifs)
)


def written(result, name, folder):
    (folder / name).write_bytes(next(each for each in discovery.exports(result) if each.name == name).build())
    return folder / name


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not on PATH")


@pytest.mark.parametrize(("suffix", "dialect"), [("meme", "meme"), ("jaspar", "jaspar16"), ("transfac", "transfac")])
def test_lightmotif_loads_each_motif(tmp_path, suffix, dialect):
    loaded = list(lightmotif.load(str(written(RESULT, f"motifs.{suffix}", tmp_path)), format=dialect))
    for theirs, found in zip(loaded, RESULT.motifs, strict=True):
        weights = np.array([theirs.pwm[at] for at in range(len(theirs.pwm))])[:, [0, 1, 3, 2]]  # from ACTG
        np.testing.assert_allclose(weights / weights.sum(axis=1, keepdims=True), found.motif.probabilities, atol=0.003)


def test_biopython_reads_the_e_values(tmp_path):
    with written(RESULT, "motifs.meme", tmp_path).open() as file:
        values = [motif.evalue for motif in biopython.parse(file, "minimal")]
    assert values == pytest.approx([1e-40, 0.79], rel=0.01, abs=0)


@needs("tomtom")
def test_tomtom_finds_each_motif_in_its_own_file(tmp_path):
    file = written(RESULT, "motifs.meme", tmp_path)
    lines = subprocess.run(["tomtom", "-text", "-thresh", "1", file, file], capture_output=True, text=True).stdout
    assert all(f"{found.motif.name}\t{found.motif.name}\t0" in lines for found in RESULT.motifs)


@needs("bedtools")
@pytest.mark.parametrize(("genome", "name"), [("test", "sites.bed"), ("", "genome_sites.bed")])
def test_bedtools_cuts_the_sites_letters_from_the_genome(tmp_path, genome, name):
    count = len(SEQUENCES)
    reverse, starts = np.arange(count) % 2 == 1, 70 * np.arange(count) + 10
    texts = [SEQUENCES.alphabet.decode(SEQUENCES[index]) for index in range(count)]
    laid = ("N" * 10 + (reverse_complement(text) if flip else text) for text, flip in zip(texts, reverse, strict=True))
    (tmp_path / "g.fa").write_bytes(as_fasta({"chr1": "".join(laid)}))
    regions = replace(Regions.of(["chr1"] * count, starts, starts + 60, reverse), genome=genome)
    bed = written(replace(RESULT, regions=regions), name, tmp_path)
    command = ["bedtools", "getfasta", "-s", "-tab", "-fi", tmp_path / "g.fa", "-bed", bed]
    cut = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[1::2]
    assert sorted(cut) == sorted(RESULT.alphabet.decode(word) for found in RESULT.motifs for word in found.words)
