"""The data set that a job's form holds. Its settings, and the files given beside it, do not pass to the next."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from motifnest.datastore.store.run import Run
from motifnest.engine.examples import Example
from motifnest.engine.jobs.registry import JOBS
from motifnest.engine.runtime.settings import Settings
from motifnest.pages.widgets.forms import settings_form
from motifnest.pages.widgets.inputs.chosen import Chosen, File
from motifnest.pages.widgets.inputs.kept import forget_refusals
from motifnest.pages.widgets.inputs.uploads import forget_uploads
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor import links
from motifnest.pages.widgets.visitor.addresses import just_arrived
from motifnest.pages.widgets.visitor.server import service

EXAMPLES, SHOWN = "Example", "As in the run below"


@dataclass(frozen=True)
class DataSet:
    """An example, the data of the run on the page, or else what the visitor gives in this `way`."""

    key: str
    way: str
    example: str = ""
    run: Run | None = None

    @property
    def own(self) -> bool:
        return not (self.example or self.run)

    def stored(self) -> Chosen | None:
        run = self.run
        return Chosen(service().data(run), run.name, run.recipe.files, run.recipe.reading) if run else None

    def settings(self, job: str) -> Any:
        """The form of a job's settings. It starts from the run on the page, if that is of this data set."""
        returns = st.session_state.get(f"{self.key}_returns", "")  # after Back, the form is that run's again
        if self.run:
            name = f"{self.run.id}{returns}"
            start = self.run.settings if self.run.job == job else links.linked_settings(job)
        elif self.example:
            name = f"{self.example}{returns}"
            start = links.linked_settings(job) if self.example == st.query_params.get("example") else None
        else:
            name, start = str(number(self.key)), None
        kind = JOBS[job].settings
        return settings_form(kind, key=f"{kind.__name__}_{name}", start=start)


def choose_data(key: str, jobs: Sequence[str], ways: Sequence[str], examples: Mapping[str, Example]) -> DataSet:
    """`jobs` are those whose run the address may name. The first of the `ways` is where a link to own data starts."""
    state = st.session_state
    run = _run_with_data(jobs)
    offered = [EXAMPLES, *ways, *[SHOWN] * bool(run)]
    invited = "own" in st.query_params and just_arrived()
    if _went_to_another_run(key, jobs) or invited or state.get(f"{key}_way") not in offered:
        own = any(name in st.query_params for name in ("own", *jobs))
        state[f"{key}_way"] = SHOWN if run else ways[0] if own else EXAMPLES
        if st.query_params.get("example") in examples:
            state[f"{key}_example"] = st.query_params["example"]
    way = str(st.segmented_control("Data", offered, required=True, key=f"{key}_way", persist_state="session"))
    if run and way == SHOWN:
        st.caption(escape_markdown(run.recipe.sources(run.job)))
        return DataSet(key, way, run=run)
    if way != EXAMPLES:
        return DataSet(key, way)
    titles = {name: example.title for name, example in examples.items()}
    example = st.selectbox(
        "Example", titles, format_func=titles.__getitem__, key=f"{key}_example", persist_state="session", width=520
    )
    st.caption(escape_markdown(examples[example].description))
    return DataSet(key, way, example)


def choose_part(label: str, key: str, job: str, ways: Sequence[str]) -> DataSet:
    """One of the inputs of a job without examples, which can each be as in the run on the page, or given anew."""
    run = _run_with_data([job])
    offered = [*ways, *[SHOWN] * bool(run)]
    if _went_to_another_run(key, [job]) or st.session_state.get(f"{key}_way") not in offered:
        st.session_state[f"{key}_way"] = SHOWN if run else ways[0]
    if len(offered) == 1:
        st.markdown(f"**{label}**")
        return DataSet(key, ways[0])
    way = str(st.segmented_control(f"**{label}**", offered, required=True, key=f"{key}_way", persist_state="session"))
    return DataSet(key, way, run=run if way == SHOWN else None)


def launch_button(label: str, *settings: Settings | None) -> bool:
    """It is never disabled, and nothing grows above it: the click that leaves a text box must count."""
    changed = [
        f"{each.options()[name].label}: {value}." for each in settings if each for name, value in each.changed().items()
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button(label, type="primary", on_click=forget_refusals)
        if changed:
            st.caption(escape_markdown(f"Changed from the defaults. {' '.join(changed)}"))
    return pressed


def number(key: str) -> int:
    """Counts the data sets that were used and then replaced, so that widgets can start afresh for each."""
    return st.session_state.get(f"{key}_data_set", 0)


def mark_used(key: str, files: Iterable[Hashable], beside: Mapping[str, File]) -> None:
    """Note what identifies a data set's files, and the uploads beside them, each under its uploader's key."""
    st.session_state[f"{key}_used"] = set(files), {uploader: file.version for uploader, file in beside.items()}


def follow(key: str, files: Sequence[Hashable]) -> None:
    """Start the next data set if none of these files is of the one last used."""
    used, beside = st.session_state.get(f"{key}_used", (set(), {}))
    if files and used and used.isdisjoint(files):
        st.session_state[f"{key}_data_set"] = number(key) + 1
        del st.session_state[f"{key}_used"]
        for uploader, version in beside.items():
            forget_uploads(uploader, version)


def _run_with_data(jobs: Sequence[str]) -> Run | None:
    return next((run for run in map(links.named_run, jobs) if run and service().has_data(run)), None)


def _went_to_another_run(key: str, jobs: Sequence[str]) -> bool:
    """Whether the address names another run than before, as after Back, and this form did not start it."""
    link = {name: text for name, text in st.query_params.items() if name.partition(".")[0] in ("example", *jobs)}
    last, launches = st.session_state.get(f"{key}_link", (link, 0))
    st.session_state[f"{key}_link"] = link, links.launches()
    if not link or link == last or launches != links.launches():
        return False
    st.session_state[f"{key}_returns"] = st.session_state.get(f"{key}_returns", 0) + 1
    return True
