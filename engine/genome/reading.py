"""Sets of sequences with their controls, from FASTA files, peak files or gene lists."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from motifnest.engine.formats.genes import read_annotation, read_gene_list
from motifnest.engine.formats.kinds import expecting
from motifnest.engine.formats.regions import holds_regions, read_regions
from motifnest.engine.formats.sequence_records import holds_sequences
from motifnest.engine.formats.sequences import SIZE_LIMIT, read_fasta
from motifnest.engine.formats.source import MEGABYTE, Source, first_bytes, name_of
from motifnest.engine.genome.catalogue import named_annotations
from motifnest.engine.genome.genome import Genome
from motifnest.engine.genome.overlaps import each_base_once, merged_by_strand
from motifnest.engine.genome.windows import Promoters, Windows, around_peaks
from motifnest.engine.motifs.regions import Regions
from motifnest.engine.motifs.sequences import DNA, PROTEIN, RNA, Sequences, mark_of
from motifnest.engine.runtime.errors import InputError

PEAK_WINDOW, PROMOTER_WINDOW = 200, 500
WINDOWS = (10, 100_000)
_NEED_A_GENOME = {
    "genes": re.compile(r"^[A-Za-z]{1,8}\d[\w.-]{0,18}\s*$", re.MULTILINE),
    "regions": re.compile(r"^\S+:[\d,]+-\d", re.MULTILINE),
}


@dataclass(frozen=True, eq=False)
class Selection:
    """The sequences of one file."""

    sequences: Sequences
    score: np.ndarray | None = None
    covered: Regions | None = None  # the parts of the reader's genome that the file names, which no control may use
    are_promoters: bool = False


@dataclass(frozen=True, kw_only=True)
class Reader:
    """How the files of one run become sequences."""

    genome: Genome | None = None
    annotation: Source | None = None
    window: int | None = None
    whole_regions: bool = False
    mask_lower_case: bool = False
    alphabet: str = ""
    merge: bool = False  # whether overlapping regions are joined, which loses no site, or masked, which keeps centres

    def __post_init__(self) -> None:
        if not self.genome and (self.annotation or self.window is not None or self.whole_regions):
            raise InputError("A window or an annotation applies to peaks or genes in a genome. Give the genome too.")
        if self.window is not None and self.whole_regions:
            raise InputError("Give either a window or whole regions, not both.")
        if self.window is not None and not WINDOWS[0] <= self.window <= WINDOWS[1]:
            raise InputError(f"The window must be from {WINDOWS[0]} to {WINDOWS[1]:,} bp, not {self.window}.")
        if self.genome and self.alphabet.lower() not in ("", "dna", "rna"):
            raise InputError(f"A genome gives dna or rna, not {self.alphabet}.")

    def read(self, source: Source) -> Selection:
        opening = _opening(source)
        if self.genome is None and not holds_sequences(opening):
            for kind, pattern in _NEED_A_GENOME.items():
                if 2 * len(pattern.findall(opening)) > len(opening.split()):
                    raise InputError(f"{name_of(source)} seems to list {kind}, not sequences. Give their genome too.")
        if self.genome is None or holds_sequences(opening):
            return self.of_sequences(read_fasta(source, self.mask_lower_case, self.alphabet))
        with expecting(source, "regions"):
            return self._of_peaks_or_genes(self.genome, source, opening)

    def _of_peaks_or_genes(self, genome: Genome, source: Source, opening: str) -> Selection:
        if holds_regions(opening) and not self._lists_genes(opening):
            width = None if self.whole_regions else self.window or PEAK_WINDOW
            return self._of_windows(genome, around_peaks(read_regions(source), genome, width, name_of(source)))
        if self._promoters is None:
            raise InputError(
                f"{name_of(source)} holds neither sequences nor regions. If it lists genes, give an annotation too."
            )
        names, score = read_gene_list(source, self._promoters.annotation.find)
        windows = self._promoters.of(names, score, name_of(source))
        return replace(self._of_windows(genome, windows), are_promoters=True)

    def of_sequences(self, sequences: Sequences) -> Selection:
        """Sequences that came as letters. Where their headers give coordinates in the genome, those are used."""
        covered = None
        sequences = replace(sequences, regions=Regions.from_headers(sequences.names, sequences.lengths))
        if self.genome:
            if sequences.alphabet == PROTEIN:
                raise InputError("These sequences are protein, so a genome cannot give their control. Leave it out.")
            covered = _verified(sequences, self.genome)
            notes = ("The window applies to peaks and genes, so these sequences were read whole.",) * bool(self.window)
            if sequences.regions and not covered:
                notes += (f"The coordinates in the headers are not those of {self.genome.name}.",)
            sequences = replace(sequences, regions=covered or sequences.regions, notes=sequences.notes + notes)
        once = sequences if self.merge else each_base_once(sequences, None, drop=False)[0]
        return Selection(replace(once, origin=sequences.mark), None, covered)

    def control(self, selection: Selection, given: Selection | None) -> Sequences | None:
        """The matching part of a given control, or else a control from the genome, if there is one."""
        if not (given or self.genome):
            return None
        from motifnest.engine.genome.controls import genomic_control, matched_part, promoter_control

        sequences = selection.sequences
        if given:
            offered = replace(given.sequences, notes=tuple(f"Control: {note}" for note in given.sequences.notes))
            return matched_part(sequences, offered, self.genome if selection.covered and given.covered else None)
        assert self.genome
        if selection.are_promoters and self._promoters and selection.covered:
            found = promoter_control(sequences, self.genome, self._promoters.regions, selection.covered)
        else:
            placed = sequences if selection.covered else replace(sequences, regions=None)
            found = genomic_control(placed, self.genome, selection.covered)
        if found is None or not self.mask_lower_case or not found.regions:
            return found
        return replace(found, codes=self.genome.fetch(found.regions, found.names, mask_lower_case=True).codes)

    @cached_property
    def _promoters(self) -> Promoters | None:
        if not self.genome:
            return None
        source = self.annotation or (named_annotations().get(self.genome.name) if self.genome.path else None)
        width = self.window or PROMOTER_WINDOW
        return Promoters(read_annotation(source), self.genome, width, name_of(source)) if source else None

    def _lists_genes(self, opening: str) -> bool:
        """Whether a table with whole numbers, such as read counts, names no chromosome and could be of genes."""
        words = re.findall(r"[^\s,;:\"]+", opening[:10_000])
        if self.genome is None or (self.genome.find([word for word in words if not word.isdecimal()])[0] >= 0).any():
            return False
        firsts = re.findall(r'^"?([^\s,;"]+)', opening[:10_000], re.MULTILINE)
        if (self.genome.find(firsts)[0] >= 0).any() or self._promoters is None:
            return False
        return any(map(self._promoters.annotation.find, firsts))

    def _of_windows(self, genome: Genome, windows: Windows) -> Selection:
        alphabet = RNA if self.alphabet.lower() == "rna" else DNA
        regions, names, notes = windows.regions, windows.names, windows.notes
        if regions.lengths.sum() > SIZE_LIMIT:
            raise InputError(
                f"The regions hold {regions.lengths.sum() // MEGABYTE:,} Mb, over the limit of "
                f"{SIZE_LIMIT // MEGABYTE:,}. Use fewer regions, or a smaller window."
            )
        if self.merge and len(union := merged_by_strand(regions, alphabet.two_strands)) < len(regions):
            notes += (f"Overlapping regions count once: the {len(regions):,} were merged into {len(union):,}.",)
            own = dict(zip(regions.labels(), names, strict=False))
            regions, names = union, tuple(own.get(label, label) for label in union.labels())
        sequences = replace(genome.fetch(regions, names, self.mask_lower_case), alphabet=alphabet, notes=notes)
        if unknown := np.count_nonzero(sequences.codes == alphabet.size):
            kind = "Unknown or lower-case" if self.mask_lower_case else "Unknown"
            if unknown == len(sequences.codes):
                raise InputError(f"The regions hold only {kind.lower()} letters. The genome build may be wrong.")
            sequences = replace(sequences, notes=(*notes, f"{kind} letters: {unknown:,}. No site covers one."))
        origin = mark_of(windows.regions.start)
        if self.merge:
            return Selection(replace(sequences, origin=origin), None, regions)
        sequences, kept = each_base_once(sequences, windows.score, drop=True)
        score = None if windows.score is None else windows.score[kept]
        return Selection(replace(sequences, origin=origin), score, regions)


def may_list_genes(source: Source) -> bool:
    """Whether a file holds neither sequences nor regions."""
    return not (holds_sequences(opening := _opening(source)) or holds_regions(opening))


def _opening(source: Source) -> str:
    """The ASCII letters of a file's first lines, whatever its encoding: enough to tell its kind."""
    return "\n".join(first_bytes(source).decode("ascii", "ignore").splitlines()[:200])


def _verified(sequences: Sequences, genome: Genome) -> Regions | None:
    """The headers' regions on the genome's chromosomes, if the genome has these sequences there."""
    if (regions := sequences.regions) is None:
        return None
    chromosome = genome.find(regions.chromosomes)[0][regions.chromosome]
    if (chromosome < 0).any():
        return None
    placed = replace(genome.regions(chromosome, regions.start, regions.end, regions.reverse), genome="")
    sample = np.arange(min(len(sequences), 100))
    own, found = sequences.take(sample).codes, genome.fetch(placed.take(sample)).codes
    return placed if np.mean((own == found) | (own == sequences.alphabet.size)) > 0.9 else None
