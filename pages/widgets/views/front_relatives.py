"""The owner's other runs on a front's sequences: their significant motifs, and other methods' fronts."""

from dataclasses import replace

import numpy as np
import streamlit as st

from motifnest.datastore.store.run import Run
from motifnest.engine.motifs.discovery.result import Discovery
from motifnest.engine.motifs.front.result import Front
from motifnest.engine.motifs.front.settings import METHODS, FrontSettings
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor.background import watch
from motifnest.pages.widgets.visitor.identity import current_visitor
from motifnest.pages.widgets.visitor.server import service


def discovery_of(run: Run, front: Front) -> Discovery | None:
    """The search for significant motifs that the page shows, or else the latest, if it was of these sequences."""
    reading = run.recipe.reading.items()
    runs = service().runs(current_visitor().id, job="motifs", status="done")
    runs = [each for each in runs if each.recipe.files == run.recipe.files and each.recipe.reading.items() >= reading]
    for other in sorted(runs, key=lambda each: each.id != st.query_params.get("motifs"))[:3]:
        if _same_sequences(front, found := service().result(other)):
            return found
    return None


def rival_front(run: Run, front: Front, key: str) -> Front | None:
    """The front of a method that the user chooses, with the run's data, settings and budget, once it is found."""
    others = [method for method in METHODS if method != front.method]
    method = st.selectbox(
        "Lay over it the front of",
        others,
        None,
        lambda method: f"{method}: {METHODS[method]}",
        key=f"{key}_rival",
        placeholder="Choose a method to run on the same sequences",
        width=620,
    )
    if method is None or not isinstance(settings := run.settings, FrontSettings):
        return None
    owner, started = current_visitor().id, st.session_state.setdefault("rival_fronts", {})
    rival = service().find(owner, started.get((run.id, method), ""))
    if rival is None:
        rival = service().start(service().request_again(run, replace(settings, method=method)), owner)
        started[run.id, method] = rival.id
    if rival.status == "running":
        watch(rival.key, cancel=lambda: service().cancel(rival))
    elif rival.status != "done":
        st.warning(escape_markdown(f"That run is {rival.status}. {rival.message}"))
        st.button("Run again", key=f"{key}_rival_again", on_click=started.pop, args=((run.id, method),))
    return service().result(rival) if rival.status == "done" else None


def _same_sequences(front: Front, found: Discovery) -> bool:
    """Files of one name may differ, so the first motif's sites must spell the same in the front's sequences."""
    own = {name: index for index, name in enumerate(front.sequences.names)}
    if not found.motifs or len(found.names) != front.input_count or not own.keys() <= set(found.names):
        return False
    first, lengths = found.motifs[0], front.sequences.lengths
    holders = [own.get(found.names[index], -1) for index in first.sites.sequence.tolist()]
    sites = replace(first.sites, sequence=np.array(holders, np.int32))
    searched = (sites.sequence >= 0) & (sites.end <= lengths[sites.sequence])
    return not searched.any() or np.array_equal(front.sequences.words(sites.take(searched)), first.words[searched])
