"""Finding a genome: a file, one that the host provides, one that was downloaded, or the yeast that ships."""

import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from motifnest.engine.formats.genomes.files import UPLOAD_LIMIT, version_of
from motifnest.engine.formats.pipes import is_pipe
from motifnest.engine.formats.source import Source, Upload, name_of, read_blocks, read_bytes
from motifnest.engine.genome.genome import SHIPPED, Genome
from motifnest.engine.genome.organisms import organism_of
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.home import home

_GENOME = re.compile(r"(.+?)\.(2bit|fa|fasta|fna)(\.b?gz)?", re.IGNORECASE)
_ANNOTATION = re.compile(r"(.+?)\.(gff3?|gtf)(\.gz)?", re.IGNORECASE)


def download_folder() -> Path:
    return home() / "downloads" / "genomes"


def named_genomes() -> dict[str, Path]:
    """The genomes that a name is enough for. Those in the folder MOTIFNEST_GENOMES hide others of their name."""
    return _named(_GENOME)


def named_annotations() -> dict[str, Path]:
    """The annotations that lie beside named genomes, under the same names."""
    genomes = named_genomes()
    return {name: path for name, path in _named(_ANNOTATION).items() if path.parent == genomes.get(name, path).parent}


def open_genome(source: Source | Genome) -> Genome:
    """Open a genome, and return a `Genome` that reads its regions on demand.

    `source` is a FASTA file (plain, gzip or bgzip) or a 2bit file, or else a name: `yeast`, a genome in the folder
    MOTIFNEST_GENOMES, or a UCSC genome that has been downloaded.
    """
    genome = source if isinstance(source, Genome) else _reference(source)
    _check(genome)
    return replace(genome, organism=organism_of(genome.name, genome.chromosomes, genome.lengths))


def _named(pattern: re.Pattern[str]) -> dict[str, Path]:
    folders = [SHIPPED, download_folder(), *map(Path, filter(None, [os.environ.get("MOTIFNEST_GENOMES")]))]
    files = (file for folder in folders for file in sorted(folder.glob("*"), reverse=True))
    return {match[1]: file for file in files if (match := pattern.fullmatch(file.name))}


def _reference(source: Source) -> Genome:
    if isinstance(source, Upload):
        for _ in read_blocks(source, UPLOAD_LIMIT):  # which holds it to the server's limit
            pass
        return Genome(source.name, content=source.content)
    if is_pipe(source):
        return Genome(name_of(source), content=read_bytes(source, UPLOAD_LIMIT))
    if (path := Path(source)).is_file():
        return Genome(path.name, str(path.resolve()), version_of(path))
    named = named_genomes()
    if (name := str(source)) not in named:
        raise InputError(
            f"There is no genome {name}. Give a FASTA or 2bit file, or one of {', '.join(named)}. "
            "The command and the dashboard also download UCSC's genomes, such as hg38."
        )
    if (path := named[name]).parent == SHIPPED:
        return Genome(name, path.name)
    return Genome(name, str(path.resolve()), version_of(path))


def _check(genome: Genome) -> None:
    if not genome.lengths.any():
        raise InputError(f"{genome.name} holds no sequence. Give a genome as FASTA or 2bit.")
    if len(set(genome.chromosomes)) < len(genome.chromosomes):
        name = Counter(genome.chromosomes).most_common(1)[0][0]
        raise InputError(f"{genome.name} has two sequences named {name[:40]!r}. Give each chromosome its own name.")
    longest = genome.lengths.argmax()
    starts = np.linspace(0, genome.lengths[longest] - 1, 20).astype(np.int64)
    ends = np.minimum(starts + 200, genome.lengths[longest])
    codes = genome.codes(np.full(len(starts), longest), starts, ends)
    # A gap is one long run of unknown letters, while a protein has them everywhere.
    if np.count_nonzero(np.diff(codes == 4)) > len(codes) / 4:
        raise InputError(f"{genome.name} is not DNA. Give a genome as FASTA or 2bit.")
