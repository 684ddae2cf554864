"""What was read, before the run."""

import streamlit as st

from motifnest.engine.report.study import overview
from motifnest.engine.snps.data.study import Study
from motifnest.pages.widgets.sections import show_notes, show_parts
from motifnest.pages.widgets.text import escape_markdown


def show(study: Study) -> None:
    if st.session_state.get("overview", (None,))[0] is not study:
        with st.spinner("Checking the study"):
            st.session_state["overview"] = study, overview(study)
    found = st.session_state["overview"][1]
    st.markdown(escape_markdown(found.sentence))
    show_notes(found.notes)
    show_parts(found.charts, "overview")
