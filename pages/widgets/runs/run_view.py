"""A run on a page: its progress, or its headline, its job's view, and what can be done with it."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from urllib.parse import urlencode, urljoin

import streamlit as st

from motifnest.datastore.jobs.request import Request
from motifnest.datastore.store.run import Run
from motifnest.datastore.store.run_file import SUFFIX
from motifnest.engine.jobs.registry import JOBS
from motifnest.engine.runtime.settings import Settings
from motifnest.pages.widgets.frame import messages
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.views.result_view import show_result
from motifnest.pages.widgets.visitor.background import watch
from motifnest.pages.widgets.visitor.identity import current_visitor
from motifnest.pages.widgets.visitor.server import service


def show_run(run: Run, *, private: bool = True, side: str = "") -> None:
    """`private=False` is for a shared link. `side` tells two runs on one page apart."""
    key = f"{side}{run.job[0]}{run.key[-4:]}"
    if private:
        st.caption(escape_markdown(f"From {', '.join(PurePath(file).name for file in run.recipe.files)}"))
    if run.status == "running":
        _show_progress(run)
    elif run.status != "done":
        _show_unfinished(run, key)
    else:
        st.markdown(f"**{escape_markdown(run.message)}**")
        if unsaved := service().why_unsaved(run):
            st.warning(f"{escape_markdown(unsaved)} This result is not stored, so download it now.")
        _show_result(run, key, private)
        with st.container(horizontal=True):
            _downloads(run, key, private)
            if private:
                _sharing(run.id, key)
                _recipe(run)


def run_again(run: Run, settings: Settings) -> Run:
    recipe = run.recipe
    request = Request(run.job, service().data(run), settings, run.name, recipe.files, recipe.reading)
    return service().start(request, current_visitor().id)


def _show_progress(run: Run) -> None:
    if service().queue.under_way(run.key, run.owner):
        watch(run.key, cancel=lambda: service().cancel(run))
        st.caption("You can reload or leave this page. The first run on a new computer also compiles the engine.")
        return
    st.info("This run is under way, perhaps in the `motifnest` command. It shows here when it ends.")

    @st.fragment(run_every=2)
    def wait() -> None:
        if service().find(run.owner, run.id) != run:
            st.rerun()

    wait()


def _show_unfinished(run: Run, key: str) -> None:
    if run.status == "failed":
        st.error(escape_markdown(run.message))
    else:
        st.warning(f"This run was {run.status}. {escape_markdown(run.message)}")
    if service().has_data(run) and st.button("Run again", key=f"{key}_again"):
        with messages():
            again = run_again(run, run.settings)
            st.query_params.update({name: again.id for name, value in st.query_params.items() if value == run.id})
            st.rerun()


@st.fragment
def _show_result(run: Run, key: str, private: bool) -> None:
    with messages():
        show_result(service().result(run), key=key, private=private)


@st.fragment
def _downloads(run: Run, key: str, private: bool) -> None:
    menu = st.popover("Download", icon=":material/download:", key=f"{key}_downloads", on_change="rerun")
    if not menu.open:
        return
    with menu, messages():
        files = [
            (e.label, e.build, e.name) for e in JOBS[run.job].exports(service().result(run)) if private or not e.private
        ]
        if private:
            files.append(("The run, to import elsewhere", partial(service().export, run), f"{run.job}.{SUFFIX}"))
        if not files:
            st.caption("This result's files hold rows of samples, so only its owner can download them.")
        for label, build, name in files:
            st.download_button(
                escape_markdown(label), build, name, key=f"{key}_{name}", on_click="ignore", type="tertiary"
            )


@st.fragment
def _sharing(run_id: str, key: str) -> None:
    menu = st.popover("Share", icon=":material/share:", key=f"{key}_sharing", on_change="rerun")
    if not menu.open:
        return
    with menu, messages():
        if not (run := service().find(current_visitor().id, run_id)):
            return
        st.caption(
            "Anyone with the link sees this run's name and results, "
            "but not your files, nor any row of a sample or a sequence."
        )
        if not run.share:
            st.button("Make a link", key=f"{key}_share", on_click=_attempt, args=(service().share, run))
            return
        view = {name: value for name, value in st.query_params.items() if name.startswith(key)}
        st.code(urljoin(st.context.url or "", f"Runs?{urlencode({'share': run.share} | view)}"), None, wrap_lines=True)
        if current_visitor().local:
            st.caption("This dashboard serves only this computer. To reach others, send the report or the run's file.")
        st.button("Revoke the link", key=f"{key}_revoke", on_click=_attempt, args=(service().revoke, run))


def _attempt(action: Callable[[Run], None], run: Run) -> None:
    with messages():
        action(run)


def _recipe(run: Run) -> None:
    with st.popover("Reproduce", icon=":material/terminal:"):
        st.caption(f"The job took {run.seconds:.2g} s. With the same files at hand, either of these repeats it.")
        st.code(run.command(), "bash", wrap_lines=True)
        st.code(run.python(), "python", wrap_lines=True)
