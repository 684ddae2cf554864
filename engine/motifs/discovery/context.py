"""What goes with the motifs that a search found: the enriched known motifs, and the spacings."""

from dataclasses import replace

import numpy as np

from motifnest.engine.motifs.discovery.result import Discovery, DiscoveryInput
from motifnest.engine.motifs.known.enrichment import enriched_families
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.null import null_model
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.motifs.shuffle import LONGEST_PIECE, cut
from motifnest.engine.motifs.spacing import preferred_spacings

SAMPLED_LETTERS = 100_000  # of the sequences, or more of a very large set: enough for any family that matters
_SAMPLED_FRACTION = 1 / 30
MIN_SEGMENTS = 20  # fewer could hardly outweigh the choice among a library's motifs
_LONGEST_PART = 2000


def with_context(result: Discovery, data: DiscoveryInput, library: tuple[Motif, ...]) -> Discovery:
    sequences, settings = data.sequences, result.settings
    both_strands = settings.strands == "both" and sequences.alphabet.two_strands
    significant = [(found.motif, found.sites) for found in result.motifs if found.significant]
    result = replace(result, spacings=preferred_spacings(sequences, significant, both_strands))
    mark = sequences.mark
    library = tuple(
        motif for motif in library if motif.alphabet.size == sequences.alphabet.size and not motif.was_found_in(mark)
    )
    if not library or (len(sequences) < MIN_SEGMENTS and len(sequences.codes) < MIN_SEGMENTS * LONGEST_PIECE):
        return result
    letters = max(SAMPLED_LETTERS, int(_SAMPLED_FRACTION * len(sequences.codes)))
    sample = _sample(sequences, letters, settings.seed)
    control = data.control and _sample(data.control, min(letters, 3 * len(sample.codes)), settings.seed)
    return replace(result, known=enriched_families(library, null_model(sample, control, settings.seed), both_strands))


def _sample(sequences: Sequences, letters: int, seed: int) -> Sequences:
    """Random sequences, or parts of long ones, that hold about so many letters."""
    if len(sequences.codes) <= letters:
        return sequences
    parts = cut(np.column_stack([sequences.offsets[:-1], sequences.offsets[1:]]), _LONGEST_PART)
    split = Sequences(("",) * len(parts), sequences.codes, np.append(0, parts[:, 1]), sequences.alphabet)
    count = -(-len(split) * letters // len(split.codes))
    return split.take(np.sort(np.random.default_rng(seed).choice(len(split), count, replace=False)))
