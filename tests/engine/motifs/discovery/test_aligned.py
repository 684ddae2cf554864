import numpy as np
import pytest

from motifnest.engine.motifs.discovery.job import find_motifs
from motifnest.engine.motifs.discovery.result import DiscoveryInput
from motifnest.engine.motifs.sequences import PROTEIN, Sequences
from motifnest.engine.motifs.simulate import random_sequences


def peptides(count, seed, **fixed):
    """Each has a composition of its own, S or T at its centre, and sometimes pads at an end."""
    rng, texts = np.random.default_rng(seed), []
    for frequencies in rng.dirichlet([2] * 20, count):
        letters = list(PROTEIN.decode(rng.choice(20, 15, p=frequencies)))
        letters[7] = rng.choice(list("SSSSST"))
        for position, residues in fixed.items():
            letters[int(position[2:])] = rng.choice(list(residues))
        pads = rng.integers(4) * (rng.random() < 0.2)
        texts.append("_" * pads + "".join(letters[pads:]))
    return texts


def findings(texts, control=None):
    result = find_motifs(DiscoveryInput(Sequences.from_texts(texts, PROTEIN), control))
    assert "aligned on S" in result.notes[-1]
    return [found for found in result.motifs if found.significant]


@pytest.mark.parametrize("count", [20, 500])
def test_the_centre_is_no_finding(count):
    assert sum(bool(findings(peptides(count, seed))) for seed in range(10)) <= 1


@pytest.mark.parametrize("control", [None, random_sequences(50, 400, 1, PROTEIN)])
def test_a_mixture_is_parted(control):
    mixture = peptides(150, 1, at8="P") + peptides(100, 2, at4="R", at5="R") + peptides(100, 3, at10="DE")
    found = findings(mixture + peptides(100, 4), control)
    groups = {tuple(np.histogram(each.sites.sequence, [0, 150, 250, 350])[0] > 80) for each in found}
    assert groups == {(True, False, False), (False, True, False), (False, False, True)}
    assert {each.iupac.strip("X") for each in found} >= {"SP", "RRXS"}


def test_what_the_control_has_too_is_no_finding():
    assert not findings(peptides(200, 1, at8="PA"), Sequences.from_texts(peptides(400, 2, at8="PA"), PROTEIN))
