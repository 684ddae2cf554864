"""The motifs of a job: a stored run's, JASPAR's, a file's, or typed words."""

from collections.abc import Sequence

import streamlit as st

from motifnest.datastore.store.run import Run
from motifnest.engine.genome.catalogue import named_genomes, open_genome
from motifnest.engine.jobs.sequence_inputs import JASPAR
from motifnest.engine.motifs.known.jaspar import find_in_jaspar
from motifnest.engine.motifs.known.organisms import JASPAR_GROUPS
from motifnest.engine.motifs.scan.words import word_motifs
from motifnest.pages.widgets.inputs.chosen import File
from motifnest.pages.widgets.inputs.kept import kept
from motifnest.pages.widgets.inputs.run_input import STORED, run_input
from motifnest.pages.widgets.inputs.uploads import kept_uploads
from motifnest.pages.widgets.run_labels import file_name
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor.background import read_in_worker
from motifnest.pages.widgets.visitor.identity import current_visitor
from motifnest.pages.widgets.visitor.server import service

KNOWN, UPLOAD, WORDS = "JASPAR", "Upload", "Type a word"
DISCOVERIES = ("motifs", "sets")  # the jobs that find motifs
_NAMED = 6


def motif_input(key: str, genome: File | None) -> File | None:
    """The chosen motifs. Their `source()` is what a job's reader takes, and their name is the command's.

    JASPAR's start from the organism group of the `genome`.
    """
    st.session_state.setdefault(f"{key}_motif_way", KNOWN)
    way = st.segmented_control(
        "Motifs", [KNOWN, STORED, UPLOAD, WORDS], required=True, key=f"{key}_motif_way", persist_state="session"
    )
    if way == UPLOAD:
        label = "A MEME, JASPAR, TRANSFAC or HOMER file"
        return next(iter(kept_uploads(label, f"{key}_motif_file", current_visitor().upload_limit)), None)
    if way == WORDS:
        return _typed(key)
    return _known(key, _organism(key, genome)) if way == KNOWN else _found(key)


def start_from_motifs(key: str, run: Run) -> None:
    """Choose a run's motifs, before `motif_input` is drawn."""
    st.session_state.update({f"{key}_motif_way": STORED, f"{key}_motif_run": run.id})


def _typed(key: str) -> File | None:
    text = st.text_input(
        "IUPAC words",
        placeholder="TGASTCA, CACGTG",
        help="R is A or G, Y is C or T, S is C or G, W is A or T, and N is any. A word's sites are its exact matches.",
        key=f"{key}_words",
        persist_state="session",
        width=520,
    )
    return (
        File(",".join(text.upper().replace(",", " ").split()), text, lambda: word_motifs(text))
        if text.strip()
        else None
    )


def _organism(key: str, genome: File | None) -> str:
    if genome is None or genome.name not in named_genomes():
        return ""
    return kept(f"{key}_organism", genome.name, lambda: read_in_worker(open_genome, genome.name).organism)


def _known(key: str, organism: str) -> File:
    groups = [*JASPAR_GROUPS, "all"]
    start = groups.index(organism) if organism in groups else 0
    with st.container(horizontal=True):
        group = st.selectbox(
            "Organism group", groups, start, key=f"{key}_group_{start}", persist_state="session", width=200
        )
        known = {motif.accession: f"{motif.name} {motif.accession}" for motif in find_in_jaspar([group])}
        picked = st.multiselect(
            "Factors",
            known,
            format_func=known.__getitem__,
            placeholder=f"All {len(known):,}",
            key=f"{key}_factors_{group}",
            persist_state="session",
        )
    name = f"{JASPAR}:{','.join(each for each in picked if each in known) or group}"
    return File(name, "", lambda: name)


def _found(key: str) -> File | None:
    run = run_input(
        "The run that found them", DISCOVERIES, f"{key}_motif_run", "Find some on the Motif discovery page."
    )
    if run is None:
        return None
    result = service().result(run)
    found = [each for one in getattr(result, "results", [result]) for each in one.motifs]
    weak = sum(not each.significant for each in found)
    with_weak = weak and st.checkbox(
        f"Also its candidates that are not significant ({weak})", key=f"{key}_weak_{run.id}", persist_state="session"
    )
    chosen = [each for each in found if each.significant or with_weak]
    st.caption(escape_markdown(_listing([each.iupac for each in chosen])))
    motifs = tuple(each.motif for each in chosen)
    name = "motifs.meme" if len(chosen) == len(found) else "significant.meme"  # of the run's download that holds them
    return File(file_name(run, name), (run.id, with_weak), lambda: motifs) if motifs else None


def _listing(words: Sequence[str]) -> str:
    if not words:
        return "This run found no significant motif."
    return f"Using {', '.join(words[:_NAMED])}{f' and {len(words) - _NAMED} more' * (len(words) > _NAMED)}."
