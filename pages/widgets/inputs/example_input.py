"""Where a page's data comes from, and the choice among its examples."""

from collections.abc import Sequence

import streamlit as st

from motifnest.engine.examples import Example
from motifnest.pages.widgets.text import escape_markdown

EXAMPLES = "Example"


def choose_way(job: str, others: Sequence[str]) -> str:
    """An example or one of the other ways. A link to the user's own run or data starts on the first of those."""
    key = f"{job}_way"
    if key not in st.session_state:
        st.session_state[key] = others[0] if job in st.query_params or "own" in st.query_params else EXAMPLES
    return str(st.segmented_control("Data", [EXAMPLES, *others], required=True, key=key))


def choose_example(job: str, examples: dict[str, Example]) -> str:
    keys = list(examples)
    linked = st.query_params.get("example")
    start = keys.index(linked) if linked in keys else 0
    key = st.selectbox("Example", keys, start, lambda k: examples[k].title, key=f"{job}_example", width=520)
    st.caption(escape_markdown(examples[key].description))
    return key
