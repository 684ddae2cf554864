"""The files and report sections that every result with motifs has."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from motifnest.engine.formats.motifs.writers import WRITERS, Evidences
from motifnest.engine.formats.sites import write_bed
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import PROTEIN
from motifnest.engine.report.export import Export, as_csv
from motifnest.engine.report.logo import logo_png, logo_svg
from motifnest.engine.report.parts import Chart, Part, Table
from motifnest.engine.report.sites import MotifSites, position_figure, recovery, site_columns, site_map, site_table

_REPORTED_SITES = 25
MIN_HISTOGRAM_SITES = 30  # sites; fewer are better seen on the map


def motif_exports(motifs: Sequence[Motif], evidence: Evidences | None = None) -> list[Export]:
    """The motifs in each format that takes their alphabet."""
    return [
        Export(f"motifs.{writer.suffix}", f"Motifs ({writer.label})", partial(writer.write, motifs, evidence or {}))
        for writer in WRITERS
        if motifs and (writer.takes_protein or motifs[0].alphabet != PROTEIN)
    ]


def logo_exports(motif: Motif, stem: str) -> list[Export]:
    return [
        Export(f"{stem}.svg", f"Logo of {motif.name} (SVG)", lambda: logo_svg(motif).encode()),
        Export(f"{stem}.png", f"Logo of {motif.name} (PNG)", lambda: logo_png(motif)),
    ]


def site_exports(motifs: Sequence[MotifSites]) -> list[Export]:
    def bed() -> bytes:
        return b"".join(write_bed(each.sites, each.names, title(each.motif)) for each in motifs)

    def csv() -> bytes:
        tables = [
            {"motif": np.full(len(each.sites), title(each.motif), object)} | site_columns(each) for each in motifs
        ]
        return as_csv(pd.DataFrame({name: np.concatenate([table[name] for table in tables]) for name in tables[0]}))

    files = [("sites.bed", "Sites (BED, 0-based)", bed), ("sites.csv", "Sites (CSV, 1-based)", csv)]
    return [Export(*file, private=True) for file in files if motifs]


def site_parts(located: MotifSites) -> Iterator[Part]:
    """Where a motif's sites lie, and the first of them."""
    if not len(located.sites):
        return
    if len(located.sites) >= MIN_HISTOGRAM_SITES:
        yield Chart("", position_figure(located))
    figure, caption = site_map(located)
    yield Chart("", figure, f"{caption} {recovery(located)}")
    cut = f"The first {_REPORTED_SITES} of {len(located.sites):,} sites." * (len(located.sites) > _REPORTED_SITES)
    yield Table("", site_table(located, _REPORTED_SITES), cut)


def title(motif: Motif) -> str:
    """The name, with the accession that tells two matrices of one factor apart."""
    return f"{motif.name} {motif.accession}" if motif.accession not in ("", motif.name) else motif.name
