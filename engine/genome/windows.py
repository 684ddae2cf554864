"""From peaks or genes to the windows of a genome that are searched."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from motifnest.engine.formats.genes import Annotation
from motifnest.engine.formats.regions import Peaks
from motifnest.engine.genome.genome import Genome
from motifnest.engine.motifs.regions import Regions
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import counted, listed

MANY_MISPLACED = 0.05  # the fraction of regions off the genome that casts doubt on its build
_WRONG_BUILD = "The genome build may be wrong: use the one that the coordinates refer to."


@dataclass(frozen=True, eq=False)
class Windows:
    regions: Regions
    names: tuple[str, ...]  # empty where coordinates name them
    score: np.ndarray | None
    notes: tuple[str, ...]


def around_peaks(peaks: Peaks, genome: Genome, width: int | None, file: str) -> Windows:
    """A window of that width around each summit, or else around the middle. With no width, the regions as they are."""
    regions, kept, notes = on_genome(peaks.regions, genome, file)
    what = "as they are"
    if width:
        summit, room = peaks.summit[kept], genome.lengths[regions.chromosome]
        centre = np.where(summit >= 0, summit, (regions.start + regions.end) // 2)
        start = np.maximum(0, np.minimum(centre - width // 2, room - width))
        regions = replace(regions, start=start, end=np.minimum(start + width, room))
        what = f"as {width:,} bp around each one's {'summit' if (summit >= 0).any() else 'middle'}"
    taken = f"{_were_taken(len(regions), 'region')} from the genome {genome.name}, {what}."
    return Windows(regions, (), None if peaks.score is None else peaks.score[kept], (taken, *notes))


def on_genome(regions: Regions, genome: Genome, file: str) -> tuple[Regions, np.ndarray, list[str]]:
    """The regions that lie on the genome, under its chromosome names; which they are; and what to note."""
    found, respelled = genome.find(regions.chromosomes)
    chromosome, notes = found[regions.chromosome], list(respelled)
    absent = chromosome < 0
    beyond = ~absent & (regions.end > genome.lengths[chromosome])
    if absent.any():
        lacking = _listed([name for name, index in zip(regions.chromosomes, found, strict=True) if index < 0], 3)
        if absent.all():
            raise InputError(
                f"{file} names chromosomes such as {lacking}, and {genome.name} has {_listed(genome.chromosomes, 3)}. "
                + _WRONG_BUILD
            )
        notes.append(f"Left out, as the genome has no {lacking}: {absent.sum():,} of {len(regions):,} in {file}.")
    if beyond.any():
        notes.append(f"Left out, as past the end of a chromosome: {beyond.sum():,} of {len(regions):,} in {file}.")
    kept = ~(absent | beyond)
    if not kept.any():
        raise InputError(f"All of {file} lies past the ends of the chromosomes of {genome.name}. {_WRONG_BUILD}")
    notes += [_WRONG_BUILD] * bool(1 - kept.mean() > MANY_MISPLACED)
    return genome.regions(chromosome, regions.start, regions.end, regions.reverse).take(kept), kept, notes


class Promoters:
    """The window upstream of each annotated gene's start, on the gene's strand."""

    def __init__(self, annotation: Annotation, genome: Genome, width: int, file: str) -> None:
        self.annotation = annotation
        genes, kept, self._notes = on_genome(annotation.regions, genome, file)
        start = np.where(genes.reverse, genes.end, np.maximum(0, genes.start - width))
        end = np.where(genes.reverse, np.minimum(genes.end + width, genome.lengths[genes.chromosome]), genes.start)
        self.regions = replace(genes, start=start, end=end).take(start < end)
        self._genes = np.flatnonzero(kept)[start < end].tolist()
        self._rows = {gene: row for row, gene in enumerate(self._genes)}
        self._taken = f"the {width:,} bp upstream of each gene's start in {file}, from the genome {genome.name}"
        self._file = file

    def of(self, names: Sequence[str], score: np.ndarray | None, file: str) -> Windows:
        first: dict[int, int] = {}
        unknown: list[str] = []
        unplaced: list[str] = []
        ambiguous: list[str] = []
        for position, name in enumerate(names):
            genes = self.annotation.find(name)
            if rows := [self._rows[gene] for gene in genes if gene in self._rows]:
                first.setdefault(rows[0], position)
                ambiguous += [name] * (len(rows) > 1)
            else:
                (unplaced if genes else unknown).append(name)
        if not first:
            raise InputError(
                f"{file} holds no regions, and no gene of {self._file}: it has {_listed(names, 3) or 'no names'}, "
                f"where the annotation has {_listed(self.annotation.names, 3)}. Use the annotation's names or ids."
            )
        repeated = len(names) - len(first) - len(unknown) - len(unplaced)
        notes = [f"{_were_taken(len(first), 'promoter')}: {self._taken}.", *self._notes]
        notes += [f"Left out, as not in the annotation: {_listed(unknown, 50)}."] * bool(unknown)
        notes += [f"Left out, as the genome lacks their promoters: {_listed(unplaced, 50)}."] * bool(unplaced)
        notes += [f"Several genes have this name, and the first was taken: {_listed(ambiguous, 10)}."] * bool(ambiguous)
        notes += [f"Genes listed again, and taken once: {repeated:,}."] * bool(repeated)
        regions, labels = self.regions.take(list(first)), [self.annotation.names[self._genes[row]] for row in first]
        if len(set(labels)) < len(labels):
            labels = [f"{name}::{region}" for name, region in zip(labels, regions.labels(), strict=True)]
        return Windows(regions, tuple(labels), None if score is None else score[list(first.values())], tuple(notes))


def _listed(names: Sequence[str], limit: int) -> str:
    return listed(names, limit, lambda name: name[:40])


def _were_taken(count: int, noun: str) -> str:
    return f"{counted(count, noun)} {'was' if count == 1 else 'were'} taken"
