"""Sequences in; significant motifs, the Pareto front and motif sites out."""

import streamlit as st

from motifnest.datastore.jobs.request import Request
from motifnest.engine.examples.sequences import EXAMPLES
from motifnest.engine.motifs.discovery.settings import DiscoverySettings
from motifnest.engine.motifs.front.settings import FrontSettings
from motifnest.pages.widgets.forms import settings_form
from motifnest.pages.widgets.frame import messages, start_page
from motifnest.pages.widgets.inputs import example_input
from motifnest.pages.widgets.inputs.scan_input import scan_input
from motifnest.pages.widgets.inputs.sequence_input import PASTE, PATH, UPLOAD, sequence_input
from motifnest.pages.widgets.runs.run_view import show_run
from motifnest.pages.widgets.visitor import links

visitor = start_page("Motif discovery")
has_results = links.has_link("motifs")

with links.input_panel("motifs"), messages():
    way = example_input.choose_way("motifs", [UPLOAD, PASTE, PATH] if visitor.local else [UPLOAD, PASTE])
    example = example_input.choose_example("motifs", EXAMPLES) if way == example_input.EXAMPLES else ""
    chosen = None
    with messages():
        chosen = None if example else sequence_input(way)
    with st.expander("Settings"):
        for_motifs, for_front = st.tabs(["For significant motifs", "For the Pareto front"])
        with for_motifs:
            discovery = settings_form(DiscoverySettings, key="motifs", start=links.linked_settings("motifs"))
        with for_front:
            front = settings_form(FrontSettings, key="front", start=links.linked_settings("front"))
    if st.button("Find motifs", type="primary", disabled=not (example or chosen)):
        if st.session_state.get("tab") == "Scan":
            st.session_state["tab"] = "Significant motifs"
        if chosen:
            masking = {name: value for name, value in chosen.reading.items() if name == "mask_lower_case"}
            links.start_runs(
                [
                    Request("motifs", chosen.data, discovery, chosen.name, chosen.files, chosen.reading),
                    Request("front", chosen.data.sequences, front, chosen.name, chosen.files, masking),
                ]
            )
        links.open_example(example, {"motifs": discovery, "front": front})

if has_results:
    with messages():
        runs = {job: links.linked_run(job) for job in ("motifs", "front") if links.has_link(job)}
        motifs_tab, front_tab, scan_tab = st.tabs(
            ["Significant motifs", "Pareto front", "Scan"], key="tab", on_change="rerun", bind="query-params"
        )
        if motifs_tab.open:
            with motifs_tab:
                show_run(runs["motifs"])
        if front_tab.open and "front" in runs:
            with front_tab:
                show_run(runs["front"])
        if scan_tab.open:
            with scan_tab:
                if runs["motifs"].status == "running":
                    show_run(runs["motifs"])
                else:
                    with messages():
                        scan_input(runs["motifs"])
                if "scan" in st.query_params:
                    show_run(links.linked_run("scan"))
