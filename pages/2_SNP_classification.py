"""Genotypes in; a validated SNP panel, and predictions for new samples, out."""

import streamlit as st

from motifnest.datastore.jobs.request import Request
from motifnest.engine.examples.studies import EXAMPLES, MEASURED
from motifnest.engine.jobs.registry import JOBS
from motifnest.pages.widgets.forms import settings_form
from motifnest.pages.widgets.frame import messages, start_page
from motifnest.pages.widgets.inputs import example_input
from motifnest.pages.widgets.inputs.predict_input import predict_input
from motifnest.pages.widgets.inputs.study_input import study_input
from motifnest.pages.widgets.runs.run_view import show_run
from motifnest.pages.widgets.visitor import links

visitor = start_page("SNP classification")
find_tab, apply_tab = st.tabs(["Find a panel", "Apply a model"], key="step", on_change="rerun", bind="query-params")
panel = None
shown = "regress" if "regress" in st.query_params or st.query_params.get("example") in MEASURED else "classify"

with find_tab:
    with links.input_panel(shown), messages():
        way = example_input.choose_way(shown, ["Your data"])
        example = example_input.choose_example("classify", EXAMPLES) if way == example_input.EXAMPLES else ""
        chosen = None if example else study_input(key="study", local=visitor.local, limit=visitor.upload_limit)
        job = "regress" if (chosen.data.trait if chosen else example in MEASURED) else "classify"
        overview = st.expander("What was read", bool(chosen), key=f"overview_{bool(chosen)}", on_change="rerun")
        settings = settings_form(JOBS[job].settings, key=job, start=links.linked_settings(job))
        if st.button("Find a panel", type="primary", disabled=not (example or chosen)):
            if chosen:
                links.start_runs([Request(job, chosen.data, settings, chosen.name, chosen.files, chosen.reading)])
            links.open_example(example, {job: settings})
        if overview.open and (example or chosen):
            from motifnest.pages.widgets.inputs import study_overview

            with overview:
                study_overview.show(chosen.data if chosen else links.example_data(job, example))
    if links.has_link(shown):
        with messages():
            panel = links.linked_run(shown)
            if find_tab.open:
                show_run(panel)

with apply_tab:
    with messages():
        predict_input(panel)
    if "predict" in st.query_params and apply_tab.open:
        with messages():
            show_run(links.linked_run("predict"))
