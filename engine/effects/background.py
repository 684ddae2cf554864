"""What a genome holds by chance: its composition, and SNPs at random positions."""

import numpy as np

from motifnest.engine.effects.alleles import Alleles
from motifnest.engine.genome.genome import Genome
from motifnest.engine.motifs.sequences import DNA

DECOYS = 10_000
_CHROMOSOME = 100_000  # bp; a shorter sequence may be a peak or a variant's flanks, and so no sample of a genome
_SAMPLES, _SAMPLE_LENGTH = 1000, 1000  # the windows that give a genome's composition
_PRIOR_LETTERS = 1000  # spread evenly, so that a short genome cannot make its composition extreme


def gc_fraction(genome: Genome) -> float:
    """From evenly spaced windows, and rounded, so that a variant's score does not depend on the other variants."""
    ends = genome.lengths.cumsum()
    step = max(int(ends[-1]) // _SAMPLES, _SAMPLE_LENGTH)
    firsts = np.arange(0, ends[-1], step)
    chromosomes = ends.searchsorted(firsts, "right")
    starts = firsts - (ends - genome.lengths)[chromosomes]
    a, c, g, t = np.bincount(genome.codes(chromosomes, starts, starts + _SAMPLE_LENGTH), minlength=5)[:4].tolist()
    return round((c + g + _PRIOR_LETTERS / 2) / (a + c + g + t + _PRIOR_LETTERS), 2)


def decoys(genome: Genome, width: int) -> Alleles:
    """Random SNPs with flanks for motifs of up to `width` positions. They are the same in every run on a genome."""
    random, ends = np.random.default_rng(0), np.where(genome.lengths >= _CHROMOSOME, genome.lengths, 0).cumsum()
    offsets = np.sort(random.integers(ends[-1], size=DECOYS)) if ends[-1] else np.empty(0, np.int64)
    chromosomes = ends.searchsorted(offsets, "right")
    positions = offsets - ends[chromosomes] + genome.lengths[chromosomes]
    letters = genome.codes(chromosomes, positions - width + 1, positions + width).reshape(-1, 2 * width - 1)
    letters = letters[letters[:, width - 1] < DNA.size]
    ref = letters[:, width - 1]
    codes = np.column_stack([ref, ref ^ random.integers(1, 4, len(ref), np.uint8)]).ravel()
    return Alleles(np.stack([letters[:, : width - 1], letters[:, width:]], axis=1), codes, np.arange(len(codes) + 1))
