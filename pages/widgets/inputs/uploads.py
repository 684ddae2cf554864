"""A file uploader whose files outlast a rerun that does not draw it."""

from typing import Any

import streamlit as st

from motifnest.engine.formats.source import Upload
from motifnest.pages.widgets.inputs.chosen import File
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor.identity import current_visitor


def kept_uploads(
    label: str, key: str, limit: int | None, *, several: bool = False, help: str | None = None
) -> list[File]:
    """The files in force. Streamlit cannot put them back into an uploader, so they are then named below it."""
    generation = st.session_state.get(f"{key}_generation", "")
    widget = f"{key}{generation}"

    def keep() -> None:
        given = st.session_state[widget]
        st.session_state[f"{key}_kept"] = [upload for upload in (given if several else [given]) if upload]

    most = current_visitor().upload_mb if limit else None
    shown: Any = st.file_uploader(
        label, accept_multiple_files=several, key=widget, max_upload_size=most, on_change=keep, help=help
    )
    kept = st.session_state.get(f"{key}_kept", [])
    if kept and not shown:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"Using {escape_markdown(', '.join(upload.name for upload in kept))}", width="content")
            st.button("Remove", key=f"{key}_remove", on_click=forget_uploads, args=(key,))

    def as_file(upload: Any) -> File:
        return File(upload.name, upload.file_id, lambda: Upload(upload.name, upload.getvalue(), limit))

    return [as_file(upload) for upload in kept]


def forget_uploads(key: str, version: Any = None) -> None:
    """Empty an uploader that this run has not drawn yet. With a `version`, only if it still holds that file."""
    if any(version in (None, upload.file_id) for upload in st.session_state.get(f"{key}_kept", [])):
        del st.session_state[f"{key}_kept"]
        st.session_state[f"{key}_generation"] = st.session_state.get(f"{key}_generation", 0) + 1
