"""The variants, genome, motifs, settings and button of the Variant effects page."""

from functools import partial
from typing import Any

import streamlit as st

from motifnest.datastore.jobs.request import Request
from motifnest.datastore.store.run import Run
from motifnest.engine.effects.panel import MIN_R2, panel_variants
from motifnest.engine.effects.settings import EffectsSettings
from motifnest.engine.examples import EXAMPLE
from motifnest.engine.examples.variants import EXAMPLES, GENOME, STEPS
from motifnest.engine.genome.catalogue import named_genomes
from motifnest.engine.jobs.effects import EFFECTS
from motifnest.pages.widgets.forms import settings_form
from motifnest.pages.widgets.frame import messages
from motifnest.pages.widgets.inputs import example_input, sequence_input
from motifnest.pages.widgets.inputs.chosen import Chosen, File
from motifnest.pages.widgets.inputs.genome_input import genome_input, local_files
from motifnest.pages.widgets.inputs.motif_input import DISCOVERIES, motif_input, start_from_motifs
from motifnest.pages.widgets.inputs.run_input import arrived_from, run_input
from motifnest.pages.widgets.inputs.sequence_input import PASTE, PATH, UPLOAD
from motifnest.pages.widgets.inputs.uploads import kept_uploads
from motifnest.pages.widgets.sections import show_notes
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor import links
from motifnest.pages.widgets.visitor.identity import current_visitor
from motifnest.pages.widgets.visitor.server import service

_KEY, _PANEL = "effects", "A SNP panel"
_PANELS = ("classify", "regress")


def effects_form() -> None:
    with messages():
        if origin := arrived_from(_KEY):
            _start_from(origin)
    way = example_input.choose_way(_KEY, [*sequence_input.ways(), _PANEL])
    if way == example_input.EXAMPLES:
        example, settings = example_input.choose_example(_KEY, EXAMPLES), _settings()
        if st.button("Score the variants", type="primary"):
            links.open_example(example, {"effects": settings})
        return

    files = _panel() if way == _PANEL else _files(way)
    reading: dict[str, Any] = {}
    with st.container(horizontal=True):
        with st.container(width=520):
            reading["genome"] = genome_input(_KEY, "The build that the variants' positions are on.")
        if way != _PANEL:
            hint: dict[str, Any] = {"placeholder": "None", "width": 280, "persist_state": "session"}
            help = EFFECTS.keywords["effect"].help
            reading["effect"] = st.text_input("Measured effect", help=help, key=f"{_KEY}_field", **hint).strip()
    motifs, settings = motif_input(_KEY), _settings()

    # Never disabled, and with nothing that grows above it: the click that leaves a text box must count.
    pressed = st.button("Score the variants", type="primary")
    if motifs and files and reading["genome"]:
        given = {name: value for name, value in reading.items() if value}
        chosen = sequence_input.read_chosen(_KEY, "effects", [motifs, *files], given)
        _describe(chosen)
        if pressed:
            links.start_runs([Request("effects", chosen.data, settings, chosen.name, chosen.files, chosen.reading)])
    elif pressed:
        lacking = "variants" if not files else "motifs" if not motifs else "the variants' genome"
        st.warning(f"There is nothing to score yet. Choose {lacking} above.")


def _settings() -> EffectsSettings:
    return settings_form(EffectsSettings, key=_KEY, start=links.linked_settings("effects"))


def _start_from(run: Run) -> None:
    state = st.session_state
    if run.job in _PANELS:
        state.update({f"{_KEY}_way": _PANEL, f"{_KEY}_run": run.id})
    elif run.job in DISCOVERIES:
        start_from_motifs(_KEY, run)
        if state.get(f"{_KEY}_way", example_input.EXAMPLES) == example_input.EXAMPLES:
            state[f"{_KEY}_way"] = UPLOAD
    genome = GENOME if run.recipe.files[0].removeprefix(EXAMPLE) in STEPS else run.recipe.reading.get("genome")
    if genome in named_genomes():
        state.update({f"{_KEY}_genome": genome} | ({f"{_KEY}_group": "fungi"} if genome == GENOME else {}))


def _files(way: str) -> list[File]:
    visitor, what = current_visitor(), "Variants as a VCF, a .pvar, a .bim or a table"
    if way == PATH and visitor.local:
        return local_files(f"{what}: the path", f"{_KEY}_path", "A * stands for several files.")
    if way != PASTE:
        return kept_uploads(what, f"{_KEY}_variants", visitor.upload_limit, several=True)
    hint: dict[str, Any] = {"height": 160, "placeholder": "chr1:12345:A:G\nchr2:67890:CT:C", "persist_state": "session"}
    text = st.text_area("Variants as chromosome:position:REF:ALT, one per line", key=f"{_KEY}_pasted", **hint)
    return [File("pasted.txt", text, partial(visitor.upload, "pasted.txt", text.encode()))] if text.strip() else []


def _panel() -> list[File]:
    """The panel under the name of the VCF that the result offers, from which a command repeats the run."""
    run = run_input("The run that chose it", _PANELS, f"{_KEY}_run", "Find a panel on the SNP classification page.")
    if run is None:
        return []
    kept = service().has_data(run)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        help = (
            "A panel's SNP may only tag the cause." if kept else "This needs the run's genotypes, which are not kept."
        )
        linked = st.checkbox(
            "With neighbours in linkage", kept, help=help, disabled=not kept, key=f"{_KEY}_linked_{kept}"
        )
        r2 = st.number_input("Minimum r²", 0.1, 1.0, MIN_R2, 0.05, disabled=not linked, key=f"{_KEY}_r2", width=160)

    def variants() -> Any:
        return panel_variants(service().result(run), service().data(run) if linked else None, r2)

    return [File("variants.vcf", (run.id, linked, r2), variants)]


def _describe(chosen: Chosen) -> None:
    data = chosen.data
    count = f"{len(data.variants):,} variant{'s' * (len(data.variants) != 1)}"
    fit = f"{len(data.placement.scored):,} can be scored on {data.placement.genome}"
    st.success(
        escape_markdown(f"Read {count}, of which {fit}, and {len(data.motifs):,} motif{'s' * (len(data.motifs) != 1)}.")
    )
    show_notes((*data.variants.notes, *data.placement.notes))
