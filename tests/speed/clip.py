"""Three motifs from half of each CLIP set and its control, beside STREME, scored on the other half.

The AUC is that of the best of the three, with each sequence scored by its best forward site.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import mannwhitneyu

from motifnest.engine import find_motifs, read_fasta, read_input, read_motifs
from motifnest.engine.formats.sequences import write_fasta
from tests.speed.chipseq import PSEUDOCOUNT, best_scores
from tests.speed.measure import DATA, cpu_seconds, print_table, run_program

SETS = ("AGO2", "ELAVL1", "HNRNPC", "PUM2", "SRSF1", "TDP43")


def auc(motif, held_out):
    log_odds = np.log(4 * motif.probabilities + 4 * PSEUDOCOUNT)
    bound, unbound = (best_scores(side, log_odds, both_strands=False) for side in held_out)
    return mannwhitneyu(bound, unbound).statistic / len(bound) / len(unbound)


def halves(name, folder):
    """The files of the training half, and the sequences of the other."""
    files, held_out = [folder / f"{name}.{side}.fasta" for side in ("bound", "unbound")], []
    for file in files:
        sequences = read_fasta(DATA / "clip" / f"{file.name}.gz")
        training, rest = np.array_split(np.random.default_rng(0).permutation(len(sequences)), 2)
        file.write_bytes(write_fasta(sequences.take(training)))
        held_out.append(sequences.take(rest))
    return files, held_out


def streme(bound, unbound):
    with bound.with_suffix(".meme").open("w") as output:
        seconds, _ = run_program(
            "streme", "--p", bound, "--n", unbound, "--rna", "--nmotifs", 3, "--text", stdout=output
        )
    return seconds, read_motifs(bound.with_suffix(".meme"))


def row(name, folder):
    (bound, unbound), held_out = halves(name, folder)
    seconds, ours = cpu_seconds(lambda: find_motifs(read_input("motifs", bound, control=unbound, alphabet="rna")), 2)
    peer_seconds, theirs = streme(bound, unbound)
    areas = [max(auc(motif, held_out) for motif in each) for each in ([f.motif for f in ours.motifs], theirs)]
    return {"set": name, "first": ours.motifs[0].iupac, "AUC": areas[0], "STREME": areas[1]} | {
        "times faster": round(peer_seconds / seconds)
    }


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print_table([row(name, Path(scratch)) for name in sys.argv[1:] or SETS])
