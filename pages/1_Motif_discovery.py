"""Sequences, peaks or genes in; significant motifs and the Pareto front out."""

from contextlib import suppress

import streamlit as st

from motifnest.engine.examples import EXAMPLE
from motifnest.engine.jobs.motifs import are_sets
from motifnest.engine.runtime.errors import InputError
from motifnest.pages.widgets.frame import SCAN, messages, start_page
from motifnest.pages.widgets.inputs.discovery_form import discovery_form
from motifnest.pages.widgets.runs.run_view import show_run
from motifnest.pages.widgets.visitor import links

start_page("Motif discovery")
if st.query_params.get("tab") == "Scan" and links.has_link("motifs"):  # a link from when scanning was a tab here
    with messages():
        scan = {name: value for name, value in st.query_params.items() if name == "scan" or "_" in name[:6]}
        st.switch_page(SCAN, query_params=scan if "scan" in scan else {"from": links.linked_run("motifs").id})
several = "sets" in st.query_params or are_sets([EXAMPLE + st.query_params.get("example", "")], {})
job = "sets" if several else "motifs"

with links.input_panel(job), messages():
    discovery_form()

if several:
    with messages():
        show_run(links.linked_run("sets"))
elif links.has_link("motifs"):
    motifs_tab, front_tab = st.tabs(
        ["Significant motifs", "Pareto front"], key="tab", on_change="rerun", bind="query-params"
    )
    # Both runs of an example start at once, and each tab stands if the other's run is deleted.
    for name, tab in (("motifs", motifs_tab), ("front", front_tab)):
        with tab, messages() if tab.open else suppress(InputError):
            if links.has_link(name):
                run = links.linked_run(name)
                if tab.open:
                    show_run(run)
            else:
                st.caption("This run has no front. Press Find motifs under Data and settings to make one.")
