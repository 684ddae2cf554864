import math

import numpy as np
import pytest

from motifnest.engine.benchmarks.site_measures import agreement
from motifnest.engine.examples.sequences import EXAMPLES
from motifnest.engine.motifs.discovery.candidate import Question
from motifnest.engine.motifs.discovery.small.search import MAX_LETTERS, search_small
from motifnest.engine.motifs.known.jaspar import find_in_jaspar, jaspar_core
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import DNA, PROTEIN, RNA, Sequences
from motifnest.engine.motifs.shuffle import shuffled
from motifnest.engine.motifs.simulate import noisy_motif, planted, random_sequences
from motifnest.engine.runtime.errors import InputError

SIGNIFICANT = math.log(0.05)
WORD = noisy_motif("GATTCGCAGTCA", 0.05)


def search(sequences, control=None, count=1, widths=(5, 30), any_number=True, known=(), both_strands=None):
    both = sequences.alphabet.two_strands if both_strands is None else both_strands
    return search_small(Question(sequences, control, count, *widths, both, any_number, 1, known))


def consensus(candidate, alphabet=DNA):
    return Motif("", alphabet, candidate.counts).consensus


def ncc(sequences, candidate):
    return agreement(sequences, candidate.sites, sequences.truth).nCC


def test_crp_is_significant_with_at_least_17_of_its_24_sites():
    sequences = EXAMPLES["crp"].load()
    top, *others = search(sequences, count=3, known=jaspar_core())
    assert agreement(sequences, top.sites, sequences.truth).found_sites >= 17
    assert top.log_p < math.log(1e-4)
    assert not top.guide
    assert all(other.log_p > SIGNIFICANT for other in others)


def test_lexa_and_the_helix_turn_helix_family():
    lexa = search(EXAMPLES["lexa"].load())[0]
    assert "CTGTATA" in consensus(lexa) or "TATACAG" in consensus(lexa)
    assert len(lexa.sites) == 19
    helix = search(EXAMPLES["hth"].load())[0]
    assert "LGVS" in consensus(helix, PROTEIN)
    assert len(helix.sites) == 30


@pytest.mark.parametrize(
    ("word", "alphabet", "count", "length", "options"),
    [
        ("GACTC", DNA, 40, 50, {}),
        ("CGG" + "N" * 11 + "CCG", DNA, 30, 100, {}),
        ("TTGACA" + "N" * 17 + "TATAAT", DNA, 15, 200, {}),
        (DNA.decode(random_sequences(1, 60, 9).codes), DNA, 8, 200, {"widths": (5, 60)}),
        ("TGACTCAT", DNA, 20, 100, {"widths": (8, 8)}),
        ("UGUAUAUA", RNA, 20, 100, {}),
        ("WCHXXGDKY", PROTEIN, 12, 200, {}),
    ],
)
def test_the_width_is_found(word, alphabet, count, length, options):
    sequences = planted(noisy_motif(word, 0.02, alphabet), random_sequences(count, length, 1, alphabet), 1)
    top = search(sequences, **options)[0]
    assert top.log_p < SIGNIFICANT
    assert len(top.counts) == len(word)
    assert ncc(sequences, top) > 0.85


def test_a_motif_in_a_tenth_of_many_sequences():
    sequences = planted(WORD, random_sequences(200, 300, 1), 1, fraction=0.1)
    assert ncc(sequences, search(sequences)[0]) > 0.8


def test_a_motif_in_sequences_that_are_nearly_all_a_and_t():
    surroundings = random_sequences(20, 300, 1, frequencies=[0.45, 0.05, 0.05, 0.45])
    assert search(planted(noisy_motif("TATGCATAAC", 0.05), surroundings, 1))[0].log_p < SIGNIFICANT


