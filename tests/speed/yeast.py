"""How often the first motif in a yeast factor's peaks is the factor's own, with the genome and a window of 100.

A motif is the factor's own if some window of it has a cosine of 0.8 with one of the factor's whole JASPAR matrices.
"""

from functools import partial

import numpy as np

from motifnest.engine import DiscoverySettings, find_motifs, read_input, read_motifs
from tests.speed.measure import DATA, cpu_seconds, print_table

KNOWN = read_motifs(DATA / "yeast" / "jaspar_fungi.meme")


def cosine(found, known):
    whole = known.probabilities - 0.25
    padded = np.pad(found.probabilities - 0.25, ((known.width - 1,) * 2, (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, whole.shape)[:, 0]
    products = np.maximum(*(np.tensordot(windows, strand) for strand in (whole, whole[::-1, ::-1])))
    return (products / (np.linalg.norm(windows, axis=(1, 2)) * np.linalg.norm(whole) + 1e-9)).max()


def is_own(motif, factor, library=KNOWN):
    return any(cosine(motif, known) >= 0.8 for known in library if factor.upper() in known.name.upper().split("::"))


def row(sets, seed):
    runs = {name: cpu_seconds(partial(find_motifs, data, DiscoverySettings(seed=seed))) for name, data in sets.items()}
    own = [[is_own(found.motif, name) for found in result.motifs] for name, (_, result) in runs.items()]
    counts = {"own motif first": sum(any(each[:1]) for each in own), "among three": sum(map(any, own))}
    return {"seed": seed} | counts | {"CPU s": sum(seconds for seconds, _ in runs.values())}


if __name__ == "__main__":
    files = sorted((DATA / "yeast" / "peaks").glob("*.bed"))
    inputs = {file.stem: read_input("motifs", file, genome="yeast", window=100) for file in files}
    print_table([row(inputs, seed) for seed in (1, 2, 3)])
