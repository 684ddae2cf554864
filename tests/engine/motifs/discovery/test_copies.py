import numpy as np
import pytest

from motifnest.engine.motifs.discovery.copies import FRINGE, long_copies
from motifnest.engine.motifs.sequences import DNA, Sequences
from motifnest.engine.motifs.simulate import noisy_motif, planted, random_sequences


def letters(length, seed):
    return DNA.decode(random_sequences(1, length, seed).codes)


@pytest.mark.parametrize("reverse", [False, True])
def test_a_later_copy_is_marked_despite_changes_and_a_gap(reverse):
    element = random_sequences(1, 200, 1).codes
    copy = np.delete(np.where(np.arange(200) % 12 == 0, 3 - element, element), [60, 61, 130])
    later = letters(100, 2) + DNA.decode(3 - copy[::-1] if reverse else copy) + letters(100, 3)
    first, second = np.split(long_copies(Sequences.from_texts([DNA.decode(element), later])), [200])
    assert not first.any()
    assert second[100:297].all()
    assert second.sum() < 197 + 2 * FRINGE + 20


def test_a_minisatellite_is_marked():
    marks = long_copies(Sequences.from_texts([letters(100, 1) + letters(25, 2) * 8 + letters(100, 3)]))
    assert marks[125:300].all()
    assert not marks[:80].any()


@pytest.mark.parametrize("weak", [0.25, 0.45, 0.5])
def test_unrelated_sequences_are_left_alone_whatever_their_composition(weak):
    assert not long_copies(random_sequences(20, 1000, 1, frequencies=[weak, 0.5 - weak, 0.5 - weak, weak])).any()


def test_the_widest_motif_is_no_copy():
    assert not long_copies(planted(noisy_motif(letters(60, 5), 0.05), random_sequences(10, 200, 1), 1)).any()
