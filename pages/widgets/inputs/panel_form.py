"""The data, settings and button of the SNP classification page."""

import streamlit as st

from motifnest.datastore.jobs.request import Request
from motifnest.engine.examples.studies import EXAMPLES, MEASURED
from motifnest.pages.widgets.inputs.chosen import Chosen
from motifnest.pages.widgets.inputs.data_set import DataSet, choose_data, launch_button
from motifnest.pages.widgets.inputs.kept import kept
from motifnest.pages.widgets.inputs.study_input import study_input
from motifnest.pages.widgets.visitor import links
from motifnest.pages.widgets.visitor.identity import current_visitor

PANELS = ("classify", "regress")  # the jobs that find a panel
_KEY = "study"


def panel_form() -> None:
    visitor, data = current_visitor(), choose_data(_KEY, PANELS, ["Your data"], EXAMPLES)
    chosen = study_input(key=_KEY, local=visitor.local, limit=visitor.upload_limit) if data.own else None
    measured = chosen.data.trait if chosen else data.example in MEASURED
    job = data.run.job if data.run else "regress" if measured else "classify"
    settings = data.settings(job)
    if launch_button("Find a panel", settings):
        if data.example:
            links.open_example(data.example, {job: settings})
        if chosen := chosen or data.stored():
            links.start_runs([Request(job, chosen.data, settings, chosen.name, chosen.files, chosen.reading)])
        st.warning("There is nothing to search yet. Give genotypes above, and choose their label.")
    if chosen or not data.own:
        _overview(job, data, chosen)


def _overview(job: str, data: DataSet, chosen: Chosen | None) -> None:
    fold = st.expander("What was read", data.own, key=f"overview_{data.own}", on_change="rerun")
    if not fold.open:
        return
    # This loads Numba, which the first page must not wait for.
    from motifnest.pages.widgets.inputs import study_overview

    with fold:
        chosen = kept("stored", data.run.data, data.stored) if data.run else chosen
        study_overview.show(chosen.data if chosen else links.example_data(job, data.example))
