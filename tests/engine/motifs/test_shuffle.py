from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pytest

from motifnest.engine.motifs.sequences import DNA, PROTEIN, Sequences
from motifnest.engine.motifs.shuffle import known_runs, shuffled
from motifnest.engine.motifs.simulate import random_sequences


def texts(sequences):
    return [sequences.alphabet.decode(sequences[index]) for index in range(len(sequences))]


@pytest.mark.parametrize("seed", range(5))
def test_each_sequence_keeps_its_dinucleotides_and_its_unknown_letters(seed):
    rng = np.random.default_rng(seed)
    before = ["".join(rng.choice(list("ACGTN"), n, p=[0.5, 0.2, 0.2, 0.07, 0.03])) for n in rng.integers(0, 80, 100)]
    after = texts(shuffled(Sequences.from_texts(before), seed))
    assert after != before
    for old, new in zip(before, after, strict=True):
        assert Counter(pairwise(old)) == Counter(pairwise(new))
        assert [letter == "N" for letter in old] == [letter == "N" for letter in new]


def test_every_shuffle_is_equally_likely():
    text = "ACAGCAGA"
    possible = {"".join(order) for order in permutations(text) if Counter(pairwise(order)) == Counter(pairwise(text))}
    possible = {each for each in possible if each[0] == text[0]}
    drawn = Counter(texts(shuffled(Sequences.from_texts([text] * 2000 * len(possible)), 1)))
    assert set(drawn) == possible
    assert all(abs(count - 2000) < 180 for count in drawn.values())


def test_a_protein_keeps_its_letters():
    proteins = random_sequences(20, 50, 1, PROTEIN)
    for old, new in zip(texts(proteins), texts(shuffled(proteins, 1)), strict=True):
        assert sorted(old) == sorted(new)
        assert old != new


def test_the_seed_decides():
    sequences = random_sequences(5, 50, 1)
    assert texts(shuffled(sequences, 1)) == texts(shuffled(sequences, 1)) != texts(shuffled(sequences, 2))


def test_known_runs_end_at_unknown_letters_and_at_sequences():
    sequences = Sequences.from_texts(["ACGNAC", "", "NNACGT", "ACGN"], DNA)
    assert known_runs(sequences, 3).tolist() == [[0, 3], [8, 12], [12, 15]]


@pytest.mark.parametrize("period", [1, 3])
def test_a_shuffle_can_keep_the_triplets_of_each_frame(period):
    text = DNA.decode(np.random.default_rng(1).integers(4, size=250))
    shuffle = DNA.decode(shuffled(Sequences.from_texts([text]), 1, 2, period).codes)
    before, after = (sorted((at % period, each[at : at + 3]) for at in range(248)) for each in (text, shuffle))
    assert before == after
    assert np.mean([a == b for a, b in zip(text, shuffle, strict=True)]) < 0.5
