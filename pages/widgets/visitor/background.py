"""Work in the server's queue, shown as a progress bar with Cancel until it ends."""

import random
from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

import streamlit as st

from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor.identity import current_visitor
from motifnest.pages.widgets.visitor.server import service

P = ParamSpec("P")
T = TypeVar("T")

POLL_SECONDS = 0.5
MAX_POLL_SECONDS = 5.0


def read_in_worker(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """The value of a top-level engine function that reads a visitor's files, within the server's limits.

    The arguments and the value are pickled, so keep the value in the session. Bad input raises InputError.
    """
    return service().read(partial(function, *args, **kwargs), current_visitor().id)


def under_way(key: str) -> bool:
    """Whether this visitor waits for work with this key, also from before a reload."""
    return service().queue.under_way(key, current_visitor().id)


def watch(key: str, cancel: Callable[[], None] | None = None) -> None:
    """Show the work's position in the queue or its progress, and rerun the page when it ends or is cancelled."""
    queue = service().queue
    ticket = queue.ticket(key)
    seconds = min(MAX_POLL_SECONDS, POLL_SECONDS * max(1, queue.position(ticket) / 2 if ticket else 0))

    # A room that clicks at once would otherwise poll, and draw its results, in step.
    @st.fragment(run_every=seconds * random.uniform(0.7, 1.3))
    def bar() -> None:
        if ticket is None or not under_way(key):
            st.rerun()
        position = queue.position(ticket)
        with st.container(horizontal=True, vertical_alignment="center"):
            text = f"Waiting: number {position} in the queue" if position else ticket.stage or "Starting"
            st.progress(min(max(ticket.fraction, 0.0), 1.0), escape_markdown(text))
            if st.button("Cancel", key=f"cancel_{key}"):
                cancel() if cancel else queue.cancel(key, current_visitor().id)
                st.rerun()

    bar()
