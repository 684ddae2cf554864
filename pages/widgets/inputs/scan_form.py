"""The motifs, sequences, settings and button of the Scan page."""

from dataclasses import replace
from typing import Any

import streamlit as st

from motifnest.datastore.jobs.request import Request
from motifnest.datastore.store.run import Run
from motifnest.engine.examples import EXAMPLE
from motifnest.engine.examples.sequences import EXAMPLES, GENE_LISTS
from motifnest.engine.genome.catalogue import named_genomes
from motifnest.engine.genome.scanning import GenomeScanInput
from motifnest.engine.jobs.scan import SCAN
from motifnest.engine.jobs.sequence_inputs import motifs_from
from motifnest.pages.widgets.frame import messages
from motifnest.pages.widgets.inputs import file_input, sequence_input
from motifnest.pages.widgets.inputs.chosen import Chosen, File
from motifnest.pages.widgets.inputs.data_set import DataSet, choose_data, launch_button
from motifnest.pages.widgets.inputs.genome_input import genome_input
from motifnest.pages.widgets.inputs.motif_input import DISCOVERIES, motif_input, start_from_motifs
from motifnest.pages.widgets.inputs.run_input import STORED, arrived_from, run_input
from motifnest.pages.widgets.visitor import links
from motifnest.pages.widgets.visitor.background import read_in_worker
from motifnest.pages.widgets.visitor.server import service

_KEY, _GENOME = "scan", "A whole genome"


def scan_form() -> None:
    with messages():
        if (origin := arrived_from()) and origin.job in DISCOVERIES:
            _start_from(origin)
    examples = {"ctcf": EXAMPLES["ctcf"]} | EXAMPLES | GENE_LISTS
    data = choose_data(_KEY, ["scan"], [*file_input.ways(), STORED, _GENOME], examples)
    run, files, reading = None, list[File](), dict[str, Any]()
    if data.way == STORED:
        run = run_input("The sequences of", ("motifs", "scan"), f"{_KEY}_run", "Give a file.", wait=False)
    elif not data.run:
        files, reading = _files(data)
    genome = files[0] if files and data.way == _GENOME else reading.get("genome")
    motifs = None if data.run else motif_input(_KEY, genome)
    settings = data.settings("scan")

    pressed, chosen = launch_button("Scan", settings), None
    if motifs and files and (pressed or data.way in file_input.ways()):
        chosen = sequence_input.read_chosen(_KEY, "scan", [motifs, *files], reading)
        if chosen.data.sequences:
            sequence_input.describe(chosen)
    if not pressed:
        return
    if chosen := _of_run(motifs, run) if motifs and run else chosen or data.stored():
        if data.way in file_input.ways():
            sequence_input.mark_launched(_KEY, files, reading)
        links.start_runs([Request("scan", chosen.data, settings, chosen.name, chosen.files, chosen.reading)])
    st.warning(
        f"There is nothing to scan {'' if motifs else 'with '}yet. Give {'sequences' if motifs else 'motifs'} above."
    )


def _start_from(run: Run) -> None:
    """A run's motifs go with its own sequences, or those of several sets with their genome."""
    start_from_motifs(_KEY, run)
    if run.job == "motifs":
        st.session_state.update({f"{_KEY}_way": STORED, f"{_KEY}_run": run.id})
    elif (genome := run.recipe.reading.get("genome")) in named_genomes():
        st.session_state.update({f"{_KEY}_way": _GENOME, f"{_KEY}_genome": genome})
    else:
        st.session_state[f"{_KEY}_way"] = file_input.UPLOAD


def _files(data: DataSet) -> tuple[list[File], dict[str, Any]]:
    """What to scan, and the keywords to read it with."""
    if data.example:
        return [File(EXAMPLE + data.example, "", lambda: EXAMPLE + data.example)], {}
    if data.way == _GENOME:
        genome = genome_input(_KEY, "It is read a chunk at a time, so its size costs time but no memory.")
        help = SCAN.keywords["mask_lower_case"].help
        mask = st.checkbox("Mask lower case", help=help, key=f"{_KEY}_mask", persist_state="session")
        return [genome] if genome else [], {"whole_genome": True} | ({"mask_lower_case": True} if mask else {})
    files = sequence_input.sequence_files(_KEY, data.way)
    return files, sequence_input.reading_input(_KEY, "scan", files)


def _of_run(motifs: File, run: Run) -> Chosen:
    """The run's sequences and control as they were read then, with other motifs."""
    data, chosen = service().data(run), read_in_worker(motifs_from, motifs.source())
    data = replace(data, motifs=chosen) if run.job == "scan" else GenomeScanInput(chosen, data.sequences, data.control)
    reading = {name: value for name, value in run.recipe.reading.items() if name in SCAN.keywords}
    if run.job == "motifs" and data.sequences and data.sequences.regions:
        reading["mask_overlaps"] = True
    return Chosen(data, run.name, (motifs.name, run.recipe.files[-1]), reading)
