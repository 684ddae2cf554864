"""`motifnest motifs`: significant motifs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from motifnest.engine.jobs.declaration import Function, Job, Keyword
from motifnest.engine.jobs.sequence_inputs import CONTROL, FASTA, MASK, motifs_from, sequences_from
from motifnest.engine.motifs.discovery.settings import DiscoverySettings

if TYPE_CHECKING:
    from motifnest.engine.formats.source import Source
    from motifnest.engine.motifs.discovery.result import Discovery, DiscoveryInput
    from motifnest.engine.report.export import Export


def _read(
    fasta: Source, control: Source | None = None, library: Source | None = None, mask_lower_case: bool = False
) -> DiscoveryInput:
    from motifnest.engine.motifs.discovery.result import DiscoveryInput

    return DiscoveryInput(
        sequences_from(fasta, mask_lower_case),
        sequences_from(control, mask_lower_case) if control else None,
        motifs_from(library) if library else (),
    )


def _types() -> tuple[type[DiscoveryInput], type[Discovery]]:
    from motifnest.engine.motifs.discovery.result import Discovery, DiscoveryInput

    return DiscoveryInput, Discovery


def _load() -> Function[DiscoveryInput, DiscoverySettings, Discovery]:
    from motifnest.engine.motifs.discovery.job import find_motifs

    return find_motifs


def _exports(result: Discovery) -> list[Export]:
    from motifnest.engine.report.discovery import exports

    return exports(result)


MOTIFS = Job(
    name="motifs",
    title="Significant motifs",
    summary="Find the significant motifs in sequences.",
    files=FASTA,
    keywords=CONTROL | {"library": Keyword("file", "Known motifs to match against, in place of JASPAR CORE.")} | MASK,
    read=_read,
    settings=DiscoverySettings,
    types=_types,
    load=_load,
    exports=_exports,
)
