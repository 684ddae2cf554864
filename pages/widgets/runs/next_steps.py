"""Links from a result to the pages that can take it further."""

import streamlit as st

from motifnest.datastore.store.run import Run
from motifnest.pages.widgets.frame import EFFECTS, SCAN

_OF_MOTIFS = ((SCAN, "Scan for these motifs"), (EFFECTS, "Score variants with them"))
_OF_PANEL = ((EFFECTS, "Which sites does this panel break?"),)
_STEPS = {"motifs": _OF_MOTIFS, "sets": _OF_MOTIFS, "classify": _OF_PANEL, "regress": _OF_PANEL}


def next_steps(run: Run) -> None:
    with st.container(horizontal=True):
        for page, label in _STEPS.get(run.job, ()):
            st.page_link(page, label=label, icon=":material/arrow_forward:", query_params={"from": run.id})
