"""Weak motifs at the sizes where one search gives way to the other, and false alarms on shuffled peaks."""

import numpy as np

from motifnest.engine.formats.sequences import read_fasta
from motifnest.engine.motifs.discovery.job import find_motifs
from motifnest.engine.motifs.discovery.result import DiscoveryInput
from motifnest.engine.motifs.discovery.settings import DiscoverySettings
from motifnest.engine.motifs.discovery.similarity import is_copy
from motifnest.engine.motifs.known.jaspar import find_in_jaspar
from motifnest.engine.motifs.shuffle import shuffled
from motifnest.engine.motifs.simulate import planted
from tests.speed.measure import DATA, cpu_seconds, print_table

PLANTED_SITES = {50: 15, 100: 20, 200: 30, 400: 40, 1000: 60}  # by the number of sequences; few enough to be hard
PLANTED_RUNS = 20
NULL_RUNS = {300: 40, 1200: 200, 5000: 100}
MIN_BITS = 11

PEAKS = [read_fasta(DATA / "chipseq" / f"{name}.fasta.gz") for name in ("MYC", "GABPA", "REST", "FOXA1")]


def shuffled_peaks(count, seed):
    peaks = PEAKS[seed % len(PEAKS)]
    return shuffled(peaks.take(np.random.default_rng(seed).integers(len(peaks), size=count)), seed)


def bits(motif):
    return (motif.probabilities * np.log2(4 * motif.probabilities + 1e-9)).sum()


def planted_row(count):
    motifs = [motif for motif in find_in_jaspar(["vertebrates"]) if bits(motif) >= MIN_BITS]
    row = {"sequences": count, "sites": PLANTED_SITES[count]}
    for method in ("auto", "large"):
        hits, seconds = 0, 0.0
        for seed, index in enumerate(np.random.default_rng(count).choice(len(motifs), PLANTED_RUNS)):
            motif = motifs[index]
            sequences = planted(motif, shuffled_peaks(count, seed), seed, fraction=PLANTED_SITES[count] / count)
            settings = DiscoverySettings(method=method, count=1, known_motifs=False)
            took, result = cpu_seconds(lambda: find_motifs(DiscoveryInput(sequences, None, (motif,)), settings))  # noqa: B023
            hits += any(
                found.significant and is_copy(found.motif.counts, motif.counts, True) for found in result.motifs
            )
            seconds += took
        row |= {f"{method}: found of {PLANTED_RUNS}": hits, f"{method}: CPU s": seconds / PLANTED_RUNS}
    return row


def null_row(count):
    library = find_in_jaspar(["MA0139"])
    results = (
        find_motifs(DiscoveryInput(shuffled_peaks(count, seed), None, library), DiscoverySettings(seed=seed))
        for seed in range(NULL_RUNS[count])
    )
    wrong = sum(any(found.significant for found in result.motifs) for result in results)
    return {"shuffled sequences": count, "runs": NULL_RUNS[count], "with a significant motif": wrong}


if __name__ == "__main__":
    print_table([planted_row(count) for count in PLANTED_SITES])
    print()
    print_table([null_row(count) for count in NULL_RUNS])
