"""Choosing a benchmark's grid, and running it in the server's queue."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from motifnest.datastore.service import Service
from motifnest.datastore.store.run import new_token
from motifnest.engine.benchmarks.grid import describe, estimated_seconds
from motifnest.engine.benchmarks.result import Benchmark
from motifnest.engine.benchmarks.settings import SUITES, BenchmarkSettings
from motifnest.engine.benchmarks.suites import BUILT_IN, built_in_sizes
from motifnest.engine.formats.source import Source, Upload
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.tasks import CORES, Progress
from motifnest.pages.widgets.forms import settings_form
from motifnest.pages.widgets.visitor.background import submit, under_way, watch
from motifnest.pages.widgets.visitor.identity import Visitor, current_visitor
from motifnest.pages.widgets.visitor.server import service

MOST_FILES = 200


@dataclass(frozen=True)
class Order:
    """What a visitor asked for. `data` is a study that the page has read already."""

    suite: str
    settings: BenchmarkSettings
    files: list[Source]
    imports: list[Source]
    data: dict[str, Any]


def show(suite: str) -> None:
    own_data = SUITES[suite].takes_data
    title = "Data and settings" if own_data else "Run it yourself"
    started = st.query_params.get(suite, "")
    with st.expander(title, expanded=own_data and not started, key=f"form_{suite}_{started}"):
        files, data = _data(suite)
        settings = _settings(suite)
        imports = []
        if SUITES[suite].of_motifs:
            hint = "The first motif of each is scored like ours. Put its data set's name in the file's name."
            imports = _uploads("MEME or STREME results to score alike (meme.txt, streme.txt)", f"{suite}_imports", hint)
        sizes = [describe(*each) for each in data.items()] if own_data else built_in_sizes(suite, settings)
        seconds = estimated_seconds(suite, sizes, settings)
        cost = f"About {max(1, round(seconds / 60)):,} min of CPU time. " * bool(sizes)
        st.caption(f"{cost}Each finished cell is stored, so a stopped benchmark goes on from where it stopped.")
        if st.button("Run the benchmark", type="primary", disabled=own_data and not (files or data)):
            _start(Order(suite, settings, files, imports, data), seconds)


def own_result(suite: str) -> Benchmark | None:
    """The result of the visitor's run that the address names. Until there is one, shows how the run stands."""
    if not (token := st.query_params.get(suite)):
        return None
    key = _key(suite, token)
    if under_way(key):
        watch(key)
        return None
    ticket = service().queue.ticket(key)
    if ticket and ticket.value:
        st.session_state[f"benchmark_{suite}"] = key, ticket.value
    kept_key, result = st.session_state.get(f"benchmark_{suite}", ("", None))
    if kept_key != key:
        if ticket and ticket.error:
            raise InputError(ticket.error)
        st.warning("That benchmark was stopped, or is no longer open. Run it again: finished cells are not recomputed.")
        return None
    if not SUITES[suite].takes_data and st.button("Back to the shipped run", type="tertiary"):
        del st.query_params[suite]
        st.rerun()
    return result


def _key(suite: str, token: str) -> str:
    """A key holds its owner, so an address is of no use to anyone else."""
    return f"{suite}-{current_visitor().id}-{token}"


def _start(order: Order, seconds: float) -> None:
    from motifnest.datastore.benchmarks import check_cost

    visitor = current_visitor()
    if not visitor.local:
        check_cost(seconds, service().store, service().limits)
    token = new_token()
    submit(_key(order.suite, token), partial(_work, order, visitor, service()))
    if earlier := st.query_params.get(order.suite):
        service().queue.cancel(_key(order.suite, earlier), visitor.id)
    st.query_params[order.suite] = token
    st.rerun()


def _work(order: Order, visitor: Visitor, server: Service, progress: Progress) -> Benchmark:
    from motifnest.datastore.benchmarks import check_cost, compare, load_suite, local_workers

    suite, settings = order.suite, order.settings
    data = order.data or load_suite(suite, order.files, settings, progress=progress)
    if not visitor.local:
        for each in data.values():
            server.limits.check_size(each)
        sizes = [describe(*each) for each in data.items()]
        check_cost(estimated_seconds(suite, sizes, settings), server.store, server.limits)
    with local_workers(suite, data, settings, CORES) if visitor.local else nullcontext():
        return compare(suite, data, settings, order.imports, server.store, visitor.id, progress)


def _data(suite: str) -> tuple[list[Source], dict[str, Any]]:
    visitor = current_visitor()
    if suite == "sequences":
        return _uploads("FASTA files, and BED files of their known sites", "sequence_files"), {}
    if suite == "study":
        from motifnest.pages.widgets.inputs.study_input import study_input

        chosen = study_input(key="benchmark_study", local=visitor.local, limit=visitor.upload_limit)
        return [], {chosen.name: chosen.data} if chosen else {}
    if suite == "tompa":
        st.caption("Running downloads the sets (130 KB) from a fixed commit on GitHub, and checks each file's sha256.")
        if visitor.local and (folder := st.text_input("Or read them from this folder").strip().strip("\"'")):
            return [Path(folder).expanduser()], {}
    return [], {}


def _settings(suite: str) -> BenchmarkSettings:
    methods = st.multiselect("Methods", SUITES[suite].methods, placeholder="All", key=f"{suite}_methods")
    offered = BUILT_IN.get(suite)
    sets = st.multiselect("Data sets", offered, placeholder="All", key=f"{suite}_sets") if offered else []
    unused = ["method", "sets", *(["folds"] if SUITES[suite].of_motifs else ["strands"])]
    unused += ["max_snps"] * (suite != "simulated")
    settings = settings_form(BenchmarkSettings, key=suite, fold=False, without=unused)
    return replace(settings, method=",".join(methods), sets=",".join(sets))


def _uploads(label: str, key: str, help: str | None = None) -> list[Source]:
    """Files that share one upload's allowance between them."""
    visitor = current_visitor()
    files = st.file_uploader(label, key=key, help=help, accept_multiple_files=True, max_upload_size=visitor.upload_mb)
    if not visitor.local and len(files) > MOST_FILES:
        raise InputError(f"This server takes up to {MOST_FILES} files at once. Remove some.")
    share = visitor.upload_limit and visitor.upload_limit // max(1, len(files))
    return [Upload(file.name, file.getvalue(), share) for file in files]
