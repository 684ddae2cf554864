from dataclasses import replace
from pathlib import Path

import numpy as np

from motifnest.engine.motifs.known import clustering, jaspar
from motifnest.engine.motifs.known.families import families
from motifnest.engine.motifs.known.jaspar import find_in_jaspar, jaspar_core, motifs_of, species_of
from motifnest.engine.motifs.sequences import PROTEIN
from motifnest.engine.motifs.simulate import noisy_motif


def test_each_group_has_its_own_species():
    assert {species_of(motif).split()[0] for motif in motifs_of("fungi")} == {
        "Saccharomyces", "Schizosaccharomyces", "Neurospora"
    }  # fmt: skip
    assert motifs_of("bacteria") == () and len(motifs_of("")) == 2633
    assert species_of(replace(find_in_jaspar(["REST"])[0], name="mine")) == ""


def test_related_factors_are_one_family():
    motifs = motifs_of("vertebrates")
    family = dict(zip((motif.name for motif in motifs), families(motifs), strict=True))
    groups = [("MYC", "MAX", "USF1"), ("GABPA", "ELK1", "ETS1"), ("FOXA1", "FOXA2"), ("IRF2", "IRF8"), ("REST",)]
    assert [len({family[name] for name in group}) for group in groups] == [1] * 5
    assert len({family[group[0]] for group in groups}) == 5 and family["REST"] == "REST"


def test_the_shipped_clusters_are_those_of_this_code():
    with np.load(Path(jaspar.__file__).parent / "data" / "jaspar_core.npz") as export:
        # Another BLAS may round a tie the other way.
        assert np.mean(clustering.clusters(jaspar_core(), export["domains"]) == export["families"]) > 0.97


def test_similarity_is_the_best_cosine():
    motifs = jaspar_core()[::200]
    centred = [motif.probabilities - 0.25 for motif in motifs]

    def cosine(a, b):
        products = (sum(np.correlate(a[:, x], c[:, x], "full") for x in range(4)) for c in (b, b[::-1, ::-1]))
        return max(each.max() for each in products) / np.linalg.norm(a) / np.linalg.norm(b)

    assert np.allclose(clustering.similarities(motifs), [[cosine(a, b) for b in centred] for a in centred], atol=1e-5)


def test_any_list_gets_families_also_in_chunks(monkeypatch):
    words = ["TGACGTCAT", "GGGGCGGGG", "CCCCGCCCC", "ATGACGTCA", "GATAAG", "TGACGTCA"]
    motifs = [replace(noisy_motif(word), name=name) for word, name in zip(words, "abcdbf", strict=True)]
    motifs.append(replace(noisy_motif("WHKC", alphabet=PROTEIN), name="b"))
    expected = ["a/d/f", "b/c", "b/c", "a/d/f", "b", "a/d/f", "b (2)"]
    assert families(motifs) == expected
    monkeypatch.setattr(clustering, "_CHUNK", 5)
    assert families(motifs) == expected
