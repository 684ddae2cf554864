"""The best match in JASPAR CORE, beside Tomtom's with its default Euclidean distance."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from motifnest.engine.formats.motifs.writers import write_meme
from motifnest.engine.formats.sequences import read_fasta
from motifnest.engine.motifs.discovery.job import find_motifs
from motifnest.engine.motifs.discovery.result import DiscoveryInput
from motifnest.engine.motifs.known.jaspar import jaspar_core
from motifnest.engine.motifs.known.match import best_matches
from tests.speed.measure import DATA, cpu_seconds, print_table, run_program


def found_in_peaks():
    for name in ("CTCFL", "GABPA", "MYC", "REST", "ZBTB7A"):
        result = find_motifs(DiscoveryInput(read_fasta(DATA / f"chipseq/{name}.fasta.gz")))
        yield from (found.motif for found in result.motifs)


def blurred_from_jaspar(count=15, sites=20):
    """A few sites of a known motif, with one end cut off and random letters at the other."""
    rng = np.random.default_rng(1)
    for index in rng.choice(len(jaspar_core()), count, replace=False):
        motif = jaspar_core()[index]
        fractions = np.vstack([motif.probabilities[1:], np.full((2, 4), 0.25)])
        blurred = replace(motif, counts=rng.multinomial(sites, 0.9 * fractions + 0.025).astype(float))
        yield blurred.reverse_complement() if index % 2 else blurred


def compare(name, motifs, folder):
    queries = [replace(motif, name=f"query{number}", accession="") for number, motif in enumerate(motifs)]
    (folder / "queries.meme").write_bytes(write_meme(queries))
    (folder / "jaspar.meme").write_bytes(write_meme(jaspar_core()))
    with (folder / "tomtom.tsv").open("w") as table:
        options = ("-text", "-dist", "ed", "-evalue", "-thresh", 10, folder / "queries.meme", folder / "jaspar.meme")
        peer, _ = run_program("tomtom", *options, stdout=table)
    seconds, matches = cpu_seconds(lambda: [best_matches(query, jaspar_core()) for query in queries], 2)
    theirs = pd.read_csv(folder / "tomtom.tsv", sep="\t", comment="#").sort_values("p-value", kind="stable")
    best = theirs.groupby("Query_ID").first()
    pairs = [(ours, best.loc[q.name]) for q, ours in zip(queries, matches, strict=True) if q.name in best.index]
    same = [(ours[0], row) for ours, row in pairs if ours and ours[0].motif.accession == row.Target_ID]
    return {
        "Queries": name,
        "Tomtom has a match": len(pairs),
        "Same best match": len(same),
        "Among our three": sum(row.Target_ID in [match.motif.accession for match in ours] for ours, row in pairs),
        "Same offset and strand": sum(
            (-match.offset, "+-"[match.reverse]) == (row.Optimal_offset, row.Orientation) for match, row in same
        ),
        "Median p ratio": float(np.median([match.p_value / row["p-value"] for match, row in same])),
        "Tomtom s": peer,
        "Ours s": seconds,
        "Speed-up": peer / seconds,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sets = {"Found in ChIP-seq peaks": found_in_peaks(), "Blurred JASPAR motifs": blurred_from_jaspar()}
        print_table([compare(name, motifs, Path(folder)) for name, motifs in sets.items()])
