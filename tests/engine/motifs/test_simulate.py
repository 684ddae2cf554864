import numpy as np
import pytest

from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import PROTEIN
from motifnest.engine.motifs.simulate import noisy_motif, planted, random_sequences
from motifnest.engine.runtime.errors import InputError


def test_the_truth_holds_words_drawn_from_the_motif():
    motif = noisy_motif("TGACNNCAAT", 0.2)
    sequences = planted(motif, random_sequences(1000, 50, 1), 1, fraction=0.8, copies=3)
    truth = sequences.truth
    assert len(truth) == 2400
    assert 0.45 < truth.reverse.mean() < 0.55
    drawn = Motif.from_words("", motif.alphabet, sequences.words(truth))
    assert np.abs(drawn.probabilities - motif.probabilities).max() < 0.04
    same = truth.sequence[1:] == truth.sequence[:-1]
    assert (truth.start[1:] >= truth.end[:-1])[same].all()
    assert (truth.start.min(), truth.end.max()) == (0, 50)


def test_protein_has_one_strand():
    sequences = planted(noisy_motif("WHYC", 0, PROTEIN), random_sequences(9, 30, 2, PROTEIN), 2)
    assert {PROTEIN.decode(word) for word in sequences.words(sequences.truth)} == {"WHYC"}


def test_surroundings_without_room_are_refused():
    with pytest.raises(InputError, match="room"):
        planted(noisy_motif("ACGTACGT"), random_sequences(3, 7, 1), 1)
