"""A result's files, as the rows of a menu."""

import re
from collections import defaultdict
from collections.abc import Sequence

import streamlit as st

from motifnest.engine.report.export import Export
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor.access import download_button

_DOWNLOAD, _LOCK = ":material/download:", ":material/lock:"
_FORMAT = re.compile(r" \([^()]+\)$")  # as in "Motifs (MEME)"


def show_exports(exports: Sequence[Export], key: str) -> None:
    """Files that differ only in their format share a row, and a lock marks those that are private."""
    rows = defaultdict(list)
    for export in exports:
        if export.in_menu:
            rows[_FORMAT.sub("", export.label), export.private].append(export)
    with st.container(gap=None):
        for (subject, private), files in rows.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                if len(files) > 1:
                    st.markdown(f":small[{escape_markdown(subject)}]", width="content")
                for file in files:
                    label = file.label if len(files) == 1 else file.label.removeprefix(subject).strip(" ()")
                    download_button(escape_markdown(label), file.build, file.name, f"{key}_{file.name}", _DOWNLOAD)
                if private:
                    st.caption(_LOCK, width="content")
    if any(private for _, private in rows):
        st.caption(f"{_LOCK} Take care whom you send these: they hold a model, or rows of your samples or sequences.")
