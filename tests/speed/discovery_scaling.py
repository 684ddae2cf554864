"""How the search for significant motifs grows with its input, and what a second thread gives."""

import time

from motifnest.engine.motifs.discovery.job import find_motifs
from motifnest.engine.motifs.discovery.result import DiscoveryInput
from motifnest.engine.motifs.sequences import DNA, PROTEIN
from motifnest.engine.motifs.simulate import noisy_motif, planted, random_sequences
from motifnest.engine.runtime.codec import encode
from motifnest.engine.runtime.tasks import threads
from tests.speed.measure import print_table

SIZES = [(1_000, 200, DNA), (10_000, 200, DNA), (100_000, 200, DNA), (1, 2_000_000, DNA), (10_000, 300, PROTEIN)]
MOTIFS = {DNA: ("TGACGTCATCGA", "CCGGAAGT"), PROTEIN: ("HEXXHXXGXXHS", "CPECGK")}


def timed(data, count):
    with threads(count):
        start, cpu_start = time.perf_counter(), time.process_time()
        result = find_motifs(data)
        return time.perf_counter() - start, time.process_time() - cpu_start, encode(result)


def row(count, length, alphabet):
    sequences = random_sequences(count, length, 1, alphabet)
    fraction, copies = (0.2, 1) if count > 1 else (1, length // 1000)
    for seed, consensus in enumerate(MOTIFS[alphabet]):
        sequences = planted(
            noisy_motif(consensus, alphabet=alphabet), sequences, seed, fraction=fraction, copies=copies
        )
    (one, cpu, alone), (two, _, together) = (timed(DiscoveryInput(sequences), threads) for threads in (1, 2))
    return {
        "input": f"{count:,} x {length:,} {alphabet.name}",
        "CPU s": cpu,
        "CPU s a million letters": cpu / (count * length) * 1e6,
        "two threads, times faster": one / two,
        "identical": alone == together,
    }


if __name__ == "__main__":
    row(*SIZES[0])
    print_table([row(*size) for size in SIZES])
