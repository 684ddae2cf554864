"""The sequences, peaks or genes that a user brings, and how they are to be read."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

import streamlit as st

from motifnest.engine.api import read_input
from motifnest.engine.formats.source import Source
from motifnest.engine.jobs.registry import JOBS
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.motifs.sets.result import SetsInput
from motifnest.pages.widgets.inputs.chosen import Chosen, File
from motifnest.pages.widgets.inputs.genome_input import annotation_input, genome_input, local_files
from motifnest.pages.widgets.inputs.uploads import forget_uploads, kept_uploads
from motifnest.pages.widgets.sections import show_notes
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor.background import read_in_worker
from motifnest.pages.widgets.visitor.identity import current_visitor

UPLOAD, PASTE, PATH = "Upload", "Paste", "File on this computer"
_UPLOADS = {"control": "Control", "library": "Known motifs"}


def ways() -> list[str]:
    return [UPLOAD, PASTE, PATH] if current_visitor().local else [UPLOAD, PASTE]


def sequence_files(key: str, way: str, several: bool = False) -> list[File]:
    """The files that the user gives in this way. What was given another way is kept, and is not in force."""
    visitor, what = current_visitor(), "Sequences (FASTA), peaks (BED, narrowPeak) or a list of genes"
    if way == UPLOAD:
        label = f"{what}{'. Several files are compared.' * several}"
        return kept_uploads(label, f"{key}_fasta", visitor.upload_limit, several=several)
    if way == PATH and visitor.local:
        found = local_files(f"{what}: the path", f"{key}_path", "A * stands for several files." if several else None)
        return found if several else found[:1]
    text = st.text_area(
        "Sequences as FASTA or one per line, or else regions or genes",
        height=160,
        placeholder=">first\nACGTTGACGTCA...",
        key=f"{key}_pasted",
        persist_state="session",
    )
    name = "pasted.fasta" if ">" in text else "pasted.txt"
    return [File(name, text, lambda: visitor.upload(name, text.encode()))] if text.strip() else []


def reading_input(key: str, job: str, files: Sequence[File]) -> dict[str, Any]:
    """The job's keywords that are in force, each a File or a value. Those of a data set that was run go with it."""
    keywords, state, kept = JOBS[job].keywords, st.session_state, {"persist_state": "session"}
    if files and state.get(f"{key}_launched") not in (None, _identity(files)):
        del state[f"{key}_launched"]
        state[f"{key}_data_set"] = data_set_number(key) + 1
        for name in _UPLOADS:
            forget_uploads(f"{key}_{name}")

    def described(name: str) -> dict[str, Any]:
        return {"key": f"{key}{data_set_number(key)}_{name}", "help": keywords[name].help} | kept

    reading: dict[str, Any] = {"genome": genome_input(key, "Peaks and genes need one. It also gives a real control.")}
    if reading["genome"]:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            window = st.empty()
            reading["whole_regions"] = whole = st.checkbox("Whole regions", **described("whole_regions"))
            hint: dict[str, Any] = {"placeholder": "200 for peaks, 500 for genes", "width": 280, "disabled": whole}
            width = window.number_input("Window (bp)", 10, 100_000, None, 50, **hint, **described("window"))
            reading["window"] = None if whole else width
            if "bins" in keywords and len(files) < 2:
                hint = {"placeholder": "None", "width": 180}
                reading["bins"] = st.number_input("Bins by score", 2, 20, None, **hint, **described("bins"))
    uploads = {name: label for name, label in _UPLOADS.items() if name in keywords}
    with st.expander(f"{', '.join(uploads.values()).capitalize()}, annotation, alphabet and masking"):
        for column, (name, label) in zip(st.columns(len(uploads)), uploads.items(), strict=True):
            with column:
                given = kept_uploads(label, f"{key}_{name}", current_visitor().upload_limit, help=keywords[name].help)
                reading[name] = next(iter(given), None)
        if reading["genome"]:
            reading["annotation"] = annotation_input(key, reading["genome"])
        with st.container(horizontal=True, vertical_alignment="bottom"):
            hint = {"placeholder": "As the letters show", "width": 280}
            reading["alphabet"] = st.selectbox(
                "Alphabet", ["dna", "rna", "protein"], None, **hint, **described("alphabet")
            )
            reading["mask_lower_case"] = st.checkbox("Mask lower case", **described("mask_lower_case"))
    return {name: value for name, value in reading.items() if value}


def data_set_number(key: str) -> int:
    """Counts the data sets that were run and then replaced, so that widgets can start afresh for each."""
    return st.session_state.get(f"{key}_data_set", 0)


def mark_launched(key: str, files: Sequence[File]) -> None:
    st.session_state[f"{key}_launched"] = _identity(files)


def read_chosen(key: str, job: str, files: Sequence[File], reading: Mapping[str, Any]) -> Chosen:
    """The job's data set, read once for each change of its files or keywords."""
    identity = job, _identity(files), {k: _identity([v]) if isinstance(v, File) else v for k, v in reading.items()}
    if st.session_state.get(f"{key}_read", (None,))[0] != identity:
        keywords = {name: value.source() if isinstance(value, File) else value for name, value in reading.items()}
        with st.spinner("Reading"):
            data = read_in_worker(read_input, job, *(file.source() for file in files), **keywords)
        name = PurePath(files[-1].name).name
        if isinstance(data, SetsInput) and len(files) > 1:
            name = f"{PurePath(files[0].name).name} and {len(files) - 1} more"
        named = {name: value.name if isinstance(value, File) else value for name, value in reading.items()}
        st.session_state[f"{key}_read"] = identity, Chosen(data, name, tuple(file.name for file in files), named)
    return st.session_state[f"{key}_read"][1]


def describe(chosen: Chosen) -> None:
    """What was read, with everything else that is in force, and what the readers did."""
    data = chosen.data
    if isinstance(data, SetsInput):
        sizes = [len(each.sequences) for each in data.sets]
        read, notes = (
            f"Read {len(sizes):,} {'bins' if data.binned else 'sets'} of {_span(sizes)} sequences.",
            data.notes,
        )
    else:
        read, notes = f"Read {_summary(data.sequences)}.", data.sequences.notes
        if data.control:
            read, notes = f"{read} The control has {_summary(data.control)}.", notes + data.control.notes
    options = (name.replace("_", " ") + f": {value}" * (value is not True) for name, value in chosen.reading.items())
    st.success(escape_markdown(f"{read} From {'; '.join([chosen.name, *options])}."))
    show_notes(notes)


def uploaded(label: str, key: str, help: str | None = None) -> tuple[Source | None, str]:
    """An uploaded file, and a name that changes when the file does."""
    visitor = current_visitor()
    file = st.file_uploader(label, key=key, help=help, max_upload_size=visitor.upload_mb)
    return (visitor.upload(file.name, file.getvalue()), file.file_id) if file else (None, "")


def _identity(files: Sequence[File]) -> list[tuple[str, Any]]:
    return [(file.name, file.version) for file in files]


def _summary(sequences: Sequences) -> str:
    count = f"{len(sequences):,} {sequences.alphabet.name} sequence{'s' * (len(sequences) != 1)}"
    return f"{count} of {_span(sequences.lengths.tolist())} letters"


def _span(numbers: Sequence[int]) -> str:
    return f"{max(numbers):,}" if min(numbers) == max(numbers) else f"{min(numbers):,} to {max(numbers):,}"
