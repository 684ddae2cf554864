"""Writing motifs in the MEME, JASPAR, TRANSFAC and HOMER formats."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.scan.matrix import score_matrix
from motifnest.engine.motifs.sequences import DNA, PROTEIN

_HOMER_FLOOR = 0.001  # HOMER takes logarithms with no pseudocount, so its own files hold nothing smaller
_HOMER_P_VALUE = 1e-4


def write_meme(motifs: Sequence[Motif]) -> bytes:
    """The minimal format. The motifs share one alphabet."""
    alphabet = motifs[0].alphabet if motifs else DNA
    lines = ["MEME version 4", "", f"ALPHABET= {alphabet.letters}", ""]
    lines += ["strands: + -" if alphabet.two_strands else "strands: +", "", "Background letter frequencies"]
    lines += [" ".join(f"{letter} {1 / alphabet.size}" for letter in alphabet.letters), ""]
    for motif in motifs:
        sites = max(1, round(motif.counts.sum() / motif.width))
        lines += [f"MOTIF {_word(motif.accession)} {_word(motif.name)}".replace("  ", " ")]
        lines += [f"letter-probability matrix: alength= {alphabet.size} w= {motif.width} nsites= {sites} E= 0"]
        lines += [" ".join(f"{frequency:.6f}" for frequency in row) for row in motif.probabilities.tolist()] + [""]
    return _file(lines)


def write_jaspar(motifs: Sequence[Motif]) -> bytes:
    lines = []
    for motif in motifs:
        lines += [f">{_word(motif.accession)} {_word(motif.name)}" if motif.accession else f">{_word(motif.name)}"]
        lines += [f"{letter} [ {_counts(row)} ]" for letter, row in zip(DNA.letters, motif.counts.T, strict=True)]
    return _file(lines)


def write_transfac(motifs: Sequence[Motif]) -> bytes:
    lines = []
    for motif in motifs:
        spelled = motif if motif.alphabet == PROTEIN else replace(motif, alphabet=DNA)
        lines += [f"AC  {_word(motif.accession)}", "XX"] if motif.accession else []
        lines += [f"ID  {_word(motif.name)}", "XX"]
        lines += ["P0  " + " ".join(f"{letter:>6}" for letter in spelled.alphabet.letters)]
        for position, (row, letter) in enumerate(zip(motif.counts, spelled.consensus, strict=True), 1):
            lines += [f"{position:02}  {_counts(row)}      {letter}"]
        lines += ["XX", "//"]
    return _file(lines)


def write_homer(motifs: Sequence[Motif]) -> bytes:
    """Each header's detection threshold is the natural log odds of a site p-value of 1e-4, or of the best site."""
    lines = []
    for motif in motifs:
        floored = replace(motif, alphabet=DNA, counts=np.maximum(motif.probabilities, _HOMER_FLOOR))
        matrix = score_matrix(floored, np.full(DNA.size, 1 / DNA.size), pseudocount=0)
        # Rounding may have raised each column by half a step, which would leave the best site just short.
        deficit = max(matrix.allowed(_HOMER_P_VALUE), motif.width / 2 + 1)
        threshold = (matrix.best - deficit * matrix.step) * math.log(2)
        name = f"{motif.name}/{motif.accession}" if motif.accession else motif.name
        lines += [f">{floored.consensus}\t{_word(name)}\t{threshold:.6f}"]
        lines += ["\t".join(f"{frequency:.6f}" for frequency in row) for row in floored.probabilities.tolist()]
    return _file(lines)


@dataclass(frozen=True)
class Writer:
    label: str
    suffix: str
    write: Callable[[Sequence[Motif]], bytes]
    takes_protein: bool


WRITERS = (
    Writer("MEME", "meme", write_meme, takes_protein=True),
    Writer("JASPAR", "jaspar", write_jaspar, takes_protein=False),
    Writer("TRANSFAC", "transfac", write_transfac, takes_protein=True),
    Writer("HOMER", "homer", write_homer, takes_protein=False),
)


def _word(name: str) -> str:
    return "_".join(name.split())


def _counts(row: np.ndarray) -> str:
    return " ".join(f"{count:.4f}".rstrip("0").rstrip(".").rjust(6) for count in row.tolist())


def _file(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
