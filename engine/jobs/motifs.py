"""`motifnest motifs`: significant motifs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from motifnest.engine.jobs.declaration import Function, Job
from motifnest.engine.jobs.sequence_inputs import discovery_input, motifs_from, reader_for, selection_from
from motifnest.engine.jobs.sets import FILES, KEYWORDS, SETS, are_sets
from motifnest.engine.motifs.discovery.settings import DiscoverySettings

if TYPE_CHECKING:
    from motifnest.engine.formats.source import Source
    from motifnest.engine.motifs.discovery.result import Discovery, DiscoveryInput
    from motifnest.engine.report.export import Export


def _read(
    fasta: Source, control: Source | None = None, library: Source | None = None, bins: None = None, **keywords: Any
) -> DiscoveryInput:
    """With bins or further files, the job of several sets has taken over."""
    reader = reader_for([fasta], **keywords)
    selection, given = selection_from(fasta, reader), selection_from(control, reader) if control else None
    return discovery_input(selection, reader, given, motifs_from(library) if library else ())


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
    files=FILES,
    downloads=("genome",),
    keywords=KEYWORDS,
    read=_read,
    settings=DiscoverySettings,
    types=_types,
    load=_load,
    writes=("report.html", "motifs.csv", "known.csv", "spacings.csv", "sites.bed", "sites.csv", "motifs.meme"),
    exports=_exports,
    distributes=SETS.distributes,
    hands_over=lambda files, keywords: SETS.name * are_sets(files, keywords),
)
