"""One motif: its logo, and a tab each for its sites' positions, its aligned sites and its matrix."""

import re
from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from motifnest.engine.motifs.motif import Motif
from motifnest.engine.report.logo import logo_picture
from motifnest.engine.report.motifs import MIN_HISTOGRAM_SITES, logo_exports
from motifnest.engine.report.sites import MotifSites, alignment_html, matrix_table, position_figure, recovery, site_map
from motifnest.pages.widgets.sections import show_chart, show_picture
from motifnest.pages.widgets.visitor.access import download_button

_ALIGNED = 200


def show(
    located: MotifSites, *, key: str, private: bool, more_tabs: Mapping[str, Callable[[], None]] | None = None
) -> None:
    """`more_tabs` names further tabs, each with what draws it. Only the open tab is drawn."""
    motif = located.motif
    with st.container(horizontal=True, vertical_alignment="bottom"):
        show_picture(logo_picture(motif), scale=1.5)
        for file in logo_exports(motif, re.sub(r"[^\w.-]", "_", motif.name)):
            kind = file.name[-3:].upper()
            download_button(kind, file.build, file.name, key=f"{key}_{kind}", icon=":material/download:")
    tabs: dict[str, Callable[[], None]] = {"Positions": partial(_positions, located, key, private)}
    if private:
        tabs["Sites"] = partial(_aligned_sites, located)
    tabs |= {"Matrix": partial(_matrix, motif), **(more_tabs or {})}
    opened = st.tabs(list(tabs), key=f"{key}_part", on_change="rerun", bind="query-params")
    for tab, draw in zip(opened, tabs.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def _positions(located: MotifSites, key: str, private: bool) -> None:
    if not len(located.sites):
        st.caption("There is no site to draw.")
        return
    if len(located.sites) >= MIN_HISTOGRAM_SITES or not private:
        show_chart(position_figure(located), f"{key}_positions")
    if found := recovery(located):
        st.caption(found)
    if private:
        figure, caption = site_map(located)
        show_chart(figure, f"{key}_map")
        st.caption(caption)


def _aligned_sites(located: MotifSites) -> None:
    count = len(located.sites)
    st.html(alignment_html(located, _ALIGNED))
    shown = f"The first {_ALIGNED} of {count:,} sites; the downloads have them all. " * (count > _ALIGNED)
    st.caption(f"{shown}Positions start at 1, on the forward strand.")


def _matrix(motif: Motif) -> None:
    columns = {letter: st.column_config.NumberColumn(format="%.3f") for letter in motif.alphabet.letters}
    st.dataframe(matrix_table(motif), hide_index=True, column_config=columns, width="content")
    st.caption("The frequency of each letter at each position.")
