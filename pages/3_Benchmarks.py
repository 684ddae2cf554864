"""The papers' comparisons, rebuilt: our shipped run, or the visitor's own."""

import streamlit as st

from motifnest.engine.benchmarks.settings import SUITES
from motifnest.pages.widgets.frame import messages, start_page
from motifnest.pages.widgets.inputs import benchmark_form
from motifnest.pages.widgets.views import benchmark_view

start_page("Benchmarks")
titles = {suite.title: name for name, suite in SUITES.items()}
title = st.segmented_control(
    "Suite",
    list(titles),
    default=SUITES["tompa"].title,
    required=True,
    key="suite",
    bind="query-params",
    label_visibility="collapsed",
)
suite = titles[title]
st.caption(f"{SUITES[suite].summary}.")

with messages():
    benchmark_form.show(suite)
with messages():
    if own := benchmark_form.own_result(suite):
        benchmark_view.show(benchmark_view.prepared(own))
    elif not SUITES[suite].takes_data:
        benchmark_view.show(benchmark_view.shipped_view(suite))
