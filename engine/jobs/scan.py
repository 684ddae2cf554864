"""`motifnest scan`: the sites of given motifs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from motifnest.engine.jobs.declaration import Function, Job
from motifnest.engine.jobs.sequence_inputs import CONTROL, FASTA, MASK, REGIONS, motifs_from, with_control
from motifnest.engine.motifs.scan.settings import ScanSettings

if TYPE_CHECKING:
    from motifnest.engine.formats.source import Source
    from motifnest.engine.motifs.scan.result import Scan, ScanInput
    from motifnest.engine.report.export import Export


def _read(motifs: Source, fasta: Source, **keywords: Any) -> ScanInput:
    from motifnest.engine.motifs.scan.result import ScanInput

    return ScanInput(motifs_from(motifs), *with_control(fasta, merge=True, **keywords))


def _types() -> tuple[type[ScanInput], type[Scan]]:
    from motifnest.engine.motifs.scan.result import Scan, ScanInput

    return ScanInput, Scan


def _load() -> Function[ScanInput, ScanSettings, Scan]:
    from motifnest.engine.motifs.scan.job import scan

    return scan


def _exports(result: Scan) -> list[Export]:
    from motifnest.engine.report.scan import exports

    return exports(result)


SCAN = Job(
    name="scan",
    title="Motif scan",
    summary="Find the sites of given motifs, and test their enrichment.",
    files={"MOTIFS": "A MEME, JASPAR, TRANSFAC or HOMER file; jaspar for JASPAR CORE; or jaspar:CTCF,REST."} | FASTA,
    downloads=("genome",),
    keywords=REGIONS | CONTROL | MASK,
    read=_read,
    settings=ScanSettings,
    types=_types,
    load=_load,
    exports=_exports,
)
