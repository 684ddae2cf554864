"""The motifs, sequences, settings and button of the Scan page."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from motifnest.datastore.jobs.request import Request
from motifnest.datastore.store.run import Run
from motifnest.engine.examples import EXAMPLE
from motifnest.engine.examples.sequences import EXAMPLES, GENE_LISTS
from motifnest.engine.genome.scanning import GenomeScanInput
from motifnest.engine.jobs.scan import SCAN
from motifnest.engine.jobs.sequence_inputs import motifs_from
from motifnest.engine.motifs.scan.settings import ScanSettings
from motifnest.pages.widgets.forms import settings_form
from motifnest.pages.widgets.frame import messages
from motifnest.pages.widgets.inputs import example_input, sequence_input
from motifnest.pages.widgets.inputs.chosen import Chosen, File
from motifnest.pages.widgets.inputs.genome_input import genome_input
from motifnest.pages.widgets.inputs.motif_input import DISCOVERIES, motif_input, start_from_motifs
from motifnest.pages.widgets.inputs.run_input import STORED, arrived_from, run_input
from motifnest.pages.widgets.visitor import links
from motifnest.pages.widgets.visitor.background import read_in_worker
from motifnest.pages.widgets.visitor.server import service

_KEY, _GENOME = "scan", "A whole genome"


def scan_form() -> None:
    with messages():
        if (origin := arrived_from(_KEY)) and origin.job in DISCOVERIES:
            start_from_motifs(_KEY, origin)
            st.session_state.update({f"{_KEY}_way": STORED, f"{_KEY}_run": origin.id} if origin.job == "motifs" else {})
    motifs = motif_input(_KEY)
    way = example_input.choose_way(_KEY, [*sequence_input.ways(), STORED, _GENOME])
    run = (
        run_input("The run that read them", ("motifs", "scan"), f"{_KEY}_run", "Give a file.", wait=False)
        if way == STORED
        else None
    )
    files, reading = ([], {}) if way == STORED else _files(way)
    settings = settings_form(ScanSettings, key=_KEY, start=links.linked_settings("scan"))

    # Never disabled, and with nothing that grows above it: the click that leaves a text box must count.
    pressed = st.button("Scan", type="primary")
    chosen = None
    if motifs and files and (pressed or way in sequence_input.ways()):
        chosen = sequence_input.read_chosen(_KEY, "scan", [motifs, *files], reading)
        if chosen.data.sequences:
            sequence_input.describe(chosen)
    if not pressed:
        return
    if chosen := _of_run(motifs, run) if motifs and run else chosen:
        sequence_input.mark_launched(_KEY, files)
        links.start_runs([Request("scan", chosen.data, settings, chosen.name, chosen.files, chosen.reading)])
    st.warning(
        f"There is nothing to scan {'' if motifs else 'with '}yet. Give {'sequences' if motifs else 'motifs'} above."
    )


def _files(way: str) -> tuple[list[File], dict[str, Any]]:
    """What to scan, and the keywords to read it with."""
    if way == example_input.EXAMPLES:
        name = EXAMPLE + example_input.choose_example(_KEY, {"ctcf": EXAMPLES["ctcf"]} | EXAMPLES | GENE_LISTS)
        return [File(name, "", partial(str, name))], {}
    if way == _GENOME:
        genome = genome_input(_KEY, "It is read a chunk at a time, so its size costs time but no memory.")
        mask = st.checkbox("Mask lower case", help=SCAN.keywords["mask_lower_case"].help, key=f"{_KEY}_mask")
        return [genome] if genome else [], {"whole_genome": True} | ({"mask_lower_case": True} if mask else {})
    files = sequence_input.sequence_files(_KEY, way)
    return files, sequence_input.reading_input(_KEY, "scan", files)


def _of_run(motifs: File, run: Run) -> Chosen:
    """The run's sequences and control as they were read then, with other motifs."""
    data, chosen = service().data(run), read_in_worker(motifs_from, motifs.source())
    data = replace(data, motifs=chosen) if run.job == "scan" else GenomeScanInput(chosen, data.sequences, data.control)
    reading = {name: value for name, value in run.recipe.reading.items() if name in SCAN.keywords}
    return Chosen(data, run.name, (motifs.name, run.recipe.files[-1]), reading)
