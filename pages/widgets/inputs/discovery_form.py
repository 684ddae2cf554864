"""The data, settings and button of the Motif discovery page."""

import streamlit as st

from motifnest.datastore.jobs.request import Request
from motifnest.engine.examples import EXAMPLE
from motifnest.engine.examples.sequences import EXAMPLES, GENE_LISTS, SEVERAL
from motifnest.engine.jobs.front import FRONT
from motifnest.engine.jobs.motifs import are_sets
from motifnest.engine.motifs.front.result import FrontInput
from motifnest.engine.runtime.settings import Settings
from motifnest.pages.widgets.frame import messages
from motifnest.pages.widgets.inputs import file_input, sequence_input
from motifnest.pages.widgets.inputs.chosen import Chosen, File
from motifnest.pages.widgets.inputs.data_set import DataSet, choose_data, launch_button
from motifnest.pages.widgets.visitor import links

_KEY = "motifs"


def discovery_form() -> None:
    data = choose_data(_KEY, ("motifs", "sets"), file_input.ways(), EXAMPLES | GENE_LISTS | SEVERAL)
    files, reading = list[File](), None
    if data.own:
        files = sequence_input.sequence_files(_KEY, data.way, several=True)
        with messages():
            reading = sequence_input.reading_input(_KEY, "motifs", files)
    several = data.run.job == "sets" if data.run else are_sets(files or [EXAMPLE + data.example], reading or {})
    jobs = ["sets"] if several else ["motifs", "front"]
    settings = _settings(data, jobs)

    pressed, chosen = launch_button("Find motifs", *settings.values()), None
    if files and reading is not None:
        chosen = sequence_input.read_chosen(_KEY, "motifs", files, reading)
        sequence_input.describe(chosen)
    if not pressed or len(settings) < len(jobs):
        return
    if data.example or chosen or data.run:
        st.session_state["tab"] = "Significant motifs"
    if data.example:
        links.open_example(data.example, settings)
    elif chosen := chosen or data.stored():
        if files and reading is not None:
            sequence_input.mark_launched(_KEY, files, reading)
        links.start_runs([_request(job, chosen, each) for job, each in settings.items()])
    elif not files:
        st.warning("There is nothing to search yet. Give sequences, peaks or genes above.")


def _settings(data: DataSet, jobs: list[str]) -> dict[str, Settings]:
    """The settings of each job whose form is valid."""
    fold, chosen = st.expander("Settings"), {}
    titles = ["For the Pareto front" if job == "front" else "For significant motifs" for job in jobs]
    for tab, job in zip(fold.tabs(titles), jobs, strict=True):
        with messages(), tab:
            chosen[job] = data.settings(job)
    return chosen


def _request(job: str, chosen: Chosen, settings: Settings) -> Request:
    if job != "front":
        return Request(job, chosen.data, settings, chosen.name, chosen.files, chosen.reading)
    sequences = FrontInput.of(chosen.data.sequences, chosen.data.control)
    reading = {name: value for name, value in chosen.reading.items() if name in FRONT.keywords}
    return Request(job, sequences, settings, chosen.name, chosen.files, reading)
