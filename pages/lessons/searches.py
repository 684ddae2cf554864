"""The searches on the CRP example that two lessons look into."""

import streamlit as st

from motifnest.engine.motifs.front.job import Generation, generations
from motifnest.engine.motifs.front.settings import FrontSettings
from motifnest.pages.widgets.visitor.links import example_data

GENERATIONS = 40


@st.cache_resource(show_spinner="Searching")
def search(method: str) -> list[Generation]:
    settings = FrontSettings(method=method, generations=GENERATIONS, strands="forward")
    return list(generations(example_data("front", "crp"), settings))
