"""Scanning the sequences of a discovery run, with its motifs, JASPAR's or the user's."""

import streamlit as st

from motifnest.datastore.jobs.request import Request
from motifnest.datastore.store.run import Run
from motifnest.engine.formats.source import name_of
from motifnest.engine.jobs.sequence_inputs import JASPAR, motifs_from
from motifnest.engine.motifs.known.jaspar import jaspar_core
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.scan.result import ScanInput
from motifnest.engine.motifs.scan.settings import ScanSettings
from motifnest.pages.widgets.forms import settings_form
from motifnest.pages.widgets.inputs.sequence_input import uploaded
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor.links import start_runs
from motifnest.pages.widgets.visitor.server import service

FOUND, KNOWN, UPLOAD = "The motifs found", "JASPAR CORE", "Upload"


def scan_input(discovery: Run) -> None:
    st.caption(escape_markdown(f"Scan {discovery.name} for the sites of:"))
    motifs, file = _choose_motifs(discovery)
    settings = settings_form(ScanSettings, key="scan")
    if st.button("Scan", type="primary", disabled=not motifs):
        searched = service().data(discovery)
        reading = {name: value for name, value in discovery.recipe.reading.items() if name != "library"}
        data = ScanInput(motifs, searched.sequences, searched.control)
        start_runs(
            [Request("scan", data, settings, discovery.name, (file, *discovery.recipe.files), reading)], beside=True
        )


def _choose_motifs(discovery: Run) -> tuple[tuple[Motif, ...], str]:
    """The motifs, and the file that a command would read them from."""
    way = st.segmented_control(
        "Scan with", [FOUND, KNOWN, UPLOAD], default=FOUND, required=True, key="scan_way", label_visibility="collapsed"
    )
    if way == UPLOAD:
        source, _ = uploaded("A MEME, JASPAR, TRANSFAC or HOMER file", "scan_motifs")
        return (motifs_from(source), name_of(source)) if source else ((), "")
    if way == KNOWN:
        known = {f"{motif.name} {motif.accession}": motif for motif in jaspar_core()}
        names = st.multiselect("Factors", list(known), placeholder=f"All {len(known):,}", key="scan_factors")
        picked = tuple(known[name] for name in names)
        return (
            (picked, f"{JASPAR}:{','.join(each.accession for each in picked)}") if picked else (jaspar_core(), JASPAR)
        )
    found = service().result(discovery).motifs if discovery.status == "done" else ()
    if not found:
        st.caption("No motif has been found to scan with.")
    return tuple(each.motif for each in found), "motifs.meme"
