"""The variants, genome, motifs, settings and button of the Variant effects page."""

from contextlib import suppress
from typing import Any

import streamlit as st

from motifnest.datastore.jobs.request import Request
from motifnest.datastore.store.run import Run
from motifnest.engine.effects.panel import MIN_R2, panel_variants
from motifnest.engine.examples import EXAMPLE
from motifnest.engine.examples.variants import EXAMPLES, GENOME, STEPS
from motifnest.engine.genome.catalogue import named_genomes
from motifnest.engine.jobs.effects import EFFECTS
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import counted
from motifnest.pages.widgets.frame import messages
from motifnest.pages.widgets.inputs import data_set, file_input, sequence_input
from motifnest.pages.widgets.inputs.chosen import Chosen, File, identities
from motifnest.pages.widgets.inputs.genome_input import genome_input
from motifnest.pages.widgets.inputs.kept import kept
from motifnest.pages.widgets.inputs.motif_input import DISCOVERIES, motif_input, start_from_motifs
from motifnest.pages.widgets.inputs.panel_form import PANELS
from motifnest.pages.widgets.inputs.run_input import arrived_from, run_input
from motifnest.pages.widgets.run_labels import file_name
from motifnest.pages.widgets.sections import show_notes
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor import links
from motifnest.pages.widgets.visitor.background import read_in_worker
from motifnest.pages.widgets.visitor.server import service

_KEY, _PANEL = "effects", "A SNP panel"


def effects_form() -> None:
    with messages():
        if origin := arrived_from():
            _start_from(origin)
    data = data_set.choose_data(_KEY, ["effects"], [*file_input.ways(), _PANEL], EXAMPLES)
    files, reading, motifs = _own(data.way) if data.own else ([], {}, None)
    settings = data.settings("effects")

    pressed, chosen = data_set.launch_button("Score the variants", settings), None
    if motifs and files and "genome" in reading:
        chosen = sequence_input.read_chosen(_KEY, "effects", [motifs, *files], reading)
        _describe(chosen)
    if not pressed:
        return
    if data.example:
        links.open_example(data.example, {"effects": settings})
    if chosen := chosen or data.stored():
        if files:
            data_set.mark_used(_KEY, identities(files), {})
        links.start_runs([Request("effects", chosen.data, settings, chosen.name, chosen.files, chosen.reading)])
    lacking = "variants" if not files else "motifs" if not motifs else "the variants' genome"
    st.warning(f"There is nothing to score yet. Choose {lacking} above.")


def _own(way: str) -> tuple[list[File], dict[str, Any], File | None]:
    """The variants, the keywords to read them with, and the motifs."""
    files = _panel() if way == _PANEL else _files(way)
    data_set.follow(_KEY, identities(files))
    reading: dict[str, Any] = {}
    with st.container(horizontal=True):
        with st.container(width=520):
            reading["genome"] = genome_input(_KEY, "The build that the variants' positions are on.")
        if files and way != _PANEL:
            reading["effect"] = _effect_field(files[0])
    return files, {name: value for name, value in reading.items() if value}, motif_input(_KEY, reading["genome"])


def _effect_field(file: File) -> str | None:
    """One of the fields of the file's first records. One that comes only later can be typed."""
    from motifnest.engine.formats.variants import effect_fields

    fields: list[str] = []
    with suppress(InputError):  # reading the variants says what is wrong
        fields = kept(f"{_KEY}_fields", identities([file]), lambda: read_in_worker(effect_fields, file.source()))
    return st.selectbox(
        "Measured effect",
        fields,
        None,
        key=f"{_KEY}{data_set.number(_KEY)}_field",
        help=EFFECTS.keywords["effect"].help,
        placeholder="None",
        accept_new_options=True,
        persist_state="session",
        width=280,
    )


def _start_from(run: Run) -> None:
    state = st.session_state
    if run.job in PANELS:
        state.update({f"{_KEY}_way": _PANEL, f"{_KEY}_run": run.id})
    elif run.job in DISCOVERIES:
        start_from_motifs(_KEY, run)
        if state.get(f"{_KEY}_way", data_set.EXAMPLES) in (data_set.EXAMPLES, data_set.SHOWN):
            state[f"{_KEY}_way"] = file_input.UPLOAD
    genome = GENOME if run.recipe.files[0].removeprefix(EXAMPLE) in STEPS else run.recipe.reading.get("genome")
    if genome in named_genomes():
        state[f"{_KEY}_genome"] = genome


def _files(way: str) -> list[File]:
    what, sample = "Variants as a VCF, a .pvar, a .bim or a table", "chr1:12345:A:G\nchr2:67890:CT:C"
    pasted = "Variants as chromosome:position:REF:ALT, one per line"
    return file_input.given_files(f"{_KEY}_variants", way, what=what, pasted=pasted, sample=sample, several=True)


def _panel() -> list[File]:
    """The panel under the name of the VCF that the result offers, from which a command repeats the run."""
    run = run_input("The run that chose it", PANELS, f"{_KEY}_run", "Find a panel on the SNP classification page.")
    if run is None:
        return []
    stored = service().has_data(run)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        help = (
            "A panel's SNP may only tag the cause." if stored else "This needs the run's genotypes, which are not kept."
        )
        linked = st.checkbox(
            "With neighbours in linkage",
            stored,
            help=help,
            disabled=not stored,
            key=f"{_KEY}_linked_{stored}",
            persist_state="session",
        )
        r2 = st.number_input(
            "Minimum r²",
            0.1,
            1.0,
            MIN_R2,
            0.05,
            disabled=not linked,
            key=f"{_KEY}_r2",
            persist_state="session",
            width=160,
        )

    def variants() -> Any:
        return panel_variants(service().result(run), service().data(run) if linked else None, r2)

    return [File(file_name(run, "variants.vcf"), (run.id, linked, r2), variants)]


def _describe(chosen: Chosen) -> None:
    data = chosen.data
    count = counted(len(data.variants), "variant")
    fit = f"{len(data.placement.scored):,} can be scored on {data.placement.genome}"
    st.success(escape_markdown(f"Read {count}, of which {fit}, and {counted(len(data.motifs), 'motif')}."))
    show_notes((*data.variants.notes, *data.placement.notes))
