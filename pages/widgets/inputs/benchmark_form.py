"""Choosing a benchmark's data and grid."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from motifnest.datastore.downloads.named import read_named
from motifnest.datastore.jobs.request import Request
from motifnest.engine.benchmarks.inputs import BenchmarkInput
from motifnest.engine.benchmarks.settings import SUITES, BenchmarkSettings
from motifnest.engine.benchmarks.suites import BUILT_IN
from motifnest.engine.formats.source import Source, Upload, name_of
from motifnest.engine.runtime.errors import InputError
from motifnest.pages.widgets.forms import settings_form
from motifnest.pages.widgets.inputs.chosen import Chosen
from motifnest.pages.widgets.inputs.data_set import launch_button
from motifnest.pages.widgets.inputs.file_input import typed_path
from motifnest.pages.widgets.inputs.study_input import study_input
from motifnest.pages.widgets.inputs.uploads import kept_uploads
from motifnest.pages.widgets.visitor.background import read_in_worker
from motifnest.pages.widgets.visitor.identity import current_visitor
from motifnest.pages.widgets.visitor.links import start_runs

MAX_FILES = 200


def show(suite: str) -> None:
    own_data = SUITES[suite].takes_data
    title = "Data and settings" if own_data else "Run it yourself"
    started = st.query_params.get("benchmark", "")
    with st.expander(title, expanded=own_data and not started, key=f"form_{suite}_{started}"):
        files, study = _files(suite), _study() if suite == "study" else None
        settings = _settings(suite)
        imports = []
        if SUITES[suite].of_motifs:
            hint = "The first motif of each is scored like ours. Put its data set's name in the file's name."
            imports = _uploads("MEME or STREME results to score alike (meme.txt, streme.txt)", f"{suite}_imports", hint)
        cost = ""
        if study or not own_data:
            seconds = (study.data if study else BenchmarkInput(suite)).cpu_seconds(settings)
            cost = f"About {max(1, round(seconds / 60)):,} min of CPU time. "
        st.caption(f"{cost}Each finished cell is stored, so a stopped benchmark goes on from where it stopped.")
        if not launch_button("Run the benchmark"):
            return
        if files or study or not own_data:
            chosen = study or _read(suite, files, imports)
            start_runs([Request("benchmark", chosen.data, settings, chosen.name, chosen.files, chosen.reading)])
        st.warning("There is nothing to compare the methods on yet. Give your data above.")


def _read(suite: str, files: list[Source], imports: list[Source]) -> Chosen:
    with st.spinner("Reading the data sets"):
        data = read_in_worker(read_named, "benchmark", [suite, *files], {"imports": imports})
    words = (suite, *(name_of(file) if isinstance(file, Upload) else str(file) for file in files))
    return Chosen(data, Path(words[-1]).name, words, {"imports": [*map(name_of, imports)]} if imports else {})


def _study() -> Chosen | None:
    visitor = current_visitor()
    chosen = study_input(key="benchmark_study", local=visitor.local, limit=visitor.upload_limit)
    if chosen is None:
        return None
    data = BenchmarkInput("study", studies={chosen.name: chosen.data})
    return replace(chosen, data=data, files=("study", *chosen.files))


def _files(suite: str) -> list[Source]:
    if suite == "sequences":
        return _uploads("FASTA files, and BED files of their known sites", "sequence_files")
    if suite == "tompa":
        st.caption("Running downloads the sets (130 KB) from a fixed commit on GitHub, and checks each file's sha256.")
        if current_visitor().local and (folder := typed_path("Or read them from this folder", "tompa_folder")):
            return [Path(folder).expanduser()]
    return []


def _settings(suite: str) -> BenchmarkSettings:
    common: dict[str, Any] = {"placeholder": "All", "persist_state": "session"}
    methods = st.multiselect("Methods", SUITES[suite].methods, key=f"{suite}_methods", **common)
    offered = BUILT_IN.get(suite)
    sets = st.multiselect("Data sets", offered, key=f"{suite}_sets", **common) if offered else []
    unused = ["method", "sets", *(["folds"] if SUITES[suite].of_motifs else ["strands"])]
    unused += ["max_snps"] * (suite != "simulated")
    settings = settings_form(BenchmarkSettings, key=suite, fold=False, without=unused)
    return replace(settings, method=",".join(methods), sets=",".join(sets))


def _uploads(label: str, key: str, help: str | None = None) -> list[Source]:
    """Files that share one upload's allowance between them."""
    visitor = current_visitor()
    files = kept_uploads(label, key, visitor.upload_limit, several=True, help=help)
    if not visitor.local and len(files) > MAX_FILES:
        raise InputError(f"This server takes up to {MAX_FILES} files at once. Remove some.")
    limit = visitor.upload_limit and visitor.upload_limit // max(1, len(files))
    return [replace(file.source(), limit=limit) for file in files]
