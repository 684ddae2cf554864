"""Scanning beside FIMO: the same motifs, background and threshold, and both with q-values and reading."""

import gzip
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from motifnest.engine.formats.motifs.readers import read_motifs
from motifnest.engine.formats.motifs.writers import write_meme
from motifnest.engine.formats.sequences import read_fasta, write_fasta
from motifnest.engine.motifs.known.jaspar import find_in_jaspar
from motifnest.engine.motifs.scan.job import scan
from motifnest.engine.motifs.scan.result import ScanInput
from motifnest.engine.motifs.scan.settings import ScanSettings
from motifnest.engine.motifs.sequences import PROTEIN
from motifnest.engine.motifs.simulate import noisy_motif, random_sequences
from motifnest.engine.runtime.codec import fingerprint
from motifnest.engine.runtime.tasks import threads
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
    background.write_text("".join(f"{letter} {share:.12f}\n" for letter, share in frequencies))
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
    return row | {"Speed-up": one / two, "Identical": len(stored) == 1}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table([compare(*case, Path(folder)) for case in cases()])
    print_table([scaling()])
