"""A SNP panel and its held-out scores."""

import streamlit as st

from motifnest.engine.report import classification, panel
from motifnest.engine.report.parts import Table
from motifnest.engine.snps.result import Classification
from motifnest.pages.widgets.sections import drawn, open_tab, show_notes, show_part, show_parts
from motifnest.pages.widgets.text import escape_markdown

SCORES, PANEL, CHECKS, SELECTION, SAMPLES, METHODS = "Scores", "Panel", "Checks", "Selection", "Samples", "Methods"
_SECTIONS = {SCORES: classification.scores, CHECKS: classification.checks, SELECTION: classification.selection}


def show(result: Classification, *, key: str, private: bool) -> None:
    st.caption(escape_markdown(classification.summary(result)))
    title, tab = open_tab([SCORES, PANEL, CHECKS, SELECTION, *[SAMPLES] * private, METHODS], key)
    with tab:
        if title in _SECTIONS:
            show_parts(drawn(result, title, lambda: _SECTIONS[title](result)), f"{key}_{title}")
        if title == CHECKS and not result.permutations:
            st.caption("For a test of the whole method on shuffled labels, set Permutations and run again.")
        elif title == PANEL:
            _show_panel(result, key)
        elif title == SAMPLES:
            caption = "Each sample, as classified by the model of the fold that held it out."
            show_part(Table("Held-out samples", classification.sample_rows(result), caption), f"{key}_samples")
        elif title == METHODS:
            st.markdown(escape_markdown(result.methods))
    show_notes(result.notes)


def _show_panel(result: Classification, key: str) -> None:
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
