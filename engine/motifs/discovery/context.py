"""The enriched known motifs, which go with those that a search finds and need nothing from it."""

import numpy as np

from motifnest.engine.motifs.discovery.result import DiscoveryInput
from motifnest.engine.motifs.known.enrichment import enriched_families
from motifnest.engine.motifs.known.result import FamilyEnrichment
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.null import null_model
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.motifs.shuffle import LONGEST_PIECE, cut

SAMPLED_LETTERS = 100_000  # of the sequences, or more of a very large set: enough for any family that matters
_SAMPLED_FRACTION = 1 / 30
MIN_SEGMENTS = 20  # fewer could hardly outweigh the choice among a library's motifs
_LONGEST_PART = 2000


def known_enrichment(
    data: DiscoveryInput, library: tuple[Motif, ...], both_strands: bool, seed: int
) -> tuple[FamilyEnrichment, ...]:
    sequences, mark = data.sequences, data.sequences.mark
    library = tuple(
        motif for motif in library if motif.alphabet.size == sequences.alphabet.size and not motif.was_found_in(mark)
    )
    if not library or (len(sequences) < MIN_SEGMENTS and len(sequences.codes) < MIN_SEGMENTS * LONGEST_PIECE):
        return ()
    letters = max(SAMPLED_LETTERS, int(_SAMPLED_FRACTION * len(sequences.codes)))
    sample = _sample(sequences, letters, seed)
    control = data.control and _sample(data.control, min(letters, 3 * len(sample.codes)), seed)
    return enriched_families(library, null_model(sample, control, seed), both_strands)


def _sample(sequences: Sequences, letters: int, seed: int) -> Sequences:
    """Random sequences, or parts of long ones, that hold about so many letters."""
    if len(sequences.codes) <= letters:
        return sequences
    parts = cut(np.column_stack([sequences.offsets[:-1], sequences.offsets[1:]]), _LONGEST_PART)
    split = Sequences(("",) * len(parts), sequences.codes, np.append(0, parts[:, 1]), sequences.alphabet)
    count = -(-len(split) * letters // len(split.codes))
    return split.take(np.sort(np.random.default_rng(seed).choice(len(split), count, replace=False)))
