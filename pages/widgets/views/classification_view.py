"""A SNP panel and its held-out scores."""

from typing import Any

import streamlit as st

from motifnest.engine.report import classification, panel, panel_sizes
from motifnest.engine.report.parts import Table, beyond
from motifnest.engine.runtime.wording import counted
from motifnest.engine.snps.result import PanelResult
from motifnest.pages.widgets.sections import drawn, open_tab, show_chart, show_notes, show_part, show_parts
from motifnest.pages.widgets.text import escape_markdown

SCORES, SIZE, PANEL, CHECKS, SAMPLES, METHODS = "Scores", "Panel size", "Panel", "Checks", "Samples", "Methods"
_SECTIONS = {SCORES: classification.scores, CHECKS: classification.checks, METHODS: classification.selection}


def show(result: PanelResult, *, key: str, private: bool) -> dict[str, Any]:
    """Gives the settings to change, if the user chose another panel size."""
    summary = classification.summary(result)
    st.caption(escape_markdown(summary))
    title, tab = open_tab([SCORES, SIZE, PANEL, CHECKS, *[SAMPLES] * private, METHODS], key)
    size = None
    with tab:
        if title == METHODS:
            st.markdown(escape_markdown(result.methods))
        if title in _SECTIONS:
            show_parts(drawn(result, title, lambda: _SECTIONS[title](result)), f"{key}_{title}")
        if title == CHECKS and not result.permutations:
            st.caption("For a test of the whole method on shuffled labels, set Permutations and run again.")
        elif title == SIZE:
            size = _choose_size(result, key, private)
        elif title == PANEL:
            _show_panel(result, key)
        elif title == SAMPLES:
            caption = "Each sample, as predicted by the model of the fold that held it out."
            show_part(Table("Held-out samples", classification.sample_rows(result), caption), f"{key}_samples")
    show_notes(beyond(summary, result.notes))
    return {"panel": size} if size else {}


def _choose_size(result: PanelResult, key: str, private: bool) -> int | None:
    chart = drawn(result, "front", lambda: panel_sizes.front_chart(result))
    if not private:
        show_part(chart, f"{key}_front")
        return None
    scores = {point.snps: point.score for point in result.front}

    def clicked() -> None:
        for point in st.session_state[f"{key}_front"]["selection"]["points"][-1:]:
            if point.get("customdata") in scores:
                st.session_state[f"{key}_size"] = point["customdata"]

    show_chart(chart.figure, f"{key}_front", on_select=clicked, selection_mode="points")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = st.selectbox(
            "Click a point, or choose a size",
            scores,
            None,
            lambda size: f"{counted(size, 'SNP')}: {result.held_out.name} {scores[size]:.3f}",
            key=f"{key}_size",
            width=300,
        )
        hint = "A panel of another size needs its own model, checks and report. This run stays under Runs."
        chosen = st.button("Run again at this size", f"{key}_resize", hint, type="primary", disabled=not size)
    st.caption(escape_markdown(chart.caption))
    return size if chosen else None


def _show_panel(result: PanelResult, key: str) -> None:
    show_part(drawn(result, "manhattan", lambda: panel.manhattan(result)), f"{key}_manhattan")
    left, right = st.columns(2)
    with left:
        show_part(drawn(result, "stability", lambda: panel.stability(result)), f"{key}_stability")
    if snps := {snp.id: snp for snp in result.panel if snp.counts}:
        with right:
            name = st.selectbox("SNP", snps, key=f"{key}_snp", bind="query-params", label_visibility="collapsed")
            show_part(panel.genotypes(result, snps[name]), f"{key}_genotypes")
    show_part(drawn(result, "panel", lambda: panel.panel_table(result)), f"{key}_panel")
    if result.interactions:
        show_part(panel.interaction_table(result), f"{key}_pairs")
