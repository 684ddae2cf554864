"""The shipped export of JASPAR CORE: the newest version of each matrix. data/README.md has its credit."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import DNA
from motifnest.engine.runtime.errors import InputError

RELEASE = "JASPAR 2026 CORE"
CREDIT = f"Known motifs are from {RELEASE} (jaspar.elixir.no), under CC BY 4.0."
GROUPS = ("vertebrates", "plants", "insects", "fungi", "nematodes", "urochordates")


@cache
def _export() -> dict[Motif, str]:
    """Each motif with its taxonomic group."""
    with np.load(Path(__file__).parent / "data" / "jaspar_core.npz") as export:
        names, accessions, groups = (export[key].astype(str).tolist() for key in ("names", "accessions", "groups"))
        counts, ends = export["counts"], export["widths"].cumsum().tolist()
    return {
        Motif(name, DNA, counts[start:end], accession): group
        for name, accession, group, start, end in zip(names, accessions, groups, [0, *ends[:-1]], ends, strict=True)
    }


def jaspar_core() -> tuple[Motif, ...]:
    return tuple(_export())


def find_in_jaspar(terms: Iterable[str]) -> tuple[Motif, ...]:
    """The motifs that each term names: a factor (CTCF), an id (MA0139.2 or MA0139), one of GROUPS, or `all`."""
    found: list[Motif] = []
    for term in terms:
        named = [
            motif
            for motif, group in _export().items()
            if term.strip().upper()
            in ("ALL", group.upper(), motif.name.upper(), motif.accession, motif.accession.partition(".")[0])
        ]
        if not named:
            raise InputError(f"{RELEASE} has no {term!r}. Name a factor, an id, all, or one of {', '.join(GROUPS)}.")
        found += named
    return tuple(dict.fromkeys(found))


def jaspar_url(motif: Motif) -> str:
    """The motif's page at JASPAR, or nothing if its accession is not one of JASPAR's."""
    is_jaspar = re.fullmatch(r"MA\d{4}\.\d+", motif.accession)
    return f"https://jaspar.elixir.no/matrix/{motif.accession}/" if is_jaspar else ""
