"""The sequences, peaks or genes that a user brings, and how they are to be read."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from motifnest.datastore.jobs.request import run_name
from motifnest.engine.api import read_input
from motifnest.engine.jobs.registry import JOBS
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.motifs.sets.result import SetsInput
from motifnest.engine.runtime.wording import counted
from motifnest.pages.widgets.inputs import data_set
from motifnest.pages.widgets.inputs.chosen import Chosen, File, identities
from motifnest.pages.widgets.inputs.file_input import given_files
from motifnest.pages.widgets.inputs.genome_input import annotation_input, genome_input
from motifnest.pages.widgets.inputs.kept import kept
from motifnest.pages.widgets.inputs.uploads import kept_uploads
from motifnest.pages.widgets.sections import show_notes
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor.background import read_in_worker
from motifnest.pages.widgets.visitor.identity import current_visitor

_UPLOADS = {"control": "Control", "library": "Known motifs"}


def sequence_files(key: str, way: str, several: bool = False) -> list[File]:
    what = f"Sequences (FASTA), peaks (BED, narrowPeak) or a list of genes{'. Several files are compared.' * several}"
    pasted, sample = "Sequences as FASTA or one per line, or else regions or genes", ">first\nACGTTGACGTCA..."
    files = given_files(f"{key}_fasta", way, what=what, pasted=pasted, sample=sample, several=several)
    data_set.follow(key, identities(files))
    return files


def reading_input(key: str, job: str, files: Sequence[File]) -> dict[str, Any]:
    """The job's keywords that are in force, each a File or a value."""
    keywords = JOBS[job].keywords

    def described(name: str) -> dict[str, Any]:
        return {"key": f"{key}{data_set.number(key)}_{name}", "help": keywords[name].help, "persist_state": "session"}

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
            for name in (name for name in ("mask_lower_case", "mask_overlaps") if name in keywords):
                reading[name] = st.checkbox(name.replace("_", " ").capitalize(), **described(name))
    return {name: value for name, value in reading.items() if value}


def mark_launched(key: str, files: Sequence[File], reading: Mapping[str, Any]) -> None:
    """From now on, other files are another data set."""
    data_set.mark_used(key, identities(files), {f"{key}_{name}": reading[name] for name in _UPLOADS if name in reading})


def read_chosen(key: str, job: str, files: Sequence[File], reading: Mapping[str, Any]) -> Chosen:
    """The job's data set, read once for each change of its files or keywords."""

    def read() -> Chosen:
        keywords = {name: value.source() if isinstance(value, File) else value for name, value in reading.items()}
        with st.spinner("Reading"):
            data = read_in_worker(read_input, job, *(file.source() for file in files), **keywords)
        names = tuple(file.name for file in files)
        named = {name: value.name if isinstance(value, File) else value for name, value in reading.items()}
        return Chosen(data, run_name(job, names), names, named)

    beside = {name: identities([value]) if isinstance(value, File) else value for name, value in reading.items()}
    return kept(key, (job, identities(files), beside), read)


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


def _summary(sequences: Sequences) -> str:
    count = counted(len(sequences), f"{sequences.alphabet.name} sequence")
    return f"{count} of {_span(sequences.lengths.tolist())} letters"


def _span(numbers: Sequence[int]) -> str:
    return f"{max(numbers):,}" if min(numbers) == max(numbers) else f"{min(numbers):,} to {max(numbers):,}"
