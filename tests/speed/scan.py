"""Scanning beside FIMO and lightmotif, with the same motifs, background and threshold.

Name the parts to run: fimo, genome, memory and scaling. `memory` needs Debian's smalt-examples.
"""

import gzip
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from motifnest.engine.api import run
from motifnest.engine.formats.motifs.readers import read_motifs
from motifnest.engine.formats.motifs.writers import write_meme
from motifnest.engine.formats.sequences import read_fasta, write_fasta
from motifnest.engine.genome.catalogue import open_genome
from motifnest.engine.motifs.known.jaspar import find_in_jaspar
from motifnest.engine.motifs.scan.job import scan
from motifnest.engine.motifs.scan.matrix import score_matrix
from motifnest.engine.motifs.scan.result import ScanInput
from motifnest.engine.motifs.scan.settings import ScanSettings
from motifnest.engine.motifs.sequences import DNA, PROTEIN
from motifnest.engine.motifs.simulate import noisy_motif, random_sequences
from motifnest.engine.runtime.codec import fingerprint
from motifnest.engine.runtime.tasks import threads
from tests.speed.effects import CHROMOSOME_X
from tests.speed.measure import DATA, cpu_seconds, print_table, run_program


def cases():
    peaks = {
        name: gzip.decompress((DATA / f"chipseq/{name}.fasta.gz").read_bytes()) for name in ("CTCFL", "REST", "MYC")
    }
    vertebrates = find_in_jaspar(["vertebrates"])
    yield "CTCFL peaks", find_in_jaspar(["MA1102"]), peaks["CTCFL"]
    yield "REST peaks", find_in_jaspar(["REST", "MA0139", "SP1"]), peaks["REST"]
    yield "MYC peaks", vertebrates[::50], peaks["MYC"]
    yield "CRP", vertebrates[::2], (DATA / "crp.fasta").read_bytes()
    yield "One 4 Mb sequence", find_in_jaspar(["MA1930"]), write_fasta(random_sequences(1, 4_000_000, 1))
    protein = noisy_motif("TQKEVAKALGVSQSTVSR", 0.5, PROTEIN)
    yield "5,000 proteins", [protein], write_fasta(random_sequences(5000, 400, 1, PROTEIN))


def compare(name, motifs, fasta, folder):
    motif_file, fasta_file, background = folder / "motifs.meme", folder / "input.fasta", folder / "background.txt"
    motif_file.write_bytes(write_meme(motifs))
    fasta_file.write_bytes(fasta)

    def ours(**settings):
        return scan(ScanInput(read_motifs(motif_file), read_fasta(fasta_file)), ScanSettings(**settings))

    seconds, result = cpu_seconds(ours, 3)
    sites_only, _ = cpu_seconds(lambda: ours(enrichment=False), 3)
    frequencies = result.as_json()["background"].items()
    background.write_text("".join(f"{letter} {fraction:.12f}\n" for letter, fraction in frequencies))
    options = ("--bfile", background, motif_file, fasta_file)
    peer, _ = run_program("fimo", "--oc", folder / "fimo", *options)
    streaming, _ = run_program("fimo", "--text", "--skip-matched-sequence", *options)

    theirs = pd.read_csv(folder / "fimo/fimo.tsv", sep="\t", comment="#", dtype={"sequence_name": str})
    mine = pd.DataFrame(result.as_json()["sites"])
    mine = mine.assign(motif_id=mine.accession.where(mine.accession != "", mine.motif), start=mine.start + 1)
    mine = mine.rename(columns={"sequence": "sequence_name"})
    both = mine.merge(theirs.fillna({"strand": "+"}), on=["motif_id", "sequence_name", "start", "strand"])
    return {
        "Input": name,
        "Motifs": len(motifs),
        "Sites: ours": len(mine),
        "FIMO's": len(theirs),
        "in both": len(both),
        "Worst p ratio": float(np.exp(np.log(both.p_value / both["p-value"]).abs().max())),
        "Median q ratio": float((both.q_value / both["q-value"]).median()),
        "FIMO s": peer,
        "FIMO --text s": streaming,
        "Ours s": seconds,
        "Speed-up": peer / seconds,
        "Without enrichment, over --text": streaming / sites_only,
    }


def scaling():
    """Wall time, so it needs two idle cores."""
    data, row, stored = (
        ScanInput(find_in_jaspar(["vertebrates"]), read_fasta(DATA / "chipseq/FOXA1.fasta.gz")),
        {},
        set(),
    )
    for count in (1, 2):
        with threads(count):
            start = time.perf_counter()
            result = scan(data)
            row[f"{count} thread(s), s"] = time.perf_counter() - start
        stored.add(fingerprint(result))
    one, two = row.values()
    return [row | {"Speed-up": one / two, "Identical": len(stored) == 1}]


def fimo():
    with tempfile.TemporaryDirectory() as folder:
        return [compare(*case, Path(folder)) for case in cases()]


def genome():
    """lightmotif is given the encoded genome and its thresholds, and only counts sites. Ours is the whole job."""
    import lightmotif

    run("scan", "jaspar:CTCF", "example:crp")
    seconds, result = cpu_seconds(lambda: run("scan", "jaspar:vertebrates", "yeast"))
    texts = [DNA.decode(codes) for *_, codes in open_genome("yeast").chunks(10**8)]
    striped = [lightmotif.stripe(text) for text in texts]
    background, matrices = result.background, []
    for motif in find_in_jaspar(["vertebrates"]):
        ours = score_matrix(motif, background, 0.1)
        if (allowed := ours.allowed(1e-4)) >= 0:
            for odds in (ours.log_odds, ours.log_odds[::-1, ::-1]):
                matrix = lightmotif.ScoringMatrix(dict(zip("ACGT", odds.T.tolist(), strict=True)))
                matrices.append((matrix, float(ours.bits(allowed + 0.5))))

    def count():
        return sum(
            1 for matrix, least in matrices for each in striped for _ in lightmotif.scan(matrix, each, threshold=least)
        )

    peer, sites = cpu_seconds(count)
    found = {"Sites: ours": sum(each.found for each in result.motifs), "lightmotif's": sites}
    return [
        {"Motifs": len(result.motifs)} | found | {"lightmotif s": peer, "Ours s": seconds, "Speed-up": peer / seconds}
    ]


def memory():
    rows = []
    for name, file in (("yeast, 12 Mb", "yeast"), ("70 Mb of chromosome X", CHROMOSOME_X)):
        for motifs in ("jaspar:MA0139", "jaspar:vertebrates"):
            seconds, megabytes = run_program(
                sys.executable, "cli.py", "scan", motifs, file, "--threads", "1", "--no-cache"
            )
            rows.append({"Genome": name, "Motifs": motifs, "Command s": seconds, "Peak MB": megabytes})
    return rows


if __name__ == "__main__":
    for name in sys.argv[1:] or ("fimo", "genome", "memory", "scaling"):
        print_table(globals()[name]())
