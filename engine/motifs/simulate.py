"""Simulated sequences with a motif planted at known positions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import DNA, Alphabet, Sequences, Sites
from motifnest.engine.runtime.errors import InputError


def random_sequences(
    count: int, length: int, seed: int, alphabet: Alphabet = DNA, frequencies: Sequence[float] | None = None
) -> Sequences:
    """Sequences of independent letters, equally likely unless `frequencies` says otherwise."""
    codes = np.random.default_rng(seed).choice(alphabet.size, count * length, p=frequencies).astype(np.uint8)
    names = tuple(f"simulated_{number}" for number in range(1, count + 1))
    return Sequences(names, codes, np.arange(count + 1, dtype=np.int64) * length, alphabet)


def noisy_motif(consensus: str, mutation: float = 0.1, alphabet: Alphabet = DNA) -> Motif:
    """A motif whose letters each differ from the consensus with chance `mutation`. N or X stands for any letter."""
    codes = alphabet.encode(consensus)
    fractions = np.where(codes[:, None] == np.arange(alphabet.size), 1 - mutation, mutation / (alphabet.size - 1))
    fractions[codes == alphabet.size] = 1 / alphabet.size
    return Motif(consensus, alphabet, 100 * fractions)


def planted(
    motif: Motif,
    surroundings: Sequences,
    seed: int,
    *,
    fraction: float = 1.0,
    copies: int = 1,
    both_strands: bool = True,
) -> Sequences:
    """The surroundings with `copies` sites, drawn from the motif, written over a `fraction` of the sequences.

    The sites do not overlap, and are the result's `truth`.
    """
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(1,)))
    width = motif.width
    roomy = np.flatnonzero(surroundings.lengths >= copies * width)
    if not len(roomy):
        raise InputError(f"No sequence has room for {copies} sites of {width} letters. Use longer sequences.")
    carriers = np.sort(rng.permutation(roomy)[: round(fraction * len(roomy))])
    free = surroundings.lengths[carriers] - copies * width
    starts = np.sort(rng.integers(free[:, None] + 1, size=(len(carriers), copies))) + width * np.arange(copies)
    reverse = (rng.random(starts.size) < 0.5) & both_strands & surroundings.alphabet.two_strands
    truth = Sites.of(carriers.repeat(copies), starts.ravel(), width, reverse)

    words = (rng.random((len(truth), width, 1)) > motif.probabilities.cumsum(axis=1)[:, :-1]).sum(axis=2)
    words[reverse] = 3 - words[reverse, ::-1]
    codes = surroundings.codes.copy()
    codes[(surroundings.offsets[truth.sequence] + truth.start)[:, None] + np.arange(width)] = words
    return replace(surroundings, codes=codes, truth=truth)
