"""The sequences that a user brings: uploaded, pasted, or on the local disk."""

from pathlib import Path
from typing import Any

import streamlit as st

from motifnest.engine.api import read_input
from motifnest.engine.formats.source import Source, name_of
from motifnest.engine.jobs.registry import JOBS
from motifnest.pages.widgets.inputs.chosen import Chosen
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor.identity import current_visitor

UPLOAD, PASTE, PATH = "Upload", "Paste", "File on this computer"


def sequence_input(way: str) -> Chosen | None:
    """The input of the `motifs` job, read once for each change of its files."""
    source, identity = _source(way)
    keywords = JOBS["motifs"].keywords
    with st.expander("Control sequences, known motifs and masking"):
        left, right = st.columns(2)
        with left:
            control, control_id = uploaded("Control sequences", "control", keywords["control"].help)
        with right:
            library, library_id = uploaded("Known motifs", "library", keywords["library"].help)
        mask = st.checkbox("Mask lower case", help=keywords["mask_lower_case"].help)
    if source is None:
        return None
    identity = (identity, control_id, library_id, mask)
    if st.session_state.get("sequences", (None,))[0] != identity:
        files = {name: file for name, file in {"control": control, "library": library}.items() if file}
        reading: dict[str, Any] = {name: name_of(file) for name, file in files.items()}
        reading |= {"mask_lower_case": True} if mask else {}
        data = read_input("motifs", source, mask_lower_case=mask, **files)
        file = str(source) if way == PATH else name_of(source)
        st.session_state["sequences"] = identity, Chosen(data, name_of(source), (file,), reading)
    chosen: Chosen = st.session_state["sequences"][1]
    _describe("Read", chosen.data.sequences)
    if chosen.data.control:
        _describe("As the control, read", chosen.data.control)
    return chosen


def uploaded(label: str, key: str, help: str | None = None) -> tuple[Source | None, str]:
    """An uploaded file, and a name that changes when the file does."""
    visitor = current_visitor()
    file = st.file_uploader(label, key=key, help=help, max_upload_size=visitor.upload_mb)
    return (visitor.upload(file.name, file.getvalue()), file.file_id) if file else (None, "")


def _source(way: str) -> tuple[Source | None, Any]:
    visitor = current_visitor()
    if way == UPLOAD:
        return uploaded("A FASTA file of DNA, RNA or protein, plain or gzipped", "fasta")
    if way == PATH and visitor.local:
        path = Path(text := st.text_input("The path of a FASTA file").strip().strip("\"'")).expanduser()
        return (path, (path, path.is_file() and path.stat().st_mtime_ns)) if text else (None, None)
    text = st.text_area("Sequences, as FASTA or one a line", height=160, placeholder=">first\nACGTTGACGTCA...")
    return (visitor.upload("pasted.fasta", text.encode()), text) if text.strip() else (None, None)


def _describe(opening: str, sequences: Any) -> None:
    shortest, longest = sequences.lengths.min(), sequences.lengths.max()
    lengths = f"{longest:,}" if shortest == longest else f"{shortest:,} to {longest:,}"
    count = f"{len(sequences):,} {sequences.alphabet.name} sequence{'s' * (len(sequences) != 1)}"
    st.success(f"{opening} {count} of {lengths} letters.")
    for note in sequences.notes:
        st.info(escape_markdown(note))