def test_the_number_of_sites_is_fitted_unless_it_is_held_to_one():
    once, thrice = (planted(WORD, random_sequences(10, 200, 1), 1, copies=copies) for copies in (1, 3))
    assert len(search(once)[0].sites) == 10
    assert len(search(thrice)[0].sites) >= 28
    assert search(thrice, any_number=False)[0].sites.sequence.tolist() == list(range(10))


@pytest.mark.parametrize("both_strands", [True, False])
def test_a_known_motif_needs_fewer_sites_and_is_named(both_strands):
    (ctcf,) = find_in_jaspar(["MA0139"])
    sequences = planted(ctcf.reverse_complement(), random_sequences(4, 400, 3), 3, both_strands=False)
    unaided = search(sequences, both_strands=both_strands)[0]
    top = search(sequences, known=jaspar_core(), both_strands=both_strands)[0]
    assert top.log_p < SIGNIFICANT
    assert top.log_p < unaided.log_p - 3
    assert top.guide.startswith("CTCF")
    assert ncc(sequences, top) > 0.6
    assert (top.counts == Motif.from_words("", DNA, sequences.words(top.sites)).counts).all()


def test_a_known_motif_with_many_sites_stands_alone():
    sequences = planted(find_in_jaspar(["MA0139"])[0], random_sequences(40, 100, 1), 1)
    top = search(sequences, known=jaspar_core())[0]
    assert not top.guide
    assert ncc(sequences, top) > 0.85


def test_a_motif_must_also_be_commoner_than_in_the_control():
    sequences = planted(WORD, random_sequences(20, 200, 1), 1)
    plain = random_sequences(3000, 200, 2)
    assert search(sequences, plain)[0].log_p < SIGNIFICANT
    assert all(each.log_p > SIGNIFICANT for each in search(sequences, planted(WORD, plain, 2)))


def test_related_sequences_are_no_evidence_but_their_sites_are_listed():
    rng, ancestor = np.random.default_rng(7), random_sequences(1, 200, 1).codes
    texts = [DNA.decode(np.where(rng.random(200) < 0.1, 3 - ancestor, ancestor)) for _ in range(12)]
    assert search(Sequences.from_texts(texts))[0].log_p > SIGNIFICANT
    texts = [DNA.decode(codes) for codes in planted(WORD, random_sequences(12, 200, 1), 1)]
    assert 12 in search(Sequences.from_texts([*texts, texts[0][1:]]))[0].sites.sequence


def test_shuffles_of_crp_are_not_significant():
    crp = EXAMPLES["crp"].load()
    assert sum(search(shuffled(crp, seed), known=jaspar_core())[0].log_p <= SIGNIFICANT for seed in range(20)) <= 1


def test_a_large_set_is_refused():
    with pytest.raises(InputError, match="500,000 letters"):
        search(random_sequences(1, MAX_LETTERS + 1, 1))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_any_odd_set_gives_sound_candidates(seed):
    rng, alphabet = np.random.default_rng(seed), (DNA, RNA, PROTEIN)[seed % 3]
    least = int(rng.choice([3, 5, 9, 25]))
    most = min(60, least + int(rng.choice([0, 1, 20, 60])))
    fractions = rng.dirichlet([0.7] * alphabet.size + [0.2])
    texts = [
        alphabet.decode(rng.choice(len(fractions), size, p=fractions)) for size in rng.integers(1, 70, rng.integers(6))
    ]
    sequences = Sequences.from_texts([*texts, alphabet.decode(rng.integers(2, size=least))], alphabet)
    known = jaspar_core() if alphabet == DNA else ()
    control = shuffled(sequences, 1) if seed % 4 == 0 else None
    for candidate in search(sequences, control, 3, (least, most), seed % 2 == 0, known):
        assert least <= len(candidate.counts) <= most
        assert -math.inf < candidate.log_p <= 0
        assert (candidate.sites.end <= sequences.lengths[candidate.sites.sequence]).all()
        assert (candidate.counts.sum(axis=1) == len(candidate.sites)).all()
