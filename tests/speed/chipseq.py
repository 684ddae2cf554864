"""Three motifs from ChIP-seq peaks, beside STREME: AUC, time and memory.

The AUC is that of the best of the three, with each sequence scored by its best log-odds site on either strand, against
a dinucleotide shuffle that neither program saw. Name sets as arguments to run only those. STREME takes ten minutes.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from motifnest.engine.formats.motifs.readers import read_motifs
from motifnest.engine.formats.sequences import read_fasta, write_fasta
from motifnest.engine.motifs.discovery.job import find_motifs
from motifnest.engine.motifs.discovery.result import DiscoveryInput
from motifnest.engine.motifs.shuffle import shuffled
from tests.speed.measure import DATA, cpu_seconds, print_table, run_program

SETS = ("MYC", "GABPA", "REST", "ZBTB7A", "CTCFL", "FOXA1")
MAX_PEAKS = 12_000  # FOXA1 is sampled down to this
TRAINING_PEAKS = 1_000  # in the second table, where the AUC is from the other peaks
PSEUDOCOUNT = 0.001


def best_scores(sequences, log_odds, both_strands=True):
    codes, width = sequences.codes.reshape(len(sequences), -1), len(log_odds)
    best = np.full(len(codes), -np.inf)
    for strand in (log_odds, log_odds[::-1, ::-1])[: 1 + both_strands]:
        columns = np.pad(strand, ((0, 0), (0, 1)), constant_values=-np.inf)
        scores = sum(column[codes[:, at : codes.shape[1] - width + at + 1]] for at, column in enumerate(columns))
        best = np.maximum(best, scores.max(axis=1))
    return best.round(9)


def best_auc(motifs, peaks, background):
    control, areas = shuffled(peaks, 2**30), []
    for motif in motifs:
        log_odds = np.log((motif.probabilities + PSEUDOCOUNT) / background)
        scores, others = best_scores(peaks, log_odds), np.sort(best_scores(control, log_odds))
        areas.append(np.mean([np.searchsorted(others, scores, side) for side in ("left", "right")]) / len(others))
    return max(areas)


def aucs(ours, stremes, peaks):
    """Log odds against equal letters, and against the peaks' own letters."""
    counts = np.bincount(peaks.codes)[:4]
    backgrounds = {"AUC": 0.25, "AUC, own letters": (counts + counts[::-1]) / (2 * counts.sum())}
    return {
        f"{measure}: {program}": round(best_auc(motifs, peaks, background), 3)
        for measure, background in backgrounds.items()
        for program, motifs in (("MotifNest", [found.motif for found in ours.motifs]), ("STREME", stremes))
    }


def streme(fasta):
    with fasta.with_suffix(".meme").open("w") as output:
        seconds, megabytes = run_program("streme", "--p", fasta, "--dna", "--nmotifs", 3, "--text", stdout=output)
    return read_motifs(fasta.with_suffix(".meme")), seconds, megabytes


def command(fasta):
    cli = Path(__file__).parents[2] / "cli.py"
    return run_program(sys.executable, cli, "motifs", fasta, "--json", "--no-cache", "--threads", 1)


def parts(name):
    """A set's peaks, those to train on, and the others."""
    every = read_fasta(DATA / "chipseq" / f"{name}.fasta.gz")
    order = np.random.default_rng(0).permutation(len(every))[:MAX_PEAKS]
    return [every.take(part) for part in (np.sort(order), *np.split(order, [TRAINING_PEAKS]))]


def main(names, folder):
    peaks = {name: parts(name) for name in names}
    for name in names:
        (folder / f"{name}.fasta").write_bytes(write_fasta(peaks[name][0]))
        (folder / f"{name}-training.fasta").write_bytes(write_fasta(peaks[name][1]))
    command(folder / f"{names[0]}-training.fasta")
    commands = {name: command(folder / f"{name}.fasta") for name in names}

    same, held_out = [], []
    for name, (whole, training, rest) in peaks.items():
        stremes, peer_seconds, peer_megabytes = streme(folder / f"{name}.fasta")
        seconds, ours = cpu_seconds(lambda: find_motifs(DiscoveryInput(whole)), 3)  # noqa: B023
        costs = {
            "CPU s": seconds,
            "STREME s": peer_seconds,
            "times faster": round(peer_seconds / seconds),
            "command s": commands[name][0],
            "command MB": round(commands[name][1]),
            "STREME MB": round(peer_megabytes),
            "best match": next((match.motif.name for match in ours.motifs[0].matches), ""),
        }
        same.append({"set": name, "peaks": len(whole)} | aucs(ours, stremes, whole) | costs)
        stremes, peer_seconds, _ = streme(folder / f"{name}-training.fasta")
        seconds, ours = cpu_seconds(lambda: find_motifs(DiscoveryInput(training)), 3)  # noqa: B023
        held_out.append({"set": name} | aucs(ours, stremes, rest) | {"times faster": round(peer_seconds / seconds)})
    print_table(same)
    print(f"\nFound on {TRAINING_PEAKS:,} peaks, and scored on the others:\n")
    print_table(held_out)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(sys.argv[1:] or SETS, Path(scratch))
