"""The sequences and motifs that several jobs read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from motifnest.engine.examples import is_example, load_example
from motifnest.engine.jobs.declaration import Keyword

if TYPE_CHECKING:
    from motifnest.engine.formats.source import Source
    from motifnest.engine.motifs.motif import Motif
    from motifnest.engine.motifs.sequences import Sequences

JASPAR = "jaspar"  # a motif file of this name is the shipped JASPAR CORE, and jaspar:CTCF,REST a part of it

FASTA = {"FASTA": "The sequences, or a built-in example such as example:crp."}
MASK = {"mask_lower_case": Keyword("switch", "Read lower-case letters as unknown, for repeat-masked files.")}
CONTROL = {"control": Keyword("file", "Sequences to compare with. By default they are made from the data.")}


def sequences_from(source: Source, mask_lower_case: bool = False) -> Sequences:
    from motifnest.engine.examples.sequences import EXAMPLES
    from motifnest.engine.formats.sequences import read_fasta

    if is_example(source):
        return load_example(source, EXAMPLES)
    return read_fasta(source, mask_lower_case=mask_lower_case)


def motifs_from(source: Source) -> tuple[Motif, ...]:
    from motifnest.engine.formats.motifs.readers import read_motifs
    from motifnest.engine.motifs.known.jaspar import find_in_jaspar

    if isinstance(source, str) and source.partition(":")[0] == JASPAR:
        return find_in_jaspar((source.partition(":")[2] or "all").split(","))
    return read_motifs(source)
