from dataclasses import replace

import numpy as np
import pytest

from motifnest.engine.motifs.known.jaspar import find_in_jaspar, jaspar_core, jaspar_url
from motifnest.engine.motifs.known.match import best_matches, core_matches
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import DNA, PROTEIN, RNA
from motifnest.engine.motifs.simulate import noisy_motif
from motifnest.engine.runtime.errors import InputError

(CTCF,) = find_in_jaspar(["MA0139"])


def test_the_export_is_whole():
    motifs = jaspar_core()
    assert len({motif.accession.partition(".")[0] for motif in motifs}) == len(motifs) == 2633
    assert all(motif.counts.sum(axis=1).min() > 0 for motif in motifs)
    assert (CTCF.name, CTCF.consensus) == ("CTCF", "GCCACCAGGGGGCGC")


def test_finding_by_factor_id_or_group():
    assert find_in_jaspar(["MA0139.2", "ma0139"]) == (CTCF,)
    assert CTCF in find_in_jaspar(["ctcf"]) and len(find_in_jaspar(["vertebrates"])) == 1019
    with pytest.raises(InputError, match="has no 'CTFC'"):
        find_in_jaspar(["CTFC"])


def test_only_jaspar_ids_get_a_link():
    assert jaspar_url(CTCF) == "https://jaspar.elixir.no/matrix/MA0139.2/"
    assert jaspar_url(replace(CTCF, accession="MA0139.2)x")) == ""


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(("padding", "cut"), [(0, 0), (3, 0), (0, 2)])
def test_a_shifted_copy_is_matched_and_aligned(reverse, padding, cut):
    counts = (CTCF.reverse_complement() if reverse else CTCF).counts
    query = Motif("query", DNA, np.vstack([np.full((padding, 4), 5.0), counts[cut:]]))
    best = best_matches(query, jaspar_core())[0]
    assert (best.motif, best.reverse, best.offset, best.convincing) == (CTCF, reverse, padding - cut, True)
    np.testing.assert_array_equal(best.aligned.counts, counts)


def test_p_values_are_uniform_over_unrelated_targets():
    rng = np.random.default_rng(1)
    query, *library = (Motif("", DNA, 99 * rng.dirichlet([0.5] * 4, w)) for w in [9, *rng.integers(4, 16, 200)])
    fractions = []
    for _ in range(20):
        library = [replace(motif, counts=99 * rng.dirichlet([0.5] * 4, motif.width)) for motif in library]
        fractions.append(len(best_matches(query, library, count=200)) / 200)
    assert np.mean(fractions) == pytest.approx(0.05, abs=0.015)


def test_rna_matches_one_strand_only():
    query = replace(CTCF.reverse_complement(), alphabet=RNA)
    assert not any(match.reverse or match.motif is CTCF for match in best_matches(query, jaspar_core()))


def test_proteins_match_only_proteins():
    library = [noisy_motif(word, 0.3, PROTEIN) for word in ("HDCWKLMNPQ", "AATQKEVAKALG", "YYFGHIKR")]
    query = noisy_motif("TQKEVAK", 0.2, PROTEIN)
    (best,) = best_matches(query, [CTCF, *library])
    assert (best.motif, best.offset) == (library[1], -2)
    assert best_matches(query, jaspar_core()) == ()


def test_a_core_is_matched_without_its_weak_flanks_and_keeps_its_offset():
    flank = np.tile([20.0, 30, 30, 20], (9, 1))
    best = core_matches(replace(CTCF, counts=np.vstack([flank, CTCF.counts, flank])), jaspar_core())[0]
    assert (best.motif, best.offset) == (CTCF, 9)
    assert best.as_json()["species"] == "Homo sapiens"
