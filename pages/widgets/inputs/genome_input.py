"""The genome of a job. A hosted visitor takes one that the server has, or uploads one, and names no path."""

import streamlit as st

from motifnest.datastore.downloads.ucsc import PRESETS, fetch_genome, is_assembly
from motifnest.engine.genome.catalogue import named_annotations, named_genomes
from motifnest.engine.runtime.errors import InputError
from motifnest.pages.widgets.inputs.chosen import File
from motifnest.pages.widgets.inputs.file_input import changed_at, local_files
from motifnest.pages.widgets.inputs.uploads import kept_uploads
from motifnest.pages.widgets.visitor.identity import current_visitor

NONE, UPLOAD, PATH, UCSC = "None", "Upload a genome", "A file on this computer", "Download from UCSC"


def genome_input(key: str, help: str | None = None) -> File | None:
    """The chosen genome. Its `source()` is what a job's reader takes as `genome`, and its name is the command's."""
    visitor, named = current_visitor(), named_genomes()
    ways = [NONE, *named, UPLOAD, *([PATH, UCSC] if visitor.local else [])]
    if (fetched := st.session_state.pop(f"{key}_fetched", None)) in named:
        st.session_state[f"{key}_genome"] = fetched
    way = st.selectbox("Genome", ways, key=f"{key}_genome", help=help, persist_state="session", width=520)
    if way == UPLOAD:
        label = "The genome as FASTA or 2bit, plain or gzipped"
        return next(iter(kept_uploads(label, f"{key}_genome_file", visitor.upload_limit)), None)
    if way == PATH and visitor.local:
        return next(iter(local_files("The genome as FASTA or 2bit", f"{key}_genome_path")), None)
    if way == UCSC and visitor.local:
        _download(key)
    return File(way, changed_at(named[way]), lambda: way) if way in named else None


def annotation_input(key: str, genome: File) -> File | None:
    """An annotation that the user gives, for a list of genes."""
    visitor = current_visitor()
    own = f" {genome.name} has its own, which this replaces." if genome.name in named_annotations() else ""
    label, help = "Annotation, for a list of genes", f"The genome's genes as GFF3 or GTF.{own}"
    if st.session_state[f"{key}_genome"] == PATH and visitor.local:
        return next(iter(local_files(label, f"{key}_annotation_path_{genome.name}", help)), None)
    return next(iter(kept_uploads(label, f"{key}_annotation_{genome.name}", visitor.upload_limit, help=help)), None)


def _download(key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "UCSC's name for it",
            PRESETS,
            format_func=lambda name: f"{name} ({PRESETS[name]})" if name in PRESETS else name,
            accept_new_options=True,
            key=f"{key}_assembly",
            help="Choose one, or type any other. It is downloaded once: a mammal's genome is about 800 MB.",
            width=280,
        )
        genes = st.checkbox("With its genes", key=f"{key}_genes", help="RefSeq's annotation, for a list of genes.")
        wanted = st.button("Download", key=f"{key}_fetch")
    if wanted:
        if not is_assembly(name):
            raise InputError("A UCSC genome has a name such as hg38 or danRer11. Enter one of that form.")
        with st.spinner(f"Downloading {name}", show_time=True):
            fetch_genome(name, genes)
        st.session_state[f"{key}_fetched"] = name
        st.rerun()
