"""A whole genome as what a scan reads, a chunk at a time."""

from collections.abc import Iterator

import numpy as np

from motifnest.engine.genome.genome import Genome
from motifnest.engine.motifs.regions import Regions
from motifnest.engine.motifs.scan.pieces import Pieces
from motifnest.engine.motifs.scan.targets import Chunk
from motifnest.engine.motifs.sequences import DNA, Sequences, Sites
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.tasks import Progress, part

CHUNK = 2**21  # letters; a chunk of many contigs holds up to twice as many
_LONGEST_CHROMOSOME = 2**31 - 1  # as a site's position has 32 bits


class GenomeTarget:
    def __init__(self, genome: Genome, widths: set[int], mask_lower_case: bool) -> None:
        self._genome, self._widths, self._mask = genome, widths, mask_lower_case
        self.alphabet, self.names, self.lengths, self.genome = DNA, genome.chromosomes, genome.lengths, genome.name
        if self.lengths.max() > _LONGEST_CHROMOSOME:
            raise InputError(f"{genome.name} has a chromosome over the limit of {_LONGEST_CHROMOSOME:,} bp. Split it.")

    def letter_counts(self, progress: Progress) -> np.ndarray:
        return np.sum([sequences.letter_counts() for _, sequences, _ in self._read(0, progress)], axis=0)

    def chunks(self, progress: Progress) -> Iterator[tuple[Chunk, Progress]]:
        """A part reads on past its end, for the windows that start in it."""
        for parts, sequences, report in self._read(max(self._widths) - 1, progress):
            pieces = Pieces.of(sequences, self._widths, own=parts.lengths)
            yield Chunk(pieces, parts.chromosome, parts.start - sequences.offsets[:-1]), report

    def words(self, sites: list[Sites]) -> list[np.ndarray]:
        """In one reading, as each costs a visit to every chromosome."""
        spans = np.concatenate([[each.sequence, each.start, each.end] for each in sites], axis=1)
        sizes = np.cumsum([(each.end - each.start).sum() for each in sites])
        words = []
        for each, codes in zip(sites, np.split(self._genome.codes(*spans), sizes[:-1]), strict=True):
            forward = codes.reshape(len(each), len(codes) // max(len(each), 1))
            words.append(np.where(each.reverse[:, None], 3 - forward[:, ::-1], forward))
        return words

    def _read(self, overlap: int, progress: Progress) -> Iterator[tuple[Regions, Sequences, Progress]]:
        counts = -(-self.lengths // CHUNK)
        chromosome = np.arange(len(counts)).repeat(counts)
        start = (np.arange(len(chromosome)) - (counts.cumsum() - counts)[chromosome]) * CHUNK
        end = np.minimum(start + CHUNK, self.lengths[chromosome])
        parts, wider = (
            self._genome.regions(chromosome, start, each, np.zeros(len(start), bool)) for each in (end, end + overlap)
        )
        before = parts.lengths.cumsum() - parts.lengths
        groups = np.split(np.arange(len(parts)), np.flatnonzero(np.diff(before // CHUNK)) + 1)
        for number, group in enumerate(groups):
            report = part(progress, number / len(groups), (number + 1) / len(groups))
            report(0.0, "Scanning")
            yield parts.take(group), self._genome.fetch(wider.take(group), ("",) * len(group), self._mask), report
