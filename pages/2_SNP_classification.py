"""Genotypes in; a validated SNP panel, and predictions for new samples, out."""

import streamlit as st

from motifnest.engine.examples.studies import MEASURED
from motifnest.pages.widgets.frame import messages, start_page
from motifnest.pages.widgets.inputs.panel_form import panel_form
from motifnest.pages.widgets.inputs.predict_input import predict_input
from motifnest.pages.widgets.runs.run_view import show_run
from motifnest.pages.widgets.visitor import links

start_page("SNP classification")
find_tab, apply_tab = st.tabs(["Find a panel", "Apply a model"], key="step", on_change="rerun", bind="query-params")
panel = None
shown = "regress" if "regress" in st.query_params or st.query_params.get("example") in MEASURED else "classify"

with find_tab:
    with links.input_panel(shown), messages():
        panel_form()
    if links.has_link(shown):
        with messages():
            panel = links.linked_run(shown)
            if find_tab.open:
                show_run(panel)

with apply_tab:
    with links.input_panel("predict"), messages():
        predict_input(panel)
    if links.has_link("predict") and apply_tab.open:
        with messages():
            show_run(links.linked_run("predict"))
