"""Reading, scanning, drawing and exporting, from example size to 100,000 x 200 bp."""

import tempfile
from dataclasses import replace
from pathlib import Path

import logomaker
import pandas as pd
from Bio import SeqIO
from matplotlib.figure import Figure
from streamlit.testing.v1 import AppTest

from motifnest.engine.formats.sequences import read_fasta, write_fasta
from motifnest.engine.motifs.known.jaspar import find_in_jaspar
from motifnest.engine.motifs.scan.job import scan
from motifnest.engine.motifs.scan.result import ScanInput
from motifnest.engine.motifs.simulate import planted, random_sequences
from motifnest.engine.report.logo import letter_heights, logo_svg
from motifnest.engine.report.scan import exports, motif_sites
from tests.speed.measure import cpu_seconds, print_table

(CTCF,) = find_in_jaspar(["MA0139"])


def panel(motif):
    from motifnest.pages.widgets.views import motif_panel

    if motif:
        motif_panel.show(motif, key="m", private=True)


def rerun(motif, tab="Positions"):
    app = AppTest.from_function(panel, args=(motif,), default_timeout=60)
    app.query_params["m_part"] = tab
    return cpu_seconds(app.run, 5)[0]


def steps(count, path):
    path.write_bytes(write_fasta(planted(CTCF, random_sequences(count, 200, 1), 1)))
    reading, sequences = cpu_seconds(lambda: read_fasta(path), 2)
    one, result = cpu_seconds(lambda: scan(ScanInput((CTCF,), sequences)), 2)
    hundred = find_in_jaspar(["vertebrates"])[::10][:100]
    motif = motif_sites(result, result.motifs[0])
    return {
        "Sequences": count,
        "Read s": reading,
        "Biopython s": cpu_seconds(lambda: list(SeqIO.parse(path, "fasta")), 2)[0],
        "Scan 1 motif s": one,
        "Scan 100 s": cpu_seconds(lambda: scan(ScanInput(hundred, sequences)))[0],
        "Empty rerun s": rerun(None),
        **{f"{tab} tab s": rerun(motif, tab) for tab in ("Positions", "Sites", "Matrix")},
        "All exports s": cpu_seconds(lambda: [export.build() for export in exports(result)])[0],
    }


def logos():
    def plain_logomaker():
        figure = Figure()
        logomaker.Logo(pd.DataFrame(letter_heights(CTCF), columns=list("ACGT")), ax=figure.add_subplot())
        with tempfile.TemporaryFile() as file:
            figure.savefig(file, format="svg")

    unseen = (replace(CTCF, counts=CTCF.counts + extra) for extra in range(1, 9))
    ours = cpu_seconds(lambda: logo_svg(next(unseen)), 3)[0]
    return {"A new logo s": ours, "logomaker.Logo s": cpu_seconds(plain_logomaker, 3)[0]}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table([steps(count, Path(folder) / "input.fasta") for count in (100, 10_000, 100_000)])
    print_table([logos()])
