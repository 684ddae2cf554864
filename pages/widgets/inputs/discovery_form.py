"""The data, settings and button of the Motif discovery page."""

from dataclasses import replace
from typing import Any

import streamlit as st

from motifnest.datastore.jobs.request import Request
from motifnest.engine.examples import EXAMPLE
from motifnest.engine.examples.sequences import EXAMPLES, GENE_LISTS, SEVERAL
from motifnest.engine.jobs.front import FRONT
from motifnest.engine.jobs.sets import are_sets
from motifnest.engine.motifs.discovery.settings import DiscoverySettings
from motifnest.engine.motifs.front.settings import FrontSettings
from motifnest.engine.runtime.settings import Settings
from motifnest.pages.widgets.forms import settings_form
from motifnest.pages.widgets.frame import messages
from motifnest.pages.widgets.inputs import example_input, sequence_input
from motifnest.pages.widgets.inputs.chosen import Chosen, File
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor import links
from motifnest.pages.widgets.visitor.identity import current_visitor
from motifnest.pages.widgets.visitor.server import service

_KEY = "motifs"


def discovery_form(linked: str) -> None:
    """`linked` is the job whose run the address may name."""
    if "sets" in st.query_params:
        st.session_state.setdefault(f"{_KEY}_way", sequence_input.UPLOAD)
    way = example_input.choose_way(_KEY, sequence_input.ways())
    example, chosen, files, reading = "", None, list[File](), None
    if way == example_input.EXAMPLES:
        example = example_input.choose_example(_KEY, EXAMPLES | GENE_LISTS | SEVERAL)
    else:
        files = sequence_input.sequence_files(_KEY, way, several=True)
        if files or not (chosen := _data_of_linked_run(linked)):
            with messages():
                reading = sequence_input.reading_input(_KEY, "motifs", files)
    several = (
        are_sets(chosen.files, chosen.reading) if chosen else are_sets(files or [EXAMPLE + example], reading or {})
    )
    settings = _settings(example, linked, several)

    # Never disabled, and with nothing that grows above it: the click that leaves a text box must count.
    pressed = st.button("Find motifs", type="primary")
    if files and reading is not None:
        chosen = sequence_input.read_chosen(_KEY, "motifs", files, reading)
    if chosen:
        sequence_input.describe(chosen)
    if not pressed or settings is None:
        return
    if example or chosen:
        st.session_state["tab"] = "Significant motifs"
    if example:
        links.open_example(example, settings)
    elif chosen:
        sequence_input.mark_launched(_KEY, files)
        links.start_runs([_request(job, chosen, each) for job, each in settings.items()])
    elif not files:
        st.warning("There is nothing to search yet. Give sequences, peaks or genes above.")


def _data_of_linked_run(job: str) -> Chosen | None:
    """After a reload the browser has lost the files, and the server still has what was read from them."""
    run = service().find(current_visitor().id, st.query_params[job]) if job in st.query_params else None
    if run is None or not service().has_data(run) or f"{_KEY}_read" in st.session_state:
        return None
    if st.session_state.get(f"{_KEY}_stored", (None,))[0] != run.data:
        chosen = Chosen(service().data(run), run.name, run.recipe.files, run.recipe.reading)
        st.session_state[f"{_KEY}_stored"] = run.data, chosen
    st.caption(escape_markdown(f"Using {run.name}, as it was read for the run below, until you give other data."))
    return st.session_state[f"{_KEY}_stored"][1]


def _settings(example: str, linked: str, several: bool) -> dict[str, Settings] | None:
    """Each job's settings, or None while any are invalid. Every data set has settings of its own."""
    number = sequence_input.data_set_number(_KEY)
    is_linked = example == st.query_params.get("example", "") and (example or not number)
    forms: dict[str, Any] = {"sets" if several else "motifs": (DiscoverySettings, linked, "For significant motifs")}
    forms |= {} if several else {"front": (FrontSettings, "front", "For the Pareto front")}
    fold, chosen = st.expander("Settings"), {}
    for tab, (job, (kind, link, _)) in zip(fold.tabs([form[2] for form in forms.values()]), forms.items(), strict=True):
        with messages(), tab:
            start = links.linked_settings(link) if is_linked else None
            chosen[job] = settings_form(kind, key=f"{link.replace('sets', _KEY)}_{example or number}", start=start)
    changed = [
        f"{each.options()[name].label.lower()}{' of the front' * (job == 'front')}: {value}"
        for job, each in chosen.items()
        for name, value in each.changed().items()
    ]
    if changed:
        st.caption(escape_markdown(f"Settings that differ from the defaults: {'; '.join(changed)}."))
    return chosen if len(chosen) == len(forms) else None


def _request(job: str, chosen: Chosen, settings: Settings) -> Request:
    if job != "front":
        return Request(job, chosen.data, settings, chosen.name, chosen.files, chosen.reading)
    sequences = chosen.data.sequences
    if "control" in chosen.reading:
        unused = f"The front is compared with shuffled sequences, not with the control {chosen.reading['control']}."
        sequences = replace(sequences, notes=(*sequences.notes, unused))
    reading = {name: value for name, value in chosen.reading.items() if name in FRONT.keywords}
    return Request(job, sequences, settings, chosen.name, chosen.files, reading)
