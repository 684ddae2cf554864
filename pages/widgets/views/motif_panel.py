"""One motif: its logo, and a tab each for its sites' places, its aligned sites and its matrix."""

import re
from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from motifnest.engine.motifs.motif import Motif
from motifnest.engine.report.logo import logo_svg
from motifnest.engine.report.motifs import LEAST_FOR_HISTOGRAM, logo_exports
from motifnest.engine.report.sites import Placed, alignment_html, matrix_table, position_figure, recovery, site_map

_ALIGNED = 200
_NO_TOOLBAR = {"displayModeBar": False}


def show(placed: Placed, *, key: str, private: bool, more_tabs: Mapping[str, Callable[[], None]] | None = None) -> None:
    """`more_tabs` names further tabs, each with what draws it. Only the open tab is drawn."""
    motif = placed.motif
    with st.container(horizontal=True, vertical_alignment="bottom"):
        show_logo(logo_svg(motif), motif, scale=1.5)
        for file in logo_exports(motif, re.sub(r"[^\w.-]", "_", motif.name)):
            kind = file.name[-3:].upper()
            style = {"icon": ":material/download:", "type": "tertiary", "on_click": "ignore"}
            st.download_button(kind, file.build, file.name, key=f"{key}_{kind}", **style)  # type: ignore[arg-type]
    tabs: dict[str, Callable[[], None]] = {"Places": partial(_places, placed, key, private)}
    if private:
        tabs["Sites"] = partial(_aligned_sites, placed)
    tabs |= {"Matrix": partial(_matrix, motif), **(more_tabs or {})}
    opened = st.tabs(list(tabs), key=f"{key}_part", on_change="rerun", bind="query-params")
    for tab, draw in zip(opened, tabs.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def show_logo(svg: str, motif: Motif, scale: float) -> None:
    """A logo at so many pixels a point, or narrower where the page is."""
    points = float(svg.partition('width="')[2].partition("pt")[0])
    st.image(svg, width=round(scale * points), alt=f"Sequence logo of {motif.consensus}")


def _places(placed: Placed, key: str, private: bool) -> None:
    if not len(placed.sites):
        st.caption("There is no site to draw.")
        return
    if len(placed.sites) >= LEAST_FOR_HISTOGRAM or not private:
        st.plotly_chart(position_figure(placed), key=f"{key}_positions", config=_NO_TOOLBAR)
    if found := recovery(placed):
        st.caption(found)
    if private:
        figure, caption = site_map(placed)
        st.plotly_chart(figure, key=f"{key}_map", config=_NO_TOOLBAR)
        st.caption(caption)


def _aligned_sites(placed: Placed) -> None:
    count = len(placed.sites)
    st.html(alignment_html(placed, _ALIGNED))
    shown = f"The first {_ALIGNED} of {count:,} sites; the downloads have them all. " * (count > _ALIGNED)
    st.caption(f"{shown}Positions start at 1, on the forward strand.")


def _matrix(motif: Motif) -> None:
    shares = {letter: st.column_config.NumberColumn(format="%.3f") for letter in motif.alphabet.letters}
    st.dataframe(matrix_table(motif), hide_index=True, column_config=shares, width="content")
    st.caption("The share of each letter at each position.")
