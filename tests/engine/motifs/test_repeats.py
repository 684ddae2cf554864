import numpy as np
import pytest

from motifnest.engine.motifs.repeats import MIN_OVERLAP, WINDOW, interspersed_repeats, overlaps
from motifnest.engine.motifs.sequences import DNA, Sequences
from motifnest.engine.motifs.simulate import noisy_motif, planted, random_sequences


@pytest.mark.parametrize("seed", range(5))
def test_overlaps_are_the_letters_that_an_earlier_window_covers(seed):
    rng, genome = np.random.default_rng(seed), random_sequences(1, 3000, seed).codes
    starts = rng.choice(2800, 40, replace=False)
    ends = starts + rng.integers(30, 200, 40)
    windows, expected = [], []
    for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        covered = np.zeros(len(genome), bool)
        for first, last in zip(np.maximum(starts[:index], start), np.minimum(ends[:index], end), strict=True):
            covered[first:last] |= last - first >= MIN_OVERLAP
        step = rng.choice([1, -1])
        windows.append(DNA.decode((genome if step > 0 else 3 - genome)[start:end][::step]))
        expected += covered[start:end][::step].tolist()
    assert overlaps(Sequences.from_texts(windows)).tolist() == expected


def test_reads_that_share_an_adapter_do_not_overlap():
    adapter = DNA.decode(random_sequences(1, 30, 1).codes)
    reads = [adapter + DNA.decode(codes) for codes in random_sequences(50, 30, 2).codes.reshape(50, 30)]
    assert not overlaps(Sequences.from_texts(reads)).any()


@pytest.mark.parametrize(("width", "masked"), [(25, 0), (2 * WINDOW, 1)])
def test_a_long_element_is_masked_on_both_strands_and_a_motif_is_not(width, masked):
    element = noisy_motif(DNA.decode(random_sequences(1, width, 9).codes), 0.08)
    sequences = planted(element, random_sequences(200, 300, 1), 1, fraction=0.5)
    mask = interspersed_repeats(sequences, 48)
    assert mask[sequences.covered(sequences.truth)].mean() == pytest.approx(masked, abs=0.08)
    assert not mask[: sequences.offsets[sequences.truth.sequence[1]]].any()
