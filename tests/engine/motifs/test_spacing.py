import numpy as np
import pytest

from motifnest.engine.motifs.discovery.job import find_motifs
from motifnest.engine.motifs.discovery.result import Discovery, DiscoveryInput
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.motifs.simulate import noisy_motif
from motifnest.engine.motifs.spacing import preferred_spacings
from motifnest.engine.runtime import stored
from tests.genomes import random_dna, reverse_complement

FIRST, SECOND = "TTGACGCAGT", "CCATAAGGAC"


def texts_with(gaps, seed=1, second=SECOND, spacer=None):
    """Sequences of 200 letters, every other one reversed, that hold both words at each gap."""
    rng, texts = np.random.default_rng(seed), []
    for number, gap in enumerate(gaps):
        pair = FIRST + (spacer or random_dna(rng, gap)) + second
        before = int(rng.integers(200 - len(pair)))
        text = random_dna(rng, before) + pair + random_dna(rng, 200 - before - len(pair))
        texts.append(reverse_complement(text) if number % 2 else text)
    return texts


def spacings(texts):
    motifs = []
    for word in (FIRST, SECOND):
        starts = np.array([[text.find(word), text.find(reverse_complement(word))] for text in texts])
        sites = Sites.of(np.arange(len(texts)), starts.max(axis=1), len(word), starts.argmax(axis=1))
        motifs.append((noisy_motif(word), sites))
    return preferred_spacings(Sequences.from_texts(texts), motifs, both_strands=True)


@pytest.mark.parametrize("gap", [0, 7, 60])
@pytest.mark.parametrize(("second", "strand"), [(SECOND, "same"), (reverse_complement(SECOND), "other")])
def test_a_planted_gap_is_found_with_its_arrangement(gap, second, strand):
    (found,) = spacings(texts_with([gap] * 30 + list(range(100)), second=second))
    assert (found.gap, found.pairs, found.arrangement) == (gap, 31, f"downstream, {strand} strand")
    assert found.log10_p < -20 and found.counts.sum() == 130


def test_motifs_that_are_merely_close_have_no_spacing():
    draws = (np.random.default_rng(seed).geometric(0.04, 400).clip(1, 150) - 1 for seed in range(20))
    assert sum(bool(spacings(texts_with(gaps.tolist()))) for gaps in draws) <= 1


def test_copies_of_a_repeat_are_no_spacing():
    spacer = random_dna(np.random.default_rng(9), 60)
    assert not spacings(texts_with([60] * 30, spacer=spacer) + texts_with(range(100), seed=2))


def test_a_discovery_reports_the_gap_and_can_be_stored():
    result = find_motifs(DiscoveryInput(Sequences.from_texts(texts_with([40] * 120 + list(range(25, 145)) * 9))))
    back = stored.load(stored.dump(result), Discovery)
    (spacing,) = back.as_json()["spacings"]
    assert spacing["gap"] == 40 and spacing["p_value"] < 1e-20
    assert {spacing["first"], spacing["second"]} == {found.motif.name for found in result.motifs[:2]}
