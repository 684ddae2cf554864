"""The table of a visitor's runs, and what can be done with the chosen ones."""

from datetime import UTC, datetime, timedelta, timezone

import streamlit as st

from motifnest.datastore.store.run import Run
from motifnest.engine.jobs.registry import JOBS
from motifnest.pages.widgets.forms import settings_form
from motifnest.pages.widgets.frame import messages
from motifnest.pages.widgets.inputs.sequence_input import uploaded
from motifnest.pages.widgets.runs.run_view import run_again
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor.identity import current_visitor
from motifnest.pages.widgets.visitor.server import service


def label(run: Run) -> str:
    return f"{run.name} · {JOBS[run.job].title} · {_when(run)}"


def choose_runs(runs: list[Run]) -> None:
    """A table whose ticked rows become the link's `run` and `beside`."""
    linked = [st.query_params.get(name) for name in ("run", "beside")]
    key = f"runs_{hash(tuple(run.id for run in runs))}"

    def follow() -> None:
        chosen = [runs[row].id for row in st.session_state[key].selection.rows]
        open_runs(*chosen[:2])

    st.dataframe(
        [
            {
                "Name": run.name,
                "Job": JOBS[run.job].title,
                "Started": _when(run),
                "Status": f"{run.status}, shared" if run.share else run.status,
                "Result": run.message,
            }
            for run in runs
        ],
        key=key,
        on_select=follow,
        selection_default={"selection": {"rows": [row for row, run in enumerate(runs) if run.id in linked]}},
        height=min(36 * len(runs) + 38, 290),
    )


def open_runs(*ids: str) -> None:
    for name in ("run", "beside"):
        st.query_params.pop(name, None)
    st.query_params.update(dict(zip(("run", "beside"), ids, strict=False)))


def manage(run: Run) -> None:
    with st.container(horizontal=True):
        with st.popover("Rename", icon=":material/edit:"), st.form(f"rename_{run.id}", border=False), messages():
            name = st.text_input("Name", run.name, max_chars=200)
            if st.form_submit_button("Save"):
                service().rename(run, name)
                st.rerun()
        with st.popover("Delete", icon=":material/delete:", key=f"delete_{run.id}"), messages():
            st.caption("This deletes the run and its shared link, and its data unless another run uses it.")
            if st.button("Delete for good", type="primary"):
                service().delete(run)
                open_runs()
                st.rerun()
    with st.expander("Rerun with changes", key=f"rerun_{run.id}"), messages():
        if not service().has_data(run):
            st.caption("This run's data is not kept here. Load its file on the job's page to run it again.")
            return
        settings = settings_form(JOBS[run.job].settings, key=f"rerun_{run.id}", start=run.settings)
        if st.button("Run", type="primary"):
            open_runs(run_again(run, settings).id)
            st.rerun()


def differences(first: Run, second: Run) -> None:
    if first.job != second.job:
        return
    data = "the same data" if first.data and first.data == second.data else "different data"
    ours, theirs = vars(first.settings), vars(second.settings)
    options = first.settings.options()
    changed = [f"{options[name].label} ({ours[name]} | {theirs[name]})" for name in ours if ours[name] != theirs[name]]
    settings = f"differ in {', '.join(changed)}" if changed else "have the same settings"
    st.info(escape_markdown(f"These runs are on {data}, and {settings}."))


def import_run() -> None:
    with st.expander("Import a run"), messages():
        source, identity = uploaded("A run's file, from the Download menu of its result", "run_file")
        if source and st.session_state.get("imported") != identity:
            open_runs(service().import_run(source, current_visitor().id).id)
            st.session_state["imported"] = identity
            st.rerun()


def _when(run: Run) -> str:
    offset = st.context.timezone_offset
    zone = UTC if offset is None else timezone(timedelta(minutes=-offset))
    return f"{datetime.fromtimestamp(run.created, zone):%Y-%m-%d %H:%M}"
