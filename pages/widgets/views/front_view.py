"""The Pareto front: a picture or a table to choose from, and then the chosen point's motif."""

from functools import partial

import streamlit as st

from motifnest.engine.motifs.front.result import Front
from motifnest.engine.report import front as report
from motifnest.engine.report.motifs import site_exports
from motifnest.pages.widgets.sections import show_chart
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.views import motif_panel
from motifnest.pages.widgets.visitor.access import download_button

_VIEWS = {f"{x.capitalize()} and {y}": (x, y) for x, y in report.VIEWS}


def show(result: Front, *, key: str, private: bool) -> None:
    for note in result.notes:
        st.caption(escape_markdown(note))
    if not len(result):
        return
    names = ["3-D front", "2-D views", "Table", "Convergence"]
    space, plane, table, convergence = st.tabs(names, key=f"{key}_view", on_change="rerun", bind="query-params")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        order = "their lead over chance" if result.chance else "width × support × similarity"
        number = st.number_input(
            "Point",
            1,
            len(result),
            key=f"{key}_point",
            bind="query-params",
            width=150,
            help=f"Points are numbered by {order}. You can also click one in a 2-D view or in the table.",
        )
        point = int(result.ranking[number - 1])
        located = report.motif_sites(result, point)
        st.markdown(f"**{report.describe(result, point).capitalize()}**", width="content")
        if private:
            bed = site_exports([located])[0].build
            download_button("BED", bed, f"{located.motif.name}.bed", key=f"{key}_bed", icon=":material/download:")

    if space.open:
        with space:
            show_chart(report.front_3d(result, point), f"{key}_3d")
        space.caption(f"{report.OBJECTIVES} Drag to turn the picture. Click points in the 2-D views or the table.")
    if plane.open:
        with plane:
            _plane(result, point, key)
    if table.open:
        with table:
            _table(result, key)
    if convergence.open:
        with convergence:
            show_chart(report.convergence(result), f"{key}_convergence")
        convergence.caption(
            "Hypervolume is the fraction of the box of width (to 60), support and similarity that the front dominates. "
            "If the curve still rises at its end, more generations will find a better front."
        )
    motif_panel.show(located, key=key, private=private)


def _plane(result: Front, point: int, key: str) -> None:
    view = st.segmented_control(
        "Axes",
        list(_VIEWS),
        default=next(iter(_VIEWS)),
        required=True,
        key=f"{key}_axes",
        bind="query-params",
        label_visibility="collapsed",
    )
    figure = report.front_2d(result, *_VIEWS[view], point)
    show_chart(figure, f"{key}_2d", on_select=partial(_clicked, key), selection_mode="points")
    chance = report.CHANCE * bool(result.chance)
    st.caption(f"Click a point to see its motif. Larger markers are better on the third objective. {chance}")


def _clicked(key: str) -> None:
    for clicked in st.session_state[f"{key}_2d"]["selection"]["points"][-1:]:
        if "customdata" in clicked:
            st.session_state[f"{key}_point"] = clicked["customdata"]


def _table(result: Front, key: str) -> None:
    columns = {
        "similarity": st.column_config.NumberColumn(format="%.3f"),
        "beats_chance": st.column_config.CheckboxColumn("beats chance"),
    }
    st.dataframe(
        report.table(result),
        key=f"{key}_table",
        hide_index=True,
        column_config=columns,
        on_select=partial(_picked, key),
        selection_mode="single-cell",
    )
    st.caption("Click a row to see its motif.")


def _picked(key: str) -> None:
    for row, _ in st.session_state[f"{key}_table"]["selection"]["cells"]:
        st.session_state[f"{key}_point"] = row + 1
