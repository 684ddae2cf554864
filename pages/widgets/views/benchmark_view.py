"""A benchmark on a page: its headline, then one section of figures and tables at a time."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from motifnest.engine.benchmarks.result import Benchmark
from motifnest.engine.benchmarks.shipped import shipped
from motifnest.engine.benchmarks.tables import BenchmarkTable
from motifnest.engine.report.benchmarks import as_latex, exports, front_figure, origin, table_parts
from motifnest.engine.report.export import as_csv
from motifnest.engine.report.logo import logo_svg
from motifnest.pages.widgets.sections import show_chart, show_part
from motifnest.pages.widgets.text import escape_markdown

EACH_SET = "Fronts and logos"


@dataclass(frozen=True, eq=False)
class View:
    """A result with its tables worked out, which takes too long for every rerun."""

    result: Benchmark
    headline: str
    sections: dict[str, list[BenchmarkTable]]
    is_shipped: bool


@st.cache_resource(show_spinner="Loading the shipped results")
def shipped_view(suite: str) -> View:
    result = shipped(suite)
    return View(result, result.headline(), result.tables.sections(result), is_shipped=True)


def prepared(result: Benchmark) -> View:
    view = st.session_state.get("benchmark_view")
    if view is None or view.result is not result:
        view = View(result, result.headline(), result.tables.sections(result), is_shipped=False)
        st.session_state["benchmark_view"] = view
    return view


@st.fragment
def show(view: View) -> None:
    result = view.result
    st.markdown(f"**{escape_markdown(view.headline)}**")
    st.caption(f"{'Our shipped run' if view.is_shipped else 'Your run'}. {escape_markdown(origin(result))}")
    for note in result.notes:
        st.info(escape_markdown(note))
    titles = [*view.sections, *[EACH_SET] * bool(result.pooled)]
    tabs = st.tabs(titles, key="section", on_change="rerun", bind="query-params")
    for title, tab in zip(titles, tabs, strict=True):
        if tab.open:
            with tab:
                _each_set(result) if title == EACH_SET else _section(result, view.sections[title])
    with st.popover("Download everything", icon=":material/download:"):
        for export in exports(result):
            st.download_button(export.label, export.build, export.name, on_click="ignore", type="tertiary")


def _section(result: Benchmark, tables: list[BenchmarkTable]) -> None:
    for table in tables:
        for at, part in enumerate(table_parts(result, table)):
            show_part(part, f"{table.name}_{at}")
        with st.container(horizontal=True):
            files = {"CSV": (partial(as_csv, table.rows), "csv"), "LaTeX": (partial(as_latex, table), "tex")}
            for label, (build, suffix) in files.items():
                name = f"{table.name}.{suffix}"
                st.download_button(
                    label, build, name, key=name, on_click="ignore", type="tertiary", icon=":material/download:"
                )


def _each_set(result: Benchmark) -> None:
    methods = list(dict.fromkeys(each.method for each in result.pooled))
    method = st.selectbox("Method", methods, key="shown", bind="query-params")
    st.caption(
        "As in the motif paper's Figure 1 and Table 8. Each front pools the seeds. Its logo is of the point, among "
        "those with the most support, that is least likely by chance."
    )
    for each in (each for each in result.pooled if each.method == method):
        st.markdown(f"**{escape_markdown(each.set)}**")
        left, right = st.columns([2, 3], vertical_alignment="center")
        if each.points is not None:
            with left:
                show_chart(front_figure(result, each.set, each.method), f"front_{each.set}")
        if each.logo:
            (left if each.points is None else right).image(logo_svg(each.logo))
