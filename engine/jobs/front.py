"""`motifnest front`: the Pareto front of motifs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from motifnest.engine.jobs.declaration import Function, Job
from motifnest.engine.jobs.sequence_inputs import FASTA, MASK, REGIONS, sequences_from
from motifnest.engine.motifs.front.settings import FrontSettings

if TYPE_CHECKING:
    from motifnest.engine.motifs.front.result import Front
    from motifnest.engine.motifs.sequences import Sequences
    from motifnest.engine.report.export import Export


def _types() -> tuple[type[Sequences], type[Front]]:
    from motifnest.engine.motifs.front.result import Front
    from motifnest.engine.motifs.sequences import Sequences

    return Sequences, Front


def _load() -> Function[Sequences, FrontSettings, Front]:
    from motifnest.engine.motifs.front.job import find_front

    return find_front


def _exports(result: Front) -> list[Export]:
    from motifnest.engine.report.front import exports

    return exports(result)


FRONT = Job(
    name="front",
    title="Pareto front",
    summary="Find the Pareto front of motif width, support and similarity.",
    files=FASTA,
    downloads=("genome",),
    keywords=REGIONS | MASK,
    read=sequences_from,
    settings=FrontSettings,
    types=_types,
    load=_load,
    writes=("report.html", "front.csv", "front.svg", "front.png", "sites.bed", "sites.csv", "motifs.meme"),
    exports=_exports,
)
