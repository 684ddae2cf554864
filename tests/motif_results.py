"""Small motif results for the tests of reports and views, with names that could pass for markup."""

from dataclasses import replace

import numpy as np

from motifnest.engine.motifs.centrality import Centrality
from motifnest.engine.motifs.discovery.result import Discovery, FoundMotif
from motifnest.engine.motifs.discovery.settings import DiscoverySettings
from motifnest.engine.motifs.known.jaspar import find_in_jaspar, jaspar_core
from motifnest.engine.motifs.known.match import best_matches
from motifnest.engine.motifs.known.result import FamilyEnrichment
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.scan.job import scan
from motifnest.engine.motifs.scan.result import ScanInput
from motifnest.engine.motifs.scan.settings import ScanSettings
from motifnest.engine.motifs.sequences import DNA, Sites
from motifnest.engine.motifs.simulate import planted, random_sequences
from motifnest.engine.motifs.spacing import ARRANGEMENTS, Spacing

KNOWN = find_in_jaspar(["MA0139", "MA0138"])
NAMES = ("CYP2D6*4/CYP2D6*10", "<b>x", "=1+1", "a'b", *(f"CYP2D6_{number}" for number in range(36)))
SEQUENCES = replace(planted(KNOWN[0], random_sequences(len(NAMES), 60, 1), 1), names=NAMES)


def discovered():
    """One significant motif, and one candidate."""
    found = []
    for rank, (sites, log10_p) in enumerate([(SEQUENCES.truth, -40.0), (Sites.of([0, 1], [3, 7], 6), -0.1)], 1):
        words = SEQUENCES.words(sites)
        motif = Motif.from_words(f"motif_{rank}", DNA, words)
        found.append(FoundMotif(motif, log10_p, sites, words, best_matches(motif, jaspar_core())))
    return Discovery(
        tuple(found), DNA, NAMES, SEQUENCES.lengths, 0, DiscoverySettings(), "A test.", (), SEQUENCES.truth
    )


def in_context():
    """With central enrichment, an enriched family and a spacing."""
    result = discovered()
    central = replace(result.motifs[0], centrality=Centrality(-9.0, 12, 30, 10.0, 40))
    family = FamilyEnrichment("<b>x", KNOWN[0], 3, 9.5, 30, 40, 4, 80, -12.0, -9.0)
    counts = np.eye(4, 40, 7, int) * 20
    spacing = Spacing("motif_1", "motif_2", 7, ARRANGEMENTS[0], 20, 0.5, -15.0, counts)
    return replace(result, motifs=(central, result.motifs[1]), known=(family,), spacings=(spacing,))


def scanned(**settings):
    return scan(ScanInput(KNOWN, SEQUENCES), ScanSettings(**settings))
