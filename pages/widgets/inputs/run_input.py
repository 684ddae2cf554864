"""One of the visitor's stored runs, as the input of another job."""

from collections.abc import Sequence

import streamlit as st

from motifnest.datastore.store.run import Run
from motifnest.pages.widgets.run_labels import label
from motifnest.pages.widgets.visitor.addresses import just_arrived
from motifnest.pages.widgets.visitor.background import under_way, watch
from motifnest.pages.widgets.visitor.identity import current_visitor
from motifnest.pages.widgets.visitor.links import own_run
from motifnest.pages.widgets.visitor.server import service

STORED = "From a run"


def run_input(title: str, jobs: Sequence[str], key: str, advice: str, wait: bool = True) -> Run | None:
    """A run of one of these jobs. With `wait`, one that is under way shows its progress, and is given once it ends."""
    runs = {
        run.id: run
        for run in service().runs(current_visitor().id)
        if run.job in jobs and (run.status == "done" or under_way(run.key))
    }
    if not runs:
        st.caption(f"You have no such run yet. {advice}")
        return None
    if st.session_state.get(key) not in runs:
        st.session_state[key] = next(iter(runs))
    labels = {name: label(run) for name, run in runs.items()}
    # The browser tells options apart by their labels, and two runs of one minute may share one.
    labels = {
        name: f"{text} ({name[:4]})" if [*labels.values()].count(text) > 1 else text for name, text in labels.items()
    }
    run = runs[st.selectbox(title, runs, format_func=labels.__getitem__, key=key, persist_state="session", width=640)]
    if wait and run.status != "done":
        watch(run.key, cancel=lambda: service().cancel(run))
        return None
    return run


def arrived_from() -> Run | None:
    """The run whose result linked to this page, on arrival: after that, the choices are the visitor's."""
    return own_run(st.query_params["from"]) if "from" in st.query_params and just_arrived() else None
