"""`motifnest scan`: the sites of given motifs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from motifnest.engine.jobs.declaration import Function, Job
from motifnest.engine.jobs.sequence_inputs import CONTROL, FASTA, MASK, motifs_from, sequences_from
from motifnest.engine.motifs.scan.settings import ScanSettings

if TYPE_CHECKING:
    from motifnest.engine.formats.source import Source
    from motifnest.engine.motifs.scan.result import Scan, ScanInput
    from motifnest.engine.report.export import Export


def _read(motifs: Source, fasta: Source, control: Source | None = None, mask_lower_case: bool = False) -> ScanInput:
    from motifnest.engine.motifs.scan.result import ScanInput

    return ScanInput(
        motifs_from(motifs),
        sequences_from(fasta, mask_lower_case),
        sequences_from(control, mask_lower_case) if control else None,
    )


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
    keywords=CONTROL | MASK,
    read=_read,
    settings=ScanSettings,
    types=_types,
    load=_load,
    exports=_exports,
)
