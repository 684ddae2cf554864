import numpy as np
import pytest

from motifnest.engine.motifs.background import letter_frequencies, log_background
from motifnest.engine.motifs.sequences import DNA, PROTEIN, Sequences
from motifnest.engine.motifs.simulate import random_sequences


def chain(length, seed):
    """A second-order Markov chain in which G seldom follows AC, and the true log probability of each letter."""
    rng, codes, logs = np.random.default_rng(seed), [0, 0], [np.log(0.25)] * 2
    for draw in rng.random(length - 2):
        fractions = np.array([0.6, 0.2, 0.02, 0.18] if codes[-2:] == [0, 1] else [0.25] * 4)
        codes.append(int(np.searchsorted(fractions.cumsum(), draw)))
        logs.append(np.log(fractions[codes[-1]]))
    return Sequences.from_texts([DNA.decode(np.array(codes))]), np.array(logs)


@pytest.mark.parametrize("alphabet", [DNA, PROTEIN])
def test_noise_is_not_learnt(alphabet):
    logs = log_background(random_sequences(10, 300, 1, alphabet), None, alphabet.two_strands)
    assert logs.mean() == pytest.approx(-np.log(alphabet.size), abs=0.01)
    assert logs.std() < 0.15


def test_a_markov_chain_is_learnt_from_the_data_or_from_the_control():
    long, truth = chain(12_000, 1)
    assert np.abs(log_background(long, None, False) - truth).mean() < 0.07
    short, truth = chain(3000, 2)
    alone, taught = (np.abs(log_background(short, control, False) - truth).mean() for control in (None, long))
    assert taught < 0.8 * alone


def test_each_sequence_has_its_own_composition():
    rich, poor = ([0.1, 0.4, 0.4, 0.1], [0.4, 0.1, 0.1, 0.4])
    texts = [DNA.decode(random_sequences(1, 400, seed, frequencies=(rich, poor)[seed % 2]).codes) for seed in range(8)]
    logs = log_background(Sequences.from_texts(texts), None, True)
    assert logs.mean() == pytest.approx(np.dot(rich, np.log(rich)), abs=0.03)


def test_unknown_letters_count_for_nothing():
    sequences = Sequences.from_texts(["AANNAC", "N", "A"])
    assert (log_background(sequences, None, True) < 0).tolist() == (sequences.codes < 4).tolist()
    assert letter_frequencies(sequences, False) == pytest.approx(np.array([5, 2, 1, 1]) / 9)
    assert letter_frequencies(sequences, True) == pytest.approx(np.array([6, 3, 3, 6]) / 18)
