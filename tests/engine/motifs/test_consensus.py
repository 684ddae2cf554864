import numpy as np

from motifnest.engine.motifs.consensus import core_of, core_word
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import PROTEIN, RNA
from motifnest.engine.motifs.simulate import noisy_motif


def test_faint_flanks_are_no_part_of_the_core():
    faint, either = [[35, 15, 15, 35]] * 4, [[2, 50, 2, 46]]
    motif = Motif("", RNA, np.vstack([faint, noisy_motif("ACUAA", 0.1, RNA).counts, either, faint]))
    assert (core_word(motif), core_of(motif)) == ("ACUAAY", slice(4, 10))


def test_a_spacer_is_part_of_the_core():
    assert core_word(noisy_motif("NNCGGNNNNCCGN")) == "CGGNNNNCCG"
    assert core_word(noisy_motif("XCXXCH", alphabet=PROTEIN)) == "CXXCH"


def test_a_faint_motif_still_has_a_word():
    assert core_word(noisy_motif("ACGTA", 0.65)) == "ACGTA"
