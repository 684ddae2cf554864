"""The Pareto front: a picture or a table to choose from, and then the chosen point's motif."""

from functools import partial

import numpy as np
import streamlit as st

from motifnest.datastore.store.run import Run
from motifnest.engine.motifs.front.distinct import distinct_points
from motifnest.engine.motifs.front.result import Front
from motifnest.engine.report import front as report
from motifnest.engine.report.front_map import LETTERS, advantage, front_map, landmarks, overlaid
from motifnest.engine.report.logo import logo_picture
from motifnest.engine.report.motifs import site_exports
from motifnest.engine.runtime.wording import counted
from motifnest.pages.widgets.sections import drawn, show_chart, show_notes, show_parts, show_picture
from motifnest.pages.widgets.views import motif_panel
from motifnest.pages.widgets.views.front_relatives import discovery_of, rival_front
from motifnest.pages.widgets.visitor.access import download_button

_VIEWS = {f"{x.capitalize()} and {y}": (x, y) for x, y in report.VIEWS}


def show(result: Front, *, key: str, private: bool, run: Run | None = None) -> None:
    """With the visitor's own `run`, their other runs on the same sequences can be shown too."""
    if len(result):
        _views(result, key, private, run)
    show_notes(result.notes if private else ())  # a reader's note can name sequences


def _views(result: Front, key: str, private: bool, run: Run | None) -> None:
    names = ["Map", "3-D front", "2-D views", "Table", "Convergence", *["Two methods"] * bool(run)]
    tabs = st.tabs(names, key=f"{key}_view", on_change="rerun", bind="query-params")
    overview, space, plane, table, convergence = tabs[:5]
    if run and tabs[5].open:
        with tabs[5]:
            _two_methods(result, run, key)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        order = "their lead over chance" if result.chance else "width × support × similarity"
        number = st.number_input(
            "Point",
            1,
            len(result),
            key=f"{key}_point",
            bind="query-params",
            width=150,
            help=f"Points are numbered by {order}. You can also click one on the map, in a 2-D view or in the table.",
        )
        point = int(result.ranking[number - 1])
        located = report.motif_sites(result, point)
        st.markdown(f"**{report.describe(result, point).capitalize()}**", width="content")
        if private:
            bed = site_exports([located])[0].build
            download_button("BED", bed, f"{located.motif.name}.bed", key=f"{key}_bed", icon=":material/download:")

    if overview.open:
        with overview:
            _map(result, point, key, run)
    if space.open:
        with space:
            show_chart(report.front_3d(result, point), f"{key}_3d")
        space.caption(f"{report.OBJECTIVES} Drag to turn the picture. Click points on the map or in the table.")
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


def _map(result: Front, point: int, key: str, run: Run | None) -> None:
    discovery = discovery_of(run, result) if run else None
    chart = front_map(result, point, landmarks(result, discovery) if discovery else ())
    picture, motifs = st.columns([5, 3])
    with picture:
        show_chart(
            chart.figure, f"{key}_overview", on_select=partial(_clicked, key, "overview"), selection_mode="points"
        )
        st.caption(f"Click a marker to see its motif. {chart.caption}")
    with motifs:
        found = distinct_points(result)
        st.caption("The different motifs that beat chance" if result.beats_chance.any() else "The most notable point")
        for letter, (leader, variants) in zip(LETTERS, found, strict=False):
            row, number = result.row(leader), int(np.flatnonzero(result.ranking == leader)[0]) + 1
            label = f"**{letter}** · width {row['width']}, support {row['support']}"
            label += f", with {counted(variants - 1, 'variant')}" * (variants > 1)
            with st.container(gap=None):
                st.button(label, key=f"{key}_{letter}", type="tertiary", on_click=_choose, args=(key, number))
                show_picture(drawn(result, letter, partial(logo_picture, result.motif(leader))), 0.7)


def _two_methods(result: Front, run: Run, key: str) -> None:
    if (rival := rival_front(run, result, key)) is not None:
        show_parts([overlaid(result, rival, *_axes(key)), advantage(result, rival)], f"{key}_methods")


def _axes(key: str) -> tuple[str, str]:
    view = st.segmented_control(
        "Axes",
        list(_VIEWS),
        default=next(iter(_VIEWS)),
        required=True,
        key=f"{key}_axes",
        bind="query-params",
        label_visibility="collapsed",
    )
    return _VIEWS[view]


def _plane(result: Front, point: int, key: str) -> None:
    figure = report.front_2d(result, *_axes(key), point)
    show_chart(figure, f"{key}_2d", on_select=partial(_clicked, key, "2d"), selection_mode="points")
    chance = report.chance_text(result)
    st.caption(f"Click a point to see its motif. Larger markers are better on the third objective. {chance}")


def _choose(key: str, number: int) -> None:
    st.session_state[f"{key}_point"] = number


def _clicked(key: str, chart: str) -> None:
    for clicked in st.session_state[f"{key}_{chart}"]["selection"]["points"][-1:]:
        if "customdata" in clicked:
            _choose(key, clicked["customdata"])


def _table(result: Front, key: str) -> None:
    columns = {
        "similarity": st.column_config.NumberColumn(format="%.3f"),
        "lead": st.column_config.NumberColumn("lead over chance", format="%.1f"),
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
        _choose(key, row + 1)
