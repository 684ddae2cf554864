"""The shipped comparisons with other programs on real data: all at a glance, or one with its method."""

import streamlit as st

from motifnest.engine.benchmarks.real_data import COMPARISONS, headline, measures, overview
from motifnest.engine.benchmarks.shipped import real_data_scores
from motifnest.engine.report.real_data import measure_parts
from motifnest.pages.widgets.sections import open_tab, show_part
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.views.benchmark_view import table_downloads
from motifnest.pages.widgets.visitor.access import fragment

OVERVIEW = "Overview"


@fragment
def show() -> None:
    scores, names = real_data_scores(), {each.title: name for name, each in COMPARISONS.items()}
    st.markdown(f"**{escape_markdown(headline(scores))}**")
    title, tab = open_tab([OVERVIEW, *names], "real")
    with tab:
        if title == OVERVIEW:
            table = overview(scores)
            st.table(table.rows.map(escape_markdown), hide_index=True, border="horizontal")
            st.caption(escape_markdown(table.caption))
            table_downloads(table, "real_")
            return
        name = names[title]
        for measured in measures(scores[scores["comparison"] == name]):
            table = measured.table()
            for at, part in enumerate(measure_parts(measured)):
                show_part(part, f"{table.name}_{at}")
            table_downloads(table, "real_")
        st.caption(escape_markdown(f"{COMPARISONS[name].method} Data: {COMPARISONS[name].source}"))
        st.caption(f"In a clone, `python -m tests.speed.real_data {name}` measures this again.")
